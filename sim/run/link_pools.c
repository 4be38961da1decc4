#include "sim/run/link_pools.h"

#include <stdlib.h>
#include <string.h>

#include "model/base/array.h"
#include "sim/engine/random.h"

/* Sets are known by the sum of their members' hashes, which has 64 bits and so never repeats. */
typedef struct known_stage {
    uint64_t key; /* 0 in an empty entry */
    uint32_t stage;
} known_stage;

typedef struct finder {
    gp_link_pools *pools;
    const gp_cluster *cluster;
    const gp_routes *routes;
    known_stage *known; /* by the groups that make it, and by where it is taken from and to */
    size_t known_count, known_capacity;
    uint64_t *stages_key; /* by port: of the stages that it is in */
    uint32_t *reached_by; /* by device: 1 and the last stage that led there */
} finder;

static uint64_t hash_of(uint64_t high, uint32_t low)
{
    return gp_mix(gp_mix(high + 1) + low);
}

static known_stage *entry_for(const finder *state, uint64_t key)
{
    size_t place = key & (state->known_capacity - 1);
    while (state->known[place].key && state->known[place].key != key)
        place = (place + 1) & (state->known_capacity - 1);
    return &state->known[place];
}

static gp_status remember(finder *state, uint64_t key, uint32_t stage, gp_error *error)
{
    *entry_for(state, key) = (known_stage){key, stage};
    if (2 * ++state->known_count < state->known_capacity)
        return GP_OK;
    finder grown = *state;
    if (!(grown.known = calloc(grown.known_capacity *= 4, sizeof *grown.known)))
        return GP_NO_MEMORY(error);
    for (size_t i = 0; i < state->known_capacity; i++)
        if (state->known[i].key)
            *entry_for(&grown, state->known[i].key) = state->known[i];
    free(state->known);
    *state = grown;
    return GP_OK;
}

static gp_status append(gp_link_pools *pools, gp_route_span *list, uint32_t value, gp_error *error)
{
    GP_TRY(GP_ARRAY_GROW(pools->lists, pools->list_count, pools->list_capacity, error));
    if (list->count++ == 0)
        list->first = (uint32_t)pools->list_count;
    pools->lists[pools->list_count++] = value;
    return GP_OK;
}

/* Its list of pools holds its ports, until the pools are known. */
static gp_status add_stage(const finder *state, gp_route_span switches, uint32_t leaf,
                           gp_error *error)
{
    gp_link_pools *pools = state->pools;
    GP_TRY(GP_ARRAY_GROW(pools->stages, pools->stage_count, pools->stage_capacity, error));
    gp_stage *stage = &pools->stages[pools->stage_count++];
    *stage = (gp_stage){0};
    for (uint32_t i = 0; i < switches.count; i++) {
        const uint32_t device = pools->lists[switches.first + i];
        const gp_next_hops *hops = &state->routes->next_hops[device];
        const gp_hop_group *group = gp_next_hops_to(hops, leaf);
        const gp_port_id *ports = gp_device_ports(state->cluster, device).ids;
        for (uint32_t member = 0; member < group->count; member++)
            GP_TRY(append(pools, &stage->pools, ports[hops->members[group->first_member + member]],
                          error));
    }
    stage->link_count = stage->pools.count;
    for (uint32_t i = 0; i < stage->link_count; i++) {
        const gp_port_id port = pools->lists[stage->pools.first + i];
        const uint32_t device = gp_port_end(state->cluster, port ^ 1)->device;
        state->stages_key[port] += gp_mix(pools->stage_count);
        if (state->reached_by[device] == pools->stage_count)
            continue;
        state->reached_by[device] = (uint32_t)pools->stage_count;
        stage->far_key += hash_of(device, 0);
        GP_TRY(append(pools, &stage->far_switches, device, error));
    }
    return GP_OK;
}

static gp_status find_next_stage(finder *state, gp_stage last, uint32_t leaf, uint32_t *next,
                                 gp_error *error)
{
    const uint64_t way_key = hash_of(last.far_key, leaf);
    const known_stage *known = entry_for(state, way_key);
    *next = known->stage;
    if (known->key)
        return GP_OK;
    uint64_t groups_key = 0;
    for (uint32_t i = 0; i < last.far_switches.count; i++) {
        const uint32_t device = state->pools->lists[last.far_switches.first + i];
        groups_key +=
            hash_of(device, gp_next_hops_to(&state->routes->next_hops[device], leaf)->first_member);
    }
    known = entry_for(state, groups_key);
    *next = known->key ? known->stage : (uint32_t)state->pools->stage_count;
    if (!known->key) {
        GP_TRY(add_stage(state, last.far_switches, leaf, error));
        GP_TRY(remember(state, groups_key, *next, error));
    }
    return remember(state, way_key, *next, error);
}

static gp_status find_stages(finder *state, gp_route_span route, gp_error *error)
{
    if (route.count <= 2)
        return GP_OK;
    const gp_port_id *ports = &state->routes->ports[route.first];
    const uint32_t start = gp_port_end(state->cluster, ports[1])->device;
    const uint32_t end = gp_port_end(state->cluster, ports[route.count - 1])->device;
    gp_stage last = {.far_switches = {start, 1}, .far_key = hash_of(start, 0)};
    for (uint32_t step = 1; step + 1 < route.count; step++) {
        uint32_t *stage = &state->pools->stage_of[route.first + step];
        GP_TRY(find_next_stage(state, last, state->routes->next_hops[end].leaf, stage, error));
        last = state->pools->stages[*stage];
    }
    return GP_OK;
}

static gp_status pool_ports(finder *state, gp_error *error)
{
    gp_link_pools *pools = state->pools;
    memset(state->known, 0, state->known_capacity * sizeof *state->known);
    state->known_count = 0;
    for (gp_port_id port = 0; port < 2 * state->cluster->cable_count; port++) {
        const uint64_t key = state->stages_key[port];
        if (key && entry_for(state, key)->key)
            pools->pool_of[port] = entry_for(state, key)->stage;
        else if (key)
            GP_TRY(remember(state, key, port, error));
    }
    for (gp_stage *stage = pools->stages; stage < pools->stages + pools->stage_count; stage++) {
        uint32_t *list = &pools->lists[stage->pools.first];
        stage->pools.count = 0;
        for (uint32_t i = 0; i < stage->link_count; i++)
            if (pools->pool_of[list[i]] == list[i])
                list[stage->pools.count++] = list[i];
    }
    return GP_OK;
}

static gp_status spread(finder *state, size_t flow_count, gp_error *error)
{
    /* The lists start with each device alone, as the switches from which a route sets out. */
    for (uint32_t device = 0; device < state->cluster->device_count; device++)
        GP_TRY(append(state->pools, &(gp_route_span){0}, device, error));
    for (size_t trip = 0; trip < 2 * flow_count; trip++)
        GP_TRY(find_stages(state, state->routes->spans[trip], error));
    return pool_ports(state, error);
}

gp_status gp_link_pools_find(gp_link_pools *pools, const gp_cluster *cluster, const gp_flows *flows,
                             const gp_routes *routes, bool spreads, gp_error *error)
{
    enum { FIRST_CAPACITY = 64 };
    const size_t ports = 2 * cluster->cable_count;
    *pools = (gp_link_pools){.pool_of = calloc(ports + 1, sizeof *pools->pool_of)};
    if (!pools->pool_of)
        return GP_NO_MEMORY(error);
    for (gp_port_id port = 0; port < ports; port++)
        pools->pool_of[port] = port;
    if (!spreads)
        return GP_OK;
    pools->stage_of = calloc(routes->port_count + 1, sizeof *pools->stage_of);
    finder state = {
        .pools = pools,
        .cluster = cluster,
        .routes = routes,
        .known = calloc(FIRST_CAPACITY, sizeof *state.known),
        .known_capacity = FIRST_CAPACITY,
        .stages_key = calloc(ports + 1, sizeof *state.stages_key),
        .reached_by = calloc(cluster->device_count + 1, sizeof *state.reached_by),
    };
    const bool has_room = pools->stage_of && state.known && state.stages_key && state.reached_by;
    const gp_status status = has_room ? spread(&state, flows->count, error) : GP_NO_MEMORY(error);
    free(state.known);
    free(state.stages_key);
    free(state.reached_by);
    return status;
}

void gp_link_pools_free(gp_link_pools *pools)
{
    free(pools->pool_of);
    free(pools->stage_of);
    free(pools->stages);
    free(pools->lists);
}
