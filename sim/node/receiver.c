/* The adapter's receiving half: stores payloads, acknowledges, and answers reads and atomics. */
#include "sim/node/node.h"

#include "model/bounds/posting.h"

enum { PACKETS_PER_ACK = 256 }; /* specified: the mlx4 and mlx5 drivers' ACK request frequency */

static void take_ack(gp_node *node, gp_packet *ack)
{
    gp_qp *qp = ack->qp->remote;
    for (uint32_t i = 0; i < ack->acknowledged; i++)
        gp_core_complete(node, (gp_request *)gp_queue_pop(&qp->unacknowledged),
                         node->engine->now_ps);
    gp_port_release(ack->held_at, ack->lane, ack->wire_bytes);
    gp_item_release(node->engine, &ack->item);
}

static void announce(gp_node *node, const gp_packet *packet, gp_ps stored_ps)
{
    gp_request *message = gp_item_take(node->engine);
    if (!message)
        return;
    *message = (gp_request){.qp = packet->qp->remote,
                            .bytes = packet->message_bytes,
                            .completes = 1,
                            .opcode = packet->opcode,
                            .tag = packet->tag,
                            .is_received = true};
    if (!gp_opcode_is_received(packet->opcode)) {
        gp_core_notice(node, message, stored_ps);
        return;
    }
    /* Descriptors are fetched ahead, so they take bus time but delay nothing. */
    gp_pcie_link_read(&node->bus, node->engine->now_ps, GP_RECEIVE_DESCRIPTOR_BYTES);
    gp_core_complete(node, message, stored_ps);
}

/* When a receive request is there for the next message. The core posts each again once it has
 * taken its completion, so a slow core runs out of them, and holds the sender back. */
static gp_ps claim_receive(gp_node *node)
{
    const gp_ps turnover_ps = node->poll_ps + node->repost_ps;
    return gp_book(&node->receives, node->engine->now_ps, turnover_ps) -
           GP_RECEIVE_QUEUE_DEPTH * turnover_ps;
}

void gp_adapter_on_arrival(gp_timer *timer)
{
    gp_port *port = GP_OWNER(timer, gp_port, arrival);
    gp_node *node = ((gp_sender *)port->owner)->node;
    gp_packet *packet = gp_port_take_arrival(port);
    gp_port_hold(port, packet);
    if (packet->opcode == GP_ACK) {
        take_ack(node, packet);
        return;
    }
    const gp_ps now_ps = node->engine->now_ps;
    gp_qp *qp = packet->qp->remote;
    const bool is_response = packet->opcode >= GP_READ_RESPONSE;
    const bool is_received = packet->is_last && gp_opcode_is_received(packet->opcode);
    /* A read or an atomic counts as one message at each end, where it is sent. */
    const bool ends_message = packet->is_last && !is_response && !gp_opcode_fetches(packet->opcode);
    gp_ps stored_ps = gp_node_pass(node, now_ps, packet->payload_bytes, ends_message);
    if (is_received)
        stored_ps = gp_later(stored_ps, claim_receive(node));
    if (packet->payload_bytes &&
        !gp_fits_in_completion(&node->spec, packet->opcode, packet->message_bytes))
        stored_ps = gp_pcie_link_write(&node->bus, now_ps, stored_ps, packet->payload_bytes);

    if (is_received || (ends_message && qp->watches_memory))
        announce(node, packet, stored_ps);
    else if (is_response && packet->is_last)
        gp_core_complete(node, (gp_request *)gp_queue_pop(&qp->fetching), stored_ps);
    gp_delay(&node->stored, &packet->item, stored_ps);
}

/* The packet's record lives on as the reply, which starts once it has crossed the adapter. */
static void on_stored(void *owner, gp_item *item)
{
    gp_node *node = owner;
    gp_packet *packet = (gp_packet *)item;
    gp_qp *qp = packet->qp->remote;
    const gp_ps now_ps = node->engine->now_ps;
    gp_port_release(packet->held_at, packet->lane, packet->wire_bytes);
    node->data_packets += packet->payload_bytes > 0;
    if (qp->meter)
        gp_meter_record(qp->meter, now_ps, packet->payload_bytes);

    const bool needs_reply = node->framing.transport == GP_RC &&
                             (packet->is_last || (packet->opcode < GP_READ &&
                                                  ++qp->packets_since_ack == PACKETS_PER_ACK));
    if (!needs_reply) {
        gp_item_release(node->engine, item);
        return;
    }
    qp->packets_since_ack = 0;
    gp_delay(&node->replies, item, now_ps + node->latency_ps);
}

static void acknowledge(gp_node *node, gp_qp *qp, gp_packet *packet)
{
    const uint32_t messages = packet->is_last;
    if (qp->waiting_ack) {
        qp->waiting_ack->acknowledged += messages;
        gp_item_release(node->engine, &packet->item);
        return;
    }
    *packet = (gp_packet){
        .qp = qp,
        .destination = qp->destination,
        .acknowledged = messages,
        .wire_bytes = (uint16_t)gp_packet_wire_bytes(&node->framing, GP_ACK, 0, true, true),
        .opcode = GP_ACK,
        .lane = qp->sender->lane,
    };
    qp->waiting_ack = packet;
    gp_port_send(qp->sender->port, packet, node);
}

void gp_receiver_on_ack_start(const gp_packet *ack)
{
    ack->qp->waiting_ack = NULL;
}

static void on_reply_due(void *owner, gp_item *item)
{
    gp_node *node = owner;
    gp_packet *packet = (gp_packet *)item;
    gp_qp *qp = packet->qp->remote;
    if (packet->opcode < GP_READ) {
        acknowledge(node, qp, packet);
        return;
    }
    gp_request *response = gp_opcode_fetches(packet->opcode) ? gp_item_take(node->engine) : NULL;
    if (response) {
        *response = (gp_request){.qp = qp,
                                 .bytes = packet->message_bytes,
                                 .opcode = (uint8_t)gp_data_opcode(packet->opcode)};
        gp_queue_push(&qp->responses, &response->item);
    } else if (packet->opcode >= GP_READ_RESPONSE) {
        qp->fetches--;
    }
    gp_item_release(node->engine, item);
    gp_sender_offer(qp);
}

void gp_receiver_init(gp_node *node)
{
    gp_delay_init(node->engine, &node->stored, on_stored, node);
    gp_delay_init(node->engine, &node->replies, on_reply_due, node);
}
