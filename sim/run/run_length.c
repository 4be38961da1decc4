#include "sim/run/run_length.h"

#include <math.h>

#include "model/bounds/posting.h"
#include "sim/node/recovery.h"

enum {
    LEAST_CYCLE_PACKETS = 24,
    MOST_WEAK_CYCLE_PACKETS = 40000, /* for bursts that load a part, but leave little gap */
    LEAST_ROUND_PACKETS = 256,
    STEPS_TO_LINEAR = 256, /* credits make time a staircase in size; this many steps are a line */
};

#define METER_RIPPLE 0.0005
#define NEAR_LIMIT 1.5 /* a bound within this factor of the tightest may be what limits */

static gp_limit tightest_but_window(const gp_bounds *bounds)
{
    gp_limit tightest = GP_LIMIT_WIRE;
    for (gp_limit limit = 0; limit < GP_LIMITS; limit++)
        if (limit != GP_LIMIT_WINDOW && limit != GP_LIMIT_LOSS &&
            bounds->limit_bps[limit] < bounds->limit_bps[tightest])
            tightest = limit;
    return tightest;
}

static double packets_hz(const gp_system *path, const gp_bounds *bounds, gp_limit limit)
{
    const double messages_hz =
        bounds->limit_bps[limit] / (8.0 * gp_wire_message_of(&path->work).counted_bytes);
    return messages_hz * bounds->message.packets / (path->work.bidirectional ? 2 : 1);
}

double gp_expected_packets_hz(const gp_system *path, const gp_bounds *bounds)
{
    return packets_hz(path, bounds, bounds->tightest);
}

double gp_lossless_packets_hz(const gp_system *path, const gp_bounds *bounds)
{
    return gp_expected_packets_hz(path, bounds) * bounds->lossless_bps /
           bounds->limit_bps[bounds->tightest];
}

/* Packets that fill the round trip, not counting a message's own time on the wire. */
static double round_trip_packets(const gp_system *path, const gp_bounds *bounds)
{
    const double waking_s = path->work.uses_events ? path->nodes[GP_NEAR].host.wakeup_latency_s : 0;
    return packets_hz(path, bounds, tightest_but_window(bounds)) *
               (2 * bounds->one_way_s + waking_s) +
           4;
}

bool gp_window_may_limit(const gp_system *path, const gp_bounds *bounds)
{
    return bounds->reserve_messages * bounds->message.packets <
           2 * round_trip_packets(path, bounds);
}

bool gp_is_unsustainable(const gp_bounds *bounds, double rate_bps)
{
    return rate_bps > (1 + METER_RIPPLE) * bounds->lossless_bps;
}

double gp_whole_run_messages(const gp_workload *work)
{
    return work->pattern == GP_STREAM
               ? work->iterations * gp_data_qps(work) * (work->bidirectional ? 2 : 1)
               : 0;
}

static bool may_limit(const gp_bounds *bounds, gp_limit limit)
{
    return bounds->limit_bps[limit] < NEAR_LIMIT * bounds->lossless_bps;
}

/* The packets that one round trip of credits lets through, if credits may limit; else 0. */
static double credit_cycle_packets(const gp_bounds *bounds)
{
    return may_limit(bounds, GP_LIMIT_CREDITS) ? bounds->used.ports * bounds->credits.packets_held
                                               : 0;
}

/* A pause that comes too late to keep the receiver fed recurs only once its buffer has refilled. So
 * do overflow and marking. */
static double pause_cycle_packets(const gp_system *path, const gp_bounds *bounds)
{
    const double spare = 1 - bounds->lossless_bps / bounds->limit_bps[GP_LIMIT_WIRE];
    const double flight_packets = bounds->credits.round_trip_s * path->hops[0].rate_bps / 8 /
                                  (bounds->message.wire_bytes / bounds->message.packets);
    if (path->protocol == GP_INFINIBAND || spare < 0.01 || bounds->tightest == GP_LIMIT_WINDOW ||
        (flight_packets < bounds->credits.packets_held / 2 && !path->loss.may_overflow &&
         !path->congestion.uses_dcqcn))
        return 0;
    return bounds->used.ports *
           fmin((bounds->credits.packets_held + flight_packets) / spare, MOST_WEAK_CYCLE_PACKETS);
}

static double window_packets(const gp_system *path, const gp_bounds *bounds)
{
    return bounds->message.packets *
           round(bounds->window_bytes / gp_wire_message_of(&path->work).counted_bytes);
}

/* Where the two directions compete for a slot, they share it as they will go on to do only once
 * the adapter's receive buffer has filled and turned over. */
static double filling_packets(const gp_system *path, const gp_bounds *bounds)
{
    bool competes =
        may_limit(bounds, GP_LIMIT_SOURCE_PCIE) || may_limit(bounds, GP_LIMIT_SINK_PCIE);
    for (gp_node_link_kind kind = 0; kind < GP_NODE_LINK_KINDS; kind++)
        competes |= may_limit(bounds, gp_node_link_limit(kind));
    if (!bounds->is_duplex || !competes)
        return 0;
    const gp_hop_end *end = &path->hops[path->hop_count - 1].ends[GP_PEER];
    const double bytes =
        end->lane_blocks > 0 ? end->lane_blocks * GP_CREDIT_BLOCK_BYTES : end->buffer_bytes;
    const double packets =
        fmin(bounds->used.ports * bytes / bounds->message.wire_bytes * bounds->message.packets,
             window_packets(path, bounds));
    return fmin(3 * packets, MOST_WEAK_CYCLE_PACKETS);
}

/* The packets from one even loss to the next. */
static double loss_cycle_packets(const gp_system *path, const gp_bounds *bounds)
{
    const double chance = bounds->recovery.packet_loss;
    return chance > 0 && !path->loss.is_random
               ? (gp_spaces_are_uneven(&path->loss) ? GP_UNEVEN_SPACES : 1) / chance
               : 0;
}

/* Packets come in bursts: of a message, a list of posts or receives, credits, a pause, a window, or
 * what passes between two losses. */
static double cycle_packets(const gp_system *path, const gp_bounds *bounds)
{
    const gp_workload *work = &path->work;
    const double packets = bounds->message.packets;
    const double at_once =
        work->pattern == GP_MPI_WINDOW ? work->tx_depth : fmax(work->cq_mod, work->post_list);
    const double posted_packets = packets * work->processes * work->qps * at_once;
    const bool receives_may_run_out =
        gp_opcode_is_received(work->verb) && may_limit(bounds, GP_LIMIT_CORE);
    const double side_by_side = fmax(bounds->used.ports, bounds->used.slots[GP_NEAR]);
    const double cycles[] = {
        side_by_side * fmax(LEAST_CYCLE_PACKETS, fmin(packets, GP_LONG_MESSAGE_PACKETS)),
        packets <= GP_TURN_PACKETS ? fmin(posted_packets, MOST_WEAK_CYCLE_PACKETS) : 0,
        receives_may_run_out && packets <= GP_TURN_PACKETS
            ? work->processes * GP_RECEIVE_QUEUE_DEPTH * packets / 4
            : 0,
        credit_cycle_packets(bounds),
        pause_cycle_packets(path, bounds),
        gp_window_may_limit(path, bounds) ? window_packets(path, bounds) : 0,
    };
    double longest = 0;
    for (size_t i = 0; i < GP_COUNT(cycles); i++)
        longest = fmax(longest, cycles[i]);
    /* Those last no longer for the losses, so they have fewer packets. */
    return fmax(longest * bounds->limit_bps[bounds->tightest] / bounds->lossless_bps,
                loss_cycle_packets(path, bounds));
}

/* Whether messages of this size meet the same limit as those of the true size. If not, a cost for
 * each message hides the cost of its bytes. */
static bool meets_same_limit(const gp_system *path, const gp_bounds *bounds, double size_bytes)
{
    gp_system sized = *path;
    sized.work.size_bytes = floor(size_bytes);
    const gp_bounds short_bounds = gp_bounds_of(&sized);
    return short_bounds.limit_bps[tightest_but_window(bounds)] <
           1.001 * short_bounds.limit_bps[tightest_but_window(&short_bounds)];
}

/* Past a size that fills the credit and send windows, a round's time is a straight line in the
 * size. */
static uint32_t short_bytes(const gp_system *path, const gp_bounds *bounds)
{
    const double mtu = path->framing.mtu_bytes, stair_packets = floor(credit_cycle_packets(bounds));
    const bool overlaps = bounds->round_messages > 2;
    const double round_packets =
        fmax(fmax(LEAST_ROUND_PACKETS,
                  4 * (pause_cycle_packets(path, bounds) + loss_cycle_packets(path, bounds))),
             stair_packets * (overlaps ? STEPS_TO_LINEAR : 2));
    double packets =
        fmax(round_packets / bounds->round_messages,
             fmax(path->work.eager_limit_bytes + 1, (path->work.rails - 1) * GP_LEAST_PIECE_BYTES) /
                 mtu);
    if (overlaps) /* a read window, for one, stops limiting once each message fills the round trip
                   */
        packets = fmax(packets, round_trip_packets(path, bounds));
    const double step_packets =
        stair_packets >= 1 ? stair_packets
                           : path->work.rails * ceil((double)GP_TURN_PACKETS / path->work.rails);
    packets = step_packets * ceil(packets / step_packets);
    while (3 * packets < bounds->message.packets && !meets_same_limit(path, bounds, packets * mtu))
        packets *= 2;
    return 3 * packets < bounds->message.packets ? (uint32_t)(2 * packets * mtu) : 0;
}

void gp_run_length_choose(gp_run_length *length, const gp_system *path, const gp_bounds *bounds,
                          bool is_only_flow)
{
    *length = (gp_run_length){length->least_packets, length->is_rate_only, length->node_loads,
                              .cycle_packets = cycle_packets(path, bounds)};
    if (!is_only_flow) /* one flow's pauses and its end would change the others' shares */
        return;
    length->filling_packets = filling_packets(path, bounds);
    const double packets = bounds->message.packets;
    const double run_packets =
        gp_whole_run_messages(&path->work) * packets / (path->work.bidirectional ? 2 : 1);
    if (bounds->round_messages > 0) {
        length->method = GP_TIME_ROUNDS;
        length->round_messages = bounds->round_messages;
        length->rounds_are_alike =
            !bounds->is_duplex && path->work.processes == 1 && credit_cycle_packets(bounds) == 0 &&
            pause_cycle_packets(path, bounds) == 0 && bounds->recovery.packet_loss == 0;
        if (bounds->round_messages * packets > (double)length->least_packets)
            length->short_bytes = short_bytes(path, bounds);
    } else if (run_packets > 0 && length->least_packets == 0 &&
               (path->framing.transport == GP_RC || !gp_may_lose(&path->loss)) &&
               run_packets <= (1 + 2 * GP_CYCLES_PER_BATCH) * length->cycle_packets) {
        length->method = GP_TIME_WHOLE_RUN;
    }
}
