#include "model/cluster/oversubscription.h"

#include <math.h>
#include <stdlib.h>

#include "model/cluster/patterns.h"

typedef struct switch_state {
    uint32_t height; /* 1 for a leaf; 0 if no leaf leads to it */
    uint32_t group;  /* another switch of its group, or itself if it stands for that */
    uint32_t hosts;
    double hosts_bps, leaving_bps; /* of the whole group, if it stands for one */
} switch_state;

typedef struct tree {
    const gp_cluster *cluster;
    switch_state *switches; /* by device */
    uint32_t *queue;
    uint32_t top, groups; /* the greatest height, and how many groups have hosts */
} tree;

/* Links of which nothing is known count alike. */
static double cable_bps(const gp_cable *cable)
{
    const gp_link link = cable->hop.link.width ? cable->hop.link : cable->link;
    return link.width ? gp_link_data_bps(link) : 1;
}

static bool has_comparable_rates(const gp_cluster *cluster)
{
    size_t unknown = 0, partly_known = 0;
    for (const gp_cable *cable = cluster->cables; cable < cluster->cables + cluster->cable_count;
         cable++) {
        unknown += !cable->hop.link.width && !cable->link.width;
        partly_known += !cable->hop.link.width && cable->lacks_speed;
    }
    return (unknown == 0 || unknown == cluster->cable_count) &&
           (partly_known == 0 || partly_known == cluster->cable_count);
}

static void count_hosts(const tree *state)
{
    const gp_cluster *cluster = state->cluster;
    for (gp_port_id port = 0; port < 2 * cluster->cable_count; port++) {
        const gp_device *far = gp_port_device(cluster, port ^ 1);
        if (!gp_port_device(cluster, port)->is_switch || far->is_switch ||
            gp_is_aggregation_node(far))
            continue;
        switch_state *near = &state->switches[gp_port_end(cluster, port)->device];
        near->hosts++;
        near->hosts_bps += cable_bps(gp_port_cable(cluster, port));
    }
}

/* A few hosts, such as storage, often hang from the upper switches. */
static bool is_leaf(const tree *state, uint32_t device)
{
    const gp_port_list ports = gp_device_ports(state->cluster, device);
    const uint32_t hosts = state->switches[device].hosts;
    for (size_t i = 0; i < ports.count; i++)
        if (state->switches[gp_port_end(state->cluster, ports.ids[i] ^ 1)->device].hosts >
            2 * hosts)
            return false;
    return hosts > 0;
}

static void find_heights(tree *state)
{
    const gp_cluster *cluster = state->cluster;
    for (uint32_t device = 0; device < cluster->device_count; device++) {
        switch_state *each = &state->switches[device];
        each->group = device;
        each->height = is_leaf(state, device);
        if (each->height)
            state->queue[state->groups++] = device;
        else
            each->hosts_bps = 0;
    }
    for (uint32_t next = 0, count = state->groups; next < count; next++) {
        const gp_port_list ports = gp_device_ports(cluster, state->queue[next]);
        state->top = state->switches[state->queue[next]].height;
        for (size_t i = 0; i < ports.count; i++) {
            const uint32_t far = gp_port_end(cluster, ports.ids[i] ^ 1)->device;
            if (cluster->devices[far].is_switch && !state->switches[far].height) {
                state->switches[far].height = state->top + 1;
                state->queue[count++] = far;
            }
        }
    }
}

static switch_state *group_of(const tree *state, uint32_t device)
{
    switch_state *all = state->switches;
    while (all[device].group != device)
        device = all[device].group = all[all[device].group].group;
    return &all[device];
}

static bool joins_heights(const tree *state, gp_port_id port, uint32_t near, uint32_t far)
{
    return state->switches[gp_port_end(state->cluster, port)->device].height == near &&
           state->switches[gp_port_end(state->cluster, port ^ 1)->device].height == far;
}

/* Finds each group's ratio over the links between two heights, and then joins the groups by them.
 */
static void climb(tree *state, uint32_t near, uint32_t far, double *lowest, double *highest)
{
    const gp_cluster *cluster = state->cluster;
    for (gp_port_id port = 0; port < 2 * cluster->cable_count; port++)
        if (joins_heights(state, port, near, far))
            group_of(state, gp_port_end(cluster, port)->device)->leaving_bps +=
                cable_bps(gp_port_cable(cluster, port));
    for (switch_state *group = state->switches; group < state->switches + cluster->device_count;
         group++) {
        if (group->leaving_bps > 0) {
            *lowest = fmin(*lowest, group->hosts_bps / group->leaving_bps);
            *highest = fmax(*highest, group->hosts_bps / group->leaving_bps);
        }
        group->leaving_bps = 0;
    }
    for (gp_port_id port = 0; port < 2 * cluster->cable_count; port++) {
        if (!joins_heights(state, port, near, far))
            continue;
        switch_state *lower = group_of(state, gp_port_end(cluster, port)->device);
        switch_state *upper = group_of(state, gp_port_end(cluster, port ^ 1)->device);
        if (lower == upper)
            continue;
        state->groups -= upper->hosts_bps > 0;
        lower->hosts_bps += upper->hosts_bps;
        upper->group = lower->group;
    }
}

static gp_oversubscription measure(tree *state)
{
    gp_oversubscription ratios = {0};
    count_hosts(state);
    find_heights(state);
    for (gp_port_id port = 0; port < 2 * state->cluster->cable_count; port += 2) {
        const uint32_t height = state->switches[gp_port_end(state->cluster, port)->device].height;
        if (height > 0 && height < state->top && joins_heights(state, port, height, height))
            return ratios;
    }
    for (uint32_t height = 1; height < state->top && state->groups > 1; height++)
        climb(state, height, height + 1, &(double){0},
              height == 1 ? &ratios.leaves : &ratios.upper);
    if (state->groups == 2) {
        ratios.sites = INFINITY;
        climb(state, state->top, state->top, &ratios.sites, &(double){0});
    }
    ratios.is_known = state->groups == 1;
    return ratios.is_known ? ratios : (gp_oversubscription){0};
}

gp_status gp_oversubscription_of(const gp_cluster *cluster, gp_oversubscription *ratios,
                                 gp_error *error)
{
    tree state = {cluster, calloc(cluster->device_count + 1, sizeof *state.switches),
                  .queue = calloc(cluster->device_count + 1, sizeof *state.queue)};
    const bool has_room = state.switches && state.queue;
    *ratios =
        has_room && has_comparable_rates(cluster) ? measure(&state) : (gp_oversubscription){0};
    free(state.switches);
    free(state.queue);
    return has_room ? GP_OK : GP_NO_MEMORY(error);
}
