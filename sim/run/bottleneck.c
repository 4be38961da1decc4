#include "sim/run/bottleneck.h"

#include <math.h>

#include "sim/run/loads.h"
#include "sim/run/shares.h"

#define FLAT_OUT 0.99
/* A link that sends less than this share of what its credits allow waits for something else. */
#define CREDIT_BOUND 0.7

typedef struct analysis {
    const gp_network *network;
    double least_load;
    gp_flow_result *flows;
    gp_port_result *ports;
    uint32_t *fillers; /* by port: 1 and the index of a flow that fills the buffer beyond, or 0 */
} analysis;

/* The share of the time, perhaps above 1, for which a port could send if the buffer beyond it let
 * every packet go at once. A pause never comes unless that buffer fills. */
static double credit_allowance(const gp_port *port, const gp_framing *framing)
{
    if (port->uses_pause)
        return INFINITY;
    const double blocks = gp_largest_packet_blocks(framing);
    const double packet_ps = blocks * GP_CREDIT_BLOCK_BYTES * port->wire->ps_per_byte;
    const gp_ps idle_ps =
        2 * port->wire->delay_ps + port->wire->credit_delay_ps + port->wire->far_forwarding_ps;
    return floor((double)port->far->capacity / blocks) * packet_ps / (packet_ps + (double)idle_ps);
}

static gp_port_result port_result(const gp_network *network, gp_port_id id)
{
    const gp_port *port = network->ports[id];
    const gp_hop_end far = gp_port_hop(network->experiment.cluster, id).ends[GP_PEER];
    gp_port_result result = {.busy = gp_port_load(port)};
    result.stalled = fmin(gp_port_stall(port), 1 - result.busy);
    result.is_stalled = result.stalled > GP_NOTABLE_STALL;
    result.is_backed_up =
        result.is_stalled &&
        result.busy < CREDIT_BOUND * credit_allowance(port, &network->experiment.system->framing);
    for (unsigned lane = 0; port->uses_pause && lane < port->lane_count; lane++)
        result.overruns_headroom |=
            (double)port->far->lanes[lane].most_held > far.buffer_bytes + far.headroom_bytes;
    return result;
}

static void record_ports(const analysis *state)
{
    const gp_network *network = state->network;
    const gp_system *system = network->experiment.system;
    for (gp_port_id id = 0; id < gp_network_port_count(network); id++)
        if (network->ports[id])
            state->ports[id] = port_result(network, id);
    for (size_t flow = 0; flow < network->experiment.flows->count; flow++) {
        for (int way = 0; network->jobs[flow] && way <= system->work.bidirectional; way++) {
            const gp_port_list route =
                gp_network_route(network, flow, gp_system_source_end(system) ^ way);
            for (size_t i = 0; i < route.count; i++)
                state->ports[route.ids[i]].flows++;
        }
    }
}

static double lane_stall(const analysis *state, gp_port_id port, unsigned lane)
{
    return gp_port_lane_stall(state->network->ports[port], lane);
}

static gp_flow_cause link_cause(const analysis *state, gp_port_id port, unsigned lane)
{
    const gp_port_result *result = &state->ports[port];
    const bool is_full = lane_stall(state, port, lane) <= GP_NOTABLE_STALL ||
                         (result->is_backed_up && result->busy >= GP_SATURATED);
    return (gp_flow_cause){is_full ? GP_LIMIT_WIRE : GP_LIMIT_CREDITS, port};
}

static bool is_saturated(const analysis *state, gp_port_id port, unsigned lane)
{
    return state->ports[port].busy + lane_stall(state, port, lane) >= GP_SATURATED;
}

/* Follows the flow's queue to its head: a link that is full and never waits, or the last of a run
 * of links that wait. Returns its place in the route, or the route's length if there is no queue.
 * `gets_less` may be NULL, and then any saturated link counts as having a queue. */
static size_t find_head_of_queue(const analysis *state, gp_port_list route, unsigned lane,
                                 const bool *gets_less)
{
    size_t head = route.count;
    for (size_t i = 0; i < route.count; i++) {
        const gp_port_id port = route.ids[i];
        const bool has_queue =
            is_saturated(state, port, lane) &&
            !(gets_less && gets_less[&route.ids[i] - state->network->experiment.routes->ports]);
        if (!has_queue && head < route.count &&
            link_cause(state, route.ids[head], lane).limit == GP_LIMIT_CREDITS)
            break;
        head = has_queue ? i : head;
        if (has_queue && state->ports[port].busy >= FLAT_OUT &&
            lane_stall(state, port, lane) <= GP_NOTABLE_STALL)
            break;
    }
    return head;
}

/* The most loaded resource, unless the flow's own queue ends elsewhere: others may be what load it.
 */
static gp_flow_cause find_cause(const analysis *state, size_t flow, int source_end, gp_load highest,
                                const bool *gets_less)
{
    const gp_port_list route = gp_network_route(state->network, flow, source_end);
    const unsigned lane = state->network->experiment.flows->items[flow].lane;
    const bool is_of_node =
        highest.where.limit != GP_LIMIT_WIRE && highest.where.limit != GP_LIMIT_CREDITS;
    if (highest.share < state->least_load)
        return (gp_flow_cause){GP_LIMIT_WINDOW, route.ids[0]};
    if (state->network->job_count == 1 || (is_of_node && highest.where.port == route.ids[0]))
        return highest.where;
    const gp_load own = gp_highest_source_load(state->network, flow, source_end);
    if (!is_saturated(state, route.ids[0], lane) && own.share >= GP_SATURATED)
        return own.where; /* the fabric takes all it offers */

    const size_t head = find_head_of_queue(state, route, lane, gets_less);
    if (head < route.count) {
        const gp_flow_cause cause = link_cause(state, route.ids[head], lane);
        const bool waits_for_sink = is_of_node &&
                                    state->ports[cause.port].busy < 1 - GP_EQUAL_LOAD &&
                                    (head + 1 == route.count || cause.limit == GP_LIMIT_WIRE);
        if (!waits_for_sink)
            return cause;
    }
    return is_of_node ? highest.where : link_cause(state, highest.where.port, lane);
}

/* Notes the flow as the filler of each buffer between its source and its bottleneck. */
static void mark_backlog(const analysis *state, size_t flow, gp_port_list route)
{
    const gp_flow_cause cause = state->flows[flow].cause;
    size_t behind = 0;
    while (behind < route.count && route.ids[behind] != cause.port)
        behind++;
    if (behind == route.count && cause.port != (route.ids[behind - 1] ^ 1))
        return;
    for (size_t i = 0; i < behind; i++)
        if (state->ports[route.ids[i]].is_backed_up)
            state->fillers[route.ids[i]] = (uint32_t)flow + 1;
}

static void analyse_flow(const analysis *state, size_t flow, const bool *gets_less)
{
    const gp_system *system = state->network->experiment.system;
    int source_end = gp_system_source_end(system);
    gp_load highest = gp_highest_load(state->network, flow, source_end);
    if (system->work.bidirectional) {
        const gp_load other = gp_highest_load(state->network, flow, 1 - source_end);
        if (other.share > highest.share + GP_EQUAL_LOAD) {
            highest = other;
            source_end = 1 - source_end;
        }
    }
    const gp_port_list route = gp_network_route(state->network, flow, source_end);
    state->flows[flow].cause = find_cause(state, flow, source_end, highest, gets_less);
    state->flows[flow].links = (uint32_t)route.count;
    mark_backlog(state, flow, route);
}

static void trace_root(const analysis *state, gp_flow_result *result)
{
    result->root = result->cause;
    for (int step = 0; step < GP_MAX_ROUTE_LINKS && result->root.limit == GP_LIMIT_CREDITS &&
                       state->fillers[result->root.port];
         step++) {
        result->root = state->flows[state->fillers[result->root.port] - 1].cause;
        result->is_victim = true;
    }
}

static bool waits_for_nobody(const analysis *state, size_t flow)
{
    const gp_flow_cause cause = state->flows[flow].cause;
    return cause.limit == GP_LIMIT_CREDITS && state->ports[cause.port].is_backed_up &&
           !state->fillers[cause.port];
}

static void analyse_flows(const analysis *state, const bool *gets_less)
{
    const size_t count = state->network->experiment.flows->count;
    for (size_t i = 0; i < count; i++)
        if (state->network->jobs[i])
            analyse_flow(state, i, gets_less);
    /* If no flow seems to fill a full buffer, the shares have misled; and if still none does, the
     * flows on the link only get in each other's way. */
    for (size_t i = 0; i < count; i++)
        if (waits_for_nobody(state, i))
            analyse_flow(state, i, NULL);
    for (size_t i = 0; i < count; i++)
        if (waits_for_nobody(state, i) && state->ports[state->flows[i].cause.port].flows > 1)
            state->flows[i].cause.limit = GP_LIMIT_WIRE;
    for (size_t i = 0; i < count; i++)
        trace_root(state, &state->flows[i]);
}

gp_status gp_find_bottlenecks(gp_network *network, double least_load, gp_results *results,
                              gp_error *error)
{
    const analysis state = {
        network, least_load, results->flows, results->ports,
        gp_engine_allocate(&network->engine, gp_network_port_count(network) * sizeof(uint32_t))};
    const bool *gets_less = gp_find_lesser_shares(network);
    if (!state.fillers || !gets_less)
        return GP_NO_MEMORY(error);
    record_ports(&state);
    analyse_flows(&state, gets_less);
    return GP_OK;
}
