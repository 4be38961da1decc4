#include "sim/study/fabric_rig.h"

#include <math.h>
#include <stdlib.h>

enum { ETHERNET_PRIORITIES = 8 };

static int role_of(const gp_fabric_rig *rig, gp_port_id port)
{
    return rig->is_client[gp_port_device(rig->fabric->topology, port)->card] ? GP_NEAR : GP_PEER;
}

/* NULL for a switch. */
static gp_node *node_at(gp_fabric_rig *rig, gp_port_id port)
{
    const gp_device *device = gp_port_device(rig->fabric->topology, port);
    if (!device->is_switch && !rig->nodes[device->card])
        rig->nodes[device->card] = gp_network_add_node(
            &rig->network, gp_fabric_node(rig->parts, device->card, role_of(rig, port)));
    return rig->nodes[device->card];
}

gp_status gp_fabric_rig_hop(const gp_fabric_rig *rig, size_t cable, gp_hop *hop, gp_error *error)
{
    const gp_port_id first = (gp_port_id)(2 * cable);
    const int roles[2] = {role_of(rig, first), role_of(rig, first + 1)};
    return gp_fabric_hop(rig->parts, cable, roles, hop, error);
}

static gp_status lay_route(gp_fabric_rig *rig, gp_port_list route, gp_port **ports, gp_error *error)
{
    for (size_t i = 0; i < route.count; i++) {
        const gp_port_id first = route.ids[i] & ~1U;
        if (!rig->ports[first]) {
            gp_hop hop;
            GP_TRY(gp_fabric_rig_hop(rig, first / 2, &hop, error));
            gp_node *near = node_at(rig, first), *peer = node_at(rig, first + 1);
            if (!(rig->ports[first] = gp_network_connect(&rig->network, &hop, near, peer)))
                return GP_NO_MEMORY(error);
            rig->ports[first + 1] = rig->ports[first]->far;
        }
        ports[i] = rig->ports[route.ids[i]];
    }
    return GP_OK;
}

double gp_flow_flight_ps(const gp_flow *flow, int from_end)
{
    gp_ps flight_ps = 0;
    for (size_t i = 0; i < gp_flow_hops(flow, from_end); i++)
        flight_ps += flow->routes[from_end][i]->wire->delay_ps +
                     flow->routes[from_end][i]->wire->far_forwarding_ps;
    return (double)flight_ps;
}

static gp_status start_flow(gp_fabric_rig *rig, size_t index, gp_error *error)
{
    const gp_fabric_flow *wanted = &rig->fabric->flows->items[index];
    const gp_port_list there = gp_route(rig->routes, index, false);
    const gp_port_list back = gp_route(rig->routes, index, true);
    if (there.count == 0 || back.count == 0)
        return GP_OK;
    gp_port *ports[GP_ENDS][GP_MAX_ROUTE_LINKS];
    GP_TRY(lay_route(rig, there, ports[GP_NEAR], error));
    GP_TRY(lay_route(rig, back, ports[GP_PEER], error));
    gp_flow *flow = gp_network_add_routed_flow(&rig->network, ports[GP_NEAR], there.count,
                                               ports[GP_PEER], back.count, wanted->lane);
    if (flow && wanted->rate_limit_bps > 0)
        gp_flow_limit_rate(flow, wanted->rate_limit_bps / flow->qp_count);

    gp_workload work = rig->fabric->system.work;
    work.iterations = rig->runs_whole ? work.iterations : 0;
    rig->last_traffic = gp_traffic_start(flow, &work);
    if (!flow || !rig->last_traffic)
        return GP_NO_MEMORY(error);
    rig->flows[index] = flow;
    rig->running_flows++;
    rig->longest_round_trip_ps =
        fmax(rig->longest_round_trip_ps,
             gp_flow_flight_ps(flow, GP_NEAR) + gp_flow_flight_ps(flow, GP_PEER));
    return GP_OK;
}

static gp_status check_demands(const gp_fabric *fabric, unsigned lane_count, gp_error *error)
{
    const gp_system *system = &fabric->system;
    const gp_workload *work = &system->work;
    if (work->pattern != GP_STREAM && work->pattern != GP_MPI_WINDOW &&
        work->pattern != GP_TCP_STREAM)
        return GP_REFUSE(error,
                         "%s waits for each message; a fabric needs a benchmark that streams, "
                         "such as ib_write_bw, ib_read_bw, osu_bw or iperf",
                         work->benchmark->name);
    const double lanes = system->protocol == GP_INFINIBAND ? system->settings.number[GP_SET_VLS]
                                                           : ETHERNET_PRIORITIES;
    if (lane_count > lanes)
        return GP_REFUSE(error, "a flow uses VL %u, and the links have %.0f, from 0; see --vls",
                         lane_count - 1, lanes);
    const double requests =
        (double)fabric->flows->count * work->qps * work->tx_depth * (work->bidirectional ? 2 : 1);
    if (requests > GP_MAX_ITEMS)
        return GP_REFUSE(error,
                         "the flows would queue %.0f requests, and the limit is %d; lower --qps "
                         "or --tx-depth",
                         requests, GP_MAX_ITEMS);
    return GP_OK;
}

gp_status gp_fabric_rig_build(gp_fabric_rig *rig, const gp_fabric_parts *parts,
                              const gp_routes *routes, bool runs_whole, gp_error *error)
{
    gp_fabric *fabric = parts->fabric;
    const gp_topology *topology = fabric->topology;
    *rig = (gp_fabric_rig){
        .fabric = fabric,
        .parts = parts,
        .routes = routes,
        .runs_whole = runs_whole,
        .nodes = calloc(topology->device_count, sizeof(gp_node *)),
        .is_client = calloc(topology->device_count, sizeof *rig->is_client),
        .ports = calloc(2 * topology->cable_count, sizeof(gp_port *)),
        .flows = calloc(fabric->flows->count, sizeof(gp_flow *)),
    };
    if (!rig->nodes || !rig->is_client || !rig->ports || !rig->flows)
        return GP_NO_MEMORY(error);
    unsigned lane_count = 1;
    for (size_t i = 0; i < fabric->flows->count; i++) {
        const gp_fabric_flow *flow = &fabric->flows->items[i];
        rig->is_client[gp_port_device(topology, flow->from)->card] = true;
        lane_count = flow->lane >= lane_count ? flow->lane + 1 : lane_count;
    }
    GP_TRY(check_demands(fabric, lane_count, error));
    gp_network_init(&rig->network, &fabric->system, lane_count);
    for (size_t i = 0; i < fabric->flows->count; i++)
        GP_TRY(start_flow(rig, i, error));
    return GP_OK;
}

void gp_fabric_rig_free(gp_fabric_rig *rig)
{
    gp_network_free(&rig->network);
    free(rig->nodes);
    free(rig->is_client);
    free(rig->ports);
    free(rig->flows);
}
