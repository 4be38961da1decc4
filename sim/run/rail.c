#include "sim/run/rail.h"

#include <math.h>
#include <stdlib.h>

#include "model/cluster/recipe.h"
#include "model/collective/traffic.h"
#include "sim/engine/random.h"

enum { MOST_PORTS = 1024 };

/* Every cable is like the path's first, which has an adapter at its near end and then a switch. */
static void lay_cables(gp_cluster *cluster, const gp_hop *first)
{
    for (size_t i = 0; i < cluster->cable_count; i++) {
        gp_cable *cable = &cluster->cables[i];
        cable->hop = *first;
        for (int side = 0; side < GP_ENDS; side++)
            cable->hop.ends[side] =
                first->ends[cluster->devices[cable->ends[side].device].is_switch];
    }
}

/* Without PXN the rails are one fabric, in which every port has peers on every leaf. */
static gp_status build_tree(gp_rail *rail, const gp_system *system, const gp_node_spec *node,
                            uint32_t *count, gp_error *error)
{
    const gp_tree_size *tree = &system->tree;
    const bool is_whole = gp_collective_crosses_rails(system) && tree->levels > 1;
    *count =
        (uint32_t)fmin(MOST_PORTS, (double)tree->need.nodes * (is_whole ? tree->need.rails : 1));
    const uint32_t per_leaf = is_whole ? tree->down_ports : tree->nodes_per_leaf;
    const uint32_t uplinks = (uint32_t)fmin(tree->up_ports, per_leaf);
    const gp_text recipe =
        gp_collective_crosses_leaves(system)
            ? gp_text_of("leaf-spine:leaves=%u,hosts-per-leaf=%u,spines=%u,oversubscription=%.9g",
                         (*count + per_leaf - 1) / per_leaf, per_leaf, uplinks,
                         (double)per_leaf / uplinks)
            : gp_text_of("star:hosts=%u", *count);
    gp_cluster *cluster = &rail->parts.cluster;
    GP_TRY(gp_cluster_generate(recipe.text, cluster, error));
    lay_cables(cluster, system->hops);
    for (size_t device = 0; device < cluster->device_count; device++)
        if (!cluster->devices[device].is_switch)
            gp_device_card(cluster, &cluster->devices[device])->node = node;
    return GP_OK;
}

static void scatter(gp_port_id *ports, uint32_t count)
{
    uint64_t state = 0;
    for (uint32_t left = count; left > 1; left--) {
        const uint32_t chosen = (uint32_t)(gp_random_share(&state) * left);
        const gp_port_id port = ports[chosen];
        ports[chosen] = ports[left - 1];
        ports[left - 1] = port;
    }
}

gp_status gp_rail_create(gp_rail *rail, const gp_system *system, const gp_node_spec *node,
                         uint32_t copies, gp_error *error)
{
    *rail = (gp_rail){0};
    gp_pair *parts = &rail->parts;
    uint32_t count = GP_ENDS;
    GP_TRY(system->tree.levels ? build_tree(rail, system, node, &count, error)
                               : gp_pair_create(parts, system, error));
    gp_routes_free(&parts->routes);
    gp_flows_free(&parts->flows);
    if (!(rail->ports = calloc(parts->cluster.adapter_count, sizeof *rail->ports)))
        return GP_NO_MEMORY(error);
    for (size_t device = 0, rank = 0; device < parts->cluster.device_count; device++)
        if (!parts->cluster.devices[device].is_switch)
            rail->ports[rank++] = gp_device_ports(&parts->cluster, device).ids[0];
    if (system->collective.is_scattered)
        scatter(rail->ports, count);
    return gp_collective_flows(&system->collective, system->work.benchmark->collective,
                               &parts->cluster, (gp_port_list){rail->ports, count}, copies,
                               &parts->flows, &rail->most_flows, error);
}

void gp_rail_free(gp_rail *rail)
{
    gp_pair_free(&rail->parts);
    free(rail->ports);
}
