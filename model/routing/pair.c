#include "model/routing/pair.h"

#include "model/cluster/build.h"

static gp_status add_devices(gp_cluster *cluster, const gp_system *system, gp_error *error)
{
    GP_TRY(gp_cluster_add_adapter(cluster, "client", GP_NO_INDEX, error));
    for (size_t i = 1; i < system->hop_count; i++)
        GP_TRY(gp_cluster_add_switch(cluster, gp_text_of("switch%zu", i - 1).text, error));
    GP_TRY(gp_cluster_add_adapter(cluster, "server", GP_NO_INDEX, error));
    gp_device_card(cluster, cluster->devices)->node = &system->nodes[GP_NEAR];
    gp_device_card(cluster, &cluster->devices[system->hop_count])->node = &system->nodes[GP_PEER];
    return GP_OK;
}

gp_status gp_pair_create(gp_pair *pair, const gp_system *system, gp_error *error)
{
    *pair = (gp_pair){0};
    gp_cluster *cluster = &pair->cluster;
    GP_TRY(add_devices(cluster, system, error));
    for (uint32_t i = 0; i < system->hop_count; i++) {
        const gp_cable cable = {.ends = {{i, i ? 2 : 1, 0}, {i + 1, 1, 0}}, .hop = system->hops[i]};
        GP_TRY(gp_cluster_add_cable(cluster, &cable, error));
    }
    GP_TRY(gp_cluster_finish(cluster, error));
    const gp_flow flow = {.from = 0, .to = (gp_port_id)(2 * system->hop_count - 1)};
    GP_TRY(gp_flows_add(&pair->flows, cluster, flow, error));
    return gp_routes_find(cluster, &pair->flows, GP_STATIC, &pair->routes, error);
}

void gp_pair_free(gp_pair *pair)
{
    gp_routes_free(&pair->routes);
    gp_flows_free(&pair->flows);
    gp_cluster_free(&pair->cluster);
}

static gp_node_spec node_at(const gp_cluster *cluster, gp_port_id port)
{
    return *gp_device_card(cluster, gp_port_device(cluster, port))->node;
}

gp_system gp_route_path(const gp_cluster *cluster, gp_port_list route, const gp_system *system)
{
    gp_system path = *system;
    path.nodes[GP_NEAR] = node_at(cluster, route.ids[0]);
    path.nodes[GP_PEER] = node_at(cluster, route.ids[route.count - 1] ^ 1);
    path.hop_count = route.count < GP_MAX_HOPS ? route.count : GP_MAX_HOPS;
    path.longest_hop = (path.hop_count - 1) / 2;
    for (size_t i = 0; i < route.count; i++) {
        const gp_hop hop = gp_port_hop(cluster, route.ids[i]);
        if (i < GP_MAX_HOPS)
            path.hops[i] = hop;
        else
            path.hops[GP_MAX_HOPS - 1].ends[GP_PEER].forwarding_s +=
                hop.delay_s + hop.ends[GP_PEER].forwarding_s;
    }
    return path;
}

void gp_path_from_port(gp_system *path, const gp_cluster *cluster, gp_port_id port)
{
    path->hops[0] = path->hops[1] = gp_port_hop(cluster, port);
    path->hop_count = path->hops[0].ends[GP_PEER].forwarding_s > 0 ? 2 : 1;
    path->longest_hop = 0;
}
