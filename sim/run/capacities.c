#include "sim/run/capacities.h"

#include <math.h>
#include <stdlib.h>

#include "model/routing/pair.h"
#include "sim/engine/random.h"
#include "sim/run/even_loss.h"

enum { KEPT_KINDS = 256 };

/* Flows that agree in these have the same limits of their own. */
typedef struct flow_kind {
    const gp_node_spec *nodes[GP_ENDS];
    double flight_s, first_bps, rate_limit_bps;
    bool is_lossy;
    gp_flow_capacity capacity;
} flow_kind;

static void find_links(gp_link_capacity *links, const gp_experiment *experiment)
{
    gp_system path = *experiment->system;
    const gp_demand demand = gp_demand_of(&path, GP_NEAR);
    const double counted_bits = 8.0 * demand.wire_message.counted_bytes;
    const double wire_bits = 8 * fmax(demand.data.wire_bytes, demand.request.wire_bytes);
    for (gp_port_id port = 0; port < 2 * experiment->cluster->cable_count; port++) {
        gp_path_from_port(&path, experiment->cluster, port);
        links[port].wire_bps = path.hops[0].rate_bps * counted_bits / wire_bits;
        links[port].lane_bps = fmin(
            links[port].wire_bps, gp_credit_loop_of(&path, &demand, 0).messages_hz * counted_bits);
    }
}

static const gp_node_spec *node_at(const gp_cluster *cluster, gp_port_id port)
{
    return gp_device_card(cluster, gp_port_device(cluster, port))->node;
}

/* Neighbours are mostly alike, and are not worked out again. */
static void find_nodes(gp_node_bounds *nodes, const gp_experiment *experiment)
{
    const gp_cluster *cluster = experiment->cluster;
    gp_system path = *experiment->system;
    const gp_node_spec *last = NULL;
    gp_node_bounds bounds = {0};
    for (size_t i = 0; i < cluster->device_count; i++) {
        const gp_device *device = &cluster->devices[i];
        const gp_node_spec *node = device->is_switch ? NULL : gp_device_card(cluster, device)->node;
        if (!node)
            continue;
        if (node != last) {
            path.nodes[GP_NEAR] = path.nodes[GP_PEER] = *(last = node);
            bounds = gp_node_bounds_of(&path);
        }
        nodes[device->card] = bounds;
    }
}

static flow_kind kind_of(const gp_experiment *experiment, size_t index, gp_port_list route)
{
    const gp_cluster *cluster = experiment->cluster;
    const gp_flow *flow = &experiment->flows->items[index];
    flow_kind kind = {
        .nodes = {node_at(cluster, flow->from), node_at(cluster, flow->to)},
        .first_bps = gp_port_cable(cluster, flow->from)->hop.rate_bps,
        .rate_limit_bps = flow->rate_limit_bps,
        .capacity.lossy_port = gp_cable_loses(&experiment->system->loss)
                                   ? gp_lossy_port(experiment, index)
                                   : GP_NO_INDEX,
    };
    kind.is_lossy = kind.capacity.lossy_port != GP_NO_INDEX;
    for (size_t i = 0; i < route.count; i++) {
        const gp_hop *hop = &gp_port_cable(cluster, route.ids[i])->hop;
        kind.flight_s += hop->delay_s + hop->ends[1 - route.ids[i] % 2].forwarding_s;
    }
    return kind;
}

static bool are_alike(const flow_kind *a, const flow_kind *b)
{
    return a->nodes[GP_NEAR] == b->nodes[GP_NEAR] && a->nodes[GP_PEER] == b->nodes[GP_PEER] &&
           a->flight_s == b->flight_s && a->first_bps == b->first_bps &&
           a->rate_limit_bps == b->rate_limit_bps && a->is_lossy == b->is_lossy;
}

static double most_repeated(const gp_system *path, const gp_bounds *bounds)
{
    if (path->framing.transport != GP_RC || path->loss.is_selective)
        return 0;
    const double flying_packets = bounds->recovery.stall_s * gp_lossless_packets_hz(path, bounds);
    return bounds->recovery.packet_loss *
           (flying_packets + (double)(path->hop_count - 1) * bounds->credits.packets_held);
}

static gp_status bound_kind(flow_kind *kind, const gp_experiment *experiment, gp_port_list route,
                            gp_error *error)
{
    static const gp_limit OWN[] = {GP_LIMIT_STATIC_RATE, GP_LIMIT_WINDOW, GP_LIMIT_MESSAGE_RATE,
                                   GP_LIMIT_QP_READS, GP_LIMIT_LOSS};
    gp_system path = gp_route_path(experiment->cluster, route, experiment->system);
    if (kind->rate_limit_bps > 0)
        path.work.rate_limit_bps = kind->rate_limit_bps / gp_data_qps(&path.work);
    if (!kind->is_lossy)
        path.loss.packet_share = path.loss.bit_error_rate = 0;
    gp_bounds bounds = gp_bounds_of(&path);
    gp_flow_capacity *capacity = &kind->capacity;
    capacity->whole_share = 1;
    if (kind->is_lossy)
        GP_TRY(gp_check_loss(&path, &bounds, error));
    if (kind->is_lossy && path.framing.transport != GP_RC) {
        capacity->whole_share = bounds.limit_bps[GP_LIMIT_LOSS] / bounds.lossless_bps;
        bounds.limit_bps[GP_LIMIT_LOSS] = INFINITY;
    }
    capacity->most_repeated = most_repeated(&path, &bounds);
    if (bounds.tightest != GP_LIMIT_LOSS)
        bounds.limit_bps[GP_LIMIT_LOSS] = INFINITY;
    capacity->own = (gp_tightest){INFINITY, GP_LIMIT_WINDOW};
    for (size_t i = 0; i < GP_COUNT(OWN); i++)
        if (bounds.limit_bps[OWN[i]] < capacity->own.bps)
            capacity->own = (gp_tightest){bounds.limit_bps[OWN[i]], OWN[i]};
    /* A program that waits after each round spends most of it sending. */
    if (capacity->own.limit == GP_LIMIT_WINDOW && path.work.pattern == GP_MPI_WINDOW &&
        2 * capacity->own.bps > bounds.limit_bps[GP_LIMIT_WIRE])
        capacity->own.limit = GP_LIMIT_WIRE;
    capacity->own.bps /= path.work.bidirectional ? 2 : 1;
    return GP_OK;
}

static gp_status find_flows(gp_flow_capacity *flows, const gp_experiment *experiment,
                            gp_error *error)
{
    flow_kind kept[KEPT_KINDS] = {0};
    for (size_t i = 0; i < experiment->flows->count; i++) {
        const gp_port_list route = gp_route(experiment->routes, i, false);
        if (route.count == 0)
            continue;
        const flow_kind kind = kind_of(experiment, i, route);
        const uint64_t key = (uint64_t)(kind.flight_s * GP_PS_PER_S + kind.rate_limit_bps) +
                             gp_mix((uintptr_t)kind.nodes[GP_NEAR]) +
                             (uintptr_t)kind.nodes[GP_PEER];
        flow_kind *known = &kept[gp_mix(key) % KEPT_KINDS];
        if (!are_alike(known, &kind)) {
            *known = kind;
            GP_TRY(bound_kind(known, experiment, route, error));
        }
        flows[i] = known->capacity;
        flows[i].lossy_port = kind.capacity.lossy_port;
    }
    return GP_OK;
}

gp_status gp_capacities_find(gp_capacities *capacities, const gp_experiment *experiment,
                             gp_error *error)
{
    *capacities = (gp_capacities){
        .links = calloc(2 * experiment->cluster->cable_count + 1, sizeof *capacities->links),
        .nodes = calloc(experiment->cluster->hosts.count + 1, sizeof *capacities->nodes),
        .flows = calloc(experiment->flows->count + 1, sizeof *capacities->flows),
    };
    if (!capacities->links || !capacities->nodes || !capacities->flows)
        return GP_NO_MEMORY(error);
    find_links(capacities->links, experiment);
    find_nodes(capacities->nodes, experiment);
    return find_flows(capacities->flows, experiment, error);
}

void gp_capacities_free(gp_capacities *capacities)
{
    free(capacities->links);
    free(capacities->nodes);
    free(capacities->flows);
}
