/* The adapter's sending half: takes queue pairs in turn, cuts their messages into packets and
 * fetches the payloads ahead of the port. */
#include "sim/node/node.h"

#include <math.h>

#include "sim/node/dcqcn.h"
#include "sim/node/recovery.h"

enum { PIPELINE_PACKETS = 8 }; /* one in each stage between memory and wire, and some to spare */

static bool can_request(const gp_qp *qp)
{
    const gp_request *request = (const gp_request *)qp->requests.head;
    return request && (!gp_opcode_fetches(request->opcode) || qp->fetches < qp->most_fetches);
}

static bool has_repeat(const gp_qp *qp)
{
    return qp->recovery && gp_recovery_has_repeat(qp->recovery);
}

static bool has_work(const gp_qp *qp)
{
    return !qp->holds && (qp->responses.head || can_request(qp) || has_repeat(qp));
}

static void join_turns(gp_sender *sender, gp_qp *qp)
{
    qp->is_in_turn = true;
    qp->next_in_turn = NULL;
    qp->packets_in_turn = 0;
    if (sender->first)
        sender->last->next_in_turn = qp;
    else
        sender->first = qp;
    sender->last = qp;
}

static void end_turn(gp_sender *sender, gp_qp *qp)
{
    sender->first = qp->next_in_turn;
    qp->is_in_turn = false;
    qp->responds_next = !qp->responds_next;
    if (has_work(qp))
        join_turns(sender, qp);
}

/* How long a read's packet holds its queue pair, at the slower adapter; 0 if the wire is slower. */
static gp_ps read_pause_ps(const gp_qp *qp, const gp_packet *packet)
{
    if (packet->opcode != GP_READ_RESPONSE)
        return 0;
    const double ps_per_byte =
        fmax(qp->adapter->qp_read_ps_per_byte, qp->remote->adapter->qp_read_ps_per_byte);
    return ps_per_byte > qp->sender->port->wire->ps_per_byte
               ? gp_whole_ps(packet->payload_bytes * ps_per_byte)
               : 0;
}

/* When the packet can be handed to the port. */
static gp_ps fetch(gp_qp *qp, const gp_packet *packet, bool is_inlined, bool is_first)
{
    gp_hca *adapter = qp->adapter;
    const gp_ps now_ps = adapter->engine->now_ps;
    const bool is_response = packet->opcode >= GP_READ_RESPONSE;
    gp_ps ready_ps = now_ps;
    if (packet->payload_bytes && !is_inlined)
        ready_ps =
            gp_pcie_link_read(&adapter->bus, &adapter->bus.buffer, now_ps, packet->payload_bytes);
    if (packet->opcode == GP_ATOMIC_RESPONSE) {
        gp_pcie_link_write(&adapter->bus, &adapter->bus.buffer, now_ps, now_ps, GP_ATOMIC_BYTES);
        ready_ps = gp_later(ready_ps + adapter->atomic_ps,
                            gp_book(&adapter->card->atomics, now_ps, adapter->atomic_ps));
    }
    if (is_first && !is_response)
        ready_ps = gp_later(ready_ps, gp_book(&qp->starts, now_ps, adapter->qp_start_ps) -
                                          adapter->qp_start_ps);
    ready_ps =
        gp_hca_pass(adapter, ready_ps, packet->payload_bytes, is_first) + adapter->latency_ps;
    const gp_ps read_ps = read_pause_ps(qp, packet);
    if (read_ps)
        ready_ps = gp_book(&qp->reads, ready_ps, read_ps) - read_ps;
    if (qp->paced_ps_per_byte == 0)
        return ready_ps;
    const gp_ps pause_ps = gp_whole_ps(packet->wire_bytes * qp->paced_ps_per_byte);
    return gp_book(&qp->pacer, ready_ps, pause_ps) - pause_ps;
}

/* A request whose last packet is under way waits for whatever will end it. */
static void retire_first(gp_qp *qp, gp_queue *queue)
{
    gp_request *row = (gp_request *)queue->head;
    row->sent_bytes = 0;
    gp_request *request = row->followers ? gp_request_split(qp->adapter->engine, row)
                                         : (gp_request *)gp_queue_pop(queue);
    if (!request)
        return;
    if (request->opcode >= GP_READ_RESPONSE) {
        gp_item_release(qp->adapter->engine, &request->item);
    } else if (gp_opcode_fetches(request->opcode)) {
        qp->fetches++;
        gp_queue_push(&qp->fetching, &request->item);
    } else {
        gp_queue_push(&qp->unacknowledged, &request->item);
    }
}

/* Makes the next packet of a message, and returns when it can be handed to the port. */
static gp_ps cut_packet(gp_qp *qp, gp_packet *packet)
{
    const gp_framing *framing = &qp->adapter->framing;
    const bool responds = qp->responses.head && (qp->responds_next || !can_request(qp));
    gp_queue *queue = responds ? &qp->responses : &qp->requests;
    gp_request *request = (gp_request *)queue->head;
    const uint32_t left_bytes =
        gp_opcode_fetches(request->opcode) ? 0 : request->bytes - request->sent_bytes;
    const bool is_first = request->sent_bytes == 0, is_last = left_bytes <= framing->mtu_bytes;
    const uint32_t payload_bytes = is_last ? left_bytes : framing->mtu_bytes;
    *packet = (gp_packet){
        .qp = qp,
        .destination = qp->destination,
        .flow_label = qp->flow_label,
        .sequence = qp->packets_sent++,
        .message_bytes = request->bytes,
        .wire_bytes = (uint16_t)gp_packet_wire_bytes(framing, request->opcode, payload_bytes,
                                                     is_first, is_last),
        .payload_bytes = (uint16_t)payload_bytes,
        .opcode = request->opcode,
        .lane = qp->sender->lane,
        .tag = request->tag,
        .is_last = is_last,
    };
    request->sent_bytes += payload_bytes;
    if (qp->recovery)
        gp_recovery_note_sent(qp->recovery, packet);
    const gp_ps ready_ps = fetch(qp, packet, request->is_inlined, is_first);
    if (is_last)
        retire_first(qp, queue);
    return ready_ps;
}

static gp_ps repeat_packet(gp_qp *qp, gp_packet *packet)
{
    *packet = gp_control_packet(qp, GP_ACK, 0); /* for its addresses */
    gp_recovery_repeat(qp->recovery, packet);
    return fetch(qp, packet, false, false);
}

/* Whether the port will still have one of the sender's packets waiting at `due_ps`. The next can
 * then join that queue now, with no event, and nothing is different. */
static bool will_wait(const gp_sender *sender, gp_ps due_ps)
{
    const gp_wire *wire = sender->port->wire;
    return (double)(due_ps - wire->engine->now_ps) <
           (double)sender->spare_bytes * wire->ps_per_byte;
}

static void hand_to_port(gp_sender *sender, gp_packet *packet)
{
    sender->spare_bytes += packet->wire_bytes;
    gp_port_send(sender->port, packet, sender);
}

static void send_packet(gp_sender *sender, gp_qp *qp, gp_packet *packet)
{
    const bool is_repeat = has_repeat(qp);
    const gp_ps ready_ps = is_repeat ? repeat_packet(qp, packet) : cut_packet(qp, packet);
    sender->room_bytes -= packet->wire_bytes;
    if (qp->dcqcn)
        gp_dcqcn_on_sent(qp->dcqcn, packet->wire_bytes);
    /* A paced queue pair must not keep the others waiting through its pauses. */
    if (packet->is_last || ++qp->packets_in_turn == GP_TURN_PACKETS || qp->holds ||
        (is_repeat && !has_work(qp)) || qp->paced_ps_per_byte != 0 || read_pause_ps(qp, packet))
        end_turn(sender, qp);
    if (!sender->fetched.items.head && will_wait(sender, ready_ps))
        hand_to_port(sender, packet);
    else
        gp_delay(&sender->fetched, &packet->item, ready_ps);
}

static void fill_pipeline(gp_sender *sender)
{
    while (sender->first && sender->room_bytes > 0) {
        if (sender->first->holds) {
            end_turn(sender, sender->first);
            continue;
        }
        gp_packet *packet = gp_item_take(sender->adapter->engine);
        if (!packet)
            return;
        send_packet(sender, sender->first, packet);
    }
}

void gp_sender_offer(gp_qp *qp)
{
    if (qp->is_in_turn || !has_work(qp))
        return;
    join_turns(qp->sender, qp);
    fill_pipeline(qp->sender);
}

static void make_room(gp_qp *qp, uint32_t wire_bytes, bool is_last)
{
    gp_hca *adapter = qp->adapter;
    if (is_last && adapter->framing.transport != GP_RC)
        gp_core_complete((gp_request *)gp_queue_pop(&qp->unacknowledged), adapter->engine->now_ps);
    qp->sender->room_bytes += wire_bytes;
    qp->sender->spare_bytes -= wire_bytes;
    fill_pipeline(qp->sender);
}

void gp_hca_on_sent(gp_timer *timer)
{
    gp_port *port = GP_OWNER(timer, gp_port, sent);
    if (port->leaving_qp)
        make_room(port->leaving_qp, port->leaving_bytes, port->is_leaving_last);
    gp_port_end_sending(port);
}

void gp_hca_on_fetched(gp_timer *timer)
{
    gp_sender *sender = GP_OWNER(timer, gp_sender, fetched.timer);
    gp_engine *engine = sender->fetched.engine;
    gp_queue *packets = &sender->fetched.items;
    gp_ps due_ps;
    do {
        due_ps = packets->head->next ? gp_later(packets->head->next_due_ps, engine->now_ps) : 0;
        hand_to_port(sender, (gp_packet *)gp_queue_pop(packets));
    } while (packets->head && will_wait(sender, due_ps));
    if (packets->head)
        gp_timer_set(engine, timer, due_ps);
}

/* The adapter is taken to fetch far enough ahead that only its tags limit it. */
static void init_sender(gp_sender *sender, gp_hca *adapter, gp_port *port, unsigned lane)
{
    const gp_framing *framing = &adapter->framing;
    const double packet_bytes =
        gp_packet_wire_bytes(framing, GP_WRITE, framing->mtu_bytes, true, true);
    const double fetching_ps = (double)(adapter->bus.buffer.latency_ps + adapter->latency_ps);
    const double ps_per_byte = fmax(port->wire->ps_per_byte, adapter->bus.ps_per_byte);
    *sender = (gp_sender){
        .adapter = adapter,
        .port = port,
        .lane = (uint8_t)lane,
        .room_bytes = (int64_t)(PIPELINE_PACKETS * packet_bytes + 1.5 * fetching_ps / ps_per_byte),
        .spare_bytes = -2 * (int64_t)gp_packet_wire_bytes(framing, GP_WRITE_IMMEDIATE,
                                                          framing->mtu_bytes, true, true),
    };
    static const gp_timer_kind FETCHED = {.fire = gp_hca_on_fetched};
    gp_delay_init_kind(adapter->engine, &sender->fetched, &FETCHED);
}

gp_sender *gp_hca_sender(gp_hca *adapter, gp_port *port, unsigned lane)
{
    gp_sender **sender = &adapter->senders;
    while (*sender && ((*sender)->port != port || (*sender)->lane != lane))
        sender = &(*sender)->next;
    if (!*sender && (*sender = gp_engine_allocate(adapter->engine, sizeof **sender)))
        init_sender(*sender, adapter, port, lane);
    return *sender;
}
