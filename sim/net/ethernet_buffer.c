/* What an Ethernet port does as its queues grow: it pauses the sender, marks packets, or drops
 * them.
 *
 * A dropped packet travels on with no size and `is_lost` set. So its receiver meets the gap in
 * order, and no switch needs to know of queue pairs. */
#include "sim/net/port.h"

#include "sim/engine/random.h"

/* Guessed: real senders never keep exact time, so none always takes the place that has just come
 * free. Here the end of a queue varies by this share instead. */
#define QUEUE_END_JITTER 0.125

static inline int64_t threshold_bytes(const gp_port *port)
{
    if (!port->free_shared_bytes || *port->free_shared_bytes >= port->ample_shared_bytes)
        return port->capacity;
    return gp_later(0, (int64_t)(port->congestion->alpha * (double)*port->free_shared_bytes));
}

static inline void add_held(gp_port *port, gp_lane *lane, int64_t bytes)
{
    lane->held += bytes;
    if (port->free_shared_bytes)
        *port->free_shared_bytes -= bytes;
}

static void drop(gp_port *sender, gp_packet *packet)
{
    sender->dropped_packets += !packet->is_lost;
    packet->is_lost = true;
    packet->wire_bytes = 0;
}

static bool overflows(const gp_port *port, const gp_lane *lane, const gp_packet *packet)
{
    const int64_t bytes = lane->held + packet->wire_bytes;
    if (port->congestion->has_pfc)
        return lane->is_pausing && bytes > lane->paused_at_bytes + port->headroom_bytes;
    return port->is_adapter && bytes > port->capacity;
}

bool gp_ethernet_hold(gp_port *port, gp_packet *packet)
{
    gp_lane *lane = &port->lanes[packet->lane];
    if (port->may_overflow && overflows(port, lane, packet))
        drop(port->far, packet);
    add_held(port, lane, packet->wire_bytes);
    if (lane->is_pausing || lane->held <= threshold_bytes(port))
        return lane->is_pausing;
    lane->paused_at_bytes = lane->held;
    return port->congestion->has_pfc;
}

bool gp_ethernet_release(gp_port *port, unsigned lane_index, uint32_t wire_bytes)
{
    gp_lane *lane = &port->lanes[lane_index];
    add_held(port, lane, -(int64_t)wire_bytes);
    return lane->is_pausing &&
           lane->held > gp_later(0, threshold_bytes(port) - port->resume_gap_bytes);
}

void gp_ethernet_admit(gp_port *output, gp_packet *packet)
{
    const double queued_bytes = (double)output->lanes[packet->lane].queued_bytes;
    const double room_bytes = (double)threshold_bytes(output);
    if (queued_bytes == 0 || queued_bytes < (1 - QUEUE_END_JITTER) * room_bytes ||
        queued_bytes <
            (1 - QUEUE_END_JITTER * gp_random_share(&output->wire->engine->random)) * room_bytes)
        return;
    gp_port_release(packet->held_at, packet->lane, packet->wire_bytes);
    drop(output, packet);
}

void gp_ethernet_mark(const gp_port *output, gp_packet *packet)
{
    const gp_congestion_spec *spec = output->congestion;
    const double queued_bytes = (double)output->lanes[packet->lane].queued_bytes;
    if (queued_bytes <= spec->ecn_min_bytes || !packet->payload_bytes)
        return;
    packet->is_marked |= queued_bytes > spec->ecn_max_bytes ||
                         gp_random_share(&output->wire->engine->random) *
                                 (spec->ecn_max_bytes - spec->ecn_min_bytes) <
                             spec->ecn_probability * (queued_bytes - spec->ecn_min_bytes);
}
