#include "model/routing/routing.h"

#include <stdlib.h>
#include <string.h>

#include "model/base/array.h"
#include "model/cluster/names.h"
#include "model/routing/updown.h"

/* Beyond this, switches that can only climb, and by the same switches, share one table. */
enum { MOST_ADAPTERS_FOR_OWN_TABLES = 4096 };

typedef struct switch_state {
    const gp_updown_choice *choice;
    uint32_t leader;        /* the rank whose table it uses */
    uint32_t first_climber; /* 1 and the place in `leaders` of one whose first step leads here */
    uint32_t sharers;       /* of a leader's table, with itself */
    uint32_t adapter_ports; /* on all of those */
    uint32_t step;          /* a leader's, among those of its choice */
    uint64_t cost;          /* the squared loads of the links from here to the destination */
    uint64_t source_ports;  /* adapter ports whose route passes here */
} switch_state;

/* A trip is one direction of a flow, numbered as the spans are. */
typedef struct router {
    const gp_cluster *cluster;
    const gp_flows *flows;
    gp_routes *routes;
    gp_updown updown;
    switch_state *switches; /* by rank */
    uint32_t *leaders;      /* ranks, in the order of their choices */
    size_t leader_count;
    uint64_t *load;       /* by port: routes that leave by it, between all adapters */
    uint32_t *first_trip; /* by port: the trips that end there, as a list */
    uint32_t *next_trip;
    size_t trips_left;

    uint32_t leaf;      /* the number of the one that is being routed to */
    uint32_t *sends_to; /* by rank: the last leaf for which a trip can pass there */
    uint16_t *place;    /* by port: among its device's */
    uint16_t *members;  /* room for one group */
    bool has_choice;
} router;

static gp_port_id trip_start(const router *state, uint32_t trip)
{
    const gp_flow *flow = &state->flows->items[trip / 2];
    return trip % 2 ? flow->to : flow->from;
}

static gp_status extend(gp_routes *routes, uint32_t trip, gp_port_id port, gp_error *error)
{
    GP_TRY(GP_ARRAY_GROW(routes->ports, routes->port_count, routes->port_capacity, error));
    if (routes->spans[trip].count++ == 0)
        routes->spans[trip].first = (uint32_t)routes->port_count;
    routes->ports[routes->port_count++] = port;
    return GP_OK;
}

static bool have_same_steps(const gp_updown *updown, const gp_updown_choice *a,
                            const gp_updown_choice *b)
{
    bool are_same = a->step_count == b->step_count;
    for (uint32_t i = 0; are_same && i < a->step_count; i++)
        are_same = updown->steps[a->first_step + i].to == updown->steps[b->first_step + i].to;
    return are_same;
}

static uint32_t find_leader(const router *state, const gp_updown_choice *choice)
{
    const gp_updown_step *steps = &state->updown.steps[choice->first_step];
    if (state->cluster->adapter_count <= MOST_ADAPTERS_FOR_OWN_TABLES || choice->step_count == 0 ||
        steps[choice->step_count - 1].to > choice->rank)
        return choice->rank;
    uint32_t *climber = &state->switches[steps->to].first_climber;
    if (*climber && have_same_steps(&state->updown, choice,
                                    state->switches[state->leaders[*climber - 1]].choice))
        return state->leaders[*climber - 1];
    *climber = (uint32_t)state->leader_count + 1;
    return choice->rank;
}

static void choose_leaders(router *state)
{
    const gp_updown *updown = &state->updown;
    state->leader_count = 0;
    for (size_t i = 0; i < updown->choice_count; i++) {
        const gp_updown_choice *choice = &updown->choices[i];
        const uint32_t leader = find_leader(state, choice);
        state->switches[choice->rank] = (switch_state){choice, .leader = leader};
        state->switches[leader].sharers++;
        state->switches[leader].adapter_ports += updown->adapter_ports[choice->rank];
        if (leader == choice->rank)
            state->leaders[state->leader_count++] = leader;
    }
}

static gp_updown_step step_from(const router *state, uint32_t rank)
{
    const switch_state *from = &state->switches[rank];
    return state->updown.steps[from->choice->first_step + state->switches[from->leader].step];
}

/* Gives every switch its output for one more destination: the start of its least loaded way.
 * Squaring lets one crowded link, as between two sites, outweigh many quiet ones. */
static void fill_tables(router *state)
{
    switch_state *switches = state->switches;
    for (size_t i = 1; i < state->leader_count; i++) {
        switch_state *from = &switches[state->leaders[i]];
        const gp_updown_step *steps = &state->updown.steps[from->choice->first_step];
        uint64_t least = UINT64_MAX;
        uint32_t best = 0;
        for (uint32_t step = 0; step < from->choice->step_count; step++) {
            const uint64_t load = state->load[steps[step].port];
            const uint64_t cost = load * load + switches[switches[steps[step].to].leader].cost;
            best = cost < least ? step : best;
            least = cost < least ? cost : least;
        }
        from->cost = least;
        from->step = best;
        from->source_ports = from->adapter_ports;
    }
    for (size_t i = state->leader_count - 1; i > 0; i--) {
        const switch_state *from = &switches[state->leaders[i]];
        if (from->source_ports == 0)
            continue;
        const gp_updown_step step = step_from(state, state->leaders[i]);
        state->load[step.port] += (from->source_ports + from->sharers - 1) / from->sharers;
        switches[switches[step.to].leader].source_ports += from->source_ports;
    }
}

static gp_status trace(router *state, uint32_t trip, gp_port_id last, gp_error *error)
{
    const gp_port_id start = trip_start(state, trip);
    const uint32_t device = gp_port_end(state->cluster, start ^ 1)->device;
    if (!state->cluster->devices[device].is_switch)
        return GP_OK;
    uint32_t rank = state->updown.rank_of[device];
    const uint32_t distance = state->updown.distance[rank];
    if (distance == GP_NO_INDEX)
        return GP_OK;
    if (distance + 2 > GP_MAX_ROUTE_LINKS)
        return GP_REFUSE(error, "the route from '%s' to '%s' has %u links, and the limit is %d",
                         gp_port_name(state->cluster, start).text,
                         gp_port_name(state->cluster, last ^ 1).text, distance + 2,
                         GP_MAX_ROUTE_LINKS);
    state->sends_to[rank] = state->leaf;
    GP_TRY(extend(state->routes, trip, start, error));
    for (uint32_t i = 0; i < distance; i++) {
        const gp_updown_step step = step_from(state, rank);
        GP_TRY(extend(state->routes, trip, step.port, error));
        rank = step.to;
    }
    return extend(state->routes, trip, last, error);
}

/* Gives a group to each switch that the leaf's traffic can reach, from the furthest inwards. */
static gp_status group_next_hops(router *state, gp_error *error)
{
    const gp_updown *updown = &state->updown;
    for (size_t i = updown->choice_count - 1; i > 0; i--) {
        const gp_updown_choice *choice = &updown->choices[i];
        const gp_updown_step *steps = &updown->steps[choice->first_step];
        if (state->sends_to[choice->rank] != state->leaf)
            continue;
        for (uint32_t step = 0; step < choice->step_count; step++) {
            state->sends_to[steps[step].to] = state->leaf;
            state->members[step] = state->place[steps[step].port];
        }
        state->has_choice |= choice->step_count > 1;
        const uint32_t device = gp_port_end(state->cluster, steps->port)->device;
        GP_TRY(gp_next_hops_add(&state->routes->next_hops[device], state->leaf, state->members,
                                choice->step_count, error));
    }
    return GP_OK;
}

static gp_status route_to_switch(router *state, uint32_t device, gp_error *error)
{
    state->leaf++;
    gp_updown_aim(&state->updown, state->updown.rank_of[device]);
    choose_leaders(state);
    const gp_port_list ports = gp_device_ports(state->cluster, device);
    for (size_t i = 0; i < ports.count; i++) {
        const gp_port_id last = ports.ids[i];
        if (gp_port_device(state->cluster, last ^ 1)->is_switch)
            continue;
        fill_tables(state);
        for (uint32_t trip = state->first_trip[last ^ 1]; trip != GP_NO_INDEX;
             trip = state->next_trip[trip], state->trips_left--)
            GP_TRY(trace(state, trip, last, error));
    }
    if (!state->routes->next_hops)
        return GP_OK;
    state->routes->next_hops[device].leaf = state->leaf;
    return group_next_hops(state, error);
}

static gp_status prepare_groups(router *state, gp_error *error)
{
    const gp_cluster *cluster = state->cluster;
    gp_routes *routes = state->routes;
    state->place = calloc(2 * cluster->cable_count + 1, sizeof *state->place);
    state->members = calloc(2 * cluster->cable_count + 1, sizeof *state->members);
    routes->next_hops = calloc(cluster->device_count + 1, sizeof *routes->next_hops);
    if (!state->place || !state->members || !routes->next_hops)
        return GP_NO_MEMORY(error);
    routes->device_count = cluster->device_count;
    for (size_t device = 0; device < cluster->device_count; device++) {
        const gp_port_list ports = gp_device_ports(cluster, device);
        for (size_t i = 0; i < ports.count; i++)
            state->place[ports.ids[i]] = (uint16_t)i;
    }
    return GP_OK;
}

static void drop_groups(gp_routes *routes)
{
    while (routes->device_count > 0)
        gp_next_hops_free(&routes->next_hops[--routes->device_count]);
    free(routes->next_hops);
    routes->next_hops = NULL;
}

static gp_status route_all(router *state, gp_routing routing, gp_error *error)
{
    const gp_cluster *cluster = state->cluster;
    if (routing != GP_STATIC)
        GP_TRY(prepare_groups(state, error));
    memset(state->first_trip, 0xff, 2 * cluster->cable_count * sizeof *state->first_trip);
    for (uint32_t trip = 0; trip < 2 * state->flows->count; trip++) {
        const gp_port_id start = trip_start(state, trip), end = trip_start(state, trip ^ 1);
        state->next_trip[trip] = state->first_trip[end];
        state->first_trip[end] = trip;
        state->trips_left++;
        if ((start ^ 1) == end)
            GP_TRY(extend(state->routes, trip, start, error));
    }
    GP_TRY(gp_updown_create(&state->updown, cluster, error));
    GP_TRY(gp_updown_choose_order(&state->updown, error));
    for (uint32_t device = 0; device < cluster->device_count && state->trips_left; device++)
        if (cluster->devices[device].is_switch &&
            state->updown.adapter_ports[state->updown.rank_of[device]] > 0)
            GP_TRY(route_to_switch(state, device, error));
    if (!state->has_choice)
        drop_groups(state->routes);
    return GP_OK;
}

gp_status gp_routes_find(const gp_cluster *cluster, const gp_flows *flows, gp_routing routing,
                         gp_routes *routes, gp_error *error)
{
    const size_t ports = 2 * cluster->cable_count, trips = 2 * flows->count;
    *routes = (gp_routes){.spans = calloc(trips + 1, sizeof *routes->spans),
                          .ports = calloc(1, sizeof *routes->ports),
                          .port_capacity = 1};
    router state = {
        .cluster = cluster,
        .flows = flows,
        .routes = routes,
        .switches = calloc(cluster->switch_count + 1, sizeof *state.switches),
        .leaders = calloc(cluster->switch_count + 1, sizeof *state.leaders),
        .load = calloc(ports + 1, sizeof *state.load),
        .first_trip = calloc(ports + 1, sizeof *state.first_trip),
        .next_trip = calloc(trips + 1, sizeof *state.next_trip),
        .sends_to = calloc(cluster->switch_count + 1, sizeof *state.sends_to),
    };
    const bool has_room = routes->spans && routes->ports && state.switches && state.leaders &&
                          state.load && state.first_trip && state.next_trip && state.sends_to;
    const gp_status status = has_room ? route_all(&state, routing, error) : GP_NO_MEMORY(error);
    gp_updown_free(&state.updown);
    free(state.switches);
    free(state.leaders);
    free(state.load);
    free(state.first_trip);
    free(state.next_trip);
    free(state.sends_to);
    free(state.place);
    free(state.members);
    return status;
}

void gp_routes_free(gp_routes *routes)
{
    drop_groups(routes);
    free(routes->spans);
    free(routes->ports);
    *routes = (gp_routes){0};
}
