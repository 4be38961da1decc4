#include "sim/run/loads.h"

#include <math.h>

typedef struct resource_row {
    size_t offset;
    gp_limit as_source, as_sink;
} resource_row;

/* In the order in which data that is sent meets them. */
static const resource_row NODE_RESOURCES[] = {
    {offsetof(gp_node, core), GP_LIMIT_CORE, GP_LIMIT_CORE},
    {offsetof(gp_node, bus.tags), GP_LIMIT_READ_TAGS, GP_LIMIT_READ_TAGS},
    {offsetof(gp_node, bus.down), GP_LIMIT_SOURCE_PCIE, GP_LIMIT_SINK_PCIE},
    {offsetof(gp_node, bus.up), GP_LIMIT_SOURCE_PCIE, GP_LIMIT_SINK_PCIE},
    {offsetof(gp_node, atomics), GP_LIMIT_MESSAGE_RATE, GP_LIMIT_MESSAGE_RATE},
    {offsetof(gp_node, messages), GP_LIMIT_MESSAGE_RATE, GP_LIMIT_MESSAGE_RATE},
    {offsetof(gp_node, path), GP_LIMIT_ADAPTER_PATH, GP_LIMIT_ADAPTER_PATH},
    {offsetof(gp_node, onload), GP_LIMIT_ONLOAD, GP_LIMIT_ONLOAD},
};

/* A rank's first queue pair stands for all of them. */
static const resource_row QP_RESOURCES[] = {
    {offsetof(gp_qp, starts), .as_source = GP_LIMIT_MESSAGE_RATE},
    {offsetof(gp_qp, reads), .as_source = GP_LIMIT_QP_READS},
    {offsetof(gp_qp, pacer), .as_source = GP_LIMIT_STATIC_RATE},
};

static gp_resource *resource_of(void *owner, const resource_row *row)
{
    return (gp_resource *)(void *)((char *)owner + row->offset);
}

void gp_loads_reset(gp_network *network, gp_ps span_ps)
{
    const gp_ps now_ps = network->engine.now_ps;
    for (size_t card = 0; card < gp_network_node_count(network); card++)
        for (size_t i = 0; network->nodes[card] && i < GP_COUNT(NODE_RESOURCES); i++)
            gp_resource_mark(resource_of(network->nodes[card], &NODE_RESOURCES[i]), now_ps);
    for (size_t port = 0; port < gp_network_port_count(network); port++)
        if (network->ports[port])
            gp_port_mark(network->ports[port]);
    for (size_t flow = 0; flow < network->experiment.flows->count; flow++) {
        for (int end = 0; network->jobs[flow] && end < GP_ENDS; end++) {
            gp_rank *rank = &network->jobs[flow]->ranks[end];
            gp_meter_start(&rank->received, now_ps, span_ps);
            for (size_t i = 0; i < GP_COUNT(QP_RESOURCES); i++)
                gp_resource_mark(resource_of(rank->qps, &QP_RESOURCES[i]), now_ps);
        }
    }
}

typedef struct search {
    const gp_network *network;
    size_t flow;
    double highest;
    gp_load found;
} search;

static gp_qp *first_qp(const search *state, int end)
{
    return state->network->jobs[state->flow]->ranks[end].qps;
}

static void consider(search *state, gp_limit limit, gp_port_id port, double share)
{
    state->highest = fmax(state->highest, share);
    if (share >= state->highest - GP_EQUAL_LOAD)
        state->found = (gp_load){{limit, port}, share};
}

static void consider_resource(search *state, const gp_resource *resource, gp_limit limit, int end)
{
    consider(state, limit, gp_network_route(state->network, state->flow, end).ids[0],
             gp_resource_load(resource, state->network->engine.now_ps));
}

static void consider_queue_pair(search *state, int end)
{
    for (const resource_row *row = QP_RESOURCES; row < QP_RESOURCES + GP_COUNT(QP_RESOURCES); row++)
        consider_resource(state, resource_of(first_qp(state, end), row), row->as_source, end);
}

static void consider_source(search *state, int end)
{
    for (const resource_row *row = NODE_RESOURCES; row < NODE_RESOURCES + GP_COUNT(NODE_RESOURCES);
         row++)
        consider_resource(state, resource_of(first_qp(state, end)->node, row), row->as_source, end);
    consider_queue_pair(state, end);
}

static void consider_sink(search *state, int end)
{
    for (size_t i = GP_COUNT(NODE_RESOURCES); i-- > 0;)
        consider_resource(state, resource_of(first_qp(state, end)->node, &NODE_RESOURCES[i]),
                          NODE_RESOURCES[i].as_sink, end);
}

static void consider_route(search *state, int from_end)
{
    const gp_port_list route = gp_network_route(state->network, state->flow, from_end);
    for (size_t i = 0; i < route.count; i++) {
        const gp_port *port = state->network->ports[route.ids[i]];
        const double stall = gp_port_lane_stall(port, first_qp(state, from_end)->sender->lane);
        consider(state, stall > GP_NOTABLE_STALL ? GP_LIMIT_CREDITS : GP_LIMIT_WIRE, route.ids[i],
                 fmin(1, stall + gp_port_load(port)));
    }
}

gp_load gp_highest_load(const gp_network *network, size_t flow, int source_end)
{
    search state = {.network = network, .flow = flow};
    consider_queue_pair(&state, 1 - source_end); /* read requests come before their data */
    consider_route(&state, 1 - source_end);
    consider_source(&state, source_end);
    consider_route(&state, source_end);
    consider_sink(&state, 1 - source_end);
    return state.found;
}

gp_load gp_highest_source_load(const gp_network *network, size_t flow, int source_end)
{
    search state = {.network = network, .flow = flow};
    consider_source(&state, source_end);
    return state.found;
}
