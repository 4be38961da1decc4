#include "sim/run/converge.h"

#include <math.h>

#include "model/bounds/posting.h"
#include "sim/run/batch_means.h"
#include "sim/run/deadlock.h"
#include "sim/run/even_loss.h"
#include "sim/run/loads.h"
#include "sim/run/reactions.h"

/* The half-width that ends a run after two batches. It eases with each further one, since each
 * costs as much as all before it. */
#define HALF_WIDTH 0.002
#define HALF_WIDTH_EASING 0.001
#define REACTING_HALF_WIDTH 0.02 /* rates under random loss or DCQCN never stop wandering */

#define NEARLY_FULL 0.9
#define SAME_RATE 1e-4 /* so close that a repeat of the run may end at the earlier batch */

/* A buffer is filling if its peak rose by this many packets and this share of what arrived. */
#define FILLING_PACKETS 2.0
#define FILLING_SHARE 0.01
#define DISPLACING_SHARE 0.1 /* the same for one flow's packets in flight, which vary more */

enum {
    LEAST_EVENT_BUDGET = 40000000, /* a few seconds of work */
    CLIMBING_EVENTS = LEAST_EVENT_BUDGET / 4,
    EVENT_BUDGET_PER_FLOW = 40000,
    MOST_BUDGETS = 10, /* that the first two batches of many flows may take */
    EVENTS_PER_ASKED_PACKET = 400,
    BUDGET_PER_CYCLE_PACKET = 400, /* events: a long route's 20 a packet, for about 20 cycles */
    EQUAL_BATCHES = 3,
    REACTION_BATCHES = 4, /* one to settle, and three to compare */
    MOST_GROWTH = 8,
    MOST_BATCHES = 64,
    MOST_ROUND_BATCH_PACKETS = 2048,
    LOSSES_PER_ROUND_BATCH = 16,
    LEAST_RANDOM_LOSSES = 256, /* before which batches may agree by chance */
    MOST_LOSSY_BATCH_PACKETS = 1 << 18,
};

typedef struct runner {
    gp_network *network;
    gp_engine *engine;
    const gp_system *path;
    gp_bounds bounds;
    gp_job *only_job;           /* or NULL */
    double round_messages;      /* 0 unless batches are of rounds */
    double packet_ps, cycle_ps; /* of one flow, at its tightest bound */
    uint64_t budget_events, most_events;
    gp_batches batches;
    gp_ps batch_start_ps;
    double batch_ps; /* of the last */
    uint64_t batch_events;
    gp_reactions reactions;
    bool has_reacted;
    double *most_held_bytes; /* by port: its buffer's peak so far */
    double *in_flight;       /* by flow: its packets, at the end of a batch */
    double most_backlog_ps;  /* of any core, at the end of a batch */
    gp_results *results;
} runner;

static gp_status refuse_size(gp_error *error)
{
    return GP_REFUSE(error,
                     "this set-up has too many packets under way to simulate in a few seconds; "
                     "raise the MTU, or lower the cable length, qps, tx-depth or number of flows");
}

static gp_status run_for(runner *run, double span_ps, gp_error *error)
{
    gp_engine *engine = run->engine;
    const double until_ps = (double)engine->now_ps + span_ps;
    const gp_ps end_ps =
        until_ps < (double)GP_END_OF_TIME_PS ? engine->now_ps + (gp_ps)span_ps : GP_END_OF_TIME_PS;
    GP_TRY(gp_network_run(run->network, end_ps, run->most_events, error));
    if (engine->state == GP_STOPPED)
        return GP_OK;
    if (engine->events_fired >= run->most_events)
        return refuse_size(error);
    if (run->only_job && run->only_job->loss.has_failed)
        return gp_refuse_retries(run->path, error);
    if (!engine->pending && isinf(span_ps) && run->only_job &&
        run->only_job->loss.counts.overflowed)
        return GP_REFUSE(error, "a buffer dropped part of a message, for which the benchmark would "
                                "wait for ever; use --transport rc, or PFC with enough headroom");
    if (!engine->pending && isinf(span_ps))
        return GP_FAIL(error, "the simulation deadlocked; please report this set-up");
    if (end_ps == GP_END_OF_TIME_PS)
        return GP_REFUSE(
            error, "this run would take more than 26 days; raise the rate, or lower the size");
    engine->now_ps = end_ps; /* with nothing left to happen, the clock stays at the last event */
    return GP_OK;
}

/* The time that the head of a packet takes from one end of an idle flow to the other. */
static double flight_ps(const gp_network *network, size_t flow, int from_end)
{
    const gp_port_list route = gp_network_route(network, flow, from_end);
    gp_ps total_ps = 0;
    for (size_t i = 0; i < route.count; i++) {
        const gp_wire *wire = network->ports[route.ids[i]]->wire;
        total_ps += wire->delay_ps + wire->far_forwarding_ps;
    }
    return (double)total_ps;
}

static double core_backlog_ps(const runner *run)
{
    gp_ps free_ps = run->engine->now_ps;
    for (size_t card = 0; card < gp_network_node_count(run->network); card++)
        if (run->network->nodes[card]) /* the processes are alike */
            free_ps = gp_later(free_ps, run->network->nodes[card]->cores->time.free_ps);
    return (double)(free_ps - run->engine->now_ps);
}

static bool is_any_flowing(const runner *run)
{
    const int source_end = gp_system_source_end(run->path);
    for (size_t flow = 0; flow < run->network->experiment.flows->count; flow++) {
        const gp_job *job = run->network->jobs[flow];
        if (job && job->received[1 - source_end].bytes &&
            (job->received[source_end].bytes || !job->work.bidirectional))
            return true;
    }
    return false;
}

/* Waits until the cores have filled their queues and, if they can, caught up; until data arrives;
 * and then for one cycle. */
static gp_status warm_up(runner *run, double filling_packets, gp_error *error)
{
    const double one_way_ps = run->bounds.one_way_s * GP_PS_PER_S;
    double backlog_ps = core_backlog_ps(run) + one_way_ps, before_ps;
    do {
        GP_TRY(run_for(run, backlog_ps, error));
        before_ps = backlog_ps;
        backlog_ps = core_backlog_ps(run);
    } while (backlog_ps > 4 * run->packet_ps && backlog_ps < 0.8 * before_ps);
    while (run->engine->pending && !is_any_flowing(run))
        GP_TRY(run_for(run, fmax(4 * run->packet_ps, one_way_ps / 8), error));
    return run_for(run, run->cycle_ps + filling_packets * run->packet_ps, error);
}

/* MPI's headers, and the messages that only answer, are not counted. */
static double steady_bps(const runner *run, const gp_job *job)
{
    const int source_end = gp_system_source_end(run->path);
    const gp_wire_message wire_message = gp_wire_message_of(&job->work);
    const double rate_bps =
        gp_meter_bps(&job->received[1 - source_end]) +
        (job->work.bidirectional ? gp_meter_bps(&job->received[source_end]) : 0);
    return gp_pattern_is_mpi(job->work.pattern)
               ? rate_bps * wire_message.counted_bytes / wire_message.message_bytes
               : rate_bps;
}

static bool wanders(const runner *run)
{
    return run->has_reacted || run->path->loss.is_random;
}

/* A finite run also pays once for filling the path, and for the last acknowledgement's way back.
 * That cannot be read from a rate that wanders. */
static double average_bps(const runner *run, size_t flow)
{
    const gp_job *job = run->network->jobs[flow];
    const int sink_end = 1 - gp_system_source_end(run->path);
    const gp_meter *meter = &job->received[sink_end];
    const double run_bits = 8.0 * job->work.size_bytes * gp_whole_run_messages(&run->path->work);
    if (run_bits == 0 || run->path->framing.transport != GP_RC || meter->weighted_bytes == 0 ||
        wanders(run))
        return steady_bps(run, job);
    const double way_back_s = gp_opcode_fetches(job->work.verb)
                                  ? 0
                                  : run->bounds.one_way_s - gp_path_flight_s(run->path) +
                                        flight_ps(run->network, flow, sink_end) / GP_PS_PER_S;
    return run_bits /
           (run_bits / steady_bps(run, job) + fmax(0, gp_meter_lag_s(meter) + way_back_s));
}

/* Whether `level` passed its peak by more than `slack`. */
static bool passes_peak(double *peak, double level, double slack)
{
    const bool passes = level > *peak + slack;
    *peak = fmax(*peak, level);
    return passes;
}

/* One flow's packets can take the place of another's in a buffer that stays full. */
static bool is_any_displacing(runner *run, double span_ps)
{
    const int source_end = gp_system_source_end(run->path);
    bool is_displacing = false;
    for (size_t flow = 0; !run->only_job && flow < run->batches.flow_count; flow++) {
        const gp_job *job = run->network->jobs[flow];
        double packets = 0;
        for (uint32_t i = 0; job && i < gp_job_qps(job); i++) {
            const gp_qp *qp = &job->ranks[source_end]->qps[i];
            packets += qp->packets_sent - qp->remote->arrivals.expected;
        }
        const double delivered_packets =
            run->results->flows[flow].goodput_bps / 8 * span_ps / GP_PS_PER_S /
            fmin(run->path->work.size_bytes, run->path->framing.mtu_bytes);
        is_displacing |= fabs(packets - run->in_flight[flow]) >
                         FILLING_PACKETS + DISPLACING_SHARE * delivered_packets;
        run->in_flight[flow] = packets;
    }
    return is_displacing;
}

/* While a deep buffer or a core's queue fills, flows run at rates that are steady, and will not
 * last. */
static bool is_any_filling(runner *run, double span_ps)
{
    bool is_filling =
        passes_peak(&run->most_backlog_ps, core_backlog_ps(run), FILLING_SHARE * span_ps);
    for (size_t id = 0; id < gp_network_port_count(run->network); id++) {
        const gp_port *port = run->network->ports[id];
        if (!port)
            continue;
        double bytes = 0;
        for (unsigned lane = 0; lane < port->lane_count; lane++)
            bytes += (double)port->lanes[lane].most_held *
                     (port->uses_pause ? 1 : GP_CREDIT_BLOCK_BYTES);
        is_filling |=
            passes_peak(&run->most_held_bytes[id], bytes,
                        FILLING_PACKETS * run->path->framing.mtu_bytes +
                            FILLING_SHARE * (double)port->far->busy_ps / port->wire->ps_per_byte);
    }
    return is_filling;
}

static gp_status meter_flows(runner *run, double cycles, gp_error *error)
{
    const double span_ps = fmin(ceil(cycles * run->cycle_ps), (double)GP_END_OF_TIME_PS);
    gp_loads_reset(run->network, (gp_ps)span_ps);
    GP_TRY(run_for(run, span_ps, error));
    gp_convergence *convergence = &run->results->convergence;
    convergence->silent_flows = 0;
    for (size_t flow = 0; flow < run->batches.flow_count; flow++) {
        const gp_job *job = run->network->jobs[flow];
        const bool is_running = job && !job->loss.has_failed;
        run->results->flows[flow].goodput_bps = is_running ? average_bps(run, flow) : 0;
        convergence->silent_flows += is_running && run->results->flows[flow].goodput_bps == 0;
    }
    convergence->batch_s = span_ps / GP_PS_PER_S;
    convergence->batch_bps = run->only_job ? steady_bps(run, run->only_job) : 0;
    convergence->is_filling = is_any_filling(run, span_ps);
    convergence->is_filling |= is_any_displacing(run, span_ps);
    return convergence->silent_flows ? gp_check_deadlock(run->network, error) : GP_OK;
}

static gp_status time_messages(runner *run, double messages, double *rate_bps, gp_error *error)
{
    gp_job *job = run->network->jobs[0];
    const gp_ps start_ps = run->engine->now_ps;
    const uint64_t before = job->messages;
    job->stop_at = before + (uint64_t)messages;
    gp_loads_reset(run->network, 0);
    GP_TRY(run_for(run, INFINITY, error));
    *rate_bps = 8 * GP_PS_PER_S * job->work.size_bytes * (double)(job->messages - before) /
                (double)(run->engine->now_ps - start_ps);
    run->results->convergence.batch_bps = *rate_bps;
    return GP_OK;
}

static double *only_rate_bps(const runner *run)
{
    return &run->results->flows[0].goodput_bps;
}

static gp_status run_batch(runner *run, double cycles, gp_error *error)
{
    const gp_ps start_ps = run->batch_start_ps = run->engine->now_ps;
    const uint64_t before = run->engine->events_fired;
    if (run->round_messages > 0)
        GP_TRY(time_messages(run, cycles * run->round_messages, only_rate_bps(run), error));
    else
        GP_TRY(meter_flows(run, cycles, error));
    run->batch_ps = (double)(run->engine->now_ps - start_ps);
    run->batch_events = run->engine->events_fired - before;
    gp_batches_add(&run->batches, cycles, run->results);
    return GP_OK;
}

static bool has_settled(const runner *run)
{
    const gp_convergence *convergence = &run->results->convergence;
    const double losses =
        (double)gp_network_data_packets(run->network) * run->bounds.recovery.packet_loss;
    if (run->path->loss.is_random && losses < LEAST_RANDOM_LOSSES)
        return false;
    const double half_width = wanders(run)
                                  ? REACTING_HALF_WIDTH
                                  : HALF_WIDTH + HALF_WIDTH_EASING * (run->batches.count - 2.0);
    return convergence->half_width < half_width && !convergence->silent_flows &&
           !convergence->is_filling &&
           !(run->only_job && gp_is_unsustainable(&run->bounds, *only_rate_bps(run)));
}

/* A round that starts on an idle path is already typical. Rounds that overlap drift apart. */
static double first_batch_cycles(const runner *run)
{
    if (run->round_messages == 0)
        return GP_CYCLES_PER_BATCH;
    const double round_packets = run->round_messages * run->bounds.message.packets;
    if (run->bounds.recovery.packet_loss > 0)
        return ceil(fmin(LOSSES_PER_ROUND_BATCH / run->bounds.recovery.packet_loss,
                         MOST_LOSSY_BATCH_PACKETS) /
                    round_packets);
    return run->bounds.is_duplex
               ? fmin(GP_CYCLES_PER_BATCH, ceil(MOST_ROUND_BATCH_PACKETS / round_packets))
               : 1;
}

/* Lets a new reaction settle, in batches that do not count. They grow until they suit its cycle, or
 * as far as the budget allows. */
static gp_status let_settle(runner *run, double reaction_ps, double *cycles, gp_error *error)
{
    const double wanted_ps = GP_CYCLES_PER_BATCH * reaction_ps;
    for (double growth = MOST_GROWTH; growth == MOST_GROWTH;) {
        const double left_events = (double)run->budget_events - (double)run->engine->events_fired;
        const double affordable = left_events / REACTION_BATCHES / (double)run->batch_events;
        growth = fmin(MOST_GROWTH, fmin(wanted_ps / run->batch_ps, affordable));
        *cycles = ceil(*cycles * fmax(1, growth));
        GP_TRY(run_batch(run, *cycles, error));
    }
    run->results->convergence.is_cut_short |= run->batch_ps < wanted_ps / 2;
    run->batches.count = 0;
    gp_forget_losses(run->network);
    return GP_OK;
}

/* Runs the next batch that counts. */
static gp_status run_steady_batch(runner *run, double *cycles, gp_error *error)
{
    for (;;) {
        GP_TRY(run_batch(run, *cycles, error));
        const double reaction_ps = gp_new_reaction_ps(&run->reactions, run->network,
                                                      run->results->convergence.silent_flows > 0);
        if (reaction_ps == 0)
            return GP_OK;
        run->has_reacted = true;
        GP_TRY(let_settle(run, reaction_ps, cycles, error));
    }
}

/* After deep cuts DCQCN climbs so slowly that short batches agree on a rate that will not last. */
static bool may_be_climbing(const runner *run)
{
    return run->only_job && run->reactions.dcqcn_ps > 0 &&
           *only_rate_bps(run) < NEARLY_FULL * run->bounds.limit_bps[run->bounds.tightest] &&
           run->engine->events_fired < CLIMBING_EVENTS;
}

/* After the first few, each batch is twice as long as the last. */
static gp_status run_batches(runner *run, unsigned *count, gp_error *error)
{
    gp_convergence *convergence = &run->results->convergence;
    const gp_engine *engine = run->engine;
    double cycles = first_batch_cycles(run), rates_bps[MOST_BATCHES] = {0};
    for (unsigned done = 0; done < (*count ? *count : MOST_BATCHES);) {
        GP_TRY(run_steady_batch(run, &cycles, error));
        done = run->batches.count;
        rates_bps[done - 1] = *only_rate_bps(run);
        convergence->is_settled = has_settled(run);
        const unsigned growth = done < EQUAL_BATCHES ? 1 : 2;
        const uint64_t after_next = engine->events_fired + growth * run->batch_events;
        const bool is_enough =
            (!*count && convergence->is_settled) || (run->has_reacted && done >= EQUAL_BATCHES);
        if ((is_enough && !may_be_climbing(run)) ||
            after_next > (done == 1 ? run->most_events : run->budget_events))
            break;
        cycles *= growth;
    }
    for (unsigned done = 1; !*count && done <= run->batches.count; done++)
        if (fabs(rates_bps[done - 1] - *only_rate_bps(run)) <= SAME_RATE * *only_rate_bps(run))
            *count = done;
    return GP_OK;
}

static gp_status make_up_packets(runner *run, uint64_t least_packets, gp_error *error)
{
    for (uint64_t done; (done = gp_network_data_packets(run->network)) < least_packets;) {
        const double cycles_done = run->round_messages > 0
                                       ? (double)run->only_job->messages / run->round_messages
                                       : (double)run->engine->now_ps / run->cycle_ps;
        const double cycles =
            1.02 * cycles_done * (double)(least_packets - done) / ((double)done + 1);
        GP_TRY(run_batch(run, ceil(fmax(cycles, first_batch_cycles(run))), error));
        run->results->convergence.is_settled |= has_settled(run);
    }
    return GP_OK;
}

/* Flows that compete can make any loop on their way limit them, so a cycle is at least a round
 * trip. */
static double cycle_ps(const runner *run, double cycle_packets)
{
    if (run->only_job)
        return cycle_packets * run->packet_ps;
    const double affordable_packets =
        (double)run->budget_events / (double)run->network->job_count / BUDGET_PER_CYCLE_PACKET;
    return fmax(fmin(cycle_packets, affordable_packets) * run->packet_ps,
                2 * run->bounds.one_way_s * GP_PS_PER_S);
}

/* Each packet takes two events on each hop, and two more at the ends. */
static bool is_plainly_too_large(const runner *run)
{
    const double span_s =
        (1 + GP_CYCLES_PER_BATCH) * run->cycle_ps / GP_PS_PER_S + run->bounds.one_way_s / 2;
    const double packets = span_s * gp_expected_packets_hz(run->path, &run->bounds);
    return run->only_job &&
           packets * 2 * (double)(run->path->hop_count + 1) > (double)run->budget_events;
}

static gp_status measure(runner *run, const gp_run_length *length, unsigned *batches,
                         gp_error *error)
{
    if (length->method == GP_TIME_WHOLE_RUN) {
        run->results->convergence = (gp_convergence){.is_settled = true};
        return time_messages(run, gp_whole_run_messages(&run->path->work), only_rate_bps(run),
                             error);
    }
    if (run->round_messages == 0)
        GP_TRY(is_plainly_too_large(run) ? refuse_size(error)
                                         : warm_up(run, length->filling_packets, error));
    GP_TRY(run_batches(run, batches, error));
    GP_TRY(make_up_packets(run, length->least_packets, error));
    /* In a lone ping-pong each part rests through the other side's turn, so loads are of one turn.
     */
    const gp_workload *work = &run->path->work;
    if (!length->is_rate_only && gp_pattern_takes_turns(work->pattern) && work->qps == 1)
        GP_TRY(time_messages(run, 1, &(double){0}, error));
    return run->only_job && *only_rate_bps(run) == 0 ? refuse_size(error) : GP_OK;
}

static bool can_keep_batches(const runner *run)
{
    return run->network->experiment.keeps_batches && gp_is_cancelled(run->path->progress) &&
           run->round_messages == 0 && run->batches.count > 0;
}

/* The rates are those of the finished batches. The loads are of the unfinished one, and mean
 * something only after a whole cycle of it. */
static gp_status keep_batches(runner *run, gp_error *error)
{
    const gp_ps end_ps =
        gp_later(run->engine->now_ps, run->batch_start_ps + (gp_ps)ceil(run->cycle_ps));
    run->results->convergence.is_partial = true;
    return gp_engine_run(run->engine, end_ps, run->most_events, error);
}

gp_status gp_converge(gp_network *network, const gp_system *path, const gp_run_length *length,
                      unsigned *batches, gp_results *results, gp_error *error)
{
    gp_engine *engine = &network->engine;
    const size_t flows = network->experiment.flows->count;
    runner run = {
        .network = network,
        .engine = engine,
        .path = path,
        .bounds = gp_bounds_of(path),
        .only_job = flows == 1 ? network->jobs[0] : NULL,
        .round_messages = length->round_messages,
        .budget_events =
            (uint64_t)fmax(LEAST_EVENT_BUDGET, EVENT_BUDGET_PER_FLOW * (double)network->job_count),
        .batches = {gp_engine_allocate(engine, flows * sizeof *run.batches.rates_bps), flows},
        .in_flight = gp_engine_allocate(engine, flows * sizeof(double)),
        .most_held_bytes =
            gp_engine_allocate(engine, gp_network_port_count(network) * sizeof(double)),
        .results = results,
    };
    if (!run.batches.rates_bps || !run.most_held_bytes || !run.in_flight)
        return GP_NO_MEMORY(error);
    run.most_events = (run.only_job ? 2 : MOST_BUDGETS) * run.budget_events +
                      EVENTS_PER_ASKED_PACKET * length->least_packets;
    run.packet_ps = GP_PS_PER_S / gp_expected_packets_hz(path, &run.bounds);
    run.cycle_ps = cycle_ps(&run, length->cycle_packets);
    const gp_status status = measure(&run, length, batches, error);
    GP_TRY(status == GP_FAILED && can_keep_batches(&run) ? keep_batches(&run, error) : status);
    gp_record_losses(network, results);
    results->packets += gp_network_data_packets(network);
    return GP_OK;
}
