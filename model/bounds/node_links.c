#include "model/bounds/node_links.h"

#include <math.h>

static uint32_t lesser(uint32_t a, uint32_t b)
{
    return a < b ? a : b;
}

gp_in_use gp_in_use_of(const gp_system *system)
{
    const uint32_t qps = gp_data_qps(&system->work);
    gp_in_use used = {qps, .ports = lesser(qps, gp_port_count(&system->nodes[GP_NEAR].server))};
    for (int end = 0; end < GP_ENDS; end++) {
        used.adapters[end] = lesser(qps, system->nodes[end].server.adapters);
        used.slots[end] = lesser(qps, gp_slot_count(&system->nodes[end].server));
    }
    return used;
}

uint32_t gp_switch_count(const gp_system *system, int end)
{
    const gp_server_spec *server = &system->nodes[end].server;
    const double present = gp_value_at(&system->settings, GP_SET_SERVER_ADAPTERS, end);
    if (!server->adapters_per_switch)
        return 0;
    return present > 0 ? (uint32_t)ceil(present / server->adapters_per_switch) : server->adapters;
}

/* The time for which one message holds each direction of a link. */
typedef struct link_time {
    double up_s, down_s;
} link_time;

static link_time message_link_time(const gp_system *system, int end, const gp_crossing *crossing,
                                   bool is_write)
{
    const gp_node_spec *node = &system->nodes[end];
    const gp_wire_message message = gp_wire_message_of(&system->work);
    const uint32_t bytes = message.message_bytes, mtu = system->framing.mtu_bytes;
    if (is_write ? gp_fits_in_completion(node, message.verb, bytes)
                 : gp_is_inlined(message.verb, bytes, system->work.inline_bytes))
        return (link_time){0};
    const gp_crossing_cost full = gp_crossing_cost_of(crossing, &node->pcie, mtu, is_write);
    const gp_crossing_cost rest = gp_crossing_cost_of(crossing, &node->pcie, bytes % mtu, is_write);
    const uint32_t packets = bytes / mtu;
    const double with_s = packets * full.with_s + rest.with_s;
    const double against_s = packets * full.against_s + rest.against_s;
    return full.goes_up ? (link_time){with_s, against_s} : (link_time){against_s, with_s};
}

/* The busier direction of the link, which a path may cross twice. */
static double holding_s(const gp_system *system, int end, const gp_memory_path *path,
                        const gp_crossing *link, bool reads, bool writes)
{
    link_time total = {0};
    for (const gp_crossing *each = path->crossings; each < path->crossings + path->count; each++) {
        for (int is_write = !reads; is_write <= writes; is_write++) {
            if (each->kind != link->kind || each->index != link->index)
                continue;
            const link_time time = message_link_time(system, end, each, is_write);
            total = (link_time){total.up_s + time.up_s, total.down_s + time.down_s};
        }
    }
    return fmax(total.up_s, total.down_s);
}

/* Counts the links that stand side by side at one place of the paths; none if the paths differ
 * there. Those that are crossed in opposite directions count twice. */
static gp_node_link_bound count_parallel(const gp_system *system, int end, const gp_crossing *first,
                                         size_t place)
{
    gp_crossing seen[GP_MAX_NODE_ADAPTERS * GP_MAX_ADAPTER_LINKS] = {*first};
    uint32_t slots[GP_COUNT(seen)] = {1};
    gp_node_link_bound links = {.crossing = *first, .count = 1, .end = end};
    for (uint32_t slot = gp_in_use_of(system).slots[end]; slot-- > 1;) {
        const gp_memory_path path = gp_path_to_buffer(&system->nodes[end], slot);
        const size_t at = first->kind == GP_GPU_LINK ? path.count - 1 : place;
        if (at >= path.count || path.crossings[at].kind != first->kind)
            return (gp_node_link_bound){0};
        seen[links.count] = path.crossings[at];
        uint32_t same = 0;
        while (seen[same].index != seen[links.count].index ||
               seen[same].is_reversed != seen[links.count].is_reversed)
            same++;
        slots[same]++;
        links.count += same == links.count;
    }
    links.fewest_slots = slots[0];
    for (uint32_t i = 0; i < links.count; i++) {
        links.fewest_slots = lesser(links.fewest_slots, slots[i]);
        links.most_slots = slots[i] > links.most_slots ? slots[i] : links.most_slots;
    }
    return links;
}

gp_node_link_bound gp_node_link_bound_of(const gp_system *system, int end, gp_node_link_kind kind,
                                         bool reads, bool writes)
{
    const gp_memory_path path = gp_path_to_buffer(&system->nodes[end], 0);
    gp_node_link_bound tightest = {.messages_hz = INFINITY};
    for (size_t i = 0; i < path.count; i++) {
        const gp_crossing *link = &path.crossings[i];
        if (link->kind != kind)
            continue;
        gp_node_link_bound links = count_parallel(system, end, link, i);
        links.messages_hz = links.count / holding_s(system, end, &path, link, reads, writes);
        if (links.count && links.messages_hz < tightest.messages_hz)
            tightest = links;
    }
    return tightest;
}

gp_node_link_bound gp_tightest_node_link(const gp_system *system, gp_node_link_kind kind)
{
    const int source_end = gp_system_source_end(system);
    const bool both = system->work.bidirectional;
    const gp_node_link_bound source = gp_node_link_bound_of(system, source_end, kind, true, both);
    const gp_node_link_bound sink = gp_node_link_bound_of(system, 1 - source_end, kind, both, true);
    return sink.messages_hz < source.messages_hz ? sink : source;
}
