/* The adapter's receiving half: stores payloads, acknowledges, and answers reads and atomics. */
#include "sim/node/node.h"

#include "model/bounds/posting.h"
#include "sim/node/dcqcn.h"
#include "sim/node/recovery.h"

enum { PACKETS_PER_ACK = 256 }; /* specified: the mlx4 and mlx5 drivers' ACK request frequency */

static void take_ack(gp_hca *adapter, gp_packet *ack)
{
    gp_qp *qp = ack->qp->remote;
    /* One that a later ACK has overtaken says nothing new. */
    for (; (int32_t)(ack->sequence - qp->messages_acknowledged) > 0; qp->messages_acknowledged++)
        gp_core_complete((gp_request *)gp_queue_pop(&qp->unacknowledged), adapter->engine->now_ps);
    gp_port_release(ack->held_at, ack->lane, ack->wire_bytes);
    gp_item_release(adapter->engine, &ack->item);
}

/* Returns when the message's completion, if it has one, is written. */
static gp_ps announce(gp_hca *adapter, const gp_packet *packet, gp_ps stored_ps)
{
    gp_request *message = gp_item_take(adapter->engine);
    if (!message)
        return stored_ps;
    *message = (gp_request){.qp = packet->qp->remote,
                            .bytes = packet->message_bytes,
                            .completes = 1,
                            .opcode = packet->opcode,
                            .tag = packet->tag,
                            .is_received = true};
    if (!gp_opcode_is_received(packet->opcode)) {
        gp_core_notice(message, stored_ps);
        return stored_ps;
    }
    /* Descriptors are fetched ahead, so they take bus time but delay nothing. */
    gp_pcie_link_read(&adapter->bus, &adapter->bus.queues, adapter->engine->now_ps,
                      GP_RECEIVE_DESCRIPTOR_BYTES);
    return gp_core_complete(message, stored_ps);
}

/* When a receive request is there for the next message. The core posts each again once it has
 * taken its completion, so a slow core runs out of them, and holds the sender back. */
static gp_ps claim_receive(gp_core *core)
{
    return gp_book(&core->receives, core->engine->now_ps, core->turnover_ps) -
           GP_RECEIVE_QUEUE_DEPTH * core->turnover_ps;
}

/* Stores the payload and, on a last packet, ends the message. Returns when that is done, which is
 * no sooner than `after_ps`. */
static gp_ps store(gp_qp *qp, gp_packet *packet, gp_ps after_ps)
{
    gp_hca *adapter = qp->adapter;
    const gp_ps now_ps = adapter->engine->now_ps;
    const bool is_response = packet->opcode >= GP_READ_RESPONSE;
    const bool is_received = packet->is_last && gp_opcode_is_received(packet->opcode);
    /* A read or an atomic counts as one message at each end, where it is sent. */
    const bool ends_message = packet->is_last && !is_response && !gp_opcode_fetches(packet->opcode);
    gp_ps stored_ps = gp_hca_pass(adapter, after_ps, packet->payload_bytes, ends_message);
    if (is_received)
        stored_ps = gp_later(stored_ps, claim_receive(qp->core));
    if (packet->payload_bytes &&
        !gp_fits_in_completion(adapter->spec, packet->opcode, packet->message_bytes))
        stored_ps = gp_pcie_link_write(&adapter->bus, &adapter->bus.buffer, now_ps, stored_ps,
                                       packet->payload_bytes);

    /* A message holds its place in the buffer until its completion has crossed the slot too. */
    if (is_received || (ends_message && qp->watches_memory))
        stored_ps = announce(adapter, packet, stored_ps);
    else if (is_response && packet->is_last)
        gp_core_complete((gp_request *)gp_queue_pop(&qp->fetching), stored_ps);
    gp_delay(&adapter->stored, &packet->item, stored_ps);
    return stored_ps;
}

/* A packet beyond a gap is stored at once, but the end of its message waits for the gap to close,
 * as an empty last packet. */
static void store_early(gp_qp *qp, gp_packet *packet)
{
    gp_engine *engine = qp->adapter->engine;
    gp_packet *end = packet->is_last ? gp_item_take(engine) : NULL;
    if (end) {
        *end = *packet;
        end->wire_bytes = end->payload_bytes = 0;
    }
    gp_reorder_hold(&qp->arrivals, engine, packet->sequence, end);
    packet->is_last = false;
    store(qp, packet, engine->now_ps);
}

void gp_receiver_take(gp_packet *packet)
{
    gp_qp *qp = packet->qp->remote;
    if (packet->opcode == GP_ACK) {
        take_ack(qp->adapter, packet);
    } else if (packet->sequence != qp->arrivals.expected) {
        store_early(qp, packet);
    } else {
        qp->arrivals.expected++;
        gp_ps stored_ps = store(qp, packet, qp->adapter->engine->now_ps);
        while (qp->arrivals.count > 0 && (packet = gp_reorder_next(&qp->arrivals)))
            stored_ps = store(qp, packet, stored_ps);
    }
}

void gp_hca_on_arrival(gp_timer *timer)
{
    gp_port *port = GP_OWNER(timer, gp_port, arrival);
    gp_packet *packet = gp_port_take_arrival(port);
    gp_qp *qp = packet->qp->remote;
    gp_port_hold(port, packet);
    if (packet->is_marked && !packet->is_lost)
        gp_dcqcn_on_mark(qp);
    if (packet->opcode == GP_CNP) {
        if (!packet->is_lost)
            gp_dcqcn_on_cnp(qp);
        gp_port_release(port, packet->lane, packet->wire_bytes);
        gp_item_release(qp->adapter->engine, &packet->item);
    } else if (qp->recovery) {
        gp_loss_on_arrival(packet);
    } else {
        gp_receiver_take(packet);
    }
}

/* The packet's record lives on as the reply, which starts once it has crossed the adapter. */
void gp_hca_on_stored(gp_timer *timer)
{
    gp_hca *adapter = GP_OWNER(timer, gp_hca, stored.timer);
    gp_item *item = gp_delay_take(&adapter->stored);
    gp_packet *packet = (gp_packet *)item;
    gp_qp *qp = packet->qp->remote;
    const gp_ps now_ps = adapter->engine->now_ps;
    gp_port_release(packet->held_at, packet->lane, packet->wire_bytes);
    adapter->data_packets += packet->payload_bytes > 0;
    if (qp->meter)
        gp_meter_record(qp->meter, now_ps, packet->payload_bytes);

    const bool needs_reply = adapter->framing.transport == GP_RC &&
                             (packet->is_last || (packet->opcode < GP_READ &&
                                                  ++qp->packets_since_ack == PACKETS_PER_ACK));
    if (!needs_reply) {
        gp_item_release(adapter->engine, item);
        return;
    }
    qp->packets_since_ack = 0;
    gp_delay(&adapter->replies, item, now_ps + adapter->latency_ps);
}

gp_packet gp_control_packet(gp_qp *qp, gp_opcode opcode, uint32_t sequence)
{
    return (gp_packet){
        .qp = qp,
        .destination = qp->destination,
        .flow_label = qp->flow_label,
        .sequence = sequence,
        .wire_bytes = (uint16_t)gp_packet_wire_bytes(&qp->adapter->framing, opcode, 0, true, true),
        .opcode = (uint8_t)opcode,
        .lane = qp->sender->lane,
    };
}

void gp_receiver_acknowledge(gp_qp *qp, gp_packet *packet)
{
    gp_hca *adapter = qp->adapter;
    qp->messages_taken += packet->is_last;
    if (qp->waiting_ack) {
        qp->waiting_ack->sequence = qp->messages_taken;
        gp_item_release(adapter->engine, &packet->item);
        return;
    }
    *packet = gp_control_packet(qp, GP_ACK, qp->messages_taken);
    qp->waiting_ack = packet;
    gp_port_send(qp->sender->port, packet, adapter);
}

void gp_receiver_on_ack_start(const gp_packet *ack)
{
    ack->qp->waiting_ack = NULL;
}

static void on_reply_due(void *owner, gp_item *item)
{
    gp_hca *adapter = owner;
    gp_packet *packet = (gp_packet *)item;
    gp_qp *qp = packet->qp->remote;
    if (packet->opcode < GP_READ) {
        gp_receiver_acknowledge(qp, packet);
        return;
    }
    gp_request *response = gp_opcode_fetches(packet->opcode) ? gp_item_take(adapter->engine) : NULL;
    if (response) {
        *response = (gp_request){.qp = qp,
                                 .bytes = packet->message_bytes,
                                 .opcode = (uint8_t)gp_data_opcode(packet->opcode)};
        gp_queue_push(&qp->responses, &response->item);
    } else if (packet->opcode >= GP_READ_RESPONSE) {
        qp->fetches--;
    }
    gp_item_release(adapter->engine, item);
    gp_sender_offer(qp);
}

void gp_receiver_init(gp_hca *adapter)
{
    static const gp_timer_kind STORED = {.fire = gp_hca_on_stored};
    gp_delay_init_kind(adapter->engine, &adapter->stored, &STORED);
    gp_delay_init(adapter->engine, &adapter->replies, on_reply_due, adapter);
}
