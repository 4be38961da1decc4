/* Loss and recovery in one direction of a connection. loss.c decides what the cable loses, and
 * recovery.c answers with NAKs, timeouts and repeats. Only a run that can lose packets has these.
 *
 * One record serves both ends, so the receiver knows a lost packet from an overtaken one, and a
 * timeout runs only while something is lost. */
#ifndef GP_SIM_NODE_RECOVERY_H
#define GP_SIM_NODE_RECOVERY_H

#include "sim/node/node.h"
#include "sim/node/send_log.h"

/* Of all a flow's packets that have reached their end, ACKs aside. */
typedef struct gp_loss_counts {
    gp_ps since_ps;
    uint64_t arrived;    /* the next three included */
    uint64_t overflowed; /* a buffer dropped them */
    uint64_t corrupted;  /* the cable lost them */
    uint64_t discarded;  /* they came whole, but after a gap or for a second time */
    uint64_t repeats;    /* that were sent */
    uint64_t timeouts;
    double waited_s; /* for those */
} gp_loss_counts;

enum { GP_UNEVEN_SPACES = 4 };

/* Whether even losses repeat a pattern of so many spaces. Those that are boosted must stay apart.
 */
static inline bool gp_spaces_are_uneven(const gp_loss_spec *spec)
{
    return spec->is_selective && spec->boost == 1;
}

/* What the queue pairs of one flow share. */
typedef struct gp_flow_loss {
    gp_loss_spec spec;
    double round_trip_s;
    double phase;   /* from 0 to 1: where the flow's first even loss falls */
    bool has_tails; /* its program waits for all that it has sent */
    gp_loss_counts counts;
    bool has_failed; /* a queue pair ran out of retries */
} gp_flow_loss;

typedef struct gp_recovery {
    gp_qp *qp; /* that sends */
    gp_flow_loss *flow;
    gp_send_log log;

    /* The cable. */
    double loss_due;    /* an even loss falls when this reaches its space */
    double packet_loss; /* of a packet of `packet_bytes` */
    uint32_t packet_bytes, losses;
    gp_delay_line held;
    bool is_broken;         /* unreliable: part of the message in hand was lost */
    uint32_t message_bytes; /* that have been stored of it */

    /* Go-back-N. Each going back starts a new attempt, which the packets carry. */
    uint32_t gap;     /* the first packet that is known to be lost, or the last such */
    uint32_t next;    /* to be sent; behind the queue pair's own count while it repeats */
    uint32_t restart; /* where this attempt began */
    unsigned attempt : GP_ATTEMPT_BITS; /* it wraps round */
    bool has_gap, has_restarted, owes_nak;

    gp_queue missing; /* selective repeat: lost packets that the sender has not been told of */
    gp_queue repeats; /* single packets to send again */
    uint32_t lost_ack_messages; /* that the latest lost ACK covered */
    bool has_lost_ack;

    uint32_t retries, timeouts; /* since the last progress */
    gp_ps deadline_ps;          /* 0 while nothing is lost */
    bool is_timing;
    gp_timer timeout;
    gp_delay_line naks, reactions;
} gp_recovery;

/* `place` is from 0 to 1, and spreads a flow's losses over its queue pairs. Returns false when
 * memory has run out. */
bool gp_recovery_create(gp_qp *qp, gp_flow_loss *flow, double place);

/* --- For the sender --- */

static inline bool gp_recovery_has_repeat(const gp_recovery *recovery)
{
    return recovery->repeats.head || recovery->next != recovery->qp->packets_sent;
}

/* Gives a packet the sequence number and contents of the next repeat. */
void gp_recovery_repeat(gp_recovery *recovery, gp_packet *packet);
void gp_recovery_note_sent(gp_recovery *recovery, gp_packet *packet);

/* --- For the receiver, which gets back by gp_receiver_take what it should store --- */

void gp_loss_on_arrival(gp_packet *packet);

/* --- Between the two files --- */

void gp_loss_init(gp_recovery *recovery, double place);

/* The mean wait for timeouts that even losses add to a NAK. */
gp_ps gp_loss_nak_wait_ps(const gp_recovery *recovery, uint32_t lost_bytes);

/* Whether the receiver would store this packet. */
bool gp_recovery_awaits(const gp_recovery *recovery, const gp_packet *packet);
void gp_recovery_on_packet(gp_packet *packet);

#endif
