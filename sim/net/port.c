#include "sim/net/port.h"

#include <math.h>

/* Specified in Mellanox's ib_flit_sim: a busy port sends a credit update this often. */
enum { UPDATE_INTERVAL_PS = 256000 };

enum { MOST_WIRES_TRIED = 32 };

/* A flow-control packet, or on RoCE a pause frame. */
typedef struct update {
    gp_item item;
    int64_t blocks;
    unsigned lane;
    bool pauses;
} update;

_Static_assert(sizeof(gp_packet) <= GP_ITEM_BYTES, "a packet is an item");

/* Returns when the sending ends. */
static gp_ps book_wire(gp_port *port, gp_ps duration_ps)
{
    port->busy_ps += duration_ps;
    return port->free_ps = gp_later(port->wire->engine->now_ps, port->free_ps) + duration_ps;
}

static inline void wake_for_update(gp_engine *engine, gp_port *port)
{
    if (!port->is_stalled || port->is_waking || !port->updates.head)
        return;
    port->is_waking = true;
    gp_timer_set(engine, &port->wake, port->updates.head->due_ps);
}

static void send_updates(gp_port *port)
{
    const gp_wire *wire = port->wire;
    for (unsigned i = 0; i < port->lane_count; i++) {
        gp_lane *lane = &port->lanes[i];
        const int64_t blocks = port->uses_pause ? 0 : lane->owed_blocks;
        update *sent = blocks || lane->owes_pause_change ? gp_item_take(wire->engine) : NULL;
        if (!sent)
            continue;
        *sent = (update){.blocks = blocks, .lane = i, .pauses = lane->is_pausing};
        sent->item.due_ps =
            book_wire(port, wire->update_ps) + wire->delay_ps + wire->credit_delay_ps;
        gp_queue_push(&port->far->updates, &sent->item);
        lane->owed_blocks -= blocks;
        lane->owes_pause_change = false;
    }
    port->owes_update = false;
    port->next_update_ps = port->uses_pause ? 0 : wire->engine->now_ps + UPDATE_INTERVAL_PS;
    wake_for_update(wire->engine, port->far);
}

static void read_updates(gp_port *port)
{
    while (port->updates.head && port->updates.head->due_ps <= port->wire->engine->now_ps) {
        update *arrived = (update *)gp_queue_pop(&port->updates);
        gp_lane *lane = &port->lanes[arrived->lane];
        lane->credit_blocks += arrived->blocks;
        lane->is_paused = arrived->pauses;
        if (port->observer)
            port->observer->observe(port->observer->context, arrived->item.due_ps, 0,
                                    lane->credit_blocks);
        gp_item_release(port->wire->engine, &arrived->item);
    }
}

static bool may_send(const gp_port *port, const gp_packet *packet)
{
    const gp_lane *lane = &port->lanes[packet->lane];
    return port->uses_pause ? !lane->is_paused
                            : lane->credit_blocks >= gp_packet_blocks(packet->wire_bytes);
}

/* Packets are sent one after another, so they arrive in order. */
static void launch(gp_port *port, gp_packet *packet, gp_ps duration_ps)
{
    gp_port *far = port->far;
    packet->tail_ps = port->free_ps + port->wire->delay_ps;
    /* An adapter needs the whole packet; a switch only its head. */
    packet->item.due_ps = far->is_adapter
                              ? packet->tail_ps
                              : packet->tail_ps - duration_ps + port->wire->far_forwarding_ps;
    if (!far->arriving.head)
        gp_timer_set(port->wire->engine, &far->arrival, packet->item.due_ps);
    gp_queue_push(&far->arriving, &packet->item);
}

static void transmit(gp_port *port, gp_packet *packet)
{
    gp_lane *lane = &port->lanes[packet->lane];
    const gp_ps duration_ps = gp_port_sending_ps(port, packet->wire_bytes);
    const gp_ps end_ps = book_wire(port, duration_ps);
    if (port->uses_pause)
        lane->queued_bytes -= packet->wire_bytes;
    else
        lane->credit_blocks -= gp_packet_blocks(packet->wire_bytes);
    if (port->uses_pause && port->marks)
        gp_ethernet_mark(port, packet);
    if (port->observer)
        port->observer->observe(port->observer->context, end_ps - duration_ps, duration_ps,
                                lane->credit_blocks);
    if (port->is_adapter) {
        if (packet->opcode == GP_ACK)
            port->on_ack_start(packet);
        port->leaving = *packet;
    } else {
        port->leaving_input = packet->held_at;
        port->leaving_lane = packet->lane;
        port->leaving_bytes = packet->wire_bytes;
    }
    port->is_sending = true;
    gp_timer_set(port->wire->engine, &port->sent, end_ps);
    launch(port, packet, duration_ps);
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

static void send_next(gp_port *port)
{
    if (port->is_sending)
        return;
    gp_packet *packet = NULL;
    bool is_waiting = false;
    read_updates(port);
    for (unsigned tried = 0; tried < port->lane_count && !packet; tried++) {
        gp_lane *lane = &port->lanes[port->next_lane];
        port->next_lane =
            (uint8_t)(port->next_lane + 1 == port->lane_count ? 0 : port->next_lane + 1);
        is_waiting |= lane->first_head != NULL;
        if (lane->first_head && may_send(port, lane->first_head))
            packet = take_from(lane);
    }
    if (port->is_stalled || (is_waiting && !packet))
        set_stalled(port, is_waiting && !packet);
    if (port->owes_update && (!packet || port->wire->engine->now_ps >= port->next_update_ps))
        send_updates(port);
    if (packet)
        transmit(port, packet);
    else
        wake_for_update(port->wire->engine, port);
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

void gp_port_send(gp_port *port, gp_packet *packet, const void *input)
{
    gp_lane *lane = &port->lanes[packet->lane];
    gp_packet *head = find_head(lane, input);
    if (port->uses_pause)
        lane->queued_bytes += packet->wire_bytes;
    packet->input = input;
    packet->queued.next = NULL;
    if (head) {
        head->queued.last->queued.next = packet;
        head->queued.last = packet;
    } else {
        append_head(lane, packet, packet);
    }
    send_next(port);
}

/* An update goes at once from an idle port, and otherwise waits behind the packet being sent. */
static void owe_update(gp_port *port)
{
    port->owes_update = true;
    if (!port->is_sending)
        send_updates(port);
}

static inline void set_pausing(gp_port *port, gp_lane *lane, bool is_pausing)
{
    if (lane->is_pausing == is_pausing)
        return;
    lane->is_pausing = is_pausing;
    lane->owes_pause_change = !lane->owes_pause_change;
    owe_update(port);
}

void gp_port_hold(gp_port *port, gp_packet *packet)
{
    gp_lane *lane = &port->lanes[packet->lane];
    packet->held_at = port;
    if (port->uses_pause)
        set_pausing(port, lane, gp_ethernet_hold(port, packet));
    else
        lane->held += gp_packet_blocks(packet->wire_bytes);
    lane->most_held = gp_later(lane->most_held, lane->held);
}

void gp_port_release(gp_port *port, unsigned lane_index, uint32_t wire_bytes)
{
    gp_lane *lane = &port->lanes[lane_index];
    if (port->uses_pause) {
        set_pausing(port, lane, gp_ethernet_release(port, lane_index, wire_bytes));
        return;
    }
    lane->held -= gp_packet_blocks(wire_bytes);
    lane->owed_blocks += gp_packet_blocks(wire_bytes);
    owe_update(port);
}

void gp_port_end_sending(gp_port *port)
{
    port->is_sending = false;
    send_next(port);
}

void gp_port_on_wake(gp_timer *timer)
{
    gp_port *port = GP_OWNER(timer, gp_port, wake);
    port->is_waking = false;
    send_next(port);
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
    for (const gp_item *item = port->updates.head; item; item = item->next)
        if (((const update *)item)->lane == lane)
            blocks += ((const update *)item)->blocks;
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
