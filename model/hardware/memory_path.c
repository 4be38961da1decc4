#include "model/hardware/memory_path.h"

#include <math.h>

static void add(gp_memory_path *path, gp_crossing crossing)
{
    path->crossings[path->count++] = crossing;
}

uint32_t gp_root_port_of(const gp_server_spec *server, uint32_t slot)
{
    const uint32_t adapter = slot % server->adapters;
    return slot / server->adapters * GP_MAX_NODE_ADAPTERS +
           (server->adapters_per_switch ? adapter / server->adapters_per_switch : adapter);
}

uint32_t gp_socket_of(const gp_server_spec *server, uint32_t slot)
{
    return slot % server->adapters / server->adapters_per_socket;
}

uint32_t gp_other_socket(const gp_server_spec *server, uint32_t socket)
{
    return socket > 0 && (socket ^ 1) >= server->sockets ? socket - 1 : socket ^ 1;
}

static void cross_switch(const gp_server_spec *server, uint32_t root_port, bool is_reversed,
                         gp_memory_path *path)
{
    if (!server->adapters_per_switch)
        return;
    add(path, (gp_crossing){GP_UPLINK, root_port, is_reversed, .slot = server->uplink});
    path->latency_s += server->switch_latency_s;
}

static void cross_sockets(const gp_node_spec *node, uint32_t slot, gp_memory_path *path)
{
    const uint32_t socket = gp_socket_of(&node->server, slot);
    const uint32_t other = gp_other_socket(&node->server, socket);
    const double rate_bps = node->host.socket_rate_bps;
    add(path, (gp_crossing){GP_SOCKET_LINK, socket > other ? socket : other, socket > other,
                            .read_bps = rate_bps, .write_bps = rate_bps});
    path->latency_s += node->host.socket_latency_s;
}

/* A process that uses a GPU is taken to keep its host memory in the adapter's socket. */
gp_memory_path gp_path_to_queues(const gp_node_spec *node, uint32_t slot)
{
    gp_memory_path path = {.latency_s = node->host.memory_latency_s};
    const uint32_t root_port = gp_root_port_of(&node->server, slot);
    cross_switch(&node->server, root_port, false, &path);
    if (node->host.ordered_write_bps > 0)
        add(&path, (gp_crossing){GP_ORDERED_WRITES, root_port, .read_bps = INFINITY,
                                 .write_bps = node->host.ordered_write_bps});
    if (node->buffer.placement == GP_SYS && !node->buffer.gpus)
        cross_sockets(node, slot, &path);
    return path;
}

/* The GPU that an adapter uses. */
typedef struct gpu_place {
    uint32_t index, root_port;
    gp_placement distance;
} gpu_place;

/* The root port of the switch that is so far from an adapter's. A socket whose adapters are all
 * under one switch gets a second for the GPUs, numbered after those of the adapters. */
static uint32_t root_port_at(const gp_server_spec *server, uint32_t own, gp_placement distance)
{
    if (distance <= GP_PXB || !server->adapters_per_switch)
        return own;
    const uint32_t switches = server->adapters_per_socket / server->adapters_per_switch;
    const uint32_t socket = own / switches;
    if (distance == GP_SYS)
        return gp_other_socket(server, socket) * switches + own % switches;
    return switches == 1 ? server->sockets + socket : socket * switches + (own + 1) % switches;
}

/* `placement` holds for the first adapter that uses a GPU. Those that share it may be further. */
static gpu_place find_gpu(const gp_node_spec *node, uint32_t slot)
{
    const gp_server_spec *server = &node->server;
    const uint32_t adapter = slot % server->adapters;
    const uint32_t gpus =
        node->buffer.gpus < server->adapters ? node->buffer.gpus : server->adapters;
    const uint32_t index = adapter * gpus / server->adapters;
    const uint32_t first = (index * server->adapters + gpus - 1) / gpus;
    gpu_place gpu = {index, .distance = node->buffer.placement};
    gpu.root_port = root_port_at(server, gp_root_port_of(server, first), gpu.distance);
    if (gp_socket_of(server, adapter) != gp_socket_of(server, first))
        gpu.distance = GP_SYS;
    else if (gpu.distance <= GP_PXB && gp_root_port_of(server, adapter) != gpu.root_port)
        gpu.distance = GP_NODE;
    return gpu;
}

static gp_crossing peer_to_peer(const gp_node_spec *node, uint32_t slot, gp_placement distance)
{
    const gp_host_spec *host = &node->host;
    const bool is_far = distance == GP_SYS;
    return (gp_crossing){
        GP_PEER_TO_PEER, gp_root_port_of(&node->server, slot),
        .read_bps = fmin(host->p2p_read_bps, is_far ? host->p2p_far_read_bps : INFINITY),
        .write_bps = fmin(host->p2p_write_bps, is_far ? host->p2p_far_write_bps : INFINITY)};
}

/* Staged data crosses the same links on its way through host memory, in a pipeline, but is no
 * peer-to-peer traffic, and the adapter waits only for the host. */
gp_memory_path gp_path_to_buffer(const gp_node_spec *node, uint32_t slot)
{
    const gp_buffer_spec *buffer = &node->buffer;
    const gp_server_spec *server = &node->server;
    const gp_memory_path to_host = gp_path_to_queues(node, slot);
    if (!buffer->gpus)
        return to_host;
    const gpu_place gpu = find_gpu(node, slot);
    gp_memory_path path = {.latency_s = buffer->gpu_latency_s};
    if (buffer->is_staged) {
        path = to_host;
    } else if (gpu.distance > GP_PXB || server->has_acs) {
        cross_switch(server, gp_root_port_of(server, slot), false, &path);
        add(&path, peer_to_peer(node, slot, gpu.distance));
    } else {
        path.latency_s += server->switch_latency_s;
    }
    if (gpu.distance == GP_SYS)
        cross_sockets(node, slot, &path);
    if (buffer->is_staged || path.count)
        cross_switch(server, gpu.root_port, true, &path);
    add(&path, (gp_crossing){GP_GPU_LINK, gpu.index, true, .slot = buffer->gpu_slot});
    if (buffer->is_staged)
        path.latency_s = to_host.latency_s;
    return path;
}

gp_crossing_cost gp_crossing_cost_of(const gp_crossing *crossing, const gp_pcie *pcie,
                                     uint32_t bytes, bool is_write)
{
    const bool goes_up = is_write != crossing->is_reversed || crossing->kind == GP_PEER_TO_PEER;
    if (!crossing->slot.lanes)
        return (gp_crossing_cost){
            goes_up, .with_s = 8.0 * bytes / (is_write ? crossing->write_bps : crossing->read_bps)};
    gp_pcie link = *pcie;
    link.trained = crossing->slot;
    const gp_pcie_cost cost = (is_write ? gp_pcie_write_cost : gp_pcie_read_cost)(&link, bytes);
    const double byte_s = 8 / gp_slot_data_bps(crossing->slot);
    return (gp_crossing_cost){goes_up, cost.with_bytes * byte_s, cost.against_bytes * byte_s};
}
