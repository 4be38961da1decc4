#include "sim/run/flow_links.h"

bool gp_flow_links_create(gp_flow_links *links, gp_network *network)
{
    const size_t ports = gp_network_port_count(network);
    *links = (gp_flow_links){
        .ports = gp_engine_allocate(&network->engine, ports * sizeof *links->ports),
        .has_port = gp_engine_allocate(&network->engine, ports),
        .has_device =
            gp_engine_allocate(&network->engine, network->experiment.cluster->device_count),
    };
    return links->ports && links->has_port && links->has_device;
}

static uint32_t device_of(const gp_network *network, gp_port_id port)
{
    return gp_port_end(network->experiment.cluster, port)->device;
}

static void add(gp_flow_links *links, gp_port_id port)
{
    if (!links->has_port[port])
        links->ports[links->count++] = port;
    links->has_port[port] = true;
}

static void follow_queue_pair(gp_flow_links *links, const gp_network *network, const gp_qp *qp)
{
    const gp_packet packet = {.destination = qp->destination, .flow_label = qp->flow_label};
    uint32_t index = device_of(network, links->ports[0] ^ 1);
    for (const gp_hop_group *group;
         (group = gp_switch_group(&network->switches[index], packet.destination));) {
        const uint16_t place = gp_switch_choose(&network->switches[index], group, &packet);
        const gp_port_id port = gp_device_ports(network->experiment.cluster, index).ids[place];
        add(links, port);
        index = device_of(network, port ^ 1);
    }
}

static void follow_every_hop(gp_flow_links *links, const gp_network *network, uint32_t destination)
{
    for (size_t i = 0; i < links->count; i++) {
        const uint32_t index = device_of(network, links->ports[i] ^ 1);
        if (links->has_device[index])
            continue;
        links->has_device[index] = true;
        const gp_switch *device = &network->switches[index];
        const gp_hop_group *group = gp_switch_group(device, destination);
        const gp_port_list ports = gp_device_ports(network->experiment.cluster, index);
        for (uint32_t member = 0; group && member < group->count; member++)
            add(links, ports.ids[device->next_hops->members[group->first_member + member]]);
    }
    for (size_t i = 0; i < links->count; i++)
        links->has_device[device_of(network, links->ports[i] ^ 1)] = false;
}

void gp_flow_links_find(gp_flow_links *links, const gp_network *network, size_t flow, int from_end)
{
    while (links->count > 0)
        links->has_port[links->ports[--links->count]] = false;
    const gp_port_list route = gp_network_route(network, flow, from_end);
    const gp_job *job = network->jobs[flow];
    const gp_qp *qps = job->ranks[from_end]->qps;
    add(links, route.ids[0]);
    if (!network->routes.next_hops || route.count <= 2) {
        for (size_t i = 1; i < route.count; i++)
            add(links, route.ids[i]);
    } else if (gp_system_routing(network->experiment.system) == GP_ADAPTIVE) {
        follow_every_hop(links, network, qps->destination);
    } else {
        const size_t count = (size_t)job->work.processes * job->work.qps * job->work.rails;
        for (size_t i = 0; i < count; i += network->plane_count)
            follow_queue_pair(links, network, &qps[i]);
    }
    add(links, route.ids[route.count - 1]);
}

void gp_flow_links_keep_before(gp_flow_links *links, const gp_network *network, uint32_t device)
{
    links->has_device[device] = true;
    for (bool has_grown = true; has_grown;) {
        has_grown = false;
        for (size_t i = links->count; i-- > 0;) {
            bool *leads_there = &links->has_device[device_of(network, links->ports[i])];
            if (!*leads_there && links->has_device[device_of(network, links->ports[i] ^ 1)])
                has_grown = *leads_there = true;
        }
    }
    size_t kept = 0;
    for (size_t i = 0; i < links->count; i++) {
        const gp_port_id port = links->ports[i];
        if ((links->has_port[port] = links->has_device[device_of(network, port ^ 1)]))
            links->ports[kept++] = port;
    }
    links->count = kept;
    links->has_device[device] = false;
    for (size_t i = 0; i < kept; i++)
        links->has_device[device_of(network, links->ports[i])] = false;
}
