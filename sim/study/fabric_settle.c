/* Measures all flows over longer and longer stretches, until two in a row agree. */
#include <math.h>
#include <stdlib.h>

#include "model/posting.h"
#include "sim/study/effort.h"
#include "sim/study/fabric_rig.h"

#define SETTLED_DRIFT 0.002 /* root mean square, over the flows */
#define LOOSEST_DRIFT 0.01  /* which the demand eases to as the budget is spent */
#define NOTABLE_DRIFT 0.02

/* A buffer is filling if its peak rose by this many packets and this share of its link's rate. */
#define FILLING_PACKETS 2.0
#define FILLING_SHARE 0.01

enum {
    CYCLES_PER_STRETCH = 7, /* what the meter needs to smooth bursts away */
    MOST_CYCLE_PACKETS = 20000,
    LEAST_EVENT_BUDGET = 40000000, /* a few seconds of work */
    EVENT_BUDGET_PER_FLOW = 40000,
    MOST_BUDGETS = 10, /* that the two stretches which every run needs may take */
    EVENTS_PER_ASKED_PACKET = 400,
    BUDGET_PER_CYCLE_PACKET = 400, /* events: a long route's 20 a packet, for about 20 cycles */
};

typedef struct watch {
    gp_fabric_rig *rig;
    gp_engine *engine;
    gp_bounds bounds;
    uint64_t budget_events, most_events;
    double *fullest_bytes; /* by port: its buffer's peak so far */
    size_t silent_flows;   /* in the last stretch */
    bool is_filling;       /* likewise */
} watch;

static gp_status run_for(watch *state, double span_ps, gp_error *error)
{
    gp_engine *engine = state->engine;
    if ((double)engine->now_ps + span_ps >= (double)GP_END_OF_TIME_PS)
        return GP_REFUSE(error, "this run would take more than 26 days; raise the rate");
    const gp_ps end_ps = engine->now_ps + (gp_ps)span_ps;
    GP_TRY(gp_engine_run(engine, end_ps, state->most_events, error));
    if (engine->events_fired >= state->most_events)
        return GP_REFUSE(error,
                         "too many packets pass in the round trips that this fabric needs to "
                         "settle; raise the MTU or the size, or simulate fewer flows");
    /* With nothing left to happen, the clock stays where the last event left it. */
    engine->now_ps = end_ps;
    return GP_OK;
}

/* As a prediction does, charges a run of so many iterations once for its start and its end. */
static double average_bps(const watch *state, const gp_flow *flow, double steady_bps)
{
    const gp_system *system = &state->rig->fabric->system;
    const gp_workload *work = &system->work;
    const int sink_end = 1 - gp_system_source_end(system);
    const double run_bits =
        8.0 * work->size_bytes * work->iterations * work->qps * (work->bidirectional ? 2 : 1);
    if (work->pattern != GP_STREAM || system->framing.transport != GP_RC || run_bits == 0 ||
        flow->delivered[sink_end].weighted_bytes == 0)
        return steady_bps;
    const double way_back_s =
        gp_opcode_fetches(work->verb)
            ? 0
            : state->bounds.one_way_s + gp_flow_flight_ps(flow, sink_end) / GP_PS_PER_S;
    const double extra_s = fmax(0, gp_meter_lag_s(&flow->delivered[sink_end]) + way_back_s);
    return run_bits / (run_bits / steady_bps + extra_s);
}

/* MPI's headers, and the messages that only answer, are not counted. */
static double counted_bps(const gp_system *system, const gp_flow *flow)
{
    const int source_end = gp_system_source_end(system);
    const gp_carrier carrier = gp_carrier_of(&system->work);
    const double rate_bps =
        gp_meter_bps(&flow->delivered[1 - source_end]) +
        (system->work.bidirectional ? gp_meter_bps(&flow->delivered[source_end]) : 0);
    return system->work.pattern == GP_MPI_WINDOW
               ? rate_bps * carrier.counted_bytes / carrier.message_bytes
               : rate_bps;
}

/* While a deep buffer fills, the flows behind it run at rates that are steady, and will not last.
 */
static void watch_buffers(watch *state, double span_ps)
{
    const gp_fabric *fabric = state->rig->fabric;
    state->is_filling = false;
    for (size_t id = 0; id < 2 * fabric->topology->cable_count; id++) {
        const gp_port *port = state->rig->ports[id];
        if (!port)
            continue;
        double fullest_bytes = 0;
        for (unsigned lane = 0; lane < port->lane_count; lane++)
            fullest_bytes += (double)port->lanes[lane].most_held *
                             (port->uses_pause ? 1 : GP_CREDIT_BLOCK_BYTES);
        state->is_filling |= fullest_bytes - state->fullest_bytes[id] >
                             FILLING_PACKETS * fabric->system.framing.mtu_bytes +
                                 FILLING_SHARE * span_ps / port->wire->ps_per_byte;
        state->fullest_bytes[id] = fullest_bytes;
    }
}

static gp_status measure_stretch(watch *state, double span_ps, gp_error *error)
{
    gp_fabric_rig *rig = state->rig;
    gp_fabric *fabric = rig->fabric;
    span_ps = fmin(ceil(span_ps), (double)GP_END_OF_TIME_PS);
    gp_network_measure(&rig->network, (gp_ps)span_ps);
    GP_TRY(run_for(state, span_ps, error));

    double squares = 0;
    fabric->aggregate_bps = 0;
    state->silent_flows = 0;
    for (size_t i = 0; i < fabric->flows->count; i++) {
        const gp_flow *flow = rig->flows[i];
        if (!flow)
            continue;
        const double earlier_bps = fabric->flow_results[i].goodput_bps;
        const double rate_bps = average_bps(state, flow, counted_bps(&fabric->system, flow));
        const double change =
            rate_bps > 0 ? (rate_bps - earlier_bps) / fmax(rate_bps, earlier_bps) : 1;
        squares += change * change;
        state->silent_flows += rate_bps == 0;
        fabric->flow_results[i].goodput_bps = rate_bps;
        fabric->aggregate_bps += rate_bps;
    }
    fabric->drift = sqrt(squares / (double)rig->running_flows);
    fabric->simulated_packets = gp_network_data_packets(&rig->network);
    watch_buffers(state, span_ps);
    return state->silent_flows ? gp_fabric_check_deadlock(rig, error) : GP_OK;
}

/* The longest period in which traffic may come in bursts: a pair's own, or a round trip. */
static double cycle_ps(const watch *state)
{
    const gp_schedule schedule = gp_schedule_of(&state->rig->fabric->system, &state->bounds);
    const double own_packets = schedule.round_messages
                                   ? (double)schedule.round_messages * state->bounds.message.packets
                                   : schedule.effort.warm_up_packets;
    const double affordable_packets =
        (double)state->budget_events / (double)state->rig->running_flows / BUDGET_PER_CYCLE_PACKET;
    const double packets = fmin(own_packets, fmin(MOST_CYCLE_PACKETS, affordable_packets));
    return fmax(packets * GP_PS_PER_S / schedule.packets_hz,
                state->rig->longest_round_trip_ps + 2 * state->bounds.one_way_s * GP_PS_PER_S);
}

static double posting_ps(const gp_fabric_rig *rig)
{
    gp_ps posted_ps = 0;
    for (size_t device = 0; device < rig->fabric->topology->device_count; device++)
        if (rig->nodes[device])
            posted_ps = gp_later(posted_ps, rig->nodes[device]->core.free_ps);
    return (double)posted_ps;
}

/* A TCP sender's first window goes out as fast as it can, whatever the receiver's core takes. */
static double first_window_ps(const watch *state)
{
    const gp_workload *work = &state->rig->fabric->system.work;
    return work->pattern == GP_TCP_STREAM ? 8.0 * work->tcp_window_bytes * GP_PS_PER_S /
                                                state->bounds.limit_bps[state->bounds.tightest]
                                          : 0;
}

/* Leaves `span_ps` at the length of the last stretch. */
static gp_status settle(watch *state, double *span_ps, gp_error *error)
{
    const gp_engine *engine = state->engine;
    *span_ps = CYCLES_PER_STRETCH * cycle_ps(state);
    GP_TRY(
        run_for(state, fmax(posting_ps(state->rig), first_window_ps(state)) + *span_ps / 3, error));
    GP_TRY(measure_stretch(state, *span_ps, error));
    for (;; *span_ps *= 2) {
        const uint64_t before = engine->events_fired;
        GP_TRY(measure_stretch(state, *span_ps, error));
        const double spent = (double)engine->events_fired / (double)state->budget_events;
        const double demand = SETTLED_DRIFT + (LOOSEST_DRIFT - SETTLED_DRIFT) * fmin(1, 4 * spent);
        if ((state->rig->fabric->drift < demand && state->silent_flows == 0 &&
             !state->is_filling) ||
            engine->events_fired + 2 * (engine->events_fired - before) > state->budget_events)
            return GP_OK;
    }
}

static void warn_if_unsettled(const watch *state, double span_ps)
{
    gp_fabric *fabric = state->rig->fabric;
    const gp_text mend = gp_text_of("for steadier figures try --packets %.0f",
                                    4 * (double)fabric->simulated_packets);
    if (state->silent_flows > 0)
        gp_warn(&fabric->warnings,
                "%zu of the flows got so few turns that they delivered nothing in the last %s; %s",
                state->silent_flows, gp_time_text(span_ps / GP_PS_PER_S).text, mend.text);
    else if (fabric->drift > NOTABLE_DRIFT)
        gp_warn(&fabric->warnings,
                "the flows' rates still moved by %.0f%% between the last two stretches; %s",
                100 * fabric->drift, mend.text);
    else if (state->is_filling)
        gp_warn(&fabric->warnings, "buffers were still filling, so some flows may yet slow; %s",
                mend.text);
}

static gp_status run_stretches(watch *state, gp_error *error)
{
    const gp_fabric *fabric = state->rig->fabric;
    double span_ps;
    GP_TRY(settle(state, &span_ps, error));
    double last_ps = span_ps;
    while (fabric->simulated_packets < fabric->least_packets) {
        const double packet_ps =
            (double)state->engine->now_ps / ((double)fabric->simulated_packets + 1);
        const double left = (double)(fabric->least_packets - fabric->simulated_packets);
        last_ps = fmax(span_ps, 1.02 * left * packet_ps);
        GP_TRY(measure_stretch(state, last_ps, error));
    }
    warn_if_unsettled(state, last_ps);
    return GP_OK;
}

gp_status gp_fabric_settle(gp_fabric_rig *rig, gp_error *error)
{
    const gp_fabric *fabric = rig->fabric;
    watch state = {rig, &rig->network.engine, gp_bounds_of(&fabric->system),
                   .budget_events = EVENT_BUDGET_PER_FLOW * rig->running_flows,
                   .fullest_bytes = calloc(2 * fabric->topology->cable_count, sizeof(double))};
    if (state.budget_events < LEAST_EVENT_BUDGET)
        state.budget_events = LEAST_EVENT_BUDGET;
    state.most_events =
        MOST_BUDGETS * state.budget_events + EVENTS_PER_ASKED_PACKET * fabric->least_packets;
    const gp_status status =
        state.fullest_bytes ? run_stretches(&state, error) : GP_NO_MEMORY(error);
    free(state.fullest_bytes);
    return status;
}
