#include "sim/net/port.h"

#include <math.h>

/* Specified in Mellanox's ib_flit_sim: a busy port sends a credit update this often. */
enum { UPDATE_INTERVAL_PS = 256000 };

enum { MOST_WIRES_TRIED = 32 };

typedef struct later_update {
    gp_item item;
    gp_update update;
} later_update;

_Static_assert(sizeof(gp_packet) <= GP_ITEM_BYTES, "a packet is an item");

/* Returns when the sending ends. */
static gp_ps book_wire(gp_port *port, gp_ps now_ps, gp_ps duration_ps)
{
    port->busy_ps += duration_ps;
    return port->free_ps = gp_later(now_ps, port->free_ps) + duration_ps;
}

static inline void wake_for_update(gp_engine *engine, gp_port *port)
{
    if (!port->is_stalled || port->is_waking || port->update.due_ps == GP_NEVER_PS)
        return;
    port->is_waking = true;
    gp_timer_set(engine, &port->wake, port->update.due_ps);
}

static inline void apply_update(gp_port *port)
{
    gp_lane *lane = &port->lanes[port->update.lane];
    lane->credit_blocks += port->update.blocks;
    lane->is_paused = port->update.pauses;
    port->update.due_ps = GP_NEVER_PS;
}

GP_SELDOM static void read_each_update(gp_port *port, gp_ps now_ps)
{
    while (port->update.due_ps <= now_ps) {
        const gp_update arrived = port->update;
        apply_update(port);
        if (port->is_observed)
            port->observer->observe(port->observer->context, arrived.due_ps, 0,
                                    port->lanes[arrived.lane].credit_blocks);
        if (arrived.is_followed) {
            later_update *next = (later_update *)gp_queue_pop(&port->later_updates);
            port->update = next->update;
            port->update.is_followed = port->later_updates.head != NULL;
            gp_item_release(port->wire->engine, &next->item);
        }
    }
}

/* A short cable seldom has more than one on its way. */
static inline void read_updates(gp_port *port, gp_ps now_ps)
{
    if (port->update.due_ps > now_ps)
        return;
    if (port->update.is_followed || port->is_observed)
        read_each_update(port, now_ps);
    else
        apply_update(port);
}

GP_SELDOM static void queue_update(gp_port *port, gp_update update)
{
    later_update *later = gp_item_take(port->wire->engine);
    if (!later)
        return;
    later->update = update;
    gp_queue_push(&port->later_updates, &later->item);
    port->update.is_followed = true;
}

static inline void send_update(gp_port *port, unsigned lane, int64_t blocks)
{
    const gp_wire *wire = port->wire;
    const gp_ps now_ps = wire->engine->now_ps;
    gp_port *far = port->far;
    read_updates(far, now_ps);
    const gp_update update = {
        book_wire(port, now_ps, wire->update_ps) + wire->delay_ps + wire->credit_delay_ps,
        (uint32_t)blocks, (uint8_t)lane, .pauses = port->lanes[lane].is_pausing};
    if (far->update.due_ps == GP_NEVER_PS)
        far->update = update;
    else
        queue_update(far, update);
    wake_for_update(wire->engine, far);
}

GP_SELDOM static void send_owed_updates(gp_port *port)
{
    port->owes_update = false;
    port->next_update_ps = port->uses_pause ? 0 : port->wire->engine->now_ps + UPDATE_INTERVAL_PS;
    for (unsigned i = 0; i < port->lane_count; i++) {
        gp_lane *lane = &port->lanes[i];
        const int64_t blocks = port->uses_pause ? 0 : lane->owed_blocks;
        if (blocks || lane->owes_pause_change)
            send_update(port, i, blocks);
        lane->owed_blocks -= blocks;
        lane->owes_pause_change = false;
    }
}

/* An update can only add credits, so it need not be read while there are enough. */
static inline bool may_send(gp_port *port, const gp_lane *lane, const gp_packet *packet,
                            gp_ps now_ps)
{
    const int64_t blocks = gp_packet_blocks(packet->wire_bytes);
    if (!port->uses_pause && !port->is_observed && lane->credit_blocks >= blocks)
        return true;
    read_updates(port, now_ps);
    return port->uses_pause ? !lane->is_paused : lane->credit_blocks >= blocks;
}

/* Packets are sent one after another, so they arrive in order. */
static inline void launch(const gp_wire *wire, gp_port *far, gp_packet *packet, gp_ps end_ps,
                          gp_ps duration_ps)
{
    packet->tail_ps = end_ps + wire->delay_ps;
    /* An adapter needs the whole packet; a switch only its head. */
    const gp_ps due_ps =
        packet->tail_ps + (far->is_adapter ? 0 : wire->far_forwarding_ps - duration_ps);
    gp_timed_push(wire->engine, &far->arrival, &far->arriving, &packet->item, due_ps);
}

static unsigned lane_after(const gp_port *port, unsigned lane)
{
    return lane + 1 == port->lane_count ? 0 : lane + 1;
}

static inline void transmit(gp_port *port, gp_packet *packet, gp_ps now_ps)
{
    const gp_wire *wire = port->wire;
    gp_lane *lane = &port->lanes[packet->lane];
    const gp_ps duration_ps = gp_port_sending_ps(port, packet->wire_bytes);
    const gp_ps end_ps = book_wire(port, now_ps, duration_ps);
    port->next_lane = (uint8_t)lane_after(port, packet->lane);
    port->is_sending = true;
    if (port->uses_pause) {
        lane->queued_bytes -= packet->wire_bytes;
        if (port->marks)
            gp_ethernet_mark(port, packet);
    } else {
        lane->credit_blocks -= gp_packet_blocks(packet->wire_bytes);
    }
    if (port->is_observed)
        port->observer->observe(port->observer->context, end_ps - duration_ps, duration_ps,
                                lane->credit_blocks);
    if (port->is_adapter) {
        if (packet->opcode == GP_ACK)
            port->on_ack_start(packet);
        port->leaving_qp = packet->opcode < GP_ACK ? packet->qp : NULL;
        port->is_leaving_last = packet->is_last;
    } else {
        port->leaving_input = packet->held_at;
        port->leaving_lane = packet->lane;
    }
    port->leaving_bytes = packet->wire_bytes;
    gp_timer_set(wire->engine, &port->sent, end_ps);
    launch(wire, port->far, packet, end_ps, duration_ps);
}

static void append_head(gp_lane *lane, gp_packet *head, gp_packet *last)
{
    head->queued.last = last;
    head->queued.next_head = NULL;
    if (lane->first_head)
        lane->last_head->queued.next_head = head;
    else
        lane->first_head = head;
    lane->last_head = head;
}

/* The input that was served goes to the back of the lane. */
static gp_packet *take_from(gp_lane *lane)
{
    gp_packet *packet = lane->first_head;
    lane->first_head = packet->queued.next_head;
    if (packet->queued.next)
        append_head(lane, packet->queued.next, packet->queued.last);
    return packet;
}

static void set_stalled(gp_port *port, bool is_stalled)
{
    const gp_ps now_ps = gp_later(port->wire->engine->now_ps, port->free_ps);
    if (port->is_stalled)
        port->stalled_ps += now_ps - port->stalled_since_ps;
    for (gp_lane *lane = port->lanes; lane < port->lanes + port->lane_count; lane++) {
        lane->stalled_ps += lane->is_stalled ? now_ps - port->stalled_since_ps : 0;
        lane->is_stalled = is_stalled && lane->first_head;
    }
    port->is_stalled = is_stalled;
    port->stalled_since_ps = now_ps;
}

/* The packet whose turn it is, of those that flow control lets go; or NULL. */
static gp_packet *take_next(gp_port *port, gp_ps now_ps)
{
    unsigned index = port->next_lane;
    do {
        gp_lane *lane = &port->lanes[index];
        if (lane->first_head && may_send(port, lane, lane->first_head, now_ps)) {
            port->waiting_packets--;
            return take_from(lane);
        }
        index = lane_after(port, index);
    } while (index != port->next_lane);
    return NULL;
}

void gp_port_send_next(gp_port *port)
{
    gp_engine *engine = port->wire->engine;
    const gp_ps now_ps = engine->now_ps;
    gp_packet *packet = take_next(port, now_ps);
    const bool is_stalled = !packet && port->waiting_packets;
    if (port->is_stalled || is_stalled)
        set_stalled(port, is_stalled);
    if (port->owes_update && (!packet || now_ps >= port->next_update_ps))
        send_owed_updates(port);
    if (packet)
        transmit(port, packet, now_ps);
    else
        wake_for_update(engine, port);
}

static inline gp_packet *find_head(const gp_lane *lane, const void *input)
{
    gp_packet *head = lane->first_head;
    while (head && head->input != input)
        head = head->queued.next_head;
    return head;
}

bool gp_port_has_queue(const gp_port *port, unsigned lane, const void *input)
{
    const gp_packet *head = find_head(&port->lanes[lane], input);
    return head && head->queued.next;
}

static void enqueue(gp_port *port, gp_lane *lane, gp_packet *packet)
{
    gp_packet *head = find_head(lane, packet->input);
    packet->queued.next = NULL;
    if (head) {
        head->queued.last->queued.next = packet;
        head->queued.last = packet;
    } else {
        append_head(lane, packet, packet);
    }
    port->waiting_packets++;
}

void gp_port_send(gp_port *port, gp_packet *packet, const void *input)
{
    gp_lane *lane = &port->lanes[packet->lane];
    if (port->uses_pause)
        lane->queued_bytes += packet->wire_bytes;
    packet->input = input;
    if (!port->is_sending && !port->waiting_packets) {
        const gp_ps now_ps = port->wire->engine->now_ps;
        if (may_send(port, lane, packet, now_ps)) {
            transmit(port, packet, now_ps);
            return;
        }
    }
    enqueue(port, lane, packet);
    if (!port->is_sending)
        gp_port_send_next(port);
}

/* An update goes at once from an idle port, and otherwise waits behind the packet being sent. */
static void set_pausing(gp_port *port, gp_lane *lane, bool is_pausing)
{
    if (lane->is_pausing == is_pausing)
        return;
    lane->is_pausing = is_pausing;
    lane->owes_pause_change = !lane->owes_pause_change;
    port->owes_update = true;
    if (!port->is_sending)
        send_owed_updates(port);
}

static void return_credits(gp_port *port, unsigned lane, int64_t blocks)
{
    port->lanes[lane].held -= blocks;
    if (port->is_sending) {
        port->lanes[lane].owed_blocks += blocks;
        port->owes_update = true;
        return;
    }
    port->next_update_ps = port->wire->engine->now_ps + UPDATE_INTERVAL_PS;
    if (blocks)
        send_update(port, lane, blocks);
}

void gp_port_hold_frame(gp_port *port, gp_packet *packet)
{
    set_pausing(port, &port->lanes[packet->lane], gp_ethernet_hold(port, packet));
}

void gp_port_release(gp_port *port, unsigned lane, uint32_t wire_bytes)
{
    if (port->uses_pause)
        set_pausing(port, &port->lanes[lane], gp_ethernet_release(port, lane, wire_bytes));
    else
        return_credits(port, lane, gp_packet_blocks(wire_bytes));
}

void gp_port_on_wake(gp_timer *timer)
{
    gp_port *port = GP_OWNER(timer, gp_port, wake);
    port->is_waking = false;
    if (!port->is_sending)
        gp_port_send_next(port);
}

static bool is_same_wire(const gp_wire *a, const gp_wire *b)
{
    return a->ps_per_byte == b->ps_per_byte && a->delay_ps == b->delay_ps &&
           a->credit_delay_ps == b->credit_delay_ps && a->update_ps == b->update_ps &&
           a->near_forwarding_ps == b->near_forwarding_ps &&
           a->far_forwarding_ps == b->far_forwarding_ps;
}

static const gp_wire *find_wire(gp_engine *engine, const gp_wire **wires, const gp_hop *hop,
                                int side)
{
    const double ps_per_byte = 8 * GP_PS_PER_S / hop->rate_bps;
    const bool uses_pause = hop->ends[side].lane_blocks == 0;
    const gp_wire wanted = {
        .engine = engine,
        .ps_per_byte = ps_per_byte,
        .delay_ps = gp_ps_of(hop->delay_s),
        .credit_delay_ps = gp_ps_of(hop->credit_delay_s),
        .near_forwarding_ps = gp_ps_of(hop->ends[side].forwarding_s),
        .far_forwarding_ps = gp_ps_of(hop->ends[1 - side].forwarding_s),
        .update_ps =
            gp_whole_ps((uses_pause ? GP_PAUSE_FRAME_BYTES : GP_CREDIT_UPDATE_BYTES) * ps_per_byte),
        .earlier = *wires,
    };
    const gp_wire *known = *wires;
    for (int tried = 0; known && tried < MOST_WIRES_TRIED; tried++, known = known->earlier)
        if (is_same_wire(known, &wanted))
            return known;
    gp_wire *wire = gp_engine_allocate(engine, sizeof *wire);
    if (!wire)
        return NULL;
    *wire = wanted;
    return *wires = wire;
}

static void init_port(gp_port *port, const gp_hop *hop, int side, const gp_framing *framing,
                      const gp_port_timers *timers)
{
    const gp_hop_end *end = &hop->ends[side];
    gp_engine *engine = port->wire->engine;
    port->uses_pause = end->lane_blocks == 0;
    port->capacity = (int64_t)(port->uses_pause ? end->buffer_bytes : end->lane_blocks);
    /* Guessed: the pause is lifted two packets below its threshold. */
    port->resume_gap_bytes = (int64_t)fmin(end->buffer_bytes / 2, 2.0 * framing->mtu_bytes);
    port->headroom_bytes = (int64_t)end->headroom_bytes;
    port->may_overflow = end->may_overflow;
    port->update.due_ps = GP_NEVER_PS;
    for (unsigned i = 0; i < port->lane_count; i++)
        port->lanes[i].credit_blocks = (int64_t)hop->ends[1 - side].lane_blocks;
    gp_timer_init(engine, &port->sent, &timers->sent);
    gp_timer_init(engine, &port->wake, &timers->wake);
    gp_timer_init(engine, &port->arrival, &timers->arrival);
}

gp_port *gp_cable_create(gp_engine *engine, const gp_wire **wires, const gp_hop *hop,
                         const gp_framing *framing, const gp_congestion_spec *congestion,
                         unsigned lane_count, const gp_port_timers *const timers[GP_ENDS])
{
    gp_port *ports[GP_ENDS];
    for (int side = 0; side < GP_ENDS; side++) {
        ports[side] = gp_engine_allocate(engine, sizeof(gp_port) + lane_count * sizeof(gp_lane));
        if (!ports[side] || !(ports[side]->wire = find_wire(engine, wires, hop, side)))
            return NULL;
    }
    for (int side = 0; side < GP_ENDS; side++) {
        ports[side]->far = ports[1 - side];
        ports[side]->congestion = congestion;
        ports[side]->lane_count = (uint8_t)lane_count;
        init_port(ports[side], hop, side, framing, timers[side]);
    }
    return ports[GP_NEAR];
}

int64_t gp_port_returning_blocks(const gp_port *port, unsigned lane)
{
    int64_t blocks = port->far->lanes[lane].owed_blocks;
    if (port->update.due_ps != GP_NEVER_PS && port->update.lane == lane)
        blocks += port->update.blocks;
    for (const gp_item *item = port->later_updates.head; item; item = item->next)
        if (((const later_update *)item)->update.lane == lane)
            blocks += ((const later_update *)item)->update.blocks;
    return blocks;
}

void gp_port_mark(gp_port *port)
{
    port->marked_ps = gp_later(port->wire->engine->now_ps, port->free_ps);
    port->busy_ps = port->stalled_ps = 0;
    for (unsigned lane = 0; lane < port->lane_count; lane++)
        port->lanes[lane].stalled_ps = 0;
    port->stalled_since_ps = port->marked_ps;
}

double gp_port_load(const gp_port *port)
{
    return gp_resource_load(&(gp_resource){port->free_ps, port->busy_ps, port->marked_ps},
                            port->wire->engine->now_ps);
}

static double stalled_share(const gp_port *port, gp_ps stalled_ps, bool is_stalled)
{
    const gp_ps now_ps = gp_later(port->wire->engine->now_ps, port->free_ps);
    const gp_ps ongoing_ps = is_stalled ? now_ps - port->stalled_since_ps : 0;
    const gp_ps span_ps = now_ps - port->marked_ps;
    return span_ps > 0 ? (double)(stalled_ps + ongoing_ps) / (double)span_ps : 0;
}

double gp_port_stall(const gp_port *port)
{
    return stalled_share(port, port->stalled_ps, port->is_stalled);
}

double gp_port_lane_stall(const gp_port *port, unsigned lane)
{
    return stalled_share(port, port->lanes[lane].stalled_ps, port->lanes[lane].is_stalled);
}
