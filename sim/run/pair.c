#include "sim/run/pair.h"

#include "model/routing/pair.h"
#include "sim/run/run.h"

static gp_cause cause_on_path(const gp_system *system, gp_flow_cause cause)
{
    const int end = (int)(cause.port % 2);
    if (cause.limit == GP_LIMIT_SOURCE_PCIE || cause.limit == GP_LIMIT_SINK_PCIE)
        cause.limit =
            end == gp_system_source_end(system) ? GP_LIMIT_SOURCE_PCIE : GP_LIMIT_SINK_PCIE;
    return (gp_cause){cause.limit, end, cause.port / 2};
}

gp_status gp_simulate_pair(const gp_system *system, gp_run_length *length, gp_outcome *outcome,
                           gp_error *error)
{
    gp_pair pair;
    gp_results results = {0};
    gp_status status = gp_pair_create(&pair, system, error);
    if (status == GP_OK)
        status = gp_run_experiment(
            &(gp_experiment){&pair.cluster, &pair.flows, &pair.routes, system, .seed = 0}, length,
            &results, error);
    if (status == GP_OK) {
        const double rate_bps = results.flows[0].goodput_bps;
        const double rate_hz = rate_bps / (8.0 * system->work.size_bytes);
        *outcome = (gp_outcome){
            {rate_bps, rate_hz, (system->work.benchmark->reports_round_trip ? 2 : 1) / rate_hz},
            cause_on_path(system, results.flows[0].cause),
            results.flows[0].losses,
            results.loss_boost,
            .simulated_packets = results.packets,
            results.convergence.is_settled};
    }
    gp_results_free(&results);
    gp_pair_free(&pair);
    return status;
}
