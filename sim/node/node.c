#include "sim/node/node.h"

_Static_assert(sizeof(gp_request) <= GP_ITEM_BYTES, "a request is an item");

gp_node *gp_node_create(gp_engine *engine, const gp_node_spec *spec, const gp_framing *framing,
                        bool uses_events)
{
    gp_node *node = gp_engine_allocate(engine, sizeof *node);
    if (!node || !gp_pcie_link_init(&node->bus, engine, spec, framing->mtu_bytes))
        return NULL;
    const gp_adapter_spec *adapter = &spec->adapter;
    node->engine = engine;
    node->spec = *spec;
    node->framing = *framing;
    node->uses_events = uses_events;
    node->latency_ps = gp_ps_of(adapter->latency_s);
    node->message_ps = gp_ps_of(1 / adapter->message_rate_hz);
    node->qp_start_ps = gp_ps_of(1 / adapter->qp_rate_hz);
    node->atomic_ps = gp_ps_of(1 / adapter->atomic_rate_hz);
    node->onload_ps = gp_ps_of(adapter->onload_cost_s);
    node->path_ps_per_byte = 8 * GP_PS_PER_S / adapter->bandwidth_bps;
    if (adapter->qp_read_bps > 0)
        node->qp_read_ps_per_byte = 8 * GP_PS_PER_S / adapter->qp_read_bps;
    gp_core_init(node);
    gp_receiver_init(node);
    return node;
}

bool gp_node_attach(gp_node *node, gp_port *port)
{
    gp_sender *senders = gp_engine_allocate(node->engine, port->lane_count * sizeof *senders);
    if (!senders)
        return false;
    for (unsigned lane = 0; lane < port->lane_count; lane++)
        gp_sender_init(&senders[lane], node, port, lane);
    port->is_adapter = true;
    port->on_ack_start = gp_receiver_on_ack_start;
    port->owner = senders;
    return true;
}

/* Both directions share these stages, so each is booked from now, whenever the packet is ready:
 * a booking in the future would make the other direction wait out the gap. */
static void pass_stage(gp_node *node, gp_resource *stage, gp_ps duration_ps, gp_ps *start_ps,
                       gp_ps *total_ps)
{
    *start_ps =
        gp_later(*start_ps, gp_book(stage, node->engine->now_ps, duration_ps) - duration_ps);
    *total_ps += duration_ps;
}

gp_ps gp_node_pass(gp_node *node, gp_ps ready_ps, uint32_t payload_bytes, bool counts_as_message)
{
    gp_ps total_ps = 0;
    pass_stage(node, &node->path, gp_whole_ps(payload_bytes * node->path_ps_per_byte), &ready_ps,
               &total_ps);
    if (counts_as_message)
        pass_stage(node, &node->messages, node->message_ps, &ready_ps, &total_ps);
    if (node->onload_ps)
        pass_stage(node, &node->onload, node->onload_ps, &ready_ps, &total_ps);
    return ready_ps + total_ps;
}
