#include "sim/run/network.h"

#include <math.h>
#include <string.h>

#include "sim/run/prefetch.h"

_Static_assert(2 * GP_MAX_CABLES <= 1 << GP_ADDRESS_PORT_BITS &&
                   GP_MAX_SWITCHES < 1 << (32 - GP_ADDRESS_PORT_BITS),
               "an address holds a leaf and a port");

static gp_node *add_node(gp_network *network, gp_port_id port)
{
    const gp_cluster *cluster = network->experiment.cluster;
    const gp_system *system = network->experiment.system;
    const gp_device *adapter = gp_port_device(cluster, port);
    gp_node **node = &network->nodes[adapter->card];
    if (!*node)
        *node = gp_node_create(&network->engine, gp_device_card(cluster, adapter)->node,
                               &system->framing, &system->work);
    return *node;
}

static gp_port **port_in(const gp_network *network, size_t plane, gp_port_id id)
{
    return &network->ports[plane * gp_network_port_count(network) + id];
}

static void attach(gp_network *network, size_t plane, gp_port_id id, gp_port *port)
{
    const gp_cluster *cluster = network->experiment.cluster;
    const uint32_t device = gp_port_end(cluster, id)->device;
    *port_in(network, plane, id) = port;
    port->index = (uint32_t)(port_in(network, plane, id) - network->ports);
    if (cluster->devices[device].is_switch)
        gp_switch_attach(&network->switches[plane * cluster->device_count + device], port,
                         gp_port_cable(cluster, id)->hop.ends[id % 2].shared_bytes);
    else
        gp_port_make_adapters(port);
}

/* Timers that are due together fire in the order they were made. So a cable is laid from the end
 * that the traffic reaches first, and how the cluster happens to list it changes no result. */
static bool add_cable(gp_network *network, size_t plane, gp_port_id first)
{
    const gp_cluster *cluster = network->experiment.cluster;
    const gp_system *system = network->experiment.system;
    const gp_hop hop = gp_port_hop(cluster, first);
    const gp_port_timers *timers[GP_ENDS];
    for (gp_port_id side = 0; side < GP_ENDS; side++)
        timers[side] = gp_port_device(cluster, first ^ side)->is_switch ? &GP_SWITCH_PORT_TIMERS
                                                                        : &GP_ADAPTER_PORT_TIMERS;
    gp_port *port = gp_cable_create(&network->engine, &network->wires, &hop, &system->framing,
                                    &system->congestion, network->lane_count, timers);
    for (gp_port_id side = 0; port && side < GP_ENDS; side++)
        attach(network, plane, first ^ side, side ? port->far : port);
    return port != NULL;
}

/* Lays its cable if that is new. Returns NULL when memory has run out. */
static gp_port *add_port(gp_network *network, size_t plane, gp_port_id id)
{
    gp_port **port = port_in(network, plane, id);
    return *port || add_cable(network, plane, id) ? *port : NULL;
}

static uint32_t address_of(const gp_network *network, gp_port_id port)
{
    const gp_next_hops *next_hops = network->routes.next_hops;
    const uint32_t device = gp_port_end(network->experiment.cluster, port ^ 1)->device;
    return gp_address(next_hops ? next_hops[device].leaf : 0, port);
}

static bool add_route(gp_network *network, size_t plane, gp_port_list route)
{
    const uint32_t destination = address_of(network, route.ids[route.count - 1] ^ 1);
    for (size_t i = 0; i < route.count; i++) {
        gp_port *output = add_port(network, plane, route.ids[i]);
        const bool is_in_table = i > 0 && (!network->routes.next_hops || i + 1 == route.count);
        if (!output || (is_in_table && !gp_switch_set_output(output->owner, destination, output)))
            return false;
    }
    return true;
}

/* `index` is among the switches of all planes. */
static bool add_groups(gp_network *network, size_t index)
{
    const gp_experiment *experiment = &network->experiment;
    const size_t devices = experiment->cluster->device_count;
    const gp_next_hops *hops = &network->routes.next_hops[index % devices];
    const gp_port_list ports = gp_device_ports(experiment->cluster, index % devices);
    const gp_routing routing = gp_system_routing(experiment->system);
    const uint32_t seed = routing == GP_ECMP ? experiment->seed : 0;
    gp_switch *device = &network->switches[index];
    if (!hops->leaf && !hops->group_count)
        return true;
    if (!gp_switch_use_groups(device, &network->engine, hops, ports.count, routing,
                              gp_switch_salt(seed, index)))
        return false;
    for (size_t i = 0; i < hops->member_count; i++) {
        gp_port *output = add_port(network, index / devices, ports.ids[hops->members[i]]);
        if (!output)
            return false;
        gp_switch_set_member(device, hops->members[i], output);
    }
    return true;
}

/* The analysis chooses which route stands for a flow, so the network needs its own copy of them. */
static bool add_choices(gp_network *network)
{
    gp_routes *routes = &network->routes;
    const size_t bytes = routes->port_count * sizeof *routes->ports;
    gp_port_id *ports = gp_engine_allocate(&network->engine, bytes);
    if (!ports)
        return false;
    routes->ports = memcpy(ports, routes->ports, bytes);
    for (size_t i = 0; i < network->plane_count * network->experiment.cluster->device_count; i++)
        if (!add_groups(network, i))
            return false;
    return true;
}

gp_port_id gp_lossy_port(const gp_experiment *experiment, size_t flow)
{
    const gp_port_list route =
        gp_route(experiment->routes, flow, gp_system_source_end(experiment->system) == GP_PEER);
    for (size_t i = 0; i < route.count; i++)
        if (gp_port_cable(experiment->cluster, route.ids[i])->hop.is_long)
            return route.ids[i];
    return GP_NO_INDEX;
}

static gp_job_transport transport_of(const gp_network *network, size_t flow)
{
    const double golden_share = 0.6180339887498949; /* whose multiples spread most evenly */
    const gp_experiment *experiment = &network->experiment;
    gp_job_transport transport = {
        .loss = {experiment->system->loss, .phase = fmod(golden_share * (double)flow, 1),
                 .has_tails = experiment->has_tails},
        .cnp_lane = experiment->system->congestion.uses_dcqcn ? network->lane_count - 1 : 0,
    };
    if (gp_lossy_port(experiment, flow) == GP_NO_INDEX)
        transport.loss.spec.packet_share = transport.loss.spec.bit_error_rate = 0;
    const gp_port_list route = gp_network_route(network, flow, GP_NEAR);
    for (size_t i = 0; i < route.count; i++) {
        const gp_hop hop = gp_port_hop(experiment->cluster, route.ids[i]);
        transport.loss.round_trip_s += 2 * (hop.delay_s + hop.ends[GP_PEER].forwarding_s);
    }
    return transport;
}

static bool add_flow(gp_network *network, size_t index, gp_workload work)
{
    const gp_flow *flow = &network->experiment.flows->items[index];
    const gp_port_list there = gp_network_route(network, index, GP_NEAR);
    const gp_port_list back = gp_network_route(network, index, GP_PEER);
    if (there.count == 0 || back.count == 0)
        return true;
    const gp_port_id ends[GP_ENDS] = {flow->from, flow->to};
    gp_job_place places[GP_ENDS];
    for (int end = 0; end < GP_ENDS; end++)
        places[end] = (gp_job_place){
            add_node(network, ends[end]), .address = address_of(network, ends[end]),
            .first_label = gp_first_label(&work, 2 * index + (size_t)end), .lane = flow->lane};
    if (!places[GP_NEAR].node || !places[GP_PEER].node)
        return false;
    for (size_t plane = 0; plane < network->plane_count; plane++) {
        if (!add_route(network, plane, there) || !add_route(network, plane, back))
            return false;
        for (int end = 0; end < GP_ENDS; end++)
            places[end].ports[plane] = *port_in(network, plane, ends[end]);
    }
    if (flow->rate_limit_bps > 0)
        work.rate_limit_bps = flow->rate_limit_bps / gp_data_qps(&work);
    network->job_count++;
    const gp_job_transport transport = transport_of(network, index);
    return (network->jobs[index] = gp_job_start(&work, places, &transport)) != NULL;
}

gp_status gp_network_start(gp_network *network, const gp_experiment *experiment,
                           const gp_workload *work, gp_error *error)
{
    const size_t planes = gp_port_count(&experiment->system->nodes[GP_NEAR].server);
    *network = (gp_network){.experiment = *experiment,
                            .routes = *experiment->routes,
                            .plane_count = planes,
                            .lane_count = gp_flows_lanes(experiment->flows) +
                                          experiment->system->congestion.uses_dcqcn};
    gp_engine *engine = &network->engine;
    engine->random = experiment->seed;
    const size_t devices = experiment->cluster->device_count;
    network->nodes = gp_engine_allocate(engine, gp_network_node_count(network) * sizeof(gp_node *));
    network->switches = gp_engine_allocate(engine, planes * devices * sizeof(gp_switch));
    network->ports =
        gp_engine_allocate(engine, planes * gp_network_port_count(network) * sizeof(gp_port *));
    network->jobs = gp_engine_allocate(engine, experiment->flows->count * sizeof(gp_job *));
    for (size_t i = 0; i < experiment->flows->count; i++)
        if (engine->state == GP_OUT_OF_MEMORY || !add_flow(network, i, *work))
            return GP_NO_MEMORY(error);
    if (network->routes.next_hops && !add_choices(network))
        return GP_NO_MEMORY(error);
    for (size_t card = 0; card < gp_network_node_count(network); card++)
        if (network->nodes[card])
            gp_prefetch_for_node(network->nodes[card]);
    return GP_OK;
}

gp_status gp_network_run(gp_network *network, gp_ps until_ps, uint64_t most_events, gp_error *error)
{
    enum { EVENTS_PER_CHECK = 1 << 17 }; /* some milliseconds */
    gp_engine *engine = &network->engine;
    uint64_t pause;
    do {
        GP_TRY(gp_progress_check(network->experiment.system->progress, error));
        pause = engine->events_fired + EVENTS_PER_CHECK;
        GP_TRY(gp_engine_run(engine, until_ps, pause < most_events ? pause : most_events, error));
    } while (engine->state == GP_RUNNING && engine->events_fired == pause);
    return GP_OK;
}

void gp_network_free(gp_network *network)
{
    gp_engine_free(&network->engine);
}

uint64_t gp_network_data_packets(const gp_network *network)
{
    uint64_t packets = 0;
    for (size_t card = 0; card < gp_network_node_count(network); card++)
        for (uint32_t i = 0; network->nodes[card] && i < network->nodes[card]->slot_count; i++)
            packets += network->nodes[card]->adapters[i].data_packets;
    return packets;
}
