#include "sim/run/bottleneck.h"

#include <math.h>

#include "sim/node/dcqcn.h"
#include "sim/run/flow_links.h"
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
    gp_flow_links *links; /* of the flow in hand */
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
    gp_port_result result = {.busy = gp_port_load(port), .dropped_packets = port->dropped_packets};
    result.stalled = fmin(gp_port_stall(port), 1 - result.busy);
    result.is_stalled = result.stalled > GP_NOTABLE_STALL;
    result.is_backed_up =
        result.is_stalled &&
        result.busy < CREDIT_BOUND * credit_allowance(port, &network->experiment.system->framing);
    return result;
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

/* A full output for which packets from `input` queue comes before any other. */
static double congestion(const analysis *state, gp_port_id input, gp_port_id output, unsigned lane)
{
    gp_port *const *ports = state->network->ports;
    return state->ports[output].busy + lane_stall(state, output, lane) +
           (is_saturated(state, output, lane) &&
            gp_port_has_queue(ports[output], lane, ports[input]));
}

/* Of the routes over the links in hand, the one that takes the most congested at each switch stands
 * for the flow from here on. */
static void choose_route(const analysis *state, size_t flow, int from_end)
{
    const gp_network *network = state->network;
    const gp_cluster *cluster = network->experiment.cluster;
    const gp_route_span span = network->routes.spans[2 * flow + (size_t)from_end];
    const unsigned lane = network->experiment.flows->items[flow].lane;
    gp_port_id *route = &network->routes.ports[span.first];
    for (size_t i = 1; i + 1 < span.count; i++) {
        const gp_port_id input = route[i - 1] ^ 1;
        const gp_port_list outputs = gp_device_ports(cluster, gp_port_end(cluster, input)->device);
        double most = -1;
        for (const gp_port_id *output = outputs.ids; output < outputs.ids + outputs.count;
             output++) {
            const double level =
                state->links->hop[*output] ? congestion(state, input, *output, lane) : -1;
            route[i] = level > most ? *output : route[i];
            most = fmax(most, level);
        }
    }
}

static void record_way(const analysis *state, size_t flow, int from_end)
{
    const gp_network *network = state->network;
    const gp_system *system = network->experiment.system;
    gp_flow_links_find(state->links, network, flow, from_end);
    if (network->routes.next_hops)
        choose_route(state, flow, from_end);
    if (from_end != gp_system_source_end(system) && !system->work.bidirectional)
        return;
    state->flows[flow].has_many_routes |=
        state->links->count > gp_network_route(network, flow, from_end).count;
    for (size_t i = 0; i < state->links->count; i++)
        state->ports[state->links->ports[i]].flows++;
}

static void record_ports(const analysis *state)
{
    const gp_network *network = state->network;
    for (gp_port_id id = 0; id < gp_network_port_count(network); id++)
        if (network->ports[id])
            state->ports[id] = port_result(network, id);
    for (size_t flow = 0; flow < network->experiment.flows->count; flow++)
        for (int end = 0; network->jobs[flow] && end < GP_ENDS; end++)
            record_way(state, flow, end);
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
            !(gets_less && gets_less[&route.ids[i] - state->network->routes.ports]);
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

static gp_port_id busiest_link(const analysis *state, gp_port_list route)
{
    gp_port_id busiest = route.ids[0];
    for (const gp_port_id *port = route.ids; port < route.ids + route.count; port++)
        busiest = state->ports[*port].busy > state->ports[busiest].busy ? *port : busiest;
    return busiest;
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
    /* DCQCN keeps queues short, and leaves the part that it waits for a little room. */
    if (highest.share < GP_SATURATED &&
        gp_dcqcn_has_cut(state->network->jobs[flow]->ranks[source_end]->qps))
        return is_of_node && highest.where.port != route.ids[0]
                   ? highest.where
                   : (gp_flow_cause){GP_LIMIT_WIRE, busiest_link(state, route)};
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
static void mark_backlog(const analysis *state, size_t flow, int source_end)
{
    const gp_network *network = state->network;
    const gp_port_id cause = state->flows[flow].cause.port;
    gp_flow_links *links = state->links;
    gp_flow_links_find(links, network, flow, source_end);
    if (links->hop[cause])
        gp_flow_links_keep_before(links, network, cause);
    else if (cause != (links->ports[links->count - 1] ^ 1))
        return;
    for (size_t i = 0; i < links->count; i++)
        if (state->ports[links->ports[i]].is_backed_up)
            state->fillers[links->ports[i]] = (uint32_t)flow + 1;
}

/* Losses limit a flow that stops for timeouts or sends much in vain, unless its receiver is full.
 */
static bool is_limited_by_loss(const analysis *state, size_t flow, gp_port_id source,
                               gp_load highest)
{
    const gp_flow_losses *losses = &state->flows[flow].losses;
    const gp_limit limit = highest.where.limit;
    const bool is_sink_full = highest.share >= GP_SATURATED && highest.where.port != source &&
                              limit != GP_LIMIT_WIRE && limit != GP_LIMIT_CREDITS;
    return losses->has_failed ||
           (!is_sink_full &&
            losses->waiting + losses->corrupted + losses->discarded > 1 - GP_SATURATED);
}

/* Where most was dropped on the flow's way, or else its lossy cable. */
static gp_port_id place_of_loss(const analysis *state, size_t flow, gp_port_list route)
{
    const gp_flow_losses *losses = &state->flows[flow].losses;
    gp_port_id place = route.ids[0];
    for (const gp_port_id *port = route.ids; port < route.ids + route.count; port++)
        if (state->ports[*port].dropped_packets > state->ports[place].dropped_packets)
            place = *port;
    return losses->corrupted > losses->overflowed ? gp_lossy_port(&state->network->experiment, flow)
                                                  : place;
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
    state->flows[flow].cause =
        is_limited_by_loss(state, flow, route.ids[0], highest)
            ? (gp_flow_cause){GP_LIMIT_LOSS, place_of_loss(state, flow, route)}
            : find_cause(state, flow, source_end, highest, gets_less);
    state->flows[flow].links = (uint32_t)route.count;
    mark_backlog(state, flow, source_end);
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
    return state->network->jobs[flow] && cause.limit == GP_LIMIT_CREDITS &&
           state->ports[cause.port].is_backed_up && !state->fillers[cause.port];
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
    gp_flow_links links;
    const analysis state = {
        network,
        least_load,
        results->flows,
        results->ports,
        gp_engine_allocate(&network->engine, gp_network_port_count(network) * sizeof(uint32_t)),
        &links};
    if (!state.fillers || !gp_flow_links_create(&links, network))
        return GP_NO_MEMORY(error);
    record_ports(&state);
    bool is_split = false;
    for (size_t flow = 0; flow < network->experiment.flows->count; flow++)
        is_split |= results->flows[flow].has_many_routes;
    const bool *gets_less =
        is_split ? gp_find_empty_queues(network) : gp_find_lesser_shares(network);
    if (!gets_less)
        return GP_NO_MEMORY(error);
    analyse_flows(&state, gets_less);
    return GP_OK;
}
