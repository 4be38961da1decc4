/* What held each flow up, and where congestion that has spread began. */
#include <math.h>
#include <stdlib.h>

#include "sim/blame.h"
#include "sim/study/fabric_rig.h"
#include "sim/study/trial.h"

#define TIE 0.01
#define SATURATED 0.96 /* a part with less load than this is not what binds */
#define NOTABLE_STALL 0.01
/* A link that sends less than this share of what its credits allow waits for something else. */
#define CREDIT_BOUND 0.7

static gp_port_list route_from(const gp_fabric_rig *rig, size_t flow, int end)
{
    return gp_route(rig->routes, flow, end == GP_PEER);
}

static bool is_of_link(gp_limit limit)
{
    return limit == GP_LIMIT_WIRE || limit == GP_LIMIT_CREDITS;
}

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

static void count_flows(const gp_fabric_rig *rig)
{
    gp_fabric *fabric = rig->fabric;
    const int source_end = gp_system_source_end(&fabric->system);
    for (size_t flow = 0; flow < fabric->flows->count; flow++) {
        for (int way = 0; rig->flows[flow] && way <= fabric->system.work.bidirectional; way++) {
            const gp_port_list route = route_from(rig, flow, source_end ^ way);
            for (size_t i = 0; i < route.count; i++)
                fabric->port_results[route.ids[i]].flows++;
        }
    }
}

static gp_status record_ports(const gp_fabric_rig *rig, gp_error *error)
{
    gp_fabric *fabric = rig->fabric;
    for (gp_port_id id = 0; id < 2 * fabric->topology->cable_count; id++) {
        const gp_port *port = rig->ports[id];
        if (!port)
            continue;
        gp_hop hop;
        GP_TRY(gp_fabric_rig_hop(rig, id / 2, &hop, error));
        const double busy = gp_port_load(port);
        const double stalled = fmin(gp_port_stall(port), 1 - busy);
        const double allowance = credit_allowance(port, &fabric->system.framing);
        fabric->port_results[id] = (gp_port_result){
            .busy = busy,
            .stalled = stalled,
            .is_backed_up = stalled > NOTABLE_STALL && busy < CREDIT_BOUND * allowance,
            .length_m = hop.length_m,
            .link = gp_fabric_link(rig->parts, id / 2),
        };
    }
    count_flows(rig);
    return GP_OK;
}

static gp_fabric_cause link_cause(const gp_fabric_rig *rig, gp_port_id port, unsigned lane)
{
    const gp_port_result *result = &rig->fabric->port_results[port];
    const bool is_full = gp_port_lane_stall(rig->ports[port], lane) <= NOTABLE_STALL ||
                         (result->is_backed_up && result->busy >= SATURATED);
    return (gp_fabric_cause){is_full ? GP_LIMIT_WIRE : GP_LIMIT_CREDITS, port};
}

static bool is_saturated(const gp_fabric_rig *rig, gp_port_id port, unsigned lane)
{
    return rig->fabric->port_results[port].busy + gp_port_lane_stall(rig->ports[port], lane) >=
           SATURATED;
}

/* Follows the flow's queue to its head: a link that is full and never waits, or the last of a run
 * of links that wait. Returns its place in the route, or the route's length if there is no queue.
 * `gets_less` may be NULL, and then any saturated link counts as having a queue. */
static size_t find_head_of_queue(const gp_fabric_rig *rig, gp_port_list route, unsigned lane,
                                 const bool *gets_less)
{
    size_t head = route.count;
    for (size_t i = 0; i < route.count; i++) {
        const gp_port_id port = route.ids[i];
        const bool has_queue = is_saturated(rig, port, lane) &&
                               !(gets_less && gets_less[&route.ids[i] - rig->routes->ports]);
        if (!has_queue && head < route.count &&
            link_cause(rig, route.ids[head], lane).limit == GP_LIMIT_CREDITS)
            break;
        head = has_queue ? i : head;
        if (has_queue && rig->fabric->port_results[port].busy >= 1 - TIE &&
            gp_port_lane_stall(rig->ports[port], lane) <= NOTABLE_STALL / 2)
            break;
    }
    return head;
}

static gp_fabric_cause find_cause(const gp_fabric_rig *rig, size_t index, int source_end,
                                  const bool *gets_less, double *load)
{
    const gp_flow *flow = rig->flows[index];
    const gp_blame blame = gp_flow_blame(flow, source_end, TIE);
    const gp_port_list route = route_from(rig, index, source_end);
    const gp_port_list blamed = route_from(rig, index, blame.end);
    const unsigned lane = rig->fabric->flows->items[index].lane;
    *load = blame.load;
    const gp_workload *work = &rig->fabric->system.work;
    if (blame.load <
        (work->pattern == GP_MPI_WINDOW ? gp_least_binding_load(work, false) : SATURATED))
        return (gp_fabric_cause){GP_LIMIT_WINDOW, route.ids[0]};
    if (!is_of_link(blame.limit) && blame.end == source_end)
        return (gp_fabric_cause){blame.limit, route.ids[0]};
    const gp_blame own = gp_flow_blame_source(flow, source_end, TIE);
    if (!is_saturated(rig, route.ids[0], lane) && own.load >= SATURATED)
        return (gp_fabric_cause){own.limit, route.ids[0]}; /* the fabric takes all it offers */

    const size_t head = find_head_of_queue(rig, route, lane, gets_less);
    if (head < route.count) {
        const gp_fabric_cause cause = link_cause(rig, route.ids[head], lane);
        const bool is_flat_out = rig->fabric->port_results[cause.port].busy >= 1 - TIE;
        const bool waits_for_sink = !is_of_link(blame.limit) && !is_flat_out &&
                                    (head + 1 == route.count || cause.limit == GP_LIMIT_WIRE);
        if (!waits_for_sink)
            return cause;
    }
    if (!is_of_link(blame.limit))
        return (gp_fabric_cause){blame.limit, blamed.ids[0]};
    return link_cause(
        rig, blamed.ids[blame.end == GP_NEAR ? blame.hop : blamed.count - 1 - blame.hop], lane);
}

/* Notes the flow as the filler of each buffer between its source and its bottleneck. */
static void mark_backlog(const gp_fabric_rig *rig, size_t index, int source_end, uint32_t *fillers)
{
    gp_fabric *fabric = rig->fabric;
    const gp_fabric_cause cause = fabric->flow_results[index].cause;
    const gp_port_list route = route_from(rig, index, source_end);
    size_t behind = 0;
    while (behind < route.count && route.ids[behind] != cause.port)
        behind++;
    if (behind == route.count && cause.port != (route.ids[behind - 1] ^ 1))
        return;
    for (size_t i = 0; i < behind; i++)
        if (fabric->port_results[route.ids[i]].is_backed_up)
            fillers[route.ids[i]] = (uint32_t)index + 1;
}

static void blame_flow(const gp_fabric_rig *rig, size_t index, const bool *gets_less,
                       uint32_t *fillers)
{
    gp_fabric *fabric = rig->fabric;
    gp_flow_result *result = &fabric->flow_results[index];
    int source_end = gp_system_source_end(&fabric->system);
    double load, other_load;
    result->cause = find_cause(rig, index, source_end, gets_less, &load);
    if (fabric->system.work.bidirectional) {
        const gp_fabric_cause other =
            find_cause(rig, index, 1 - source_end, gets_less, &other_load);
        if (other_load > load + TIE) {
            result->cause = other;
            source_end = 1 - source_end;
        }
    }
    result->links = (uint32_t)route_from(rig, index, source_end).count;
    mark_backlog(rig, index, source_end, fillers);
}

static void trace_root(const gp_fabric *fabric, gp_flow_result *result, const uint32_t *fillers)
{
    result->root = result->cause;
    for (int step = 0; step < GP_MAX_ROUTE_LINKS && result->root.limit == GP_LIMIT_CREDITS &&
                       fillers[result->root.port];
         step++) {
        result->root = fabric->flow_results[fillers[result->root.port] - 1].cause;
        result->is_victim = true;
    }
}

static bool waits_for_nobody(const gp_fabric *fabric, gp_fabric_cause cause,
                             const uint32_t *fillers)
{
    const gp_port_result *port = &fabric->port_results[cause.port];
    return cause.limit == GP_LIMIT_CREDITS && port->is_backed_up && !fillers[cause.port];
}

static gp_status blame_flows(const gp_fabric_rig *rig, gp_error *error)
{
    gp_fabric *fabric = rig->fabric;
    /* By port: a flow's index and 1, or 0. */
    uint32_t *fillers = calloc(2 * fabric->topology->cable_count + 1, sizeof *fillers);
    bool *gets_less = gp_fabric_find_lesser_shares(rig);
    const size_t count = fillers && gets_less ? fabric->flows->count : 0;
    for (size_t i = 0; i < count; i++)
        if (rig->flows[i])
            blame_flow(rig, i, gets_less, fillers);
    /* If no flow seems to fill a full buffer, the shares have misled; and if still none does, the
     * flows on the link only get in each other's way. */
    for (size_t i = 0; i < count; i++)
        if (rig->flows[i] && waits_for_nobody(fabric, fabric->flow_results[i].cause, fillers))
            blame_flow(rig, i, NULL, fillers);
    for (size_t i = 0; i < count; i++)
        if (rig->flows[i] && waits_for_nobody(fabric, fabric->flow_results[i].cause, fillers) &&
            fabric->port_results[fabric->flow_results[i].cause.port].flows > 1)
            fabric->flow_results[i].cause.limit = GP_LIMIT_WIRE;
    for (size_t i = 0; i < count; i++)
        trace_root(fabric, &fabric->flow_results[i], fillers);
    free(fillers);
    free(gets_less);
    return count ? GP_OK : GP_NO_MEMORY(error);
}

static void rank(gp_port_ranking *ranking, const gp_fabric *fabric, gp_port_id port,
                 double (*score)(const gp_port_result *))
{
    const double own = score(&fabric->port_results[port]);
    size_t place = ranking->count;
    ranking->count += ranking->count < GP_RANKED_LINKS;
    for (; place > 0 && score(&fabric->port_results[ranking->ports[place - 1]]) < own; place--)
        if (place < GP_RANKED_LINKS)
            ranking->ports[place] = ranking->ports[place - 1];
    if (place < GP_RANKED_LINKS)
        ranking->ports[place] = port;
}

/* Of links that are equally full, the most shared matters most. */
static double busy_score(const gp_port_result *port)
{
    return (int)(100 * port->busy + 0.5) + port->flows / (GP_MAX_FLOWS * 2.0 + 1);
}

/* A link that is short of credits by itself comes before those that wait behind it. */
static double starved_score(const gp_port_result *port)
{
    return port->stalled + !port->is_backed_up;
}

static gp_status warn_of_buffer(const gp_fabric_rig *rig, gp_port_id id, gp_error *error)
{
    gp_fabric *fabric = rig->fabric;
    const gp_port_result *result = &fabric->port_results[id];
    const gp_port *receiver = rig->ports[id ^ 1];
    gp_hop hop;
    GP_TRY(gp_fabric_rig_hop(rig, id / 2, &hop, error));
    const gp_hop_end *end = &hop.ends[(id ^ 1) % 2];
    if (result->stalled > NOTABLE_STALL && !result->is_backed_up && end->buffer_is_guess)
        gp_warn(&fabric->warnings,
                "links wait for credits, and the size of their buffers is a guess, so these rates "
                "are too; give --buffer if you know it");
    for (unsigned lane = 0; receiver->uses_pause && lane < receiver->lane_count; lane++)
        if ((double)receiver->lanes[lane].most_held > end->buffer_bytes + end->headroom_bytes)
            gp_warn(&fabric->warnings,
                    "more arrives after a pause than the PFC headroom holds, so real switches "
                    "would drop packets, which is not modelled; raise --pfc-headroom");
    return GP_OK;
}

gp_status gp_fabric_blame(const gp_fabric_rig *rig, gp_error *error)
{
    gp_fabric *fabric = rig->fabric;
    const size_t port_count = 2 * fabric->topology->cable_count;
    GP_TRY(record_ports(rig, error));
    GP_TRY(blame_flows(rig, error));
    for (gp_port_id port = 0; port < port_count; port++) {
        if (fabric->port_results[port].flows == 0)
            continue;
        rank(&fabric->busiest, fabric, port, busy_score);
        if (fabric->port_results[port].stalled > NOTABLE_STALL)
            rank(&fabric->starved, fabric, port, starved_score);
        GP_TRY(warn_of_buffer(rig, port, error));
    }
    return GP_OK;
}
