#include "model/collective/traffic.h"

#include <math.h>

#include "model/collective/pipeline.h"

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
