#include "sim/blame.h"

#include <math.h>

#define NOTABLE_STALL 0.005

typedef struct search {
    gp_ps now_ps;
    double tie, highest;
    gp_blame blamed;
} search;

static void consider(search *state, gp_blame part)
{
    state->highest = fmax(state->highest, part.load);
    if (part.load >= state->highest - state->tie)
        state->blamed = part;
}

static void consider_server(search *state, const gp_resource *resource, gp_limit limit, int end)
{
    consider(state, (gp_blame){limit, end, 0, gp_resource_load(resource, state->now_ps)});
}

static void consider_adapter(search *state, const gp_node *node, int end)
{
    consider_server(state, &node->messages, GP_LIMIT_MESSAGE_RATE, end);
    consider_server(state, &node->path, GP_LIMIT_ADAPTER_PATH, end);
    consider_server(state, &node->onload, GP_LIMIT_ONLOAD, end);
}

static void consider_bus(search *state, const gp_pcie_link *bus, gp_limit limit, int end)
{
    consider_server(state, &bus->tags, GP_LIMIT_READ_TAGS, end);
    consider_server(state, &bus->down, limit, end);
    consider_server(state, &bus->up, limit, end);
}

static void consider_queue_pair(search *state, const gp_flow *flow, int from_end)
{
    consider_server(state, &flow->qps[from_end][0].starts, GP_LIMIT_MESSAGE_RATE, from_end);
    consider_server(state, &flow->qps[from_end][0].reads, GP_LIMIT_QP_READS, from_end);
    consider_server(state, &flow->qps[from_end][0].pacer, GP_LIMIT_STATIC_RATE, from_end);
}

static void consider_source(search *state, const gp_flow *flow, int source_end)
{
    const gp_node *source = flow->nodes[source_end];
    consider_server(state, &source->core, GP_LIMIT_CORE, source_end);
    consider_bus(state, &source->bus, GP_LIMIT_SOURCE_PCIE, source_end);
    consider_server(state, &source->atomics, GP_LIMIT_MESSAGE_RATE, source_end);
    consider_adapter(state, source, source_end);
    consider_queue_pair(state, flow, source_end);
}

static void consider_route(search *state, const gp_flow *flow, int from_end)
{
    const size_t hops = gp_flow_hops(flow, from_end);
    for (size_t i = 0; i < hops; i++) {
        const gp_port *port = flow->routes[from_end][i];
        const double stall = gp_port_lane_stall(port, flow->qps[from_end][0].sender->lane);
        consider(state, (gp_blame){stall > NOTABLE_STALL ? GP_LIMIT_CREDITS : GP_LIMIT_WIRE,
                                   from_end, from_end == GP_NEAR ? i : hops - 1 - i,
                                   fmin(1, stall + gp_port_load(port))});
    }
}

gp_blame gp_flow_blame(const gp_flow *flow, int source_end, double tie)
{
    const int sink_end = 1 - source_end;
    const gp_node *sink = flow->nodes[sink_end];
    search state = {.now_ps = sink->engine->now_ps, .tie = tie};
    consider_queue_pair(&state, flow, sink_end); /* read requests come before their data */
    consider_route(&state, flow, sink_end);
    consider_source(&state, flow, source_end);
    consider_route(&state, flow, source_end);
    consider_adapter(&state, sink, sink_end);
    consider_bus(&state, &sink->bus, GP_LIMIT_SINK_PCIE, sink_end);
    consider_server(&state, &sink->core, GP_LIMIT_CORE, sink_end);
    return state.blamed;
}

gp_blame gp_flow_blame_source(const gp_flow *flow, int source_end, double tie)
{
    search state = {.now_ps = flow->nodes[source_end]->engine->now_ps, .tie = tie};
    consider_source(&state, flow, source_end);
    return state.blamed;
}
