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

/* A path may cross a link twice. */
static link_time holding_time(const gp_system *system, int end, const gp_memory_path *path,
                              const gp_crossing *link, bool reads, bool writes)
{
    link_time total = {0};
    for (const gp_crossing *each = path->crossings; each < path->crossings + path->count; each++) {
        if (each->kind != link->kind || each->index != link->index)
            continue;
        for (int is_write = !reads; is_write <= writes; is_write++) {
            const link_time time = message_link_time(system, end, each, is_write);
            total = (link_time){total.up_s + time.up_s, total.down_s + time.down_s};
        }
    }
    return total;
}

/* What stands for a link on another slot's path, or NULL. A GPU's uplink is the reversed one. */
static const gp_crossing *counterpart(const gp_memory_path *path, const gp_crossing *link)
{
    for (const gp_crossing *each = path->crossings; each < path->crossings + path->count; each++)
        if (each->kind == link->kind &&
            (link->kind != GP_UPLINK || each->is_reversed == link->is_reversed))
            return each;
    return NULL;
}

/* A link of the first slot's path and its counterparts, side by side. Those that are crossed in
 * opposite directions count twice, and a message takes the least time that any path gives it. */
static gp_node_link_bound bound_in_parallel(const gp_system *system, int end,
                                            const gp_crossing *first, bool reads, bool writes)
{
    gp_crossing seen[GP_MAX_NODE_ADAPTERS * GP_MAX_ADAPTER_LINKS];
    uint32_t slots[GP_COUNT(seen)] = {0}, count = 0;
    link_time least = {INFINITY, INFINITY};
    for (uint32_t slot = gp_in_use_of(system).slots[end]; slot-- > 0;) {
        const gp_memory_path path = gp_path_to_buffer(&system->nodes[end], slot);
        const gp_crossing *link = counterpart(&path, first);
        if (!link)
            return (gp_node_link_bound){.messages_hz = INFINITY};
        link_time time = holding_time(system, end, &path, link, reads, writes);
        if (link->is_reversed != first->is_reversed)
            time = (link_time){time.down_s, time.up_s};
        least = (link_time){fmin(least.up_s, time.up_s), fmin(least.down_s, time.down_s)};
        seen[count] = *link;
        uint32_t same = 0;
        while (seen[same].index != link->index || seen[same].is_reversed != link->is_reversed)
            same++;
        slots[same]++;
        count += same == count;
    }
    gp_node_link_bound bound = {count / fmax(least.up_s, least.down_s), *first, count, end,
                                .fewest_slots = slots[0]};
    for (uint32_t i = 0; i < count; i++) {
        bound.fewest_slots = lesser(bound.fewest_slots, slots[i]);
        bound.most_slots = slots[i] > bound.most_slots ? slots[i] : bound.most_slots;
    }
    return bound;
}

gp_node_link_bound gp_node_link_bound_of(const gp_system *system, int end, gp_node_link_kind kind,
                                         bool reads, bool writes)
{
    const gp_memory_path path = gp_path_to_buffer(&system->nodes[end], 0);
    gp_node_link_bound tightest = {.messages_hz = INFINITY};
    for (const gp_crossing *link = path.crossings; link < path.crossings + path.count; link++) {
        if (link->kind != kind)
            continue;
        const gp_node_link_bound bound = bound_in_parallel(system, end, link, reads, writes);
        if (bound.messages_hz < tightest.messages_hz)
            tightest = bound;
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
