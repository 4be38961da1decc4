#include "sim/node/node.h"

_Static_assert(sizeof(gp_request) <= GP_ITEM_BYTES, "a request is an item");

static bool init_adapter(gp_node *node, uint32_t slot, gp_engine *engine, const gp_framing *framing)
{
    const gp_adapter_spec *spec = &node->spec->adapter;
    gp_hca *adapter = &node->adapters[slot];
    *adapter = (gp_hca){
        .engine = engine,
        .spec = node->spec,
        .framing = *framing,
        .card = &node->adapters[slot % node->spec->server.adapters].own_card,
        .latency_ps = gp_ps_of(spec->latency_s),
        .message_ps = gp_ps_of(1 / spec->message_rate_hz),
        .qp_start_ps = gp_ps_of(1 / spec->qp_rate_hz),
        .atomic_ps = gp_ps_of(1 / spec->atomic_rate_hz),
        .onload_ps = gp_ps_of(spec->onload_cost_s),
        .path_ps_per_byte = 8 * GP_PS_PER_S / spec->bandwidth_bps,
        .qp_read_ps_per_byte = spec->qp_read_bps > 0 ? 8 * GP_PS_PER_S / spec->qp_read_bps : 0,
    };
    gp_work_queues_init(adapter);
    gp_receiver_init(adapter);
    return gp_pcie_link_init(&adapter->bus, engine, node->spec, slot, framing->mtu_bytes,
                             &node->links);
}

gp_node *gp_node_create(gp_engine *engine, const gp_node_spec *spec, const gp_framing *framing,
                        const gp_workload *work)
{
    const uint32_t slots = gp_slot_count(&spec->server);
    gp_node *node = gp_engine_allocate(engine, sizeof *node);
    gp_core *cores = gp_engine_allocate(engine, work->processes * sizeof *cores);
    gp_hca *adapters = gp_engine_allocate(engine, slots * sizeof *adapters);
    if (!node || !cores || !adapters)
        return NULL;
    *node = (gp_node){spec, cores, adapters, work->processes, slots, NULL};
    for (uint32_t i = 0; i < node->core_count; i++)
        gp_core_init(&cores[i], engine, &spec->host, work->uses_events);
    for (uint32_t slot = 0; slot < slots; slot++)
        if (!init_adapter(node, slot, engine, framing))
            return NULL;
    return node;
}

void gp_port_make_adapters(gp_port *port)
{
    port->is_adapter = true;
    port->on_ack_start = gp_receiver_on_ack_start;
}

/* Both directions share these stages, so each is booked from now, whenever the packet is ready:
 * a booking in the future would make the other direction wait out the gap. */
static void pass_stage(gp_ps now_ps, gp_resource *stage, gp_ps duration_ps, gp_ps *start_ps,
                       gp_ps *total_ps)
{
    *start_ps = gp_later(*start_ps, gp_book(stage, now_ps, duration_ps) - duration_ps);
    *total_ps += duration_ps;
}

gp_ps gp_hca_pass(gp_hca *adapter, gp_ps ready_ps, uint32_t payload_bytes, bool counts_as_message)
{
    const gp_ps now_ps = adapter->engine->now_ps;
    gp_card *card = adapter->card;
    gp_ps total_ps = 0;
    pass_stage(now_ps, &card->path, gp_whole_ps(payload_bytes * adapter->path_ps_per_byte),
               &ready_ps, &total_ps);
    if (counts_as_message)
        pass_stage(now_ps, &card->messages, adapter->message_ps, &ready_ps, &total_ps);
    if (adapter->onload_ps)
        pass_stage(now_ps, &card->onload, adapter->onload_ps, &ready_ps, &total_ps);
    return ready_ps + total_ps;
}
