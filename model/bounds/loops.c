#include "model/bounds/loops.h"

#include <math.h>

#include "model/bounds/node_links.h"
#include "model/hardware/headroom.h"

/* Once a whole packet has arrived, how much longer it stays in the receiver's buffer. */
static double holding_s(const gp_system *system, const gp_demand *demand, size_t hop)
{
    const size_t last_hop = demand->sink_end == GP_PEER ? system->hop_count - 1 : 0;
    if (hop != last_hop)
        return system->hops[hop].ends[demand->sink_end].forwarding_s;
    const gp_node_spec *sink = &system->nodes[demand->sink_end];
    const double stored_s = demand->nodes[demand->sink_end].payload_write_bytes * 8 /
                                gp_slot_data_bps(sink->pcie.trained) +
                            demand->wire_message.message_bytes * 8.0 / sink->adapter.bandwidth_bps;
    return stored_s / demand->data.packets + sink->adapter.onload_cost_s;
}

gp_credit_loop gp_credit_loop_of(const gp_system *system, const gp_demand *demand, size_t index)
{
    const gp_hop *hop = &system->hops[index];
    const gp_hop_end *end = &hop->ends[demand->sink_end];
    const double packet_bytes = demand->data.wire_bytes / demand->data.packets;
    const double packet_s = packet_bytes * 8 / hop->rate_bps;
    gp_credit_loop loop = {.hop = index,
                           .packet_blocks = demand->data.blocks / demand->data.packets,
                           .buffer_is_guess = end->buffer_is_guess};
    double covered_s;
    if (system->protocol == GP_INFINIBAND) {
        loop.round_trip_s = 2 * hop->delay_s + hop->credit_delay_s + packet_s +
                            holding_s(system, demand, index) +
                            GP_CREDIT_UPDATE_BYTES * 8 / hop->rate_bps;
        loop.packets_held = end->lane_blocks / loop.packet_blocks;
        /* Only where all packets are alike is the remainder sure to go unused. */
        const uint32_t first_bytes =
            (uint32_t)fmin(demand->wire_message.message_bytes, system->framing.mtu_bytes);
        if (loop.packet_blocks == gp_packet_blocks(gp_packet_wire_bytes(
                                      &system->framing, gp_data_opcode(demand->wire_message.verb),
                                      first_bytes, true, demand->data.packets == 1)))
            loop.packets_held = floor(loop.packets_held);
        loop.at_hand_bytes = end->lane_blocks * GP_CREDIT_BLOCK_BYTES;
        loop.needed_bytes =
            ceil(loop.round_trip_s / packet_s) * loop.packet_blocks * GP_CREDIT_BLOCK_BYTES;
        loop.messages_hz = loop.packets_held / loop.round_trip_s / demand->data.packets;
        covered_s = loop.packets_held * packet_s;
    } else {
        loop.round_trip_s = gp_pause_round_trip_s(hop, demand->sink_end, packet_bytes);
        loop.packets_held = floor(end->buffer_bytes / packet_bytes);
        loop.at_hand_bytes = end->headroom_bytes;
        loop.needed_bytes = ceil(loop.round_trip_s * hop->rate_bps / 8);
        loop.messages_hz = INFINITY;
        covered_s = end->headroom_bytes * 8 / hop->rate_bps;
    }
    const double fec_s = gp_fec_delay_s((gp_fec)system->settings.number[GP_SET_FEC], system->link);
    const double without_cable_s = loop.round_trip_s - 2 * (hop->delay_s - fec_s);
    loop.longest_full_m = fmax(0, (covered_s - without_cable_s) / (2 * GP_FIBRE_S_PER_M));
    return loop;
}

static double cover(const gp_system *system, const gp_credit_loop *loop)
{
    return (system->protocol == GP_INFINIBAND ? loop->packets_held : loop->at_hand_bytes) /
           loop->round_trip_s;
}

gp_credit_loop gp_tightest_credit_loop(const gp_system *system, const gp_demand *demand)
{
    gp_credit_loop tightest = gp_credit_loop_of(system, demand, system->longest_hop);
    for (size_t i = 0; i < system->hop_count; i++) {
        const gp_credit_loop loop = gp_credit_loop_of(system, demand, i);
        if (cover(system, &loop) < cover(system, &tightest))
            tightest = loop;
    }
    return tightest;
}

double gp_path_flight_s(const gp_system *system)
{
    double total_s = 0;
    for (size_t i = 0; i < system->hop_count; i++)
        total_s += system->hops[i].delay_s + system->hops[i].ends[GP_PEER].forwarding_s;
    return total_s;
}

/* From the call that posts until the adapter holds the work request. */
static double posting_s(const gp_node_spec *node, const gp_posting *posting)
{
    return posting->core_s - posting->fence_s +
           gp_queue_latency_s(node) * (posting->is_pushed ? 0.5 : 1.5);
}

/* From a packet's last byte until the program knows of it. */
static double completing_s(const gp_node_spec *node)
{
    return node->adapter.latency_s + gp_queue_latency_s(node) / 2 + node->host.poll_cost_s;
}

/* A stream's places in the send queue come free `cq_mod` at a time; reads have a limit of their
 * own, which turns over inside the adapter. */
static void close_stream(const gp_system *system, const gp_demand *demand, double in_adapter_s,
                         gp_window_loop *loop)
{
    const gp_workload *work = &system->work;
    const uint32_t batch = work->cq_mod > work->post_list ? work->cq_mod : work->post_list;
    const double qps = (double)work->processes * work->qps;
    const uint32_t usable_depth = work->tx_depth - work->tx_depth % batch;
    loop->messages = qps * usable_depth;
    loop->messages_hz = loop->messages / loop->round_trip_s;
    loop->reserve_messages = qps * (work->tx_depth - batch);
    const double reads = qps * work->outstanding_reads;
    if (gp_opcode_fetches(demand->wire_message.verb)) {
        loop->reserve_messages = fmin(loop->reserve_messages, reads - qps);
        if (reads / in_adapter_s < loop->messages_hz) {
            loop->round_trip_s = in_adapter_s;
            loop->messages = reads;
            loop->messages_hz = reads / in_adapter_s;
        }
    }
    /* Queue pairs that share long messages packet by packet all finish together. */
    if (work->pattern == GP_STREAM && loop->reserve_messages == 0 &&
        demand->data.packets > GP_LONG_MESSAGE_PACKETS)
        loop->round_messages = qps * batch;
}

/* Each process waits for a reply after its window. Several do so at about the same time, unless
 * their windows are so long that the pause is lost in them, and the others go on meanwhile. With
 * messages of one packet they drift out of step, and have no common round. */
static void close_windows(const gp_system *system, const gp_demand *demand, gp_window_loop *loop)
{
    enum { LONG_ROUND_FLIGHTS = 1000 };
    const gp_workload *work = &system->work;
    loop->messages = (double)work->processes * work->tx_depth;
    const double round_s = loop->messages * 8 * demand->data.wire_bytes /
                           (gp_in_use_of(system).ports * system->hops[0].rate_bps);
    if (work->processes > 1 && round_s > LONG_ROUND_FLIGHTS * loop->one_way_s)
        loop->reserve_messages = loop->messages - work->tx_depth;
    else if (work->processes == 1 || demand->data.packets > 1)
        loop->round_messages = loop->messages;
}

/* Of one message on an idle path. */
typedef struct message_times {
    double wire_s, one_way_s, round_trip_s;
    double turn_s; /* out and back between the two ports, through the adapter that answers */
} message_times;

static message_times time_message(const gp_system *system, const gp_demand *demand)
{
    const gp_node_spec *source = &system->nodes[demand->source_end];
    const gp_node_spec *sink = &system->nodes[demand->sink_end];
    const gp_node_spec *poster = &system->nodes[demand->posting_end];
    const double start_s = posting_s(poster, &demand->posting),
                 crossing_s = gp_path_flight_s(system);
    const double wire_s = demand->data.wire_bytes * 8 / system->hops[0].rate_bps /
                          fmin(system->work.rails, gp_in_use_of(system).ports);
    const double sending_s =
        (demand->posting.is_inlined ? 0 : gp_buffer_latency_s(source)) + source->adapter.latency_s;
    const double turn_s =
        2 * crossing_s + sending_s + wire_s + sink->adapter.latency_s +
        (gp_opcode_fetches(demand->wire_message.verb) ? source->adapter.latency_s : 0);
    const bool is_acknowledged = system->framing.transport == GP_RC;
    return (message_times){
        .wire_s = wire_s,
        .one_way_s = start_s + sending_s + crossing_s + completing_s(sink),
        .round_trip_s =
            start_s + (is_acknowledged ? turn_s : sending_s + wire_s) + completing_s(poster),
        .turn_s = turn_s,
    };
}

gp_window_loop gp_window_loop_of(const gp_system *system, const gp_demand *demand)
{
    const gp_workload *work = &system->work;
    const message_times times = time_message(system, demand);
    gp_window_loop loop = {
        .one_way_s = times.one_way_s, .round_trip_s = times.round_trip_s, .messages = work->qps};
    const double delivery_s = times.one_way_s + times.wire_s, crossing_s = gp_path_flight_s(system);
    switch (work->pattern) {
    case GP_STREAM:
    case GP_COLLECTIVE: /* whose bounds are those of a stream */
    case GP_MPI_STREAM:
        close_stream(system, demand, times.turn_s, &loop);
        return loop;
    case GP_ONE_AT_A_TIME:
        loop.round_messages = 1;
        break;
    case GP_PING_PONG:
    case GP_MPI_PING_PONG:
        loop.round_trip_s = delivery_s;
        loop.round_messages = 2.0 * work->qps;
        break;
    case GP_MPI_WINDOW:
        loop.round_trip_s =
            loop.one_way_s + work->tx_depth * times.wire_s + (work->bidirectional ? 0 : crossing_s);
        close_windows(system, demand, &loop);
        break;
    case GP_TCP_STREAM:
        loop.messages = work->processes *
                        floor((double)work->tcp_window_bytes / demand->wire_message.counted_bytes);
        loop.round_trip_s = delivery_s + crossing_s;
        /* With data both ways, acknowledgements wait behind the whole of the other window. */
        if (!work->bidirectional)
            loop.reserve_messages =
                loop.messages * (1 - 1.0 / GP_TCP_ACKS_PER_WINDOW) - work->processes;
        break;
    }
    loop.messages_hz = loop.messages / loop.round_trip_s;
    return loop;
}
