#include "sim/run/network.h"

#include "sim/run/prefetch.h"

typedef struct gp_member {
    struct gp_member *next;
    void *part;
} gp_member;

void gp_network_init(gp_network *network, const gp_system *system, unsigned lane_count)
{
    *network = (gp_network){.system = system, .lane_count = lane_count};
}

void gp_network_free(gp_network *network)
{
    gp_engine_free(&network->engine);
}

static void *enrol(gp_network *network, gp_member **list, void *part)
{
    gp_member *member = part ? gp_engine_allocate(&network->engine, sizeof *member) : NULL;
    if (!member)
        return NULL;
    *member = (gp_member){*list, part};
    *list = member;
    return part;
}

gp_node *gp_network_add_node(gp_network *network, const gp_node_spec *spec)
{
    const gp_system *system = network->system;
    return enrol(
        network, &network->nodes,
        gp_node_create(&network->engine, spec, &system->framing, system->work.uses_events));
}

static bool attach(gp_node *node, gp_port *port)
{
    if (!gp_node_attach(node, port))
        return false;
    port->is_adapter = true;
    gp_foresee_adapter(port);
    return true;
}

gp_port *gp_network_connect(gp_network *network, const gp_hop *hop, gp_node *near, gp_node *peer)
{
    gp_port *port = gp_cable_create(&network->engine, &network->wires, hop,
                                    &network->system->framing, network->lane_count);
    if (!port || (near && !attach(near, port)) || (peer && !attach(peer, port->far)))
        return NULL;
    return enrol(network, &network->cables, port);
}

static void open_qps(const gp_workload *work, gp_flow *flow, int end, unsigned lane)
{
    gp_sender *sender = (gp_sender *)flow->routes[end][0]->owner + lane;
    flow->nodes[end] = sender->node;
    for (uint32_t i = 0; i < flow->qp_count; i++) {
        flow->qps[end][i] = (gp_qp){
            .node = sender->node,
            .remote = &flow->qps[1 - end][i],
            .sender = sender,
            .route = flow->routes[end],
            .meter = &flow->delivered[end],
            .inline_bytes = work->inline_bytes,
            .most_fetches = work->outstanding_reads,
        };
    }
}

void gp_flow_limit_rate(gp_flow *flow, double rate_bps)
{
    for (int end = 0; end < GP_ENDS; end++)
        for (uint32_t i = 0; i < flow->qp_count; i++)
            flow->qps[end][i].paced_ps_per_byte = 8 * GP_PS_PER_S / rate_bps;
}

gp_flow *gp_network_add_routed_flow(gp_network *network, gp_port *const *route, size_t hop_count,
                                    gp_port *const *return_route, size_t return_hop_count,
                                    unsigned lane)
{
    gp_engine *engine = &network->engine;
    const gp_workload *work = &network->system->work;
    gp_flow *flow = gp_engine_allocate(engine, sizeof *flow);
    gp_port **ports =
        gp_engine_allocate(engine, (hop_count + return_hop_count) * sizeof(gp_port *));
    gp_qp *qps = gp_engine_allocate(engine, (size_t)GP_ENDS * work->qps * sizeof *qps);
    if (!flow || !ports || !qps || engine->state == GP_OUT_OF_MEMORY)
        return NULL;
    *flow = (gp_flow){.qps = {qps, qps + work->qps},
                      .qp_count = work->qps,
                      .routes = {ports, ports + hop_count},
                      .hop_count = hop_count,
                      .return_hop_count = return_hop_count};
    for (size_t hop = 0; hop < hop_count; hop++)
        flow->routes[GP_NEAR][hop] = route[hop];
    for (size_t hop = 0; hop < return_hop_count; hop++)
        flow->routes[GP_PEER][hop] =
            return_route ? return_route[hop] : route[hop_count - 1 - hop]->far;
    for (int end = 0; end < GP_ENDS; end++)
        open_qps(work, flow, end, lane);
    if (work->rate_limit_bps > 0)
        gp_flow_limit_rate(flow, work->rate_limit_bps);
    return enrol(network, &network->flows, flow);
}

gp_flow *gp_network_add_flow(gp_network *network, gp_port *const *route, size_t hop_count,
                             unsigned lane)
{
    return gp_network_add_routed_flow(network, route, hop_count, NULL, hop_count, lane);
}

gp_flow *gp_network_add_path(gp_network *network)
{
    const gp_system *system = network->system;
    gp_node *near = gp_network_add_node(network, &system->nodes[GP_NEAR]);
    gp_node *peer = gp_network_add_node(network, &system->nodes[GP_PEER]);
    gp_port *route[GP_MAX_HOPS];
    for (size_t i = 0; i < system->hop_count; i++)
        route[i] = gp_network_connect(network, &system->hops[i], i == 0 ? near : NULL,
                                      i + 1 == system->hop_count ? peer : NULL);
    return gp_network_add_flow(network, route, system->hop_count, 0);
}

static void measure_flow(gp_flow *flow, gp_ps now_ps, gp_ps span_ps)
{
    for (int end = 0; end < GP_ENDS; end++) {
        gp_meter_start(&flow->delivered[end], now_ps, span_ps);
        gp_resource_mark(&flow->qps[end][0].starts, now_ps); /* one queue pair stands for all */
        gp_resource_mark(&flow->qps[end][0].pacer, now_ps);
        gp_resource_mark(&flow->qps[end][0].reads, now_ps);
    }
}

void gp_network_measure(gp_network *network, gp_ps span_ps)
{
    for (const gp_member *member = network->nodes; member; member = member->next)
        gp_node_mark(member->part);
    for (const gp_member *member = network->cables; member; member = member->next) {
        gp_port *port = member->part;
        gp_port_mark(port);
        gp_port_mark(port->far);
    }
    for (const gp_member *member = network->flows; member; member = member->next)
        measure_flow(member->part, network->engine.now_ps, span_ps);
}

uint64_t gp_network_data_packets(const gp_network *network)
{
    uint64_t packets = 0;
    for (const gp_member *member = network->nodes; member; member = member->next)
        packets += ((const gp_node *)member->part)->data_packets;
    return packets;
}
