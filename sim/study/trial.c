#include "sim/study/trial.h"

#include <math.h>

#include "sim/blame.h"
#include "sim/traffic/program.h"

#define AGREEMENT 0.001         /* between two stretches of the planned length */
#define LOOSE_AGREEMENT 0.005   /* which each doubling works up to */
#define SATURATED 0.96          /* a part with less load than this is not what binds a stream */
#define SATURATED_WITH_ENDS 0.9 /* the same over a whole run, with its start and end */
#define DOMINANT 0.5            /* the same for a benchmark that pauses between rounds by design */

/* A few seconds of work. */
enum { EVENT_BUDGET = 40000000, EVENTS_PER_ASKED_PACKET = 100, MOST_DOUBLINGS = 6 };

typedef struct rig {
    gp_network network;
    gp_traffic *traffic;
    uint64_t most_events;
} rig;

static gp_status refuse_size(gp_error *error)
{
    return GP_REFUSE(error, "this set-up has too many packets under way to simulate in a few "
                            "seconds; raise the MTU, or lower the cable length, qps or tx-depth");
}

static gp_status start(rig *run, const gp_system *system, const gp_workload *work,
                       uint64_t least_packets, gp_error *error)
{
    gp_network_init(&run->network, system, 1);
    run->most_events = EVENT_BUDGET + EVENTS_PER_ASKED_PACKET * least_packets;
    run->traffic = gp_traffic_start(gp_network_add_path(&run->network), work);
    return run->traffic ? GP_OK : GP_NO_MEMORY(error);
}

static bool is_spent(const rig *run)
{
    return run->network.engine.events_fired >= run->most_events;
}

static gp_status run_until(rig *run, double until_ps, gp_error *error)
{
    gp_engine *engine = &run->network.engine;
    const gp_ps end_ps = until_ps < (double)GP_END_OF_TIME_PS ? (gp_ps)until_ps : GP_END_OF_TIME_PS;
    GP_TRY(gp_engine_run(engine, end_ps, run->most_events, error));
    if (engine->state == GP_STOPPED)
        return GP_OK;
    if (is_spent(run))
        return refuse_size(error);
    if (engine->now_ps == GP_END_OF_TIME_PS)
        return GP_REFUSE(
            error, "this run would take more than 26 days; raise the rate, or lower the size");
    return engine->pending ? GP_OK
                           : GP_FAIL(error, "the simulation deadlocked; please report this set-up");
}

static gp_cause find_cause(const rig *run, double tie, double least_load)
{
    const gp_system *system = run->network.system;
    const int source_end = gp_system_source_end(system);
    gp_blame blame = gp_flow_blame(run->traffic->flow, source_end, tie);
    if (system->work.bidirectional) {
        const gp_blame other = gp_flow_blame(run->traffic->flow, 1 - source_end, tie);
        blame = other.load > blame.load + tie ? other : blame;
    }
    if (blame.load < least_load)
        return (gp_cause){.limit = GP_LIMIT_WINDOW};
    if (blame.limit == GP_LIMIT_SOURCE_PCIE || blame.limit == GP_LIMIT_SINK_PCIE)
        blame.limit = blame.end == source_end ? GP_LIMIT_SOURCE_PCIE : GP_LIMIT_SINK_PCIE;
    return (gp_cause){blame.limit, blame.end, blame.hop};
}

static gp_status run_to_message(rig *run, uint64_t count, gp_error *error)
{
    run->traffic->stop_at = count;
    return run->traffic->messages >= count ? GP_OK : run_until(run, INFINITY, error);
}

double gp_least_binding_load(const gp_workload *work, bool is_whole_run)
{
    if (work->pattern != GP_STREAM)
        return DOMINANT;
    return is_whole_run ? SATURATED_WITH_ENDS : SATURATED;
}

static gp_status count_messages(rig *run, uint64_t warm, uint64_t timed, bool is_whole_run,
                                uint64_t least_packets, gp_trial *trial, gp_error *error)
{
    const gp_engine *engine = &run->network.engine;
    GP_TRY(run_to_message(run, warm, error));
    const gp_ps start_ps = engine->now_ps;
    const uint64_t before = run->traffic->messages;
    gp_network_measure(&run->network, 0);
    /* In a lone ping-pong each part rests through the other side's turn, so one turn is judged. */
    const gp_workload *work = &run->traffic->work;
    const bool takes_turns = work->pattern == GP_PING_PONG || work->pattern == GP_MPI_PING_PONG;
    GP_TRY(run_to_message(run, before + (takes_turns && work->qps == 1 ? 1 : timed), error));
    const gp_cause cause = find_cause(run, 0.01, gp_least_binding_load(work, is_whole_run));
    GP_TRY(run_to_message(run, before + timed, error));
    while (gp_network_data_packets(&run->network) < least_packets)
        GP_TRY(run_to_message(run, run->traffic->messages + timed, error));

    *trial = (gp_trial){
        .message_s = (double)(engine->now_ps - start_ps) / GP_PS_PER_S /
                     (double)(run->traffic->messages - before),
        .cause = cause,
        .packets = gp_network_data_packets(&run->network),
        .is_settled = true,
    };
    return GP_OK;
}

gp_status gp_trial_count(const gp_system *system, uint64_t warm, uint64_t timed, bool is_whole_run,
                         uint64_t least_packets, gp_trial *trial, gp_error *error)
{
    gp_workload work = system->work;
    work.iterations = is_whole_run ? work.iterations : 0;
    rig run;
    gp_status status = start(&run, system, &work, least_packets, error);
    if (status == GP_OK)
        status = count_messages(&run, warm, timed, is_whole_run, least_packets, trial, error);
    gp_network_free(&run.network);
    return status;
}

static bool is_flowing(const rig *run)
{
    const gp_meter *delivered = run->traffic->flow->delivered;
    const bool both = delivered[GP_NEAR].bytes && delivered[GP_PEER].bytes;
    return run->traffic->work.bidirectional
               ? both
               : delivered[1 - gp_system_source_end(run->network.system)].bytes != 0;
}

static gp_ps core_backlog_ps(const rig *run)
{
    gp_node *const *nodes = run->traffic->flow->nodes;
    return gp_later(nodes[GP_NEAR]->core.free_ps, nodes[GP_PEER]->core.free_ps) -
           run->network.engine.now_ps;
}

/* Waits until the cores have filled their queues and, if they can, caught up; and data arrives. */
static gp_status wait_for_flow(rig *run, const gp_bounds *bounds, double packet_ps, gp_error *error)
{
    const gp_engine *engine = &run->network.engine;
    double backlog_ps = (double)core_backlog_ps(run) + bounds->one_way_s * GP_PS_PER_S, before_ps;
    do {
        GP_TRY(run_until(run, (double)engine->now_ps + backlog_ps, error));
        before_ps = backlog_ps;
        backlog_ps = (double)core_backlog_ps(run);
    } while (backlog_ps > 4 * packet_ps && backlog_ps < 0.8 * before_ps);
    const double step_ps = fmax(4 * packet_ps, bounds->one_way_s * GP_PS_PER_S / 8);
    while (!is_flowing(run))
        GP_TRY(run_until(run, (double)run->network.engine.now_ps + step_ps, error));
    return GP_OK;
}

/* A finite run also pays once for filling the path, and for the last acknowledgement's way back. */
static double start_and_end_s(const rig *run, const gp_bounds *bounds)
{
    const gp_system *system = run->network.system;
    if (system->framing.transport != GP_RC)
        return 0;
    const gp_meter *meter = &run->traffic->flow->delivered[1 - gp_system_source_end(system)];
    const double way_back_s = gp_opcode_fetches(system->work.verb) ? 0 : bounds->one_way_s;
    return fmax(0, gp_meter_lag_s(meter) + way_back_s);
}

typedef struct epoch {
    double rate_bps;
    gp_trial trial;
} epoch;

static gp_status measure_epoch(rig *run, const gp_bounds *bounds, const gp_schedule *schedule,
                               double span_ps, epoch *measured, gp_error *error)
{
    const gp_workload *work = &run->network.system->work;
    span_ps = fmin(ceil(span_ps), (double)GP_END_OF_TIME_PS);
    gp_network_measure(&run->network, (gp_ps)span_ps);
    GP_TRY(run_until(run, (double)run->network.engine.now_ps + span_ps, error));

    const gp_meter *delivered = run->traffic->flow->delivered;
    const double rate_bps = gp_meter_bps(&delivered[GP_NEAR]) + gp_meter_bps(&delivered[GP_PEER]);
    const double messages = work->iterations * work->qps * (work->bidirectional ? 2 : 1);
    *measured = (epoch){rate_bps, {.message_s = 8.0 * work->size_bytes / rate_bps}};
    if (work->pattern == GP_STREAM && messages > 0 && rate_bps > 0)
        measured->trial.message_s += start_and_end_s(run, bounds) / messages;
    measured->trial.cause = find_cause(run, 0.002, schedule->window_may_bind ? SATURATED : 0);
    return GP_OK;
}

/* Of two stretches that agree, the earlier is the result, since it is the cheaper to repeat. */
static gp_status settle(rig *run, const gp_bounds *bounds, const gp_schedule *schedule,
                        gp_effort *effort, gp_trial *trial, gp_error *error)
{
    const double packet_ps = GP_PS_PER_S / schedule->packets_hz;
    GP_TRY(wait_for_flow(run, bounds, packet_ps, error));
    GP_TRY(run_until(run, (double)run->network.engine.now_ps + effort->warm_up_packets * packet_ps,
                     error));
    epoch earlier, later;
    GP_TRY(
        measure_epoch(run, bounds, schedule, effort->epoch_packets * packet_ps, &earlier, error));
    bool is_settled = effort->is_chosen;
    for (int doublings = 0; !is_settled && doublings <= MOST_DOUBLINGS; doublings++) {
        const double packets = effort->epoch_packets * (doublings ? 2 : 1);
        if (run->network.engine.events_fired > run->most_events / 3)
            break;
        GP_TRY(measure_epoch(run, bounds, schedule, packets * packet_ps, &later, error));
        const double agreement =
            AGREEMENT + (LOOSE_AGREEMENT - AGREEMENT) * doublings / MOST_DOUBLINGS;
        is_settled = fabs(later.rate_bps - earlier.rate_bps) < agreement * later.rate_bps;
        if (is_settled) {
            earlier.trial.cause = later.trial.cause;
            break;
        }
        earlier = later;
        effort->warm_up_packets += effort->epoch_packets;
        effort->epoch_packets = packets;
    }
    /* The longest stretch stands: the last may only make up the count. */
    double longest = effort->epoch_packets;
    for (uint64_t done; (done = gp_network_data_packets(&run->network)) < effort->least_packets;) {
        const double packets =
            fmax(effort->epoch_packets, (double)(effort->least_packets - done) /
                                            (run->traffic->work.bidirectional ? 2 : 1));
        GP_TRY(measure_epoch(run, bounds, schedule, packets * packet_ps, &later, error));
        earlier = packets > longest ? later : earlier;
        longest = fmax(longest, packets);
    }
    *trial = earlier.trial;
    trial->packets = gp_network_data_packets(&run->network);
    trial->is_settled = is_settled;
    return earlier.rate_bps > 0 ? GP_OK : refuse_size(error);
}

gp_status gp_trial_settle(const gp_system *system, const gp_bounds *bounds,
                          const gp_schedule *schedule, gp_effort *effort, gp_trial *trial,
                          gp_error *error)
{
    /* Each packet takes two events on each hop, and two more at the ends. */
    const double least_events = (effort->warm_up_packets + effort->epoch_packets +
                                 bounds->one_way_s * schedule->packets_hz / 2) *
                                2.0 * (double)(system->hop_count + 1);
    if (least_events > EVENT_BUDGET)
        return refuse_size(error);
    gp_workload work = system->work;
    work.iterations = 0;
    rig run;
    gp_status status = start(&run, system, &work, effort->least_packets, error);
    if (status == GP_OK)
        status = settle(&run, bounds, schedule, effort, trial, error);
    gp_network_free(&run.network);
    return status;
}
