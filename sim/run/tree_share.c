/* Rails are alike, so one stands for all. So do two levels for three, since only the leaves are
 * oversubscribed, and a part of a very large tree for the whole. */
#include "sim/run/tree_share.h"

#include <math.h>
#include <stdlib.h>

#include "model/cluster/recipe.h"
#include "model/collective/pipeline.h"
#include "model/collective/traffic.h"
#include "model/hardware/memory_path.h"
#include "sim/engine/random.h"
#include "sim/run/flow_rates.h"

enum {
    MOST_PORTS = 1024,
    MOST_HASHED_FLOWS = 32768, /* over all the rails that get a hash of their own */
};

typedef struct rail {
    gp_system system; /* one queue pair, one way, with nothing of the node's in its way */
    gp_cluster cluster;
    gp_port_id *ports; /* by rank */
    gp_flows flows;
    gp_routes routes;
    uint32_t most_flows;
} rail;

static gp_system lone_queue_pair(const gp_system *system)
{
    gp_system lone = gp_collective_stream(system);
    lone.work.processes = lone.work.qps = 1;
    lone.work.bidirectional = false;
    lone.loss = (gp_loss_spec){.boost = 1};
    for (int end = 0; end < GP_ENDS; end++)
        lone.nodes[end].server.adapters = lone.nodes[end].server.ports = 1;
    return lone;
}

static gp_status build_cluster(rail *one, uint32_t ports, uint32_t per_leaf, uint32_t uplinks,
                               gp_error *error)
{
    gp_cluster *cluster = &one->cluster;
    GP_TRY(gp_cluster_generate(
        gp_text_of("leaf-spine:leaves=%u,hosts-per-leaf=%u,spines=%u,oversubscription=%.9g",
                   (ports + per_leaf - 1) / per_leaf, per_leaf, uplinks, (double)per_leaf / uplinks)
            .text,
        cluster, error));
    if (!(one->ports = calloc(cluster->adapter_count, sizeof *one->ports)))
        return GP_NO_MEMORY(error);
    for (size_t cable = 0; cable < cluster->cable_count; cable++)
        cluster->cables[cable].hop = one->system.hops[0];
    for (size_t device = 0, rank = 0; device < cluster->device_count; device++) {
        if (cluster->devices[device].is_switch)
            continue;
        gp_device_card(cluster, &cluster->devices[device])->node = one->system.nodes;
        one->ports[rank++] = gp_device_ports(cluster, device).ids[0];
    }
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

/* Without PXN the rails are one fabric, in which every port has peers on every leaf. */
static gp_status build_rail(const gp_system *system, rail *one, gp_error *error)
{
    const gp_collective_spec *spec = &system->collective;
    const gp_tree_size *tree = &system->tree;
    const gp_routing routing = gp_system_routing(system);
    const uint32_t rails = gp_collective_crosses_rails(system) ? tree->need.rails : 1;
    const uint32_t count = (uint32_t)fmin(MOST_PORTS, (double)tree->need.nodes * rails);
    const uint32_t per_leaf = rails > 1 ? tree->down_ports : tree->nodes_per_leaf;
    GP_TRY(build_cluster(one, count, per_leaf, (uint32_t)fmin(tree->up_ports, per_leaf), error));
    if (spec->is_scattered)
        scatter(one->ports, count);
    const bool is_tree = spec->algorithm == GP_TREE || spec->algorithm == GP_NVLS_TREE;
    const double channels =
        spec->algorithm == GP_DIRECT
            ? spec->channels
            : ceil((double)spec->channels / tree->need.rails / (is_tree ? 2 : 1));
    const uint32_t copies = routing == GP_ECMP ? (uint32_t)channels * system->work.qps : 1;
    GP_TRY(gp_collective_flows(spec, system->work.benchmark->collective, &one->cluster,
                               (gp_port_list){one->ports, count}, copies, &one->flows,
                               &one->most_flows, error));
    return gp_routes_find(&one->cluster, &one->flows, routing, &one->routes, error);
}

static gp_status lower_to_slowest(const rail *one, uint32_t seed, double *flow_bps, gp_error *error)
{
    gp_results results = {0};
    const gp_status status = gp_solve_experiment(
        &(gp_experiment){&one->cluster, &one->flows, &one->routes, &one->system, .seed = seed},
        &results, error);
    for (size_t flow = 0; status == GP_OK && flow < one->flows.count; flow++) {
        const gp_flow_result *result = &results.flows[flow];
        if (result->cause.limit == GP_LIMIT_WIRE &&
            gp_cable_joins_switches(&one->cluster, result->cause.port / 2))
            *flow_bps = fmin(*flow_bps, result->goodput_bps);
    }
    gp_results_free(&results);
    return status;
}

gp_status gp_tree_share_bps(const gp_system *system, double *node_bps, gp_error *error)
{
    if (!gp_collective_crosses_leaves(system) || system->collective.algorithm == GP_SHARP)
        return GP_OK;
    rail one = {.system = lone_queue_pair(system)};
    gp_status status = build_rail(system, &one, error);
    const uint32_t rails =
        system->work.benchmark->collective == GP_SEND_RECEIVE ? 1 : system->tree.need.rails;
    const double hashes = gp_system_routing(system) == GP_ECMP
                              ? fmin(rails, ceil(MOST_HASHED_FLOWS / (double)one.flows.count))
                              : 1;
    double flow_bps = INFINITY;
    for (uint32_t seed = 1; status == GP_OK && seed <= hashes; seed++)
        status = lower_to_slowest(&one, seed, &flow_bps, error);
    if (status == GP_OK)
        *node_bps = fmin(*node_bps, flow_bps * one.most_flows * rails);
    gp_routes_free(&one.routes);
    gp_flows_free(&one.flows);
    gp_cluster_free(&one.cluster);
    free(one.ports);
    return status;
}
