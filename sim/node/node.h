/* A node: its cores (core.c), and adapters that send (sender.c) and receive (receiver.c) for their
 * queue pairs. Each reaches memory by its slot (pcie_link.c) and the links beyond
 * (memory_access.c).
 */
#ifndef GP_SIM_NODE_NODE_H
#define GP_SIM_NODE_NODE_H

#include "model/workload/benchmark.h"
#include "sim/engine/meter.h"
#include "sim/net/port.h"
#include "sim/node/pcie_link.h"
#include "sim/node/reorder.h"

enum { GP_TURN_PACKETS = 16 }; /* guessed: a queue pair sends a message or this many in a turn */

/* A work request on its way to the wire and back to a completion; or a received message. While it
 * waits for the core or for its turn to be sent, it can stand for a row of like ones. */
typedef struct gp_request {
    gp_item item;
    struct gp_qp *qp;
    uint32_t bytes;
    uint32_t followers; /* in its row */
    union {
        uint32_t spacing_ps; /* of the row's doorbells */
        uint32_t sent_bytes; /* once the adapter has it */
    };
    uint32_t completes;        /* requests that its completion reports; 0 if it is not signalled */
    uint32_t descriptor_bytes; /* that the adapter must fetch: a whole list's, on its first */
    uint8_t opcode;
    uint8_t tag; /* the program's own; the receiver sees it too */
    bool is_inlined, is_received;
    gp_pcie_time doorbell;
} gp_request;

/* The program that drives a queue pair hears of each completion through this. */
typedef struct gp_listener {
    void (*completed)(void *context, struct gp_qp *qp, const gp_request *completion);
    void *context;
} gp_listener;

typedef struct gp_qp {
    struct gp_hca *adapter;
    struct gp_qp *remote;
    struct gp_core *core;
    struct gp_sender *sender;
    uint32_t destination, flow_label; /* of its packets */
    gp_meter *meter; /* of the data that arrives here, or NULL if the program meters it */
    gp_listener listener;
    void *state; /* the program's */
    uint32_t inline_bytes, most_fetches;
    double paced_ps_per_byte;     /* the static rate, or 0 */
    struct gp_recovery *recovery; /* of its packets; NULL where none can be lost */
    struct gp_dcqcn *dcqcn;       /* or NULL */
    gp_reorder arrivals;
    bool watches_memory;   /* the program polls its buffer, and so notices a plain write */
    uint32_t packets_sent; /* these counts wrap round */
    uint32_t messages_taken, messages_acknowledged; /* by this end, and of this end's */

    gp_queue requests, responses;
    gp_queue unacknowledged, fetching;
    uint32_t fetches, packets_since_ack;
    gp_packet *waiting_ack; /* not yet sent, so it can cover later messages too */
    gp_resource starts, pacer, reads;
    struct gp_qp *next_in_turn;
    uint32_t packets_in_turn;
    uint16_t holds; /* it sends nothing until these reasons have ended */
    bool is_in_turn, responds_next;
} gp_qp;

/* What feeds one lane of one port from one slot. */
typedef struct gp_sender {
    struct gp_hca *adapter;
    gp_port *port;
    uint8_t lane;
    gp_qp *first, *last; /* that have something to send */
    int64_t room_bytes;  /* for packets that are being fetched or await the port */
    int64_t spare_bytes; /* that the port has, less a packet on the wire and the last one */
    gp_delay_line fetched;
    struct gp_sender *next; /* of the same adapter */
} gp_sender;

typedef struct gp_core {
    gp_engine *engine;
    gp_resource time;
    gp_resource receives; /* the share of its work that keeps receive requests posted */
    gp_ps poll_ps, repost_ps;
    gp_ps turnover_ps; /* all that it spends on a message, until it has posted that receive again */
    gp_ps wakeup_ps;   /* 0 if it polls */
    gp_delay_line posted;
    gp_ps last_rung_ps;
} gp_core;

/* The stages inside an adapter, which its ports and PCIe links share. */
typedef struct gp_card {
    gp_resource messages, path, atomics, onload;
} gp_card;

/* An adapter (HCA), as the host sees it through one of its PCIe links. */
typedef struct gp_hca {
    gp_delay_line doorbells, descriptors, completions;
    gp_sender *senders;

    gp_engine *engine;
    const gp_node_spec *spec;
    gp_framing framing;
    uint64_t data_packets; /* received */
    gp_pcie_link bus;
    gp_card *card, own_card; /* an adapter's first link holds the card for all */
    gp_ps latency_ps, message_ps, qp_start_ps, atomic_ps, onload_ps;
    double path_ps_per_byte, qp_read_ps_per_byte;
    gp_delay_line stored, replies;
} gp_hca;

typedef struct gp_node {
    const gp_node_spec *spec;
    gp_core *cores;   /* one for each process */
    gp_hca *adapters; /* by slot */
    uint32_t core_count, slot_count;
    gp_node_link *links;
} gp_node;

/* `spec` must outlast the node. Returns NULL when memory has run out. */
gp_node *gp_node_create(gp_engine *engine, const gp_node_spec *spec, const gp_framing *framing,
                        const gp_workload *work);

void gp_port_make_adapters(gp_port *port);

/* Makes it if it is new. Returns NULL when memory has run out. */
gp_sender *gp_hca_sender(gp_hca *adapter, gp_port *port, unsigned lane);

/* What the timers of an adapter's port do, and those of its two busiest delay lines. */
void gp_hca_on_sent(gp_timer *timer);
void gp_hca_on_arrival(gp_timer *timer);
void gp_hca_on_fetched(gp_timer *timer);
void gp_hca_on_stored(gp_timer *timer);

/* --- For programs (core.c) --- */

typedef struct gp_post {
    gp_opcode verb;
    uint32_t bytes;
    uint8_t tag;
    uint32_t list_length;  /* requests posted with this call; 0 counts as 1 */
    uint32_t first_signal; /* the first signalled place in the list, from 1; or 0 for none */
    uint32_t signal_every; /* the distance to the next, which is also how many each reports */
} gp_post;

/* Both take the core when it is next free. gp_core_work returns when the work is done. */
void gp_core_post(gp_qp *qp, const gp_post *post);
gp_ps gp_core_work(gp_core *core, double seconds);

/* --- Between the node's own parts --- */

void gp_core_init(gp_core *core, gp_engine *engine, const gp_host_spec *host, bool uses_events);
void gp_work_queues_init(gp_hca *adapter);

/* Takes the first of a row that has followers. Returns NULL when memory has run out. */
gp_request *gp_request_split(gp_engine *engine, gp_request *row);

/* Takes a request that has ended at `ready_ps`, and writes its completion if it is signalled.
 * Returns when that is written. */
gp_ps gp_core_complete(gp_request *request, gp_ps ready_ps);

/* The same for something that the program sees with no completion entry. */
void gp_core_notice(gp_request *request, gp_ps written_ps);

/* Tells the sender that a queue pair may have something to send. */
void gp_sender_offer(gp_qp *qp);

void gp_receiver_init(gp_hca *adapter);
void gp_receiver_on_ack_start(const gp_packet *ack);

/* Takes an ACK, or stores a packet that is new. */
void gp_receiver_take(gp_packet *packet);

/* Acknowledges all that `qp` has taken, using up the record of the packet that asked for that. */
void gp_receiver_acknowledge(gp_qp *qp, gp_packet *packet);

/* An ACK, a NAK or a CNP from `qp`. */
gp_packet gp_control_packet(gp_qp *qp, gp_opcode opcode, uint32_t sequence);

/* When a packet's payload has passed the adapter's inner stages, if it reaches them at `ready_ps`.
 */
gp_ps gp_hca_pass(gp_hca *adapter, gp_ps ready_ps, uint32_t payload_bytes, bool counts_as_message);

#endif
