#include "model/collective/traffic.h"

#include <math.h>

enum { PEERS_AT_ONCE = 32 }; /* guessed: one for each of NCCL's channels */

typedef struct traffic {
    const gp_cluster *cluster;
    gp_port_list ports;
    uint32_t copies;
    gp_flows *flows;
} traffic;

bool gp_collective_crosses_rails(const gp_system *system)
{
    return system->collective.algorithm == GP_DIRECT && !system->collective.uses_pxn &&
           system->work.gpus > 1;
}

bool gp_collective_crosses_leaves(const gp_system *system)
{
    return system->tree.levels > 1 && (system->work.nodes > system->tree.nodes_per_leaf ||
                                       gp_collective_crosses_rails(system));
}

bool gp_collective_has_tiers(const gp_system *system)
{
    return system->tree.levels > 1 &&
           system->settings.cable_count == 2 * (size_t)system->tree.levels;
}

uint32_t gp_collective_hall_links(const gp_system *system)
{
    if (system->tree.levels == 0 || gp_collective_has_tiers(system) || system->hop_count < 3 ||
        system->hops[system->longest_hop].length_m <= GP_LONG_CABLE_M)
        return 0;
    const bool to_all = system->work.benchmark->collective == GP_ALL_TO_ALL;
    return system->tree.need.rails * (to_all ? (system->work.nodes + 1) / 2 : 1);
}

double gp_collective_links_per_port(const gp_system *system)
{
    const gp_tree_size *tree = &system->tree;
    const double nodes = system->work.nodes;
    const bool to_all = system->work.benchmark->collective == GP_ALL_TO_ALL;
    const double leaving = (nodes - tree->nodes_per_leaf) / (nodes - 1);
    if (gp_collective_hall_links(system))
        return to_all ? (nodes - 1) / floor(nodes / 2) : 1;
    if (!gp_collective_has_tiers(system) || !gp_collective_crosses_leaves(system))
        return 1;
    /* In ports' worth. Neighbours send about one port's from each rail of a leaf. */
    const double crossing = gp_collective_crosses_rails(system) && to_all ? tree->down_ports
                            : to_all || system->collective.is_scattered
                                ? tree->down_ports * fmax(leaving, 1 / nodes)
                                : tree->rails_per_leaf;
    const double spread = tree->up_ports / crossing;
    return to_all || gp_system_routing(system) == GP_ADAPTIVE ? spread : fmin(spread, 1);
}

double gp_tree_neighbours(double nodes)
{
    return nodes < 4 ? (nodes > 1 ? nodes : 0) : 4;
}

/* In the first tree, a node's lowest set bit is its height. The second is that one mirrored or, for
 * an odd count, shifted, so that its inner nodes are the first's leaves. */
static uint32_t first_tree_parent(uint32_t node, uint32_t nodes)
{
    if (node == 0)
        return GP_NO_INDEX;
    const uint32_t bit = node & -node, above = (node ^ bit) | bit << 1;
    return above < nodes ? above : node ^ bit;
}

uint32_t gp_tree_parent(uint32_t node, uint32_t nodes, int tree)
{
    const bool is_odd = nodes % 2 != 0;
    if (tree == 0)
        return first_tree_parent(node, nodes);
    const uint32_t parent =
        first_tree_parent(is_odd ? (node + nodes - 1) % nodes : nodes - 1 - node, nodes);
    if (parent == GP_NO_INDEX)
        return parent;
    return is_odd ? (parent + 1) % nodes : nodes - 1 - parent;
}

static gp_status connect(const traffic *all, size_t from, size_t to, gp_error *error)
{
    for (uint32_t i = 0; i < all->copies; i++)
        GP_TRY(gp_flows_add(all->flows, all->cluster,
                            (gp_flow){.from = all->ports.ids[from], .to = all->ports.ids[to]},
                            error));
    return GP_OK;
}

/* Each node sends to so many others, at even distances round the ring of nodes. */
static gp_status add_shifts(const traffic *all, size_t peers, gp_error *error)
{
    const size_t count = all->ports.count;
    for (size_t peer = 0; peer < peers; peer++) {
        const size_t distance = peers == 1 ? 1 : 1 + (2 * peer + 1) * (count - 1) / (2 * peers);
        for (size_t node = 0; node < count; node++)
            GP_TRY(connect(all, node, (node + distance) % count, error));
    }
    return GP_OK;
}

static gp_status add_trees(const traffic *all, gp_error *error)
{
    const uint32_t count = (uint32_t)all->ports.count;
    for (uint32_t i = 0; i < 2 * count; i++) {
        const uint32_t node = i % count, parent = gp_tree_parent(node, count, (int)(i / count));
        if (parent == GP_NO_INDEX)
            continue;
        GP_TRY(connect(all, node, parent, error));
        GP_TRY(connect(all, parent, node, error));
    }
    return GP_OK;
}

gp_status gp_collective_flows(const gp_collective_spec *spec, gp_collective kind,
                              const gp_cluster *cluster, gp_port_list ports, uint32_t copies,
                              gp_flows *flows, uint32_t *most_flows, gp_error *error)
{
    const bool is_tree = gp_algorithm_is_tree(spec->algorithm);
    const double others = (double)ports.count - 1;
    const double peers = is_tree                 ? gp_tree_neighbours((double)ports.count)
                         : kind == GP_ALL_TO_ALL ? fmin(others, PEERS_AT_ONCE)
                                                 : 1;
    const double room = floor(GP_MAX_FLOWS / (peers * (double)ports.count));
    const traffic all = {cluster, ports, (uint32_t)fmax(1, fmin(copies, room)), flows};
    *most_flows = all.copies * (uint32_t)peers;
    return is_tree ? add_trees(&all, error) : add_shifts(&all, (size_t)peers, error);
}
