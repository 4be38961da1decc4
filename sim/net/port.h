/* One end of a cable: its transmitter, and the flow control of the buffer behind it. The switch or
 * the adapter that owns the port decides what becomes of each packet that arrives.
 *
 * A port sends for its lanes in turn, and within a lane for its inputs in turn. */
#ifndef GP_SIM_NET_PORT_H
#define GP_SIM_NET_PORT_H

#include "model/hardware/packet.h"
#include "model/hardware/specs.h"
#include "sim/engine/engine.h"

enum { GP_ATTEMPT_BITS = 4 };

typedef struct gp_packet {
    union {
        struct {
            gp_item item;
            gp_ps tail_ps; /* when its last byte reaches the far end of this cable */
        };
        /* At an output, the first packet from each input heads that input's queue. */
        struct {
            struct gp_packet *next, *last, *next_head;
        } queued;
    };
    struct gp_qp *qp; /* that sent it */
    union {
        struct gp_port *held_at; /* the port whose buffer it occupies */
        const void *input;       /* that, or the part of an adapter that sends it */
    };
    uint32_t destination; /* the address of an adapter's port, by which switches forward */
    uint32_t flow_label;  /* its queue pair's, which ECMP hashes */
    uint32_t sequence;    /* among its queue pair's packets; in an ACK, the messages so far */
    uint32_t message_bytes;
    uint16_t wire_bytes, payload_bytes;
    uint8_t opcode, lane, tag;
    bool is_last : 1, is_lost : 1, is_marked : 1;
    bool is_repeat : 1;                 /* of the very packet that was lost */
    unsigned attempt : GP_ATTEMPT_BITS; /* see sim/node/recovery.h */
} gp_packet;

typedef struct gp_lane {
    /* Sending. */
    union {
        int64_t credit_blocks;
        int64_t queued_bytes; /* on RoCE */
    };
    gp_packet *first_head, *last_head;
    gp_ps stalled_ps; /* the part of the port's for which this lane had a packet waiting */
    bool is_paused, is_stalled;
    /* Receiving. On InfiniBand the counts are of blocks, on RoCE of bytes. */
    bool is_pausing, owes_pause_change;
    int64_t held, most_held;
    union {
        int64_t owed_blocks;
        int64_t paused_at_bytes; /* on RoCE: the headroom begins here */
    };
} gp_lane;

/* A flow-control packet, or on RoCE a pause frame. */
typedef struct gp_update {
    gp_ps due_ps;
    uint32_t blocks;
    uint8_t lane;
    bool pauses;
    bool is_followed; /* by the port's later updates */
} gp_update;

/* Told of each packet that starts, and, with no duration, of each credit update when it arrived. */
typedef struct gp_port_observer {
    void (*observe)(void *context, gp_ps time_ps, gp_ps duration_ps, int64_t credit_blocks);
    void *context;
} gp_port_observer;

/* How fast and how far a port sends. Ports that are alike share one. */
typedef struct gp_wire {
    gp_engine *engine;
    double ps_per_byte;
    gp_ps delay_ps, credit_delay_ps;
    gp_ps near_forwarding_ps, far_forwarding_ps; /* of packets that arrive at that end */
    gp_ps update_ps;                             /* to send a credit update or a pause */
    const struct gp_wire *earlier;
} gp_wire;

/* A large fabric's speed is that of its ports' cache misses. So what every packet needs stands
 * last, in two cache lines and the first lane's one. */
typedef struct gp_port {
    void (*on_ack_start)(const gp_packet *ack); /* an adapter's */
    gp_delay_line storing; /* a switch's packets that would outrun their tails on a faster output */
    int64_t capacity;      /* of each lane: blocks, or on RoCE the pause threshold in bytes */
    int64_t resume_gap_bytes, headroom_bytes;
    int64_t *free_shared_bytes; /* of its switch's shared buffer; or NULL */
    int64_t ample_shared_bytes; /* while this much is free, `capacity` is the threshold */
    const gp_congestion_spec *congestion;
    uint32_t index; /* among the network's ports */
    bool may_overflow, marks;
    uint64_t dropped_packets; /* that it sent, or should have */
    gp_ps next_cnp_ps;
    const gp_port_observer *observer;
    gp_queue later_updates;
    gp_ps marked_ps, stalled_since_ps;
    gp_ps stalled_ps; /* since the mark: a packet was ready, and had no credit or was paused */

    /* The far end touches only this line and the lanes. */
    _Alignas(GP_LINE_BYTES) gp_timer sent;
    gp_timer wake, arrival;
    gp_queue arriving;
    gp_update update; /* the next to arrive; read only when it matters, so it needs no event */
    bool is_sending : 1, is_stalled : 1, is_waking : 1, owes_update : 1;
    bool uses_pause : 1, is_adapter : 1, counts_backlog : 1, drops_when_full : 1;
    bool is_observed : 1, is_leaving_last : 1;
    uint8_t lane_count, next_lane;
    uint8_t leaving_lane;
    uint16_t leaving_bytes;

    /* What the owner needs of the packet being sent, which has itself moved on. */
    union {
        struct gp_port *leaving_input; /* in a switch */
        struct gp_qp *leaving_qp;      /* in an adapter; NULL for an ACK or the like */
    };
    struct gp_port *far;
    const gp_wire *wire;
    gp_ps free_ps, busy_ps; /* as a resource's */
    gp_ps next_update_ps;
    void *owner; /* its switch, or NULL */
    uint32_t waiting_packets;
    uint16_t place; /* among the outputs of a switch that has groups */

    gp_lane lanes[];
} gp_port;

/* What a port's timers do, which depends on its owner. */
typedef struct gp_port_timers {
    gp_timer_kind sent, wake, arrival;
} gp_port_timers;

/* Returns the port at the hop's near end, whose `far` is the other; or NULL. `wires` lists the
 * engine's wires, and starts as NULL. Each port then needs an owner. */
gp_port *gp_cable_create(gp_engine *engine, const gp_wire **wires, const gp_hop *hop,
                         const gp_framing *framing, const gp_congestion_spec *congestion,
                         unsigned lane_count, const gp_port_timers *const timers[GP_ENDS]);

/* Queues a packet for sending. Packets with the same `input` stay in order. */
void gp_port_send(gp_port *port, gp_packet *packet, const void *input);

/* Gives back the buffer space that gp_port_hold took. */
void gp_port_release(gp_port *port, unsigned lane, uint32_t wire_bytes);

/* Whether more than one packet from `input` waits to be sent. */
bool gp_port_has_queue(const gp_port *port, unsigned lane, const void *input);

/* Credits that are on their way back to this port. */
int64_t gp_port_returning_blocks(const gp_port *port, unsigned lane);

static inline void gp_port_observe(gp_port *port, const gp_port_observer *observer)
{
    port->observer = observer;
    port->is_observed = true;
}

void gp_port_mark(gp_port *port);

/* The share of the time since the mark for which it sent. */
double gp_port_load(const gp_port *port);

/* The share of the time since the mark for which flow control held a ready packet back. */
double gp_port_stall(const gp_port *port);
double gp_port_lane_stall(const gp_port *port, unsigned lane);

static inline gp_ps gp_port_sending_ps(const gp_port *port, uint32_t bytes)
{
    return gp_whole_ps(bytes * port->wire->ps_per_byte);
}

/* For the owner's timers. */
static inline gp_packet *gp_port_take_arrival(gp_port *port)
{
    return (gp_packet *)gp_timed_pop(port->wire->engine, &port->arrival, &port->arriving);
}

/* For the two functions below. */
void gp_port_hold_frame(gp_port *port, gp_packet *packet);
void gp_port_send_next(gp_port *port);

/* Takes the buffer space of a packet that arrived at `port`. An Ethernet port may drop it instead:
 * see ethernet_buffer.c. */
static inline void gp_port_hold(gp_port *port, gp_packet *packet)
{
    gp_lane *lane = &port->lanes[packet->lane];
    packet->held_at = port;
    if (port->uses_pause)
        gp_port_hold_frame(port, packet);
    else
        lane->held += gp_packet_blocks(packet->wire_bytes);
    lane->most_held = gp_later(lane->most_held, lane->held);
}

static inline void gp_port_end_sending(gp_port *port)
{
    port->is_sending = false;
    if (port->waiting_packets || port->owes_update)
        gp_port_send_next(port);
}

void gp_port_on_wake(gp_timer *timer);

/* --- Ethernet's buffers (ethernet_buffer.c) --- */

/* Counts a packet that has arrived, or drops it. Both return whether to pause from now on. */
bool gp_ethernet_hold(gp_port *port, gp_packet *packet);
bool gp_ethernet_release(gp_port *port, unsigned lane, uint32_t wire_bytes);

/* Without PFC, a switch drops a packet for which its output has no room. */
void gp_ethernet_admit(gp_port *output, gp_packet *packet);

/* Sets ECN on a packet that is leaving a switch, by the queue behind it. */
void gp_ethernet_mark(const gp_port *output, gp_packet *packet);

#endif
