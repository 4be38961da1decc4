#include "sim/port.h"

#include <math.h>

/* Specified in Mellanox's ib_flit_sim: a busy port sends a credit update this often. */
enum { UPDATE_INTERVAL_PS = 256000 };

typedef struct gp_backlog {
    gp_item item;
    const void *input;
    gp_queue packets;
} gp_backlog;

/* A flow-control packet, or on RoCE a pause frame. */
typedef struct update {
    gp_item item;
    int64_t blocks;
    unsigned lane;
    bool pauses;
} update;

_Static_assert(sizeof(gp_packet) <= GP_ITEM_BYTES, "a packet is an item");

static gp_ps sending_ps(const gp_port *port, uint32_t bytes)
{
    return gp_whole_ps(bytes * port->ps_per_byte);
}

static void wake_for_update(gp_port *port)
{
    if (!port->is_stalled || port->is_waking || !port->updates.head)
        return;
    port->is_waking = true;
    gp_timer_set(port->engine, &port->wake, port->updates.head->due_ps);
}

static void send_updates(gp_port *port)
{
    const gp_ps now_ps = port->engine->now_ps;
    const gp_ps duration_ps =
        sending_ps(port, port->uses_pause ? GP_PAUSE_FRAME_BYTES : GP_CREDIT_UPDATE_BYTES);
    for (unsigned i = 0; i < port->lane_count; i++) {
        gp_lane *lane = &port->lanes[i];
        update *sent =
            lane->owed_blocks || lane->owes_pause_change ? gp_item_take(port->engine) : NULL;
        if (!sent)
            continue;
        *sent = (update){.blocks = lane->owed_blocks, .lane = i, .pauses = lane->is_pausing};
        sent->item.due_ps =
            gp_serve(&port->wire, now_ps, duration_ps) + port->delay_ps + port->credit_delay_ps;
        gp_queue_push(&port->far->updates, &sent->item);
        lane->owed_blocks = 0;
        lane->owes_pause_change = false;
    }
    port->owes_update = false;
    port->next_update_ps = port->uses_pause ? 0 : now_ps + UPDATE_INTERVAL_PS;
    wake_for_update(port->far);
}

static void read_updates(gp_port *port)
{
    while (port->updates.head && port->updates.head->due_ps <= port->engine->now_ps) {
        update *arrived = (update *)gp_queue_pop(&port->updates);
        gp_lane *lane = &port->lanes[arrived->lane];
        lane->credit_blocks += arrived->blocks;
        lane->is_paused = arrived->pauses;
        if (port->observer.observe)
            port->observer.observe(port->observer.context, arrived->item.due_ps, 0,
                                   lane->credit_blocks);
        gp_item_release(port->engine, &arrived->item);
    }
}

static bool may_send(const gp_port *port, const gp_packet *packet)
{
    const gp_lane *lane = &port->lanes[packet->lane];
    return port->uses_pause ? !lane->is_paused
                            : lane->credit_blocks >= gp_packet_blocks(packet->wire_bytes);
}

static void transmit(gp_port *port, gp_packet *packet)
{
    gp_lane *lane = &port->lanes[packet->lane];
    const gp_ps duration_ps = sending_ps(port, packet->wire_bytes);
    const gp_ps end_ps = gp_serve(&port->wire, port->engine->now_ps, duration_ps);
    if (!port->uses_pause)
        lane->credit_blocks -= gp_packet_blocks(packet->wire_bytes);
    if (port->observer.observe)
        port->observer.observe(port->observer.context, end_ps - duration_ps, duration_ps,
                               lane->credit_blocks);
    if (port->client && packet->opcode == GP_ACK)
        port->client->starting(port->owner, packet);

    port->is_sending = true;
    port->leaving = *packet;
    gp_timer_set(port->engine, &port->sent, end_ps);

    /* An adapter needs the whole packet; a switch only its head. */
    gp_port *far = port->far;
    packet->tail_ps = end_ps + port->delay_ps;
    packet->route++;
    gp_delay(&far->arriving, &packet->item,
             far->client ? packet->tail_ps : packet->tail_ps - duration_ps + far->forwarding_ps);
}

static void append_backlog(gp_lane *lane, gp_backlog *backlog)
{
    backlog->item.next = NULL;
    if (lane->first)
        lane->last->item.next = &backlog->item;
    else
        lane->first = backlog;
    lane->last = backlog;
}

/* The input that was served goes to the back of the lane. */
static gp_packet *take_from(gp_port *port, gp_lane *lane)
{
    gp_backlog *backlog = lane->first;
    gp_packet *packet = (gp_packet *)gp_queue_pop(&backlog->packets);
    lane->first = (gp_backlog *)backlog->item.next;
    if (backlog->packets.head)
        append_backlog(lane, backlog);
    else
        gp_item_release(port->engine, &backlog->item);
    return packet;
}

static void set_stalled(gp_port *port, bool is_stalled)
{
    const gp_ps now_ps = gp_later(port->engine->now_ps, port->wire.free_ps);
    if (port->is_stalled)
        port->stalled_ps += now_ps - port->stalled_since_ps;
    for (gp_lane *lane = port->lanes; lane < port->lanes + port->lane_count; lane++) {
        lane->stalled_ps += lane->is_stalled ? now_ps - port->stalled_since_ps : 0;
        lane->is_stalled = is_stalled && lane->first;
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
        port->next_lane = port->next_lane + 1 == port->lane_count ? 0 : port->next_lane + 1;
        is_waiting |= lane->first != NULL;
        if (lane->first && may_send(port, (const gp_packet *)lane->first->packets.head))
            packet = take_from(port, lane);
    }
    if (port->is_stalled || (is_waiting && !packet))
        set_stalled(port, is_waiting && !packet);
    if (port->owes_update && (!packet || port->engine->now_ps >= port->next_update_ps))
        send_updates(port);
    if (packet)
        transmit(port, packet);
    else
        wake_for_update(port);
}

void gp_port_send(gp_port *port, gp_packet *packet, const void *input)
{
    gp_lane *lane = &port->lanes[packet->lane];
    gp_backlog *backlog = lane->first;
    while (backlog && backlog->input != input)
        backlog = (gp_backlog *)backlog->item.next;
    if (!backlog) {
        if (!(backlog = gp_item_take(port->engine)))
            return;
        *backlog = (gp_backlog){.input = input};
        append_backlog(lane, backlog);
    }
    gp_queue_push(&backlog->packets, &packet->item);
    send_next(port);
}

/* An update goes at once from an idle port, and otherwise waits behind the packet being sent. */
static void owe_update(gp_port *port)
{
    port->owes_update = true;
    if (!port->is_sending)
        send_updates(port);
}

static void set_pausing(gp_port *port, gp_lane *lane, bool is_pausing)
{
    lane->is_pausing = is_pausing;
    lane->owes_pause_change = !lane->owes_pause_change;
    owe_update(port);
}

void gp_port_release(gp_port *port, unsigned lane_index, uint32_t wire_bytes)
{
    gp_lane *lane = &port->lanes[lane_index];
    if (port->uses_pause) {
        lane->held -= wire_bytes;
        if (lane->is_pausing && lane->held <= port->resume_bytes)
            set_pausing(port, lane, false);
        return;
    }
    lane->held -= gp_packet_blocks(wire_bytes);
    lane->owed_blocks += gp_packet_blocks(wire_bytes);
    owe_update(port);
}

static void on_sent(void *owner)
{
    gp_port *port = owner;
    const gp_packet *left = &port->leaving;
    if (left->held_at)
        gp_port_release(left->held_at, left->lane, left->wire_bytes);
    else
        port->client->sent(port->owner, left);
    port->is_sending = false;
    send_next(port);
}

static void on_wake(void *owner)
{
    gp_port *port = owner;
    port->is_waking = false;
    send_next(port);
}

static void on_stored(void *owner, gp_item *item)
{
    gp_packet *packet = (gp_packet *)item;
    gp_port_send(*packet->route, packet, owner);
}

static void on_arrival(void *owner, gp_item *item)
{
    gp_port *port = owner;
    gp_packet *packet = (gp_packet *)item;
    gp_lane *lane = &port->lanes[packet->lane];
    packet->held_at = port;
    lane->held += port->uses_pause ? packet->wire_bytes : gp_packet_blocks(packet->wire_bytes);
    lane->most_held = gp_later(lane->most_held, lane->held);
    if (port->uses_pause && !lane->is_pausing && lane->held > port->capacity)
        set_pausing(port, lane, true);
    if (port->client) {
        port->client->received(port->owner, packet);
        return;
    }
    gp_port *output = *packet->route;
    const gp_ps earliest_ps =
        packet->tail_ps + port->forwarding_ps - sending_ps(output, packet->wire_bytes);
    if (earliest_ps > port->engine->now_ps)
        gp_delay(&port->storing, item, earliest_ps);
    else
        gp_port_send(output, packet, port);
}

static void init_port(gp_port *port, const gp_hop *hop, int side, const gp_framing *framing)
{
    const gp_hop_end *end = &hop->ends[side];
    port->ps_per_byte = 8 * GP_PS_PER_S / hop->rate_bps;
    port->delay_ps = gp_ps_of(hop->delay_s);
    port->credit_delay_ps = gp_ps_of(hop->credit_delay_s);
    port->forwarding_ps = gp_ps_of(end->forwarding_s);
    port->uses_pause = end->lane_blocks == 0;
    port->capacity = (int64_t)(port->uses_pause ? end->buffer_bytes : end->lane_blocks);
    /* Guessed: the pause is lifted two packets below its threshold. */
    port->resume_bytes =
        (int64_t)fmax(end->buffer_bytes / 2, end->buffer_bytes - 2.0 * framing->mtu_bytes);
    for (unsigned i = 0; i < port->lane_count; i++)
        port->lanes[i].credit_blocks = (int64_t)hop->ends[1 - side].lane_blocks;
    gp_timer_init(port->engine, &port->sent, on_sent, port);
    gp_timer_init(port->engine, &port->wake, on_wake, port);
    gp_delay_init(port->engine, &port->arriving, on_arrival, port);
    gp_delay_init(port->engine, &port->storing, on_stored, port);
}

gp_port *gp_cable_create(gp_engine *engine, const gp_hop *hop, const gp_framing *framing,
                         unsigned lane_count)
{
    gp_port *ports = gp_engine_allocate(engine, GP_ENDS * sizeof *ports);
    gp_lane *lanes = gp_engine_allocate(engine, (size_t)GP_ENDS * lane_count * sizeof *lanes);
    if (!ports || !lanes)
        return NULL;
    for (int side = 0; side < GP_ENDS; side++) {
        ports[side] = (gp_port){.engine = engine,
                                .far = &ports[1 - side],
                                .lanes = lanes + (size_t)side * lane_count,
                                .lane_count = lane_count};
        init_port(&ports[side], hop, side, framing);
    }
    return ports;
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
    gp_server_mark(&port->wire, port->engine->now_ps);
    port->stalled_ps = 0;
    for (unsigned lane = 0; lane < port->lane_count; lane++)
        port->lanes[lane].stalled_ps = 0;
    port->stalled_since_ps = port->wire.marked_ps;
}

static double stalled_share(const gp_port *port, gp_ps stalled_ps, bool is_stalled)
{
    const gp_ps now_ps = gp_later(port->engine->now_ps, port->wire.free_ps);
    const gp_ps ongoing_ps = is_stalled ? now_ps - port->stalled_since_ps : 0;
    const gp_ps span_ps = now_ps - port->wire.marked_ps;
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
