#include "sim/run/prefetch.h"

#include "sim/net/switch.h"

#define PORT(timer, member) GP_OWNER(timer, const gp_port, member)

/* The line that holds something small, and every line of a run of members. NULL does no harm. */
#define FETCH(pointer) gp_prefetch(pointer, 1)
#define FETCH_FROM(pointer, first, last)                                                           \
    gp_prefetch(&(pointer)->first,                                                                 \
                (size_t)((const char *)(&(pointer)->last + 1) - (const char *)&(pointer)->first))
#define FETCH_UNALIGNED(pointer, first, last)                                                      \
    (FETCH_FROM(pointer, first, last), FETCH(&(pointer)->last))

_Static_assert(sizeof(gp_port) - offsetof(gp_port, sent) == (size_t)2 * GP_LINE_BYTES &&
                   sizeof(gp_lane) == GP_LINE_BYTES,
               "a packet needs three lines of a port");

static const gp_packet *first_arriving(gp_timer *timer)
{
    return (const gp_packet *)PORT(timer, arrival)->arriving.head;
}

static const gp_packet *first_delayed(gp_timer *timer)
{
    return (const gp_packet *)GP_OWNER(timer, const gp_delay_line, timer)->items.head;
}

static inline void fetch_port(const gp_port *port)
{
    FETCH_FROM(port, sent, lanes[0]);
}

static inline void fetch_for_sending(const gp_port *port)
{
    FETCH(&port->far->sent);
    FETCH(port->lanes[port->next_lane].first_head);
}

static inline void fetch_for_release(const gp_port *port)
{
    FETCH(&port->far->sent);
    FETCH(port->far->lanes);
}

/* Each loop below follows the pointers that the one before brought in. */

static void prepare_wakes(gp_timer *const *timers, size_t count)
{
    for (size_t i = 0; i < count; i++)
        FETCH_FROM(PORT(timers[i], wake), stalled_ps, lanes[0]);
    for (size_t i = 0; i < count; i++)
        fetch_for_sending(PORT(timers[i], wake));
}

static void prepare_switch_sent(gp_timer *const *timers, size_t count)
{
    for (size_t i = 0; i < count; i++)
        fetch_port(PORT(timers[i], sent));
    for (size_t i = 0; i < count; i++) {
        fetch_for_sending(PORT(timers[i], sent));
        fetch_port(PORT(timers[i], sent)->leaving_input);
    }
    for (size_t i = 0; i < count; i++)
        fetch_for_release(PORT(timers[i], sent)->leaving_input);
}

static void prepare_switch_arrivals(gp_timer *const *timers, size_t count)
{
    const gp_port *outputs[GP_GROUP_EVENTS];
    for (size_t i = 0; i < count; i++)
        fetch_port(PORT(timers[i], arrival));
    for (size_t i = 0; i < count; i++) {
        FETCH(first_arriving(timers[i]));
        FETCH(PORT(timers[i], arrival)->owner);
    }
    for (size_t i = 0; i < count; i++) {
        const gp_switch *device = PORT(timers[i], arrival)->owner;
        if (device->table)
            FETCH(gp_switch_first_entry(device, first_arriving(timers[i])->destination));
    }
    for (size_t i = 0; i < count; i++) {
        outputs[i] = gp_switch_output(PORT(timers[i], arrival)->owner, first_arriving(timers[i]));
        fetch_port(outputs[i]);
    }
    for (size_t i = 0; i < count; i++)
        fetch_for_sending(outputs[i]);
}

const gp_port_timers GP_SWITCH_PORT_TIMERS = {
    {gp_switch_on_sent, prepare_switch_sent},
    {gp_port_on_wake, prepare_wakes},
    {gp_switch_on_arrival, prepare_switch_arrivals},
};

static inline void fetch_adapter(const gp_hca *adapter)
{
    FETCH_UNALIGNED(adapter, engine, stored);
}

static void prepare_adapter_sent(gp_timer *const *timers, size_t count)
{
    const gp_qp *qps[GP_GROUP_EVENTS];
    size_t senders = 0;
    for (size_t i = 0; i < count; i++)
        fetch_port(PORT(timers[i], sent));
    for (size_t i = 0; i < count; i++) {
        fetch_for_sending(PORT(timers[i], sent));
        if ((qps[senders] = PORT(timers[i], sent)->leaving_qp))
            FETCH_UNALIGNED(qps[senders], adapter, responds_next);
        senders += qps[senders] != NULL;
    }
    for (size_t i = 0; i < senders; i++) {
        FETCH_UNALIGNED(qps[i]->sender, adapter, fetched);
        fetch_adapter(qps[i]->adapter);
        FETCH(qps[i]->requests.head);
    }
    for (size_t i = 0; i < senders; i++)
        FETCH(&qps[i]->adapter->bus.tag_free_ps[qps[i]->adapter->bus.next_tag]);
}

static void prepare_adapter_arrivals(gp_timer *const *timers, size_t count)
{
    for (size_t i = 0; i < count; i++)
        fetch_port(PORT(timers[i], arrival));
    for (size_t i = 0; i < count; i++)
        FETCH(first_arriving(timers[i]));
    for (size_t i = 0; i < count; i++)
        FETCH(&first_arriving(timers[i])->qp->remote);
    for (size_t i = 0; i < count; i++)
        FETCH_UNALIGNED(first_arriving(timers[i])->qp->remote, adapter, watches_memory);
    for (size_t i = 0; i < count; i++)
        fetch_adapter(first_arriving(timers[i])->qp->remote->adapter);
}

const gp_port_timers GP_ADAPTER_PORT_TIMERS = {
    {gp_hca_on_sent, prepare_adapter_sent},
    {gp_port_on_wake, prepare_wakes},
    {gp_hca_on_arrival, prepare_adapter_arrivals},
};

static const gp_sender *sender_of(gp_timer *timer)
{
    return GP_OWNER(timer, const gp_sender, fetched.timer);
}

static void prepare_fetched(gp_timer *const *timers, size_t count)
{
    for (size_t i = 0; i < count; i++)
        FETCH_UNALIGNED(sender_of(timers[i]), port, fetched);
    for (size_t i = 0; i < count; i++) {
        FETCH(first_delayed(timers[i]));
        fetch_port(sender_of(timers[i])->port);
    }
    for (size_t i = 0; i < count; i++) {
        FETCH(first_delayed(timers[i])->item.next);
        fetch_for_sending(sender_of(timers[i])->port);
    }
}

static void prepare_stored(gp_timer *const *timers, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const gp_hca *adapter = GP_OWNER(timers[i], const gp_hca, stored.timer);
        FETCH_UNALIGNED(adapter, engine, data_packets);
        FETCH_UNALIGNED(&adapter->stored, timer, owner);
    }
    for (size_t i = 0; i < count; i++)
        FETCH(first_delayed(timers[i]));
    for (size_t i = 0; i < count; i++) {
        fetch_port(first_delayed(timers[i])->held_at);
        FETCH(&first_delayed(timers[i])->qp->remote);
    }
    for (size_t i = 0; i < count; i++) {
        FETCH(&first_delayed(timers[i])->qp->remote->meter);
        FETCH(&first_delayed(timers[i])->qp->remote->packets_since_ack);
        fetch_for_release(first_delayed(timers[i])->held_at);
    }
    for (size_t i = 0; i < count; i++)
        gp_prefetch(first_delayed(timers[i])->qp->remote->meter, 2 * (size_t)GP_LINE_BYTES);
}

void gp_prefetch_for_node(gp_node *node)
{
    static const gp_timer_kind FETCHED = {gp_delay_fire, prepare_fetched};
    static const gp_timer_kind STORED = {gp_delay_fire, prepare_stored};
    for (gp_hca *adapter = node->adapters; adapter < node->adapters + node->slot_count; adapter++) {
        gp_timer_set_kind(adapter->engine, &adapter->stored.timer, &STORED);
        for (gp_sender *sender = adapter->senders; sender; sender = sender->next)
            gp_timer_set_kind(adapter->engine, &sender->fetched.timer, &FETCHED);
    }
}
