/* One end of a cable: its transmitter, and the receive buffers behind it.
 *
 * A switch is no more than its ports. A packet that arrives at one goes on to the next port of its
 * route, cut through, and waits there while it still holds its place in the first port's buffer.
 * Each output serves its lanes in turn, and within a lane its inputs in turn. */
#ifndef GP_SIM_PORT_H
#define GP_SIM_PORT_H

#include "model/system.h"
#include "sim/engine.h"

typedef struct gp_packet {
    gp_item item;
    gp_ps tail_ps;                /* when its last byte reaches the far end of this cable */
    struct gp_qp *qp;             /* that sent it */
    struct gp_port *const *route; /* the output that it takes next */
    struct gp_port *held_at;      /* the input whose buffer it occupies, or NULL */
    uint32_t message_bytes;
    uint32_t acknowledged; /* in an ACK: how many messages */
    uint16_t wire_bytes, payload_bytes;
    uint8_t opcode, lane, tag;
    bool is_last;
} gp_packet;

typedef struct gp_lane {
    /* Sending. */
    int64_t credit_blocks;
    bool is_paused;
    struct gp_backlog *first, *last; /* one for each input that has packets waiting */
    /* Receiving. On InfiniBand these count blocks, on RoCE bytes. */
    int64_t held, most_held;
    int64_t owed_blocks;
    bool is_pausing, owes_pause_change;
    bool is_stalled;
    gp_ps stalled_ps; /* the part of the port's for which this lane had a packet waiting */
} gp_lane;

/* How a port calls the adapter that it belongs to. */
typedef struct gp_port_client {
    void (*received)(void *owner, gp_packet *packet); /* call gp_port_release when it has gone */
    void (*starting)(void *owner, const gp_packet *packet);
    void (*sent)(void *owner, const gp_packet *packet);
} gp_port_client;

/* Told of each packet that starts, and, with no duration, of each credit update when it arrived. */
typedef struct gp_port_observer {
    void (*observe)(void *context, gp_ps time_ps, gp_ps duration_ps, int64_t credit_blocks);
    void *context;
} gp_port_observer;

typedef struct gp_port {
    gp_engine *engine;
    struct gp_port *far;
    gp_lane *lanes;
    unsigned lane_count, next_lane;
    double ps_per_byte;
    gp_ps delay_ps, credit_delay_ps;
    gp_ps forwarding_ps; /* of packets that arrive here */

    gp_server wire;
    bool is_sending, is_stalled, is_waking, owes_update, uses_pause;
    gp_ps next_update_ps;
    gp_packet leaving; /* a copy, since the packet itself has moved on */
    gp_queue updates;  /* on their way here; read only when it matters, so they need no event */
    gp_timer sent, wake;
    gp_delay_line arriving;
    gp_delay_line storing; /* packets that would outrun their own tails on a faster output */

    int64_t capacity; /* of each lane: blocks, or on RoCE the pause threshold in bytes */
    int64_t resume_bytes;
    gp_ps stalled_since_ps;
    gp_ps stalled_ps; /* since the mark: a packet was ready, and had no credit or was paused */

    const gp_port_client *client; /* NULL in a switch */
    void *owner;
    gp_port_observer observer;
} gp_port;

/* Returns the port at the hop's near end, whose `far` is the other; or NULL. */
gp_port *gp_cable_create(gp_engine *engine, const gp_hop *hop, const gp_framing *framing,
                         unsigned lane_count);

/* Queues a packet for sending. Packets with the same `input` stay in order. */
void gp_port_send(gp_port *port, gp_packet *packet, const void *input);

/* Gives back the buffer space of a packet that arrived at `port`. */
void gp_port_release(gp_port *port, unsigned lane, uint32_t wire_bytes);

/* Credits that are on their way back to this port. */
int64_t gp_port_returning_blocks(const gp_port *port, unsigned lane);

void gp_port_mark(gp_port *port);

/* The share of the time since the mark for which flow control held a ready packet back. */
double gp_port_stall(const gp_port *port);
double gp_port_lane_stall(const gp_port *port, unsigned lane);

#endif
