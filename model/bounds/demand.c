#include "model/bounds/demand.h"

static void add_read(const gp_node_spec *node, double latency_s, uint32_t bytes, double times,
                     gp_node_demand *demand)
{
    const gp_pcie_cost cost = gp_pcie_read_cost(&node->pcie, bytes);
    const double bus_s =
        (cost.with_bytes + cost.against_bytes) * 8 / gp_slot_data_bps(node->pcie.trained);
    demand->down_bytes += times * cost.with_bytes;
    demand->up_bytes += times * cost.against_bytes;
    demand->tag_s += times * (cost.request_tlps * latency_s + bus_s);
}

static void add_write(const gp_node_spec *node, uint32_t bytes, double times,
                      gp_node_demand *demand)
{
    const gp_pcie_cost cost = gp_pcie_write_cost(&node->pcie, bytes);
    demand->up_bytes += times * cost.with_bytes;
    demand->down_bytes += times * cost.against_bytes;
}

/* The adapter moves each packet's payload by itself. */
static void add_payload(const gp_system *system, gp_demand *demand)
{
    const uint32_t bytes = demand->wire_message.message_bytes, mtu = system->framing.mtu_bytes;
    const uint32_t full_packets = bytes / mtu;
    const gp_node_spec *source = &system->nodes[demand->source_end];
    const gp_node_spec *sink = &system->nodes[demand->sink_end];
    gp_node_demand *stored = &demand->nodes[demand->sink_end];
    if (!demand->posting.is_inlined) {
        add_read(source, gp_buffer_latency_s(source), mtu, full_packets,
                 &demand->nodes[demand->source_end]);
        add_read(source, gp_buffer_latency_s(source), bytes % mtu, 1,
                 &demand->nodes[demand->source_end]);
    }
    if (!gp_fits_in_completion(sink, demand->wire_message.verb, bytes)) {
        add_write(sink, mtu, full_packets, stored);
        add_write(sink, bytes % mtu, 1, stored);
    }
    stored->payload_write_bytes = stored->up_bytes;
    if (demand->wire_message.verb == GP_ATOMIC)
        add_write(source, GP_ATOMIC_BYTES, 1, &demand->nodes[demand->source_end]);
}

static void add_posting(const gp_system *system, gp_demand *demand)
{
    const gp_workload *work = &system->work;
    const gp_node_spec *node = &system->nodes[demand->posting_end];
    gp_node_demand *posted = &demand->nodes[demand->posting_end];
    const double lists = (double)work->rails / work->post_list;
    posted->core_s += lists * demand->posting.core_s;
    posted->down_bytes += lists * demand->posting.doorbell.with_bytes;
    posted->up_bytes += lists * demand->posting.doorbell.against_bytes;
    if (!demand->posting.is_pushed)
        add_read(node, gp_queue_latency_s(node), work->post_list * demand->posting.descriptor_bytes,
                 lists, posted);
    if (work->pattern != GP_STREAM)
        return;
    add_write(node, node->adapter.cqe_bytes, 1.0 / work->cq_mod, posted);
    posted->core_s += node->host.poll_cost_s / work->cq_mod;
}

static void add_receiving(const gp_system *system, gp_demand *demand)
{
    const gp_node_spec *node = &system->nodes[demand->sink_end];
    gp_node_demand *received = &demand->nodes[demand->sink_end];
    add_read(node, gp_queue_latency_s(node), GP_RECEIVE_DESCRIPTOR_BYTES, 1, received);
    add_write(node, node->adapter.cqe_bytes, 1, received);
    received->core_s += node->host.poll_cost_s + node->host.receive_cost_s;
}

static void add_layer(const gp_system *system, gp_demand *demand)
{
    const gp_pattern pattern = system->work.pattern;
    const double bits = 8.0 * demand->wire_message.counted_bytes;
    for (int end = 0; end < GP_ENDS; end++) {
        const gp_host_spec *host = &system->nodes[end].host;
        double *core_s = &demand->nodes[end].core_s;
        if (end == demand->posting_end || gp_pattern_is_mpi(pattern) || pattern == GP_PING_PONG)
            *core_s += system->nodes[end].buffer.copy_cost_s;
        if (gp_pattern_is_mpi(pattern))
            *core_s += host->mpi_cost_s +
                       (demand->wire_message.verb == GP_SEND ? bits / host->copy_rate_bps : 0);
        else if (pattern == GP_TCP_STREAM && end == demand->sink_end)
            *core_s += host->ip_packet_cost_s + bits / host->ip_copy_rate_bps;
        else if (pattern == GP_TCP_STREAM)
            *core_s += gp_tcp_sending_s(host, &system->work, demand->wire_message.counted_bytes);
    }
}

gp_demand gp_demand_of(const gp_system *system, int source_end)
{
    const gp_workload *work = &system->work;
    const gp_wire_message wire_message = gp_wire_message_of(work);
    const bool fetches = gp_opcode_fetches(wire_message.verb);
    gp_demand demand = {
        .wire_message = wire_message,
        .source_end = source_end,
        .sink_end = 1 - source_end,
        .posting_end = fetches ? 1 - source_end : source_end,
        .data = gp_message_wire_cost(&system->framing, gp_data_opcode(wire_message.verb),
                                     wire_message.message_bytes),
    };
    if (fetches)
        demand.request =
            gp_message_wire_cost(&system->framing, wire_message.verb, wire_message.message_bytes);
    demand.posting = gp_posting_of(&system->nodes[demand.posting_end], system->framing.transport,
                                   wire_message.verb, wire_message.message_bytes,
                                   work->inline_bytes, work->post_list);
    add_payload(system, &demand);
    add_posting(system, &demand);
    if (gp_opcode_is_received(wire_message.verb))
        add_receiving(system, &demand);
    add_layer(system, &demand);
    return demand;
}
