#include "sim/run/tree_share.h"

#include <math.h>

#include "model/collective/pipeline.h"
#include "model/collective/traffic.h"
#include "sim/run/flow_rates.h"
#include "sim/run/rail.h"

enum { MOST_HASHED_FLOWS = 32768 }; /* over all the rails that get a hash of their own */

/* One queue pair on one port, one way. */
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

/* Only ECMP tells a connection's queue pairs apart. */
static uint32_t copies_of(const gp_system *system)
{
    const gp_collective_spec *spec = &system->collective;
    if (gp_system_routing(system) != GP_ECMP)
        return 1;
    const double trees = gp_algorithm_is_tree(spec->algorithm) ? 2 : 1;
    const double channels = spec->algorithm == GP_DIRECT
                                ? spec->channels
                                : ceil(spec->channels / trees / system->tree.need.rails);
    return (uint32_t)channels * system->work.qps;
}

static gp_status lower_to_slowest(const gp_experiment *experiment, double *flow_bps,
                                  gp_error *error)
{
    gp_results results = {0};
    const gp_status status = gp_solve_experiment(experiment, &results, error);
    for (size_t flow = 0; status == GP_OK && flow < experiment->flows->count; flow++) {
        const gp_flow_result *result = &results.flows[flow];
        if (result->cause.limit == GP_LIMIT_WIRE &&
            gp_cable_joins_switches(experiment->cluster, result->cause.port / 2))
            *flow_bps = fmin(*flow_bps, result->goodput_bps);
    }
    gp_results_free(&results);
    return status;
}

gp_status gp_tree_share_bps(const gp_system *system, double *node_bps, gp_error *error)
{
    if (!gp_collective_crosses_leaves(system) || system->collective.algorithm == GP_SHARP)
        return GP_OK;
    const gp_system lone = lone_queue_pair(system);
    gp_rail rail;
    gp_status status = gp_rail_create(&rail, system, lone.nodes, copies_of(system), error);
    const gp_pair *parts = &rail.parts;
    const uint32_t rails =
        system->work.benchmark->collective == GP_SEND_RECEIVE ? 1 : system->tree.need.rails;
    const double hashes = gp_system_routing(system) == GP_ECMP
                              ? fmin(rails, ceil(MOST_HASHED_FLOWS / (double)parts->flows.count))
                              : 1;
    double flow_bps = INFINITY;
    for (uint32_t seed = 1; status == GP_OK && seed <= hashes; seed++)
        status = lower_to_slowest(
            &(gp_experiment){&parts->cluster, &parts->flows, &parts->routes, &lone, .seed = seed},
            &flow_bps, error);
    if (status == GP_OK)
        *node_bps = fmin(*node_bps, flow_bps * rail.most_flows * rails);
    gp_rail_free(&rail);
    return status;
}
