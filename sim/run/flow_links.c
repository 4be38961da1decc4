#include "sim/run/flow_links.h"

bool gp_flow_links_create(gp_flow_links *links, gp_network *network)
{
    const size_t ports = gp_network_port_count(network);
    *links = (gp_flow_links){
        .ports = gp_engine_allocate(&network->engine, ports * sizeof *links->ports),
        .hop = gp_engine_allocate(&network->engine, ports),
        .has_device =
            gp_engine_allocate(&network->engine, network->experiment.cluster->device_count),
    };
    return links->ports && links->hop && links->has_device;
}

static uint32_t device_of(const gp_network *network, gp_port_id port)
{
    return gp_port_end(network->experiment.cluster, port)->device;
}

static void add(gp_flow_links *links, gp_port_id port, size_t hop)
{
    if (!links->hop[port])
        links->ports[links->count++] = port;
    links->hop[port] = (uint8_t)hop;
}

static void follow_queue_pair(gp_flow_links *links, const gp_network *network, const gp_qp *qp)
{
    const gp_packet packet = {.destination = qp->destination, .flow_label = qp->flow_label};
    uint32_t index = device_of(network, links->ports[0] ^ 1);
    const gp_hop_group *group;
    for (size_t hop = 2; (group = gp_switch_group(&network->switches[index], qp->destination));
         hop++) {
        const uint16_t place = gp_switch_choose(&network->switches[index], group, &packet);
        const gp_port_id port = gp_device_ports(network->experiment.cluster, index).ids[place];
        add(links, port, hop);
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
            add(links, ports.ids[device->next_hops->members[group->first_member + member]],
                links->hop[links->ports[i]] + 1U);
    }
    for (size_t i = 0; i < links->count; i++)
        links->has_device[device_of(network, links->ports[i] ^ 1)] = false;
}

void gp_flow_links_find(gp_flow_links *links, const gp_network *network, size_t flow, int from_end)
{
    while (links->count > 0)
        links->hop[links->ports[--links->count]] = 0;
    const gp_port_list route = gp_network_route(network, flow, from_end);
    const gp_job *job = network->jobs[flow];
    const gp_qp *qps = job->ranks[from_end]->qps;
    add(links, route.ids[0], 1);
    if (!network->routes.next_hops || route.count <= 2) {
        for (size_t i = 1; i < route.count; i++)
            add(links, route.ids[i], i + 1);
    } else if (gp_system_routing(network->experiment.system) == GP_ADAPTIVE) {
        follow_every_hop(links, network, qps->destination);
    } else {
        const size_t count = (size_t)job->work.processes * job->work.qps * job->work.rails;
        for (size_t i = 0; i < count; i += network->plane_count)
            follow_queue_pair(links, network, &qps[i]);
    }
    add(links, route.ids[route.count - 1], route.count);
}

void gp_flow_links_keep_before(gp_flow_links *links, const gp_network *network, gp_port_id port)
{
    const bool spreads = gp_system_routing(network->experiment.system) == GP_ADAPTIVE;
    const uint8_t port_hop = links->hop[port];
    links->has_device[device_of(network, port)] = true;
    for (uint8_t hop = port_hop - 1; hop > 0; hop--)
        for (size_t i = 0; i < links->count; i++)
            if (links->hop[links->ports[i]] == hop)
                links->has_device[device_of(network, links->ports[i])] |=
                    links->has_device[device_of(network, links->ports[i] ^ 1)];
    size_t kept = 0;
    for (size_t i = 0; i < links->count; i++) {
        const gp_port_id link = links->ports[i];
        if (links->hop[link] < port_hop &&
            (spreads || links->has_device[device_of(network, link ^ 1)]))
            links->ports[kept++] = link;
        else
            links->hop[link] = 0;
    }
    links->count = kept;
    links->has_device[device_of(network, port)] = false;
    for (size_t i = 0; i < kept; i++)
        links->has_device[device_of(network, links->ports[i])] = false;
}
