/* Choosing the order of the switches. A fat tree is ordered by height above its adapters. Other
 * fabrics have no right order, so several are tried and the one that spreads traffic best wins. */
#include <stdlib.h>
#include <string.h>

#include "model/routing/updown.h"

enum { ROOTS_TRIED = 4 };

typedef struct search {
    gp_updown *updown;
    const gp_cluster *cluster;
    uint32_t *order, *best_order;
    uint32_t *height; /* by device: links from the nearest switch with adapters */
    bool *is_met;     /* by device */
    size_t met_count;
    double *traffic; /* by rank */
    double *load;    /* by port */
    double best_pairs, best_crowding;
} search;

static void meet(search *state, uint32_t device)
{
    if (state->cluster->devices[device].is_switch && !state->is_met[device]) {
        state->is_met[device] = true;
        state->order[state->met_count++] = device;
    }
}

static void forget_all(search *state)
{
    memset(state->is_met, 0, state->cluster->device_count * sizeof *state->is_met);
    state->met_count = 0;
}

/* Meets the neighbours of the switches from `next` on, and of those in turn. */
static void spread(search *state, size_t next, bool stays_in_site, bool sets_height)
{
    for (; next < state->met_count; next++) {
        const uint32_t from = state->order[next];
        const gp_port_list ports = gp_device_ports(state->cluster, from);
        for (size_t i = 0; i < ports.count; i++) {
            const uint32_t to = gp_port_end(state->cluster, ports.ids[i] ^ 1)->device;
            if (sets_height && !state->is_met[to])
                state->height[to] = state->height[from] + 1;
            if (!stays_in_site || state->height[to] != state->height[from])
                meet(state, to);
        }
    }
}

/* The switches with at least `least_adapters` go to the bottom. */
static void order_by_height(search *state, uint32_t least_adapters)
{
    const gp_cluster *cluster = state->cluster;
    const gp_updown *updown = state->updown;
    forget_all(state);
    memset(state->height, 0, cluster->device_count * sizeof *state->height);
    for (uint32_t device = 0; device < cluster->device_count; device++)
        if (cluster->devices[device].is_switch &&
            updown->adapter_ports[updown->rank_of[device]] >= least_adapters)
            meet(state, device);
    spread(state, 0, false, true);
    for (uint32_t device = 0; device < cluster->device_count; device++)
        meet(state, device);
    for (size_t low = 0, high = state->met_count; low + 1 < high; low++, high--) {
        const uint32_t device = state->order[low];
        state->order[low] = state->order[high - 1];
        state->order[high - 1] = device;
    }
}

/* Every switch but the root comes after a neighbour, so all can reach all. Within a tree no link
 * joins two switches of one height; `by_site` crosses such links only when the rest is done. */
static void order_from_root(search *state, uint32_t root, bool by_site)
{
    forget_all(state);
    for (uint32_t spare = 0; state->met_count < state->updown->count; root = spare++) {
        size_t site = state->met_count;
        meet(state, root);
        while (site < state->met_count) {
            spread(state, site, by_site, false);
            for (const size_t end = state->met_count; site < end; site++) {
                const gp_port_list ports = gp_device_ports(state->cluster, state->order[site]);
                for (size_t i = 0; i < ports.count; i++)
                    meet(state, gp_port_end(state->cluster, ports.ids[i] ^ 1)->device);
            }
        }
    }
}

/* Sends a unit from every adapter to each of the target's, split evenly at every choice. Returns
 * the number of pairs that have a way. */
static double load_towards(search *state, uint32_t target)
{
    gp_updown *updown = state->updown;
    gp_updown_aim(updown, target);
    double pairs = 0;
    for (size_t i = 0; i < updown->choice_count; i++) {
        const uint32_t rank = updown->choices[i].rank;
        state->traffic[rank] = (double)updown->adapter_ports[rank] * updown->adapter_ports[target];
        pairs += state->traffic[rank];
    }
    for (size_t i = updown->choice_count - 1; i > 0; i--) {
        const gp_updown_choice *choice = &updown->choices[i];
        const double share = state->traffic[choice->rank] / choice->step_count;
        const gp_updown_step *steps = &updown->steps[choice->first_step];
        for (uint32_t step = 0; step < choice->step_count; step++) {
            state->traffic[steps[step].to] += share;
            state->load[steps[step].port] += share;
        }
    }
    return pairs;
}

/* Keeps the order if it joins more pairs, or as many with a smaller sum of squared loads. */
static void try_order(search *state)
{
    gp_updown *updown = state->updown;
    const size_t ports = 2 * state->cluster->cable_count;
    gp_updown_arrange(updown, state->order);
    memset(state->load, 0, ports * sizeof *state->load);
    double pairs = 0, crowding = 0;
    for (uint32_t rank = 0; rank < updown->count; rank++)
        if (updown->adapter_ports[rank] > 0)
            pairs += load_towards(state, rank);
    for (size_t port = 0; port < ports; port++)
        crowding += state->load[port] * state->load[port];
    if (pairs > state->best_pairs ||
        (pairs == state->best_pairs && crowding < state->best_crowding * (1 - 1e-9))) {
        state->best_pairs = pairs;
        state->best_crowding = crowding;
        memcpy(state->best_order, state->order, updown->count * sizeof *state->order);
    }
}

/* One end of the `nth` link between switches of one height, or GP_NO_INDEX. */
static uint32_t find_level_link(const search *state, size_t nth)
{
    const gp_cluster *cluster = state->cluster;
    for (size_t cable = 0; cable < cluster->cable_count; cable++) {
        const gp_cable_end *ends = cluster->cables[cable].ends;
        if (gp_cable_joins_switches(cluster, cable) &&
            state->height[ends[0].device] == state->height[ends[1].device] && nth-- == 0)
            return ends[0].device;
    }
    return GP_NO_INDEX;
}

/* Whether two switches have no links down, and links up to the same switches. */
static bool are_twins(const gp_updown *updown, uint32_t a, uint32_t b)
{
    const uint32_t *first = &updown->first_link[2 * a], *second = &updown->first_link[2 * b];
    const uint32_t count = first[1] - first[0];
    bool are_same = count > 0 && first[2] == first[1] && second[2] == second[1] &&
                    second[1] - second[0] == count;
    for (uint32_t i = 0; are_same && i < count; i++)
        are_same = updown->links[first[0] + i].to == updown->links[second[0] + i].to;
    return are_same;
}

/* Whatever reaches a switch reaches its twin, so a tree needs one look for each pod. */
static bool joins_all_adapters(gp_updown *updown)
{
    for (uint32_t target = 0, last = GP_NO_INDEX; target < updown->count; target++) {
        if (!updown->adapter_ports[target] ||
            (last != GP_NO_INDEX && are_twins(updown, last, target)))
            continue;
        gp_updown_aim(updown, last = target);
        for (uint32_t rank = 0; rank < updown->count; rank++)
            if (updown->adapter_ports[rank] && updown->distance[rank] == GP_NO_INDEX)
                return false;
    }
    return true;
}

static void try_orders(search *state)
{
    gp_updown *updown = state->updown;
    order_from_root(state, 0, false);
    gp_updown_arrange(updown, state->order);
    uint32_t most_adapters = 0;
    for (size_t rank = 0; rank < updown->count; rank++)
        if (updown->adapter_ports[rank] > most_adapters)
            most_adapters = updown->adapter_ports[rank];
    order_by_height(state, 1);
    gp_updown_arrange(updown, state->order);
    memcpy(state->best_order, state->order, updown->count * sizeof *state->order);
    if (find_level_link(state, 0) == GP_NO_INDEX && joins_all_adapters(updown))
        return;
    try_order(state);

    /* A few adapters, such as storage, often hang from the upper switches. */
    order_by_height(state, most_adapters / 2 + 1);
    try_order(state);
    uint32_t roots[ROOTS_TRIED] = {state->order[0], state->order[updown->count - 1],
                                   find_level_link(state, 0), find_level_link(state, 1)};
    for (size_t i = 0; i < ROOTS_TRIED && roots[i] != GP_NO_INDEX; i++) {
        for (int by_site = 0; by_site <= 1; by_site++) {
            order_from_root(state, roots[i], by_site);
            try_order(state);
        }
    }
}

gp_status gp_updown_choose_order(gp_updown *updown, gp_error *error)
{
    const gp_cluster *cluster = updown->cluster;
    if (updown->count == 0)
        return GP_OK;
    search state = {
        .updown = updown,
        .cluster = cluster,
        .order = calloc(updown->count, sizeof *state.order),
        .best_order = calloc(updown->count, sizeof *state.best_order),
        .height = calloc(cluster->device_count, sizeof *state.height),
        .is_met = calloc(cluster->device_count, sizeof *state.is_met),
        .traffic = calloc(updown->count, sizeof *state.traffic),
        .load = calloc(2 * cluster->cable_count + 1, sizeof *state.load),
        .best_pairs = -1,
    };
    const bool has_room = state.order && state.best_order && state.height && state.is_met &&
                          state.traffic && state.load;
    if (has_room) {
        try_orders(&state);
        gp_updown_arrange(updown, state.best_order);
    }
    free(state.order);
    free(state.best_order);
    free(state.height);
    free(state.is_met);
    free(state.traffic);
    free(state.load);
    return has_room ? GP_OK : GP_NO_MEMORY(error);
}
