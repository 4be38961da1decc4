#include "sim/run/prefetch.h"

#include "sim/net/switch.h"

#define PORT(timer, member) GP_OWNER(timer, const gp_port, member)

/* The line that holds something small, and every line of a run of members. */
#define FETCH(pointer) gp_prefetch(pointer, 1)
#define FETCH_FROM(pointer, first, last)                                                           \
    gp_prefetch(&(pointer)->first,                                                                 \
                (size_t)((const char *)(&(pointer)->last + 1) - (const char *)&(pointer)->first))
#define FETCH_UNALIGNED(pointer, first, last)                                                      \
    (FETCH_FROM(pointer, first, last), FETCH(&(pointer)->last))

_Static_assert(sizeof(gp_port) - offsetof(gp_port, sent) == (size_t)2 * GP_LINE_BYTES &&
                   sizeof(gp_lane) == GP_LINE_BYTES,
               "a packet needs three lines of a port");

static const gp_packet *first_waiting(const gp_port *port)
{
    return port->lanes[port->next_lane].first_head;
}

static const gp_packet *first_arriving(gp_timer *timer)
{
    return (const gp_packet *)PORT(timer, arrival)->arriving.head;
}

static const gp_packet *first_delayed(gp_timer *timer)
{
    return (const gp_packet *)GP_OWNER(timer, const gp_delay_line, timer)->items.head;
}

static void fetch_port(const gp_port *port)
{
    FETCH_FROM(port, sent, lanes[0]);
}

static inline void fetch_queues(const gp_port *port)
{
    FETCH(&port->far->sent);
    if (port->updates.head)
        FETCH(port->updates.head);
    if (first_waiting(port))
        FETCH(first_waiting(port));
}

static inline void fetch_queues_further(const gp_port *port)
{
    const gp_packet *head = first_waiting(port);
    if (head && head->queued.next)
        FETCH(head->queued.next);
    if (port->updates.head && port->updates.head->next)
        FETCH(port->updates.head->next);
}

/* --- A switch's port --- */

static void sent_port(gp_timer *timer)
{
    fetch_port(PORT(timer, sent));
}

static void sent_input(gp_timer *timer)
{
    fetch_queues(PORT(timer, sent));
    fetch_port(PORT(timer, sent)->leaving_input);
}

static void sent_feeder(gp_timer *timer)
{
    fetch_queues_further(PORT(timer, sent));
    FETCH(&PORT(timer, sent)->leaving_input->far->updates);
}

static void wake_port(gp_timer *timer)
{
    fetch_port(PORT(timer, wake));
    FETCH(&PORT(timer, wake)->stalled_ps);
}

static void wake_queues(gp_timer *timer)
{
    fetch_queues(PORT(timer, wake));
}

static void wake_further(gp_timer *timer)
{
    fetch_queues_further(PORT(timer, wake));
}

static void arrival_port(gp_timer *timer)
{
    fetch_port(PORT(timer, arrival));
}

static void arrival_packet(gp_timer *timer)
{
    FETCH(first_arriving(timer));
    FETCH(PORT(timer, arrival)->owner);
}

static void arrival_entry(gp_timer *timer)
{
    const gp_switch *device = PORT(timer, arrival)->owner;
    if (device->table)
        FETCH(gp_switch_first_entry(device, first_arriving(timer)->destination));
    if (first_arriving(timer)->item.next)
        FETCH(first_arriving(timer)->item.next);
}

static const gp_port *next_output(gp_timer *timer)
{
    return gp_switch_output(PORT(timer, arrival)->owner, first_arriving(timer));
}

static void arrival_output(gp_timer *timer)
{
    fetch_port(next_output(timer));
}

static void arrival_queues(gp_timer *timer)
{
    const gp_port *output = next_output(timer);
    if (!output->is_sending)
        fetch_queues(output);
    else if (first_waiting(output))
        FETCH(first_waiting(output));
    if (output->is_stalled)
        FETCH(&output->stalled_ps);
}

const gp_port_timers GP_SWITCH_PORT_TIMERS = {
    {gp_switch_on_sent, {sent_port, NULL, sent_input, NULL, sent_feeder}},
    {gp_port_on_wake, {wake_port, NULL, wake_queues, NULL, wake_further}},
    {gp_switch_on_arrival,
     {arrival_port, arrival_packet, arrival_entry, arrival_output, arrival_queues}},
};

/* --- An adapter's port, and its node --- */

static void fetch_adapter(const gp_hca *adapter)
{
    FETCH_UNALIGNED(adapter, engine, stored);
}

static void adapter_sent_port(gp_timer *timer)
{
    FETCH_FROM(PORT(timer, sent), leaving, lanes[0]);
}

static void adapter_sent_queue_pair(gp_timer *timer)
{
    FETCH_UNALIGNED(PORT(timer, sent)->leaving.qp, adapter, responds_next);
    fetch_queues(PORT(timer, sent));
}

static void adapter_sent_sender(gp_timer *timer)
{
    const gp_qp *qp = PORT(timer, sent)->leaving.qp;
    FETCH_UNALIGNED(qp->sender, adapter, fetched);
    fetch_adapter(qp->adapter);
    if (qp->requests.head)
        FETCH(qp->requests.head);
    fetch_queues_further(PORT(timer, sent));
}

static void adapter_sent_tags(gp_timer *timer)
{
    const gp_pcie_link *bus = &PORT(timer, sent)->leaving.qp->adapter->bus;
    FETCH(&bus->tag_free_ps[bus->next_tag]);
}

static void adapter_arrival_packet(gp_timer *timer)
{
    FETCH(first_arriving(timer));
}

static void adapter_arrival_sender(gp_timer *timer)
{
    FETCH(&first_arriving(timer)->qp->remote);
}

static void adapter_arrival_queue_pair(gp_timer *timer)
{
    FETCH_UNALIGNED(first_arriving(timer)->qp->remote, adapter, watches_memory);
}

static void adapter_arrival_adapter(gp_timer *timer)
{
    fetch_adapter(first_arriving(timer)->qp->remote->adapter);
}

static void fetched_sender(gp_timer *timer)
{
    FETCH_UNALIGNED(GP_OWNER(timer, const gp_sender, fetched.timer), port, fetched);
}

static void fetched_port(gp_timer *timer)
{
    FETCH(first_delayed(timer));
    fetch_port(GP_OWNER(timer, const gp_sender, fetched.timer)->port);
}

static void fetched_queues(gp_timer *timer)
{
    fetch_queues(GP_OWNER(timer, const gp_sender, fetched.timer)->port);
    if (first_delayed(timer)->item.next)
        FETCH(first_delayed(timer)->item.next);
}

static void stored_adapter(gp_timer *timer)
{
    const gp_hca *adapter = GP_OWNER(timer, const gp_hca, stored.timer);
    FETCH_UNALIGNED(adapter, engine, data_packets);
    FETCH_UNALIGNED(&adapter->stored, timer, owner);
}

static void stored_packet(gp_timer *timer)
{
    FETCH(first_delayed(timer));
}

static void stored_port(gp_timer *timer)
{
    fetch_port(first_delayed(timer)->held_at);
    FETCH(&first_delayed(timer)->qp->remote);
}

static void stored_queue_pair(gp_timer *timer)
{
    FETCH(&first_delayed(timer)->qp->remote->meter);
    FETCH(&first_delayed(timer)->qp->remote->packets_since_ack);
    FETCH(&first_delayed(timer)->held_at->far->updates);
}

static void stored_meter(gp_timer *timer)
{
    const gp_meter *meter = first_delayed(timer)->qp->remote->meter;
    if (meter)
        FETCH_UNALIGNED(meter, bytes, weighted_total_bytes);
}

const gp_port_timers GP_ADAPTER_PORT_TIMERS = {
    {gp_hca_on_sent,
     {adapter_sent_port, adapter_sent_queue_pair, adapter_sent_sender, adapter_sent_tags}},
    {gp_port_on_wake, {wake_port, NULL, wake_queues, NULL, wake_further}},
    {gp_hca_on_arrival,
     {arrival_port, adapter_arrival_packet, adapter_arrival_sender, adapter_arrival_queue_pair,
      adapter_arrival_adapter}},
};

void gp_prefetch_for_node(gp_node *node)
{
    static const gp_timer_kind FETCHED = {
        gp_delay_fire, {fetched_sender, NULL, fetched_port, NULL, fetched_queues}};
    static const gp_timer_kind STORED = {
        gp_delay_fire,
        {stored_adapter, stored_packet, stored_port, stored_queue_pair, stored_meter}};
    for (gp_hca *adapter = node->adapters; adapter < node->adapters + node->slot_count; adapter++) {
        gp_timer_set_kind(adapter->engine, &adapter->stored.timer, &STORED);
        for (gp_sender *sender = adapter->senders; sender; sender = sender->next)
            gp_timer_set_kind(adapter->engine, &sender->fetched.timer, &FETCHED);
    }
}
