#include "sim/study/simulate.h"

#include <math.h>

#include "sim/study/trial.h"

static gp_status time_rounds(const gp_system *system, const gp_schedule *schedule,
                             uint32_t size_bytes, uint64_t least_packets, gp_trial *trial,
                             gp_error *error)
{
    gp_system sized = *system;
    sized.work.size_bytes = size_bytes;
    return gp_trial_count(&sized, schedule->warm_rounds * schedule->round_messages,
                          schedule->timed_rounds * schedule->round_messages, false, least_packets,
                          trial, error);
}

static gp_cause cause_without_window(const gp_system *system, const gp_bounds *bounds)
{
    gp_limit tightest = GP_LIMIT_WIRE;
    for (gp_limit limit = 0; limit < GP_LIMITS; limit++)
        if (limit != GP_LIMIT_WINDOW && bounds->limit_bps[limit] < bounds->limit_bps[tightest])
            tightest = limit;
    const int source_end = gp_system_source_end(system);
    return (gp_cause){tightest, tightest == GP_LIMIT_SINK_PCIE ? 1 - source_end : source_end,
                      bounds->credits.hop};
}

/* Where rounds overlap, the timed ones can profit from work that was done before them, by a small
 * part of one round. No steady rate does. */
static void drop_head_start(const gp_system *system, const gp_bounds *bounds, gp_trial *trial)
{
    const double most_head_start = 0.02;
    const double least_s = 8.0 * system->work.size_bytes / bounds->limit_bps[bounds->tightest];
    const bool overlaps = system->work.bidirectional || system->work.qps > 1;
    if (overlaps && trial->message_s > (1 - most_head_start) * least_s)
        trial->message_s = fmax(trial->message_s, least_s);
}

static gp_status run_rounds(const gp_system *system, const gp_bounds *bounds,
                            const gp_schedule *schedule, const gp_effort *effort, gp_trial *trial,
                            gp_error *error)
{
    const uint32_t size_bytes = system->work.size_bytes, short_bytes = effort->short_bytes;
    if (!short_bytes || short_bytes >= size_bytes) {
        GP_TRY(time_rounds(system, schedule, size_bytes, effort->least_packets, trial, error));
        drop_head_start(system, bounds, trial);
        return GP_OK;
    }

    gp_trial half;
    GP_TRY(time_rounds(system, schedule, short_bytes / 2, 0, &half, error));
    GP_TRY(time_rounds(system, schedule, short_bytes, effort->least_packets, trial, error));
    const double byte_s = fmax(0, trial->message_s - half.message_s) / (short_bytes / 2.0);
    /* A cost per message can hide the bytes' own at the short sizes. */
    trial->message_s = fmax(trial->message_s + byte_s * (size_bytes - short_bytes),
                            8.0 * size_bytes / bounds->limit_bps[bounds->tightest]);
    trial->packets += half.packets;
    /* The pause between rounds weighs less at the true size. */
    const double streaming_share = byte_s * size_bytes / trial->message_s;
    if (trial->cause.limit == GP_LIMIT_WINDOW &&
        streaming_share > gp_least_binding_load(&system->work, false))
        trial->cause = cause_without_window(system, bounds);
    return GP_OK;
}

static gp_status run_benchmark(const gp_system *system, gp_effort *effort, gp_trial *trial,
                               gp_error *error)
{
    const gp_workload *work = &system->work;
    const gp_bounds bounds = gp_bounds_of(system);
    const gp_schedule schedule = gp_schedule_of(system, &bounds);
    /* A fit can change a parameter so far that the run needs another method than it had. */
    if (!effort->is_chosen || (!schedule.round_messages && effort->epoch_packets == 0)) {
        const uint64_t least_packets = effort->least_packets;
        *effort = schedule.effort;
        effort->least_packets = least_packets;
        effort->runs_whole &= least_packets == 0;
    }
    gp_status status;
    if (schedule.round_messages) {
        status = run_rounds(system, &bounds, &schedule, effort, trial, error);
    } else if (effort->runs_whole) {
        const uint64_t messages =
            (uint64_t)work->iterations * work->qps * (work->bidirectional ? 2 : 1);
        status = gp_trial_count(system, 0, messages, true, 0, trial, error);
    } else {
        status = gp_trial_settle(system, &bounds, &schedule, effort, trial, error);
    }
    effort->is_chosen = true;
    return status;
}

static bool measures_latency(const gp_workload *work)
{
    return work->pattern == GP_ONE_AT_A_TIME || work->pattern == GP_PING_PONG ||
           work->pattern == GP_MPI_PING_PONG;
}

/* One message of a bandwidth benchmark by itself: one way, or there and back for a read. */
static gp_status idle_latency_s(const gp_system *system, double *latency_s, gp_error *error)
{
    gp_system idle = *system;
    gp_workload *work = &idle.work;
    double in_stack_s = 0;
    if (work->pattern == GP_TCP_STREAM) {
        /* Its packets follow one another, so the longest takes the stack's time once. */
        const gp_host_spec *host = &system->nodes[GP_PEER].host;
        in_stack_s = host->wakeup_latency_s + host->ip_packet_cost_s +
                     8.0 * work->size_bytes / host->ip_copy_rate_bps;
        idle.framing.transport = GP_UC;
    }
    work->pattern = work->pattern == GP_MPI_WINDOW  ? GP_MPI_PING_PONG
                    : gp_opcode_fetches(work->verb) ? GP_ONE_AT_A_TIME
                                                    : GP_PING_PONG;
    work->qps = work->tx_depth = work->cq_mod = work->post_list = 1;
    work->bidirectional = false;
    gp_trial trial;
    GP_TRY(run_benchmark(&idle, &(gp_effort){0}, &trial, error));
    *latency_s = trial.message_s + in_stack_s;
    return GP_OK;
}

static double metric_of(const gp_workload *work, const gp_trial *trial, gp_metric metric)
{
    if (metric == GP_LATENCY)
        return trial->message_s * (work->benchmark->reports_round_trip ? 2 : 1);
    return (metric == GP_GOODPUT ? 8.0 * work->size_bytes : 1) / trial->message_s;
}

gp_status gp_simulate(const gp_system *system, gp_effort *effort, gp_outcome *outcome,
                      gp_error *error)
{
    gp_trial trial;
    GP_TRY(run_benchmark(system, effort ? effort : &(gp_effort){0}, &trial, error));
    *outcome = (gp_outcome){
        .cause = trial.cause, .simulated_packets = trial.packets, .is_settled = trial.is_settled};
    for (gp_metric metric = 0; metric < GP_METRICS; metric++)
        outcome->value[metric] = metric_of(&system->work, &trial, metric);
    return measures_latency(&system->work)
               ? GP_OK
               : idle_latency_s(system, &outcome->value[GP_LATENCY], error);
}

gp_status gp_simulate_metric(const gp_system *system, gp_metric metric, gp_effort *effort,
                             double *value, gp_error *error)
{
    if (metric == GP_LATENCY && !measures_latency(&system->work))
        return idle_latency_s(system, value, error);
    gp_trial trial;
    GP_TRY(run_benchmark(system, effort ? effort : &(gp_effort){0}, &trial, error));
    *value = metric_of(&system->work, &trial, metric);
    return GP_OK;
}
