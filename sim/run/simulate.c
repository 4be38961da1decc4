#include "sim/run/simulate.h"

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

/* Gives a bandwidth benchmark the time between its messages as its latency. */
static gp_status run_pair(const gp_system *system, gp_run_length *length, gp_outcome *outcome,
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
            results.packets,
            results.convergence.is_settled};
    }
    gp_results_free(&results);
    gp_pair_free(&pair);
    return status;
}

/* One message of a bandwidth benchmark by itself: one way, or there and back for a read. */
static gp_status idle_latency_s(const gp_system *system, double *latency_s, gp_error *error)
{
    gp_system idle = *system;
    gp_workload *work = &idle.work;
    double in_stack_s = 0;
    idle.loss.packet_share = idle.loss.bit_error_rate = 0; /* a lone message is seldom lost */
    if (work->pattern == GP_TCP_STREAM) {
        /* Its packets follow one another, so the longest takes the stack's time once. */
        const gp_host_spec *host = &system->nodes[GP_PEER].host;
        in_stack_s = host->wakeup_latency_s + host->ip_packet_cost_s +
                     8.0 * work->size_bytes / host->ip_copy_rate_bps;
        idle.framing.transport = GP_UC;
    }
    work->pattern = gp_pattern_is_mpi(work->pattern) ? GP_MPI_PING_PONG
                    : gp_opcode_fetches(work->verb)  ? GP_ONE_AT_A_TIME
                                                     : GP_PING_PONG;
    work->processes = work->qps = work->tx_depth = work->cq_mod = work->post_list = 1;
    work->bidirectional = false;
    gp_outcome outcome;
    GP_TRY(run_pair(&idle, &(gp_run_length){.is_rate_only = true}, &outcome, error));
    *latency_s = outcome.value[GP_LATENCY] + in_stack_s;
    return GP_OK;
}

gp_status gp_simulate(const gp_system *system, gp_run_length *length, gp_outcome *outcome,
                      gp_error *error)
{
    GP_TRY(run_pair(system, length ? length : &(gp_run_length){0}, outcome, error));
    return gp_pattern_measures_latency(system->work.pattern)
               ? GP_OK
               : idle_latency_s(system, &outcome->value[GP_LATENCY], error);
}

gp_status gp_simulate_metric(const gp_system *system, gp_metric metric, gp_run_length *length,
                             double *value, gp_error *error)
{
    if (metric == GP_LATENCY && !gp_pattern_measures_latency(system->work.pattern))
        return idle_latency_s(system, value, error);
    gp_run_length fresh = {0};
    length = length ? length : &fresh;
    length->is_rate_only = true;
    gp_outcome outcome;
    GP_TRY(run_pair(system, length, &outcome, error));
    *value = outcome.value[metric];
    return GP_OK;
}
