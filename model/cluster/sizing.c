#include "model/cluster/sizing.h"

#include <math.h>
#include <stdbool.h>

#define ROUNDING 1e-9 /* so that 64 ports at 3:1 give 48, not 47 */

/* A row of switches that is to be joined to the row above it. */
typedef struct lower_row {
    uint32_t switches;
    uint32_t least_uplinks, free_ports; /* of each */
} lower_row;

typedef struct upper_row {
    uint32_t switches; /* 0 if no number of them will do */
    uint32_t uplinks;  /* of each switch below */
} upper_row;

static uint32_t divide_up(uint32_t count, uint32_t by)
{
    return count / by + (count % by != 0);
}

/* The size of the fewest equal shares of at most `most`. */
static uint32_t even_share(uint32_t count, uint32_t most)
{
    return divide_up(count, divide_up(count, most));
}

/* The fewest switches to which each one below can have the same number of links. Uneven numbers
 * would save a switch here and there, but then routes do not balance. */
static upper_row fewest_above(lower_row below, uint32_t ports_each, uint32_t kept_ports)
{
    for (uint32_t switches = 1; switches <= below.free_ports; switches++) {
        const uint32_t links = divide_up(below.least_uplinks, switches);
        if (switches * links <= below.free_ports &&
            (uint64_t)below.switches * links + divide_up(kept_ports, switches) <= ports_each)
            return (upper_row){switches, switches * links};
    }
    return (upper_row){0};
}

static void size_leaves(gp_tree_size *size, uint32_t most_down)
{
    const gp_tree_need *need = &size->need;
    size->nodes_per_leaf = even_share(need->nodes, most_down);
    size->rails_per_leaf = even_share(need->rails, most_down / size->nodes_per_leaf);
    size->leaves_per_group = divide_up(need->rails, size->rails_per_leaf);
    size->leaves = divide_up(need->nodes, size->nodes_per_leaf) * size->leaves_per_group;
    size->down_ports = size->nodes_per_leaf * size->rails_per_leaf;
}

static bool size_spines(gp_tree_size *size, uint32_t leaves_per_pod, uint32_t down_ports,
                        uint32_t kept_ports)
{
    const lower_row leaves = {
        leaves_per_pod,
        (uint32_t)fmax(1, ceil(size->down_ports / size->need.oversubscription - ROUNDING)),
        size->need.switch_ports - size->down_ports};
    const upper_row spines = fewest_above(leaves, down_ports, kept_ports);
    size->leaves_per_pod = leaves_per_pod;
    size->pods = divide_up(size->leaves, leaves_per_pod);
    size->spines_per_pod = spines.switches;
    size->spines = size->pods * spines.switches;
    size->up_ports = spines.uplinks;
    return spines.switches > 0;
}

/* A spine gives half its ports to its pod, so that only the leaves are ever oversubscribed. */
static bool size_three_levels(gp_tree_size *size)
{
    const uint32_t ports = size->need.switch_ports, half = ports / 2;
    const uint32_t unit = size->leaves_per_group <= half ? size->leaves_per_group : 1;
    if (!size_spines(size, unit * even_share(size->leaves / unit, half / unit), half, 0))
        return false;
    const uint32_t down = size->leaves_per_pod * size->up_ports / size->spines_per_pod;
    const upper_row cores = fewest_above((lower_row){size->pods, down, ports - down}, ports,
                                         divide_up(size->need.long_links, size->spines_per_pod));
    size->cores_per_spine = cores.switches;
    size->cores = size->spines_per_pod * cores.switches;
    size->spine_up_ports = cores.uplinks;
    return cores.switches > 0;
}

/* Returns the levels, or 0 if three are too few. */
static uint32_t size_levels(gp_tree_size *size)
{
    const gp_tree_need *need = &size->need;
    const uint32_t ports = need->switch_ports;
    const double host_ports = (double)need->nodes * need->rails;
    if (host_ports + need->long_links <= ports) {
        size_leaves(size, ports);
        return 1;
    }
    if (host_ports > pow(ports, 3))
        return 0;
    const double down_share = need->oversubscription / (1 + need->oversubscription);
    size_leaves(size, (uint32_t)fmin(ports - 1, floor(ports * down_share + ROUNDING)));
    if (size_spines(size, size->leaves, ports, need->long_links))
        return 2;
    return size_three_levels(size) ? 3 : 0;
}

gp_status gp_size_tree(gp_tree_need need, gp_tree_size *size, gp_error *error)
{
    if (need.nodes < 1 || need.rails < 1 || need.switch_ports < 2 || need.switch_ports > 1024 ||
        !(need.oversubscription >= 1 && isfinite(need.oversubscription)))
        return GP_REFUSE(error, "a tree needs a node, a rail, switches of 2 to 1024 ports and an "
                                "oversubscription of 1 or more");
    *size = (gp_tree_size){.need = need};
    size->levels = size_levels(size);
    if (size->levels == 0)
        return GP_REFUSE(error,
                         "%u nodes of %u port%s%s do not fit in three levels of %u-port switches "
                         "at %g:1; use switches with more ports, or more oversubscription",
                         need.nodes, need.rails, need.rails == 1 ? "" : "s",
                         need.long_links ? " and the long links" : "", need.switch_ports,
                         need.oversubscription);
    size->host_cables = need.nodes * need.rails;
    size->leaf_spine_cables = size->leaves * size->up_ports;
    size->spine_core_cables = size->spines * size->spine_up_ports;
    size->switch_cables = size->leaf_spine_cables + size->spine_core_cables;
    size->oversubscription =
        size->up_ports ? fmax(1, (double)size->down_ports / size->up_ports) : 1;
    return GP_OK;
}
