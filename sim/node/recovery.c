#include "sim/node/recovery.h"

#include "model/bounds/recovery.h"

static bool is_before(uint32_t a, uint32_t b)
{
    return (int32_t)(a - b) < 0;
}

static gp_engine *engine_of(const gp_recovery *recovery)
{
    return recovery->qp->adapter->engine;
}

static bool awaits_ack(const gp_recovery *recovery)
{
    return recovery->has_lost_ack &&
           is_before(recovery->qp->messages_acknowledged, recovery->lost_ack_messages);
}

static double timeout_s(const gp_recovery *recovery)
{
    return gp_timeout_s(&recovery->flow->spec, &recovery->qp->adapter->spec->adapter,
                        recovery->flow->round_trip_s, recovery->timeouts);
}

/* The timer cannot be moved, so it checks the deadline when it fires. */
static void start_timeout(gp_recovery *recovery, gp_ps extra_ps)
{
    gp_engine *engine = engine_of(recovery);
    recovery->deadline_ps = engine->now_ps + extra_ps + gp_ps_of(timeout_s(recovery));
    if (!recovery->is_timing)
        gp_timer_set(engine, &recovery->timeout, recovery->deadline_ps);
    recovery->is_timing = true;
}

/* Returns false if the queue pair has none left, and then stops it for good. */
static bool use_retry(gp_recovery *recovery)
{
    if (recovery->retries++ < recovery->flow->spec.retry_count)
        return true;
    recovery->flow->has_failed = true;
    recovery->qp->holds++;
    return false;
}

static void go_back(gp_recovery *recovery)
{
    recovery->next = recovery->restart = recovery->gap;
    recovery->attempt++;
    recovery->has_restarted = true;
    recovery->has_gap = recovery->owes_nak = false;
}

/* Its duplicate makes the receiver acknowledge again. */
static void repeat_last_arrival(gp_recovery *recovery)
{
    gp_packet *record = gp_item_take(engine_of(recovery));
    if (!record)
        return;
    record->sequence = recovery->qp->remote->arrivals.expected - 1;
    gp_queue_push(&recovery->repeats, &record->item);
}

static void on_timeout(gp_timer *timer)
{
    gp_recovery *recovery = GP_OWNER(timer, gp_recovery, timeout);
    const bool has_loss = recovery->has_gap || recovery->missing.head || awaits_ack(recovery);
    recovery->is_timing = has_loss && engine_of(recovery)->now_ps < recovery->deadline_ps;
    if (recovery->is_timing)
        gp_timer_set(engine_of(recovery), timer, recovery->deadline_ps);
    if (!has_loss || recovery->is_timing || !use_retry(recovery))
        return;
    recovery->flow->counts.timeouts++;
    recovery->flow->counts.waited_s += timeout_s(recovery);
    recovery->timeouts++;
    if (recovery->has_gap)
        go_back(recovery);
    while (recovery->missing.head)
        gp_queue_push(&recovery->repeats, gp_queue_pop(&recovery->missing));
    if (awaits_ack(recovery)) {
        repeat_last_arrival(recovery);
        start_timeout(recovery, 0);
    }
    gp_sender_offer(recovery->qp);
}

/* The receiver's own time to report a lost packet. As it was measured, no timeout cuts it short. */
static gp_ps nak_ps(const gp_recovery *recovery, uint32_t sequence)
{
    const gp_adapter_spec *adapter = &recovery->qp->remote->adapter->spec->adapter;
    gp_packet lost = {.sequence = sequence};
    gp_send_log_read(&recovery->log, &lost);
    return gp_ps_of(lost.opcode >= GP_READ_RESPONSE ? adapter->read_nak_s : adapter->nak_s) +
           gp_loss_nak_wait_ps(recovery, lost.wire_bytes);
}

/* `record` lives on as the NAK. A gap in a read's data is reported by asking for the rest again,
 * which is taken to cost the wire the same. */
static void send_nak(gp_recovery *recovery, gp_packet *record, uint32_t sequence)
{
    *record = gp_control_packet(recovery->qp->remote, GP_NAK, sequence);
    record->attempt = recovery->attempt;
    gp_delay(&recovery->naks, &record->item,
             engine_of(recovery)->now_ps + nak_ps(recovery, sequence));
}

static void on_nak_due(void *owner, gp_item *item)
{
    const gp_qp *receiver = ((gp_recovery *)owner)->qp->remote;
    gp_port_send(receiver->sender->port, (gp_packet *)item, receiver->adapter);
}

/* The measured time to resend includes the fetch from memory, which follows this. */
static void react(gp_recovery *recovery, gp_packet *nak)
{
    const gp_hca *adapter = recovery->qp->adapter;
    const gp_ps reaction_ps = gp_ps_of(adapter->spec->adapter.resend_s) - adapter->latency_ps -
                              adapter->bus.buffer.latency_ps;
    gp_delay(&recovery->reactions, &nak->item, adapter->engine->now_ps + gp_later(0, reaction_ps));
}

static void on_reaction(void *owner, gp_item *item)
{
    gp_recovery *recovery = owner;
    if (recovery->flow->spec.is_selective) {
        gp_queue_push(&recovery->repeats, item);
    } else {
        recovery->qp->holds--;
        gp_item_release(engine_of(recovery), item);
    }
    gp_sender_offer(recovery->qp);
}

static void note_missing(gp_recovery *recovery, gp_packet *record)
{
    if (!recovery->missing.head)
        start_timeout(recovery, 0);
    gp_queue_push(&recovery->missing, &record->item);
}

static void take_nak(gp_recovery *recovery, gp_packet *nak)
{
    if (recovery->flow->spec.is_selective) {
        (nak->is_lost ? note_missing : react)(recovery, nak);
    } else if (nak->is_lost || !recovery->has_gap || nak->attempt != recovery->attempt ||
               !use_retry(recovery)) {
        gp_item_release(engine_of(recovery), &nak->item);
    } else {
        go_back(recovery);
        recovery->qp->holds++;
        react(recovery, nak);
    }
}

static void note_lost_ack(gp_recovery *recovery, gp_packet *ack)
{
    const bool was_waiting = awaits_ack(recovery) || recovery->has_gap;
    if (!awaits_ack(recovery) || is_before(recovery->lost_ack_messages, ack->sequence))
        recovery->lost_ack_messages = ack->sequence;
    recovery->has_lost_ack = true;
    if (!was_waiting)
        start_timeout(recovery, 0);
    gp_item_release(engine_of(recovery), &ack->item);
}

/* A receiver sends one NAK for a gap, so only a timeout mends the loss of the repeat. */
static void open_gap(gp_recovery *recovery, gp_packet *lost)
{
    recovery->owes_nak |= !recovery->has_restarted || lost->sequence != recovery->restart;
    recovery->has_gap = true;
    recovery->gap = lost->sequence;
    start_timeout(recovery, recovery->owes_nak ? nak_ps(recovery, lost->sequence) : 0);
    gp_item_release(engine_of(recovery), &lost->item);
}

bool gp_recovery_awaits(const gp_recovery *recovery, const gp_packet *packet)
{
    const bool is_superseded =
        packet->attempt != recovery->attempt && !is_before(packet->sequence, recovery->restart);
    return !is_superseded && (!recovery->has_gap || is_before(packet->sequence, recovery->gap)) &&
           !gp_reorder_has(&recovery->qp->remote->arrivals, packet->sequence);
}

static void discard(gp_recovery *recovery, gp_packet *packet)
{
    gp_qp *receiver = recovery->qp->remote;
    recovery->flow->counts.discarded += !packet->is_lost;
    if (!packet->is_lost && recovery->owes_nak && is_before(recovery->gap, packet->sequence)) {
        recovery->owes_nak = false;
        send_nak(recovery, packet, recovery->gap);
    } else if (!packet->is_lost && is_before(packet->sequence, receiver->arrivals.expected)) {
        packet->is_last = false;
        gp_receiver_acknowledge(receiver, packet);
    } else {
        gp_item_release(engine_of(recovery), &packet->item);
    }
}

static void accept(gp_recovery *recovery, gp_packet *packet)
{
    if (!recovery->has_gap)
        recovery->retries = recovery->timeouts = 0;
    while (recovery->missing.head) {
        gp_packet *record = (gp_packet *)gp_queue_pop(&recovery->missing);
        send_nak(recovery, record, record->sequence);
    }
    gp_receiver_take(packet);
}

void gp_recovery_on_packet(gp_packet *packet)
{
    const bool is_reply = packet->opcode >= GP_ACK;
    gp_recovery *recovery = is_reply ? packet->qp->remote->recovery : packet->qp->recovery;
    const bool is_awaited = !is_reply && gp_recovery_awaits(recovery, packet);
    if (!packet->is_lost && (is_awaited || packet->opcode == GP_ACK)) {
        if (is_awaited)
            accept(recovery, packet);
        else
            gp_receiver_take(packet);
        return;
    }
    gp_port_release(packet->held_at, packet->lane, packet->wire_bytes);
    if (is_reply)
        (packet->opcode == GP_NAK ? take_nak : note_lost_ack)(recovery, packet);
    else if (is_awaited)
        (recovery->flow->spec.is_selective ? note_missing : open_gap)(recovery, packet);
    else
        discard(recovery, packet);
}

/* A packet that arrived while its repeat waited is too old for the log, so a newer one stands in.
 */
void gp_recovery_repeat(gp_recovery *recovery, gp_packet *packet)
{
    const uint32_t oldest = recovery->qp->remote->arrivals.expected - 1;
    if (recovery->repeats.head) {
        gp_item *record = gp_queue_pop(&recovery->repeats);
        packet->sequence = ((gp_packet *)record)->sequence;
        packet->is_repeat = true;
        gp_item_release(engine_of(recovery), record);
    } else {
        packet->sequence = recovery->next++;
        packet->is_repeat = packet->sequence == recovery->restart;
    }
    packet->sequence = is_before(packet->sequence, oldest) ? oldest : packet->sequence;
    packet->attempt = recovery->attempt;
    gp_send_log_read(&recovery->log, packet);
    recovery->flow->counts.repeats++;
}

void gp_recovery_note_sent(gp_recovery *recovery, gp_packet *packet)
{
    recovery->next++;
    packet->attempt = recovery->attempt;
    if (recovery->qp->adapter->framing.transport == GP_RC)
        gp_send_log_add(&recovery->log, engine_of(recovery), packet,
                        recovery->qp->remote->arrivals.expected - 1);
}

bool gp_recovery_create(gp_qp *qp, gp_flow_loss *flow, double place)
{
    static const gp_timer_kind TIMEOUT = {.fire = on_timeout};
    gp_engine *engine = qp->adapter->engine;
    gp_recovery *recovery = qp->recovery = gp_engine_allocate(engine, sizeof *recovery);
    if (!recovery)
        return false;
    *recovery = (gp_recovery){.qp = qp, .flow = flow};
    gp_timer_init(engine, &recovery->timeout, &TIMEOUT);
    gp_delay_init(engine, &recovery->naks, on_nak_due, recovery);
    gp_delay_init(engine, &recovery->reactions, on_reaction, recovery);
    gp_loss_init(recovery, place);
    return true;
}
