#include "sim/run/loads.h"

#include <math.h>

/* A resource, and the limit that it is at the source of the data and at its sink. */
typedef struct stage {
    gp_resource *resource;
    gp_limit as_source, as_sink;
} stage;

enum { QP_STAGES = 3, MOST_STAGES = 8 + 4 * GP_MAX_CROSSINGS };

static size_t list_links(const gp_memory_access *access, stage *stages, size_t count)
{
    for (size_t i = access->count; i-- > 0;) {
        gp_node_link *link = access->steps[i].link;
        const gp_limit limit = gp_node_link_limit(link->kind);
        stages[count++] = (stage){&link->up, limit, limit};
        stages[count++] = (stage){&link->down, limit, limit};
    }
    return count;
}

/* Lists the node's resources that a queue pair uses, in the order in which data that is sent meets
 * them. The core is the first, and the links beyond the slot end at `links_end`. */
static size_t list_stages(const gp_qp *qp, stage stages[MOST_STAGES], size_t *links_end)
{
    gp_pcie_link *bus = &qp->adapter->bus;
    gp_card *card = qp->adapter->card;
    const gp_limit core = gp_core_limit(qp->adapter->spec);
    stages[0] = (stage){&qp->core->time, core, core};
    size_t count = list_links(&bus->buffer, stages, list_links(&bus->queues, stages, 1));
    *links_end = count;
    stages[count++] = (stage){&bus->tags, GP_LIMIT_READ_TAGS, GP_LIMIT_READ_TAGS};
    stages[count++] = (stage){&bus->down, GP_LIMIT_SOURCE_PCIE, GP_LIMIT_SINK_PCIE};
    stages[count++] = (stage){&bus->up, GP_LIMIT_SOURCE_PCIE, GP_LIMIT_SINK_PCIE};
    stages[count++] = (stage){&card->atomics, GP_LIMIT_MESSAGE_RATE, GP_LIMIT_MESSAGE_RATE};
    stages[count++] = (stage){&card->messages, GP_LIMIT_MESSAGE_RATE, GP_LIMIT_MESSAGE_RATE};
    stages[count++] = (stage){&card->path, GP_LIMIT_ADAPTER_PATH, GP_LIMIT_ADAPTER_PATH};
    stages[count++] = (stage){&card->onload, GP_LIMIT_ONLOAD, GP_LIMIT_ONLOAD};
    return count;
}

static void list_qp_stages(gp_qp *qp, stage stages[QP_STAGES])
{
    stages[0] = (stage){&qp->starts, .as_source = GP_LIMIT_MESSAGE_RATE};
    stages[1] = (stage){&qp->reads, .as_source = GP_LIMIT_QP_READS};
    stages[2] = (stage){&qp->pacer, .as_source = GP_LIMIT_STATIC_RATE};
}

/* Queue pairs are dealt from the first adapter and port on, so the first of them meets the busiest
 * parts, and stands for all. */
static gp_qp *first_qp(const gp_network *network, size_t flow, int end)
{
    return network->jobs[flow]->ranks[end]->qps;
}

static gp_node *node_of(const gp_network *network, size_t flow, int end)
{
    const gp_port_id port = gp_network_route(network, flow, end).ids[0];
    return network->nodes[gp_port_device(network->experiment.cluster, port)->card];
}

static void mark_links(gp_node *node, gp_ps now_ps)
{
    for (uint32_t slot = 0; slot < node->slot_count; slot++) {
        gp_resource_mark(&node->adapters[slot].bus.up, now_ps);
        gp_resource_mark(&node->adapters[slot].bus.down, now_ps);
    }
    for (gp_node_link *link = node->links; link; link = link->next) {
        gp_resource_mark(&link->up, now_ps);
        gp_resource_mark(&link->down, now_ps);
    }
}

void gp_loads_reset(gp_network *network, gp_ps span_ps)
{
    const gp_ps now_ps = network->engine.now_ps;
    for (size_t port = 0; port < network->plane_count * gp_network_port_count(network); port++)
        if (network->ports[port])
            gp_port_mark(network->ports[port]);
    for (size_t flow = 0; flow < network->experiment.flows->count; flow++) {
        for (int end = 0; network->jobs[flow] && end < GP_ENDS; end++) {
            gp_meter_start(&network->jobs[flow]->received[end], now_ps, span_ps);
            mark_links(node_of(network, flow, end), now_ps);
            stage stages[QP_STAGES + MOST_STAGES];
            gp_qp *qp = first_qp(network, flow, end);
            list_qp_stages(qp, stages);
            for (size_t i = QP_STAGES + list_stages(qp, stages + QP_STAGES, &(size_t){0}); i-- > 0;)
                gp_resource_mark(stages[i].resource, now_ps);
        }
    }
}

typedef struct search {
    const gp_network *network;
    size_t flow;
    double highest;
    gp_load found;
} search;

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
    stage stages[QP_STAGES];
    list_qp_stages(first_qp(state->network, state->flow, end), stages);
    for (size_t i = 0; i < QP_STAGES; i++)
        consider_resource(state, stages[i].resource, stages[i].as_source, end);
}

static void consider_source(search *state, int end)
{
    stage stages[MOST_STAGES];
    const size_t count =
        list_stages(first_qp(state->network, state->flow, end), stages, &(size_t){0});
    for (size_t i = 0; i < count; i++)
        consider_resource(state, stages[i].resource, stages[i].as_source, end);
    consider_queue_pair(state, end);
}

/* A link beyond the slot that is only as full as the slot is not what limits. */
static void consider_sink(search *state, int end)
{
    stage stages[MOST_STAGES];
    size_t links_end;
    const size_t count =
        list_stages(first_qp(state->network, state->flow, end), stages, &links_end);
    for (size_t i = 1; i < links_end; i++)
        consider_resource(state, stages[i].resource, stages[i].as_sink, end);
    for (size_t i = count; i-- > links_end;)
        consider_resource(state, stages[i].resource, stages[i].as_sink, end);
    consider_resource(state, stages->resource, stages->as_sink, end);
}

static void consider_route(search *state, int from_end)
{
    const gp_port_list route = gp_network_route(state->network, state->flow, from_end);
    for (size_t i = 0; i < route.count; i++) {
        const gp_port *port = state->network->ports[route.ids[i]];
        const double stall =
            gp_port_lane_stall(port, state->network->experiment.flows->items[state->flow].lane);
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

static gp_link_load scaled(double up, double down, double scale)
{
    return (gp_link_load){fmin(1, scale * up), fmin(1, scale * down)};
}

/* The last batch may have had shorter messages than the run, and has none of its start and end. */
void gp_loads_of_node(const gp_network *network, int end, const gp_results *results,
                      gp_node_loads *loads)
{
    const double scale = loads->goodput_bps / results->convergence.batch_bps;
    const gp_ps now_ps = network->engine.now_ps;
    const gp_node *node = node_of(network, 0, end);
    const gp_port_id id = gp_network_route(network, 0, end).ids[0];
    *loads = (gp_node_loads){.goodput_bps = loads->goodput_bps};
    for (size_t plane = 0; plane < network->plane_count; plane++) {
        const gp_port *port = network->ports[plane * gp_network_port_count(network) + id];
        loads->ports[plane] = scaled(gp_port_load(port->far), gp_port_load(port), scale);
    }
    for (uint32_t slot = 0; slot < node->slot_count; slot++) {
        const gp_pcie_link *bus = &node->adapters[slot].bus;
        loads->slots[slot] =
            scaled(gp_resource_load(&bus->up, now_ps), gp_resource_load(&bus->down, now_ps), scale);
    }
    for (const gp_node_link *link = node->links; link; link = link->next)
        loads->links[link->kind][link->index] = scaled(
            gp_resource_load(&link->up, now_ps), gp_resource_load(&link->down, now_ps), scale);
}
