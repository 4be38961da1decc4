#include "sim/run/prefetch.h"

#include "sim/net/switch.h"

/* The line that holds something small, and every line of a run of members. Fetching NULL, or a line
 * that is already there, costs less than a branch. */
#define FETCH(pointer) gp_prefetch(pointer, 1)
#define FETCH_FROM(type, pointer, first, last)                                                     \
    (gp_prefetch(&(pointer)->first, offsetof(type, last) - offsetof(type, first)),                 \
     FETCH(&(pointer)->last))

/* Defines a gp_prepare_step by its work for one event, which takes a place and returns the next. */
#define STEP(name, type, place)                                                                    \
    static inline const void *name##_one(const type *(place));                                     \
    static void name(const void **places, size_t count)                                            \
    {                                                                                              \
        for (size_t i = 0; i < count; i++)                                                         \
            places[i] = name##_one(places[i]);                                                     \
    }                                                                                              \
    static inline const void *name##_one(const type *(place))

#define OWNER(timer, type, member)                                                                 \
    ((const type *)(const void *)((const char *)(timer)-offsetof(type, member)))

_Static_assert(sizeof(gp_port) - offsetof(gp_port, sent) == (size_t)2 * GP_LINE_BYTES &&
                   sizeof(gp_lane) == GP_LINE_BYTES,
               "a packet needs three lines of a port");

/* --- Any port --- */

static inline const gp_port *fetch_port(const gp_port *port)
{
    gp_prefetch(&port->sent, 3 * (size_t)GP_LINE_BYTES);
    return port;
}

static const gp_packet *first_waiting(const gp_port *port)
{
    return port->lanes[port->next_lane].first_head;
}

static const gp_packet *first_arriving(const gp_port *port)
{
    return (const gp_packet *)port->arriving.head;
}

STEP(sending_port, gp_timer, timer)
{
    return fetch_port(OWNER(timer, gp_port, sent));
}

STEP(waking_port, gp_timer, timer)
{
    FETCH(&OWNER(timer, gp_port, wake)->stalled_ps);
    return fetch_port(OWNER(timer, gp_port, wake));
}

STEP(receiving_port, gp_timer, timer)
{
    return fetch_port(OWNER(timer, gp_port, arrival));
}

STEP(queue_front, gp_port, port)
{
    FETCH(&port->far->sent);
    FETCH(port->owes_update ? port->far->lanes : port->lanes);
    FETCH(port->waiting_packets ? (const void *)&port->stalled_ps : port->lanes);
    FETCH(first_waiting(port));
    return port;
}

STEP(queue_behind, gp_port, port)
{
    const gp_packet *head = first_waiting(port);
    if (head) {
        FETCH(head->queued.next);
        FETCH(head->queued.next_head);
        FETCH(head->queued.last);
    }
    return port;
}

/* --- A switch's port --- */

STEP(front_and_input, gp_port, port)
{
    fetch_port(port->leaving_input);
    return queue_front_one(port);
}

static inline void fetch_feeder(const gp_port *input)
{
    const gp_port *feeder = input->is_sending ? input : input->far;
    FETCH(&feeder->sent);
    FETCH(feeder->lanes);
}

STEP(behind_and_feeder, gp_port, port)
{
    fetch_feeder(port->leaving_input);
    return queue_behind_one(port);
}

STEP(packet_and_switch, gp_port, port)
{
    FETCH(first_arriving(port));
    FETCH(port->owner);
    return port;
}

STEP(table_entry, gp_port, port)
{
    const gp_switch *device = port->owner;
    if (device->table)
        FETCH(gp_switch_first_entry(device, first_arriving(port)->destination));
    return port;
}

STEP(output_port, gp_port, port)
{
    return fetch_port(gp_switch_output(port->owner, first_arriving(port)));
}

const gp_port_timers GP_SWITCH_PORT_TIMERS = {
    {gp_switch_on_sent, {sending_port, front_and_input, behind_and_feeder}},
    {gp_port_on_wake, {waking_port, queue_front, queue_behind}},
    {gp_switch_on_arrival,
     {receiving_port, packet_and_switch, table_entry, output_port, queue_front, queue_behind}},
};

/* --- An adapter's port, and its node --- */

static inline void fetch_adapter(const gp_hca *adapter)
{
    FETCH_FROM(gp_hca, adapter, engine, stored.items);
}

STEP(front_and_queue_pair, gp_port, port)
{
    if (port->leaving_qp)
        FETCH_FROM(gp_qp, port->leaving_qp, adapter, responds_next);
    return queue_front_one(port);
}

STEP(behind_and_sender, gp_port, port)
{
    const gp_qp *qp = port->leaving_qp;
    queue_behind_one(port);
    if (!qp)
        return NULL;
    FETCH_FROM(gp_sender, qp->sender, adapter, fetched.engine);
    fetch_adapter(qp->adapter);
    FETCH(qp->requests.head);
    return &qp->adapter->bus;
}

STEP(read_tags, gp_pcie_link, bus)
{
    if (bus)
        gp_prefetch(&bus->tag_free_ps[bus->next_tag], 2 * (size_t)GP_LINE_BYTES);
    return bus;
}

STEP(arriving_packet, gp_port, port)
{
    FETCH(first_arriving(port));
    return first_arriving(port);
}

STEP(its_sender, gp_packet, packet)
{
    FETCH(&packet->qp->remote);
    return packet->qp;
}

STEP(its_receiver, gp_qp, sender)
{
    FETCH_FROM(gp_qp, sender->remote, adapter, watches_memory);
    return sender->remote;
}

STEP(its_adapter, gp_qp, qp)
{
    fetch_adapter(qp->adapter);
    return qp;
}

const gp_port_timers GP_ADAPTER_PORT_TIMERS = {
    {gp_hca_on_sent, {sending_port, front_and_queue_pair, behind_and_sender, read_tags}},
    {gp_port_on_wake, {waking_port, queue_front, queue_behind}},
    {gp_hca_on_arrival, {receiving_port, arriving_packet, its_sender, its_receiver, its_adapter}},
};

STEP(fetching_sender, gp_timer, timer)
{
    const gp_sender *sender = OWNER(timer, gp_sender, fetched.timer);
    FETCH_FROM(gp_sender, sender, port, fetched.engine);
    return sender;
}

STEP(packet_and_port, gp_sender, sender)
{
    FETCH(sender->fetched.items.head);
    return fetch_port(sender->port);
}

STEP(storing_adapter, gp_timer, timer)
{
    const gp_hca *adapter = OWNER(timer, gp_hca, stored.timer);
    FETCH_FROM(gp_hca, adapter, engine, data_packets);
    FETCH_FROM(gp_hca, adapter, stored, stored.engine);
    return adapter;
}

STEP(stored_packet, gp_hca, adapter)
{
    FETCH(adapter->stored.items.head);
    return adapter->stored.items.head;
}

STEP(port_and_sender, gp_packet, packet)
{
    fetch_port(packet->held_at);
    FETCH(&packet->qp->remote);
    return packet;
}

STEP(feeder_and_receiver, gp_packet, packet)
{
    const gp_qp *qp = packet->qp->remote;
    fetch_feeder(packet->held_at);
    FETCH(&qp->meter);
    FETCH(&qp->packets_since_ack);
    return qp;
}

STEP(its_meter, gp_qp, qp)
{
    if (qp->meter)
        FETCH_FROM(gp_meter, qp->meter, bytes, weighted_total_bytes);
    return qp;
}

void gp_prefetch_for_node(gp_node *node)
{
    static const gp_timer_kind FETCHED = {gp_hca_on_fetched,
                                          {fetching_sender, packet_and_port, queue_front}};
    static const gp_timer_kind STORED = {
        gp_hca_on_stored,
        {storing_adapter, stored_packet, port_and_sender, feeder_and_receiver, its_meter}};
    for (gp_hca *adapter = node->adapters; adapter < node->adapters + node->slot_count; adapter++) {
        gp_timer_set_kind(adapter->engine, &adapter->stored.timer, &STORED);
        for (gp_sender *sender = adapter->senders; sender; sender = sender->next)
            gp_timer_set_kind(adapter->engine, &sender->fetched.timer, &FETCHED);
    }
}
