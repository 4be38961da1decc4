#include "sim/run/tree_share.h"

#include <math.h>

#include "model/collective/pipeline.h"
#include "model/collective/traffic.h"
#include "sim/run/flow_rates.h"
#include "sim/run/rail.h"

enum { MOST_JOBS = 16, MOST_HASHED_FLOWS = 1 << 18 }; /* the flows of all the jobs' rails */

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

/* A flow within a leaf cannot be the slowest on a link between switches. */
static gp_status keep_flows_between_leaves(gp_pair *parts, gp_routing routing, gp_error *error)
{
    gp_flows *flows = &parts->flows;
    size_t kept = 0;
    for (const gp_flow *flow = flows->items; flow < flows->items + flows->count; flow++)
        if (gp_port_device(&parts->cluster, flow->from ^ 1) !=
            gp_port_device(&parts->cluster, flow->to ^ 1))
            flows->items[kept++] = *flow;
    flows->count = kept;
    return gp_routes_find(&parts->cluster, flows, routing, &parts->routes, error);
}

/* Under ECMP each rail of each job has hashes of its own, and the answer is the jobs' mean. */
static gp_status mean_share_bps(const gp_rail *rail, const gp_system *lone, uint32_t rails,
                                double *node_bps, gp_error *error)
{
    const gp_pair *parts = &rail->parts;
    const double seeds = gp_system_routing(lone) == GP_ECMP
                             ? ceil(MOST_HASHED_FLOWS / (double)parts->flows.count)
                             : 1;
    const uint32_t hashes = (uint32_t)fmin(rails, seeds);
    const uint32_t jobs = (uint32_t)fmin(MOST_JOBS, seeds / hashes);
    gp_experiment experiment = {&parts->cluster, &parts->flows, &parts->routes, lone, .seed = 0};
    double sum_bps = 0;
    for (uint32_t job = 0; job < jobs; job++) {
        double flow_bps = INFINITY;
        for (uint32_t hash = 0; hash < hashes; hash++) {
            experiment.seed++;
            GP_TRY(lower_to_slowest(&experiment, &flow_bps, error));
        }
        sum_bps += fmin(*node_bps, flow_bps * rail->most_flows * rails);
    }
    *node_bps = sum_bps / jobs;
    return GP_OK;
}

gp_status gp_tree_share_bps(const gp_system *system, double *node_bps, gp_error *error)
{
    if (!gp_collective_crosses_leaves(system) || system->collective.algorithm == GP_SHARP)
        return GP_OK;
    const gp_system lone = lone_queue_pair(system);
    const uint32_t rails =
        system->work.benchmark->collective == GP_SEND_RECEIVE ? 1 : system->tree.need.rails;
    gp_rail rail;
    gp_status status = gp_rail_create(&rail, system, lone.nodes, copies_of(system), error);
    if (status == GP_OK)
        status = keep_flows_between_leaves(&rail.parts, gp_system_routing(system), error);
    if (status == GP_OK && rail.parts.flows.count > 0)
        status = mean_share_bps(&rail, &lone, rails, node_bps, error);
    gp_rail_free(&rail);
    return status;
}
