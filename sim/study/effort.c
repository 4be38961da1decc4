#include "sim/study/effort.h"

#include <math.h>

#include "model/posting.h"

enum {
    CYCLES_PER_EPOCH = 7, /* what the meter needs to smooth bursts away */
    LEAST_CYCLE_PACKETS = 24,
    MOST_MESSAGE_CYCLE_PACKETS = 64, /* beyond this, a message's own overhead is under 0.1% */
    MOST_WEAK_CYCLE_PACKETS = 40000, /* for bursts that load a part but leave no gap */
    LEAST_SHORT_PACKETS = 16,
    SHORT_ROUND_PACKETS = 256,
    SMALL_MESSAGE_PACKETS = 16,
    CREDIT_LOOPS_TO_LINEAR = 256, /* time is a staircase in size, and this many steps make a line */
    MINGLING_WARM_ROUNDS = 4,     /* rounds that overlap drift apart before they settle */
    MINGLING_TIMED_ROUNDS = 24,
    MOST_DRIFTING_ROUND_PACKETS = 1024, /* longer two-way MPI rounds hardly pause */
};

/* The rate, one way and in packets, that the limits allow with one left out. */
static double packets_hz(const gp_system *system, const gp_bounds *bounds, gp_limit without)
{
    double rate_bps = INFINITY;
    for (gp_limit limit = 0; limit < GP_LIMITS; limit++)
        if (limit != without)
            rate_bps = fmin(rate_bps, bounds->limit_bps[limit]);
    const double messages_hz = rate_bps / (8.0 * gp_carrier_of(&system->work).counted_bytes);
    return messages_hz * bounds->message.packets / (system->work.bidirectional ? 2 : 1);
}

static bool is_near(const gp_bounds *bounds, gp_limit limit)
{
    return bounds->limit_bps[limit] < 1.5 * bounds->limit_bps[bounds->tightest];
}

static bool directions_share_a_slot(const gp_system *system, const gp_bounds *bounds)
{
    return system->work.bidirectional &&
           (is_near(bounds, GP_LIMIT_SOURCE_PCIE) || is_near(bounds, GP_LIMIT_SINK_PCIE));
}

/* Packets that fill the round trip, not counting a message's own time on the wire. */
static double loop_packets(const gp_system *system, const gp_bounds *bounds)
{
    const double waking_s =
        system->work.uses_events ? system->nodes[GP_NEAR].host.wakeup_latency_s : 0;
    return packets_hz(system, bounds, GP_LIMIT_WINDOW) * (2 * bounds->one_way_s + waking_s) + 4;
}

static double window_messages(const gp_system *system, const gp_bounds *bounds)
{
    return round(bounds->window_bytes / gp_carrier_of(&system->work).counted_bytes);
}

/* Messages per queue pair that are still under way when a completion frees the first place. */
static double messages_in_reserve(const gp_system *system, const gp_bounds *bounds)
{
    const gp_workload *work = &system->work;
    if (work->pattern != GP_STREAM)
        return window_messages(system, bounds) * 7 / 8 - 1;
    const double reserve = (double)work->tx_depth - fmax(work->cq_mod, work->post_list);
    return gp_opcode_fetches(work->verb) ? fmin(reserve, work->outstanding_reads - 1.0) : reserve;
}

/* A pause that comes too late to keep the receiver fed recurs only once its buffer has refilled. */
static double pause_cycle_packets(const gp_system *system, const gp_bounds *bounds)
{
    const double spare = 1 - bounds->limit_bps[bounds->tightest] / bounds->limit_bps[GP_LIMIT_WIRE];
    const double flight_packets = bounds->credits.round_trip_s * system->hops[0].rate_bps / 8 /
                                  (bounds->message.wire_bytes / bounds->message.packets);
    if (system->protocol == GP_INFINIBAND || spare < 0.01 || bounds->tightest == GP_LIMIT_WINDOW ||
        flight_packets < bounds->credits.packets_held / 2)
        return 0;
    return (bounds->credits.packets_held + flight_packets) / spare;
}

/* The longest period in which the traffic may come in bursts. */
static double cycle_packets(const gp_system *system, const gp_bounds *bounds, bool window_may_bind)
{
    const gp_workload *work = &system->work;
    const double packets = bounds->message.packets;
    const bool is_tcp = work->pattern == GP_TCP_STREAM;
    double weak =
        fmax(pause_cycle_packets(system, bounds),
             is_tcp ? fmax(packets, (double)GP_TCP_ACK_INTERVAL_BYTES / system->framing.mtu_bytes)
                    : fmin(packets, MOST_MESSAGE_CYCLE_PACKETS));
    if (packets <= SMALL_MESSAGE_PACKETS || work->rate_limit_bps > 0)
        weak = fmax(weak, fmin(packets, SMALL_MESSAGE_PACKETS) * work->qps *
                              fmax(work->cq_mod, work->post_list));
    if (gp_opcode_is_received(work->verb) && is_near(bounds, GP_LIMIT_CORE) && !is_tcp)
        weak = fmax(weak, GP_RECEIVE_QUEUE_DEPTH * packets / 4);
    if (is_tcp && work->bidirectional)
        weak = fmax(weak, window_messages(system, bounds) * packets);
    /* Each side's read requests wait behind its responses, so the two windows shift slowly. */
    if (work->verb == GP_READ && directions_share_a_slot(system, bounds))
        weak = fmax(weak, work->outstanding_reads * fmin(packets, MOST_MESSAGE_CYCLE_PACKETS));

    double cycle = fmax(LEAST_CYCLE_PACKETS, fmin(weak, MOST_WEAK_CYCLE_PACKETS));
    if (is_near(bounds, GP_LIMIT_CREDITS))
        cycle = fmax(cycle, bounds->credits.packets_held);
    return window_may_bind ? fmax(cycle, window_messages(system, bounds) * packets) : cycle;
}

/* Where the two directions compete for a slot, they share it as they will go on to do only once
 * the adapter's receive buffer has filled and turned over. */
static double filling_packets(const gp_system *system, const gp_bounds *bounds)
{
    if (!directions_share_a_slot(system, bounds))
        return 0;
    const gp_hop_end *end = &system->hops[system->hop_count - 1].ends[GP_PEER];
    const double bytes =
        end->lane_blocks > 0 ? end->lane_blocks * GP_CREDIT_BLOCK_BYTES : end->buffer_bytes;
    const double packets =
        fmin(bytes / bounds->message.wire_bytes, window_messages(system, bounds)) *
        bounds->message.packets;
    return fmin(3 * packets, MOST_WEAK_CYCLE_PACKETS);
}

/* The messages after which the path is idle again, as the traffic counts them; 0 if it never is. */
static uint64_t round_messages(const gp_system *system, const gp_bounds *bounds)
{
    const gp_workload *work = &system->work;
    const uint64_t ways = work->bidirectional ? 2 : 1;
    switch (work->pattern) {
    case GP_PING_PONG:
    case GP_MPI_PING_PONG:
        return 2 * (uint64_t)work->qps;
    case GP_MPI_WINDOW:
    case GP_ONE_AT_A_TIME:
        return ways * work->tx_depth;
    case GP_STREAM:
        /* Queue pairs that share long messages packet by packet all finish together. */
        if (messages_in_reserve(system, bounds) == 0 &&
            bounds->message.packets > MOST_MESSAGE_CYCLE_PACKETS)
            return ways * work->qps * (uint64_t)fmax(work->cq_mod, work->post_list);
        break;
    case GP_TCP_STREAM:
        break;
    }
    return 0;
}

/* Past a size that fills every loop, a round's time is a straight line in the size. */
static uint32_t short_bytes(const gp_system *system, const gp_bounds *bounds, double round_messages)
{
    const double mtu = system->framing.mtu_bytes;
    const bool overlaps = round_messages > 2;
    const double stair_packets =
        is_near(bounds, GP_LIMIT_CREDITS) ? floor(bounds->credits.packets_held) : 0;
    const double round_packets =
        fmax(fmax(SHORT_ROUND_PACKETS, 4 * pause_cycle_packets(system, bounds)),
             stair_packets * (overlaps ? CREDIT_LOOPS_TO_LINEAR : 2));
    double half_packets =
        fmax(round_packets / round_messages, (system->work.eager_limit_bytes + 1) / mtu);
    if (overlaps) /* a read window, for one, stops binding once each message fills the loop */
        half_packets = fmax(half_packets, loop_packets(system, bounds));
    /* Whole steps of the staircase, or else whole turns of the sender. */
    const double step_packets = stair_packets >= 1 ? stair_packets : LEAST_SHORT_PACKETS;
    half_packets = step_packets * ceil(half_packets / step_packets);
    return 3 * half_packets < bounds->message.packets ? (uint32_t)(2 * half_packets * mtu) : 0;
}

gp_schedule gp_schedule_of(const gp_system *system, const gp_bounds *bounds)
{
    const gp_workload *work = &system->work;
    const double packets = bounds->message.packets;
    gp_schedule schedule = {
        .packets_hz = packets_hz(system, bounds, GP_LIMITS),
        .window_may_bind = messages_in_reserve(system, bounds) * packets * work->qps <
                           2 * loop_packets(system, bounds),
        .round_messages = round_messages(system, bounds),
    };
    if (schedule.round_messages) {
        /* A round that starts from an idle path is already typical, unless rounds overlap. */
        const double round_packets = packets * (double)schedule.round_messages;
        const bool mingles = (work->pattern == GP_PING_PONG && work->qps > 1) ||
                             (work->pattern == GP_MPI_WINDOW && work->bidirectional &&
                              round_packets <= MOST_DRIFTING_ROUND_PACKETS);
        const bool is_cheap = round_packets <= SHORT_ROUND_PACKETS;
        schedule.warm_rounds =
            mingles ? MINGLING_WARM_ROUNDS : work->pattern == GP_STREAM || is_cheap;
        schedule.timed_rounds = mingles ? MINGLING_TIMED_ROUNDS : 1;
        schedule.window_may_bind = true;
        schedule.effort.short_bytes = short_bytes(system, bounds, (double)schedule.round_messages);
        return schedule;
    }
    const double cycle = cycle_packets(system, bounds, schedule.window_may_bind);
    schedule.effort.warm_up_packets = cycle + filling_packets(system, bounds);
    schedule.effort.epoch_packets = CYCLES_PER_EPOCH * cycle;
    schedule.effort.runs_whole =
        work->pattern == GP_STREAM && work->iterations > 0 &&
        work->iterations * work->qps * packets <= (1 + 2 * CYCLES_PER_EPOCH) * cycle;
    return schedule;
}
