#include "sim/run/simulate.h"

#include "sim/run/collective.h"
#include "sim/run/pair.h"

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
    GP_TRY(gp_simulate_pair(&idle, &(gp_run_length){.is_rate_only = true}, &outcome, error));
    *latency_s = outcome.value[GP_LATENCY] + in_stack_s;
    return GP_OK;
}

gp_status gp_simulate(const gp_system *system, gp_run_length *length, gp_outcome *outcome,
                      gp_error *error)
{
    if (system->work.pattern == GP_COLLECTIVE)
        return gp_simulate_collective(system, length ? length : &(gp_run_length){0}, outcome,
                                      error);
    GP_TRY(gp_simulate_pair(system, length ? length : &(gp_run_length){0}, outcome, error));
    return gp_pattern_measures_latency(system->work.pattern)
               ? GP_OK
               : idle_latency_s(system, &outcome->value[GP_LATENCY], error);
}

gp_status gp_simulate_metric(const gp_system *system, gp_metric metric, gp_run_length *length,
                             double *value, gp_error *error)
{
    const bool is_collective = system->work.pattern == GP_COLLECTIVE;
    if (metric == GP_LATENCY && !is_collective &&
        !gp_pattern_measures_latency(system->work.pattern))
        return idle_latency_s(system, value, error);
    gp_run_length fresh = {0};
    length = length ? length : &fresh;
    length->is_rate_only = true;
    gp_outcome outcome;
    GP_TRY((is_collective ? gp_simulate_collective : gp_simulate_pair)(system, length, &outcome,
                                                                       error));
    *value = outcome.value[metric];
    return GP_OK;
}
