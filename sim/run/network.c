#include "sim/run/network.h"

#include "sim/run/prefetch.h"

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
    if (cluster->devices[device].is_switch)
        gp_switch_attach(&network->switches[plane * cluster->device_count + device], port);
    else
        gp_port_make_adapters(port);
}

/* Timers that are due together fire in the order they were made. So a cable is laid from the end
 * that the traffic reaches first, and how the cluster happens to list it changes no result. */
static bool add_cable(gp_network *network, size_t plane, gp_port_id first)
{
    const gp_cluster *cluster = network->experiment.cluster;
    const gp_hop hop = gp_port_hop(cluster, first);
    const gp_port_timers *timers[GP_ENDS];
    for (gp_port_id side = 0; side < GP_ENDS; side++)
        timers[side] = gp_port_device(cluster, first ^ side)->is_switch ? &GP_SWITCH_PORT_TIMERS
                                                                        : &GP_ADAPTER_PORT_TIMERS;
    gp_port *port =
        gp_cable_create(&network->engine, &network->wires, &hop,
                        &network->experiment.system->framing, network->lane_count, timers);
    for (gp_port_id side = 0; port && side < GP_ENDS; side++)
        attach(network, plane, first ^ side, side ? port->far : port);
    return port != NULL;
}

static bool add_route(gp_network *network, size_t plane, gp_port_list route)
{
    const gp_port_id destination = route.ids[route.count - 1] ^ 1;
    for (size_t i = 0; i < route.count; i++) {
        if (!*port_in(network, plane, route.ids[i]) && !add_cable(network, plane, route.ids[i]))
            return false;
        gp_port *output = *port_in(network, plane, route.ids[i]);
        if (i > 0 && !gp_switch_set_output(output->owner, destination, output))
            return false;
    }
    return true;
}

static bool add_flow(gp_network *network, size_t index, gp_workload work)
{
    const gp_flow *flow = &network->experiment.flows->items[index];
    const gp_port_list there = gp_network_route(network, index, GP_NEAR);
    const gp_port_list back = gp_network_route(network, index, GP_PEER);
    if (there.count == 0 || back.count == 0)
        return true;
    gp_job_place places[GP_ENDS] = {
        {add_node(network, flow->from), .address = flow->from, .lane = flow->lane},
        {add_node(network, flow->to), .address = flow->to, .lane = flow->lane},
    };
    if (!places[GP_NEAR].node || !places[GP_PEER].node)
        return false;
    for (size_t plane = 0; plane < network->plane_count; plane++) {
        if (!add_route(network, plane, there) || !add_route(network, plane, back))
            return false;
        for (int end = 0; end < GP_ENDS; end++)
            places[end].ports[plane] = *port_in(network, plane, places[end].address);
    }
    if (flow->rate_limit_bps > 0)
        work.rate_limit_bps = flow->rate_limit_bps / gp_data_qps(&work);
    network->job_count++;
    return (network->jobs[index] = gp_job_start(&work, places)) != NULL;
}

gp_status gp_network_start(gp_network *network, const gp_experiment *experiment,
                           const gp_workload *work, gp_error *error)
{
    const size_t planes = gp_port_count(&experiment->system->nodes[GP_NEAR].server);
    *network = (gp_network){.experiment = *experiment,
                            .plane_count = planes,
                            .lane_count = gp_flows_lanes(experiment->flows)};
    gp_engine *engine = &network->engine;
    const size_t devices = experiment->cluster->device_count;
    network->nodes = gp_engine_allocate(engine, gp_network_node_count(network) * sizeof(gp_node *));
    network->switches = gp_engine_allocate(engine, planes * devices * sizeof(gp_switch));
    network->ports =
        gp_engine_allocate(engine, planes * gp_network_port_count(network) * sizeof(gp_port *));
    network->jobs = gp_engine_allocate(engine, experiment->flows->count * sizeof(gp_job *));
    for (size_t i = 0; i < experiment->flows->count; i++)
        if (engine->state == GP_OUT_OF_MEMORY || !add_flow(network, i, *work))
            return GP_NO_MEMORY(error);
    for (size_t card = 0; card < gp_network_node_count(network); card++)
        if (network->nodes[card])
            gp_prefetch_for_node(network->nodes[card]);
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
