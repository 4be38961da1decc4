#include "sim/study/node/tree.h"

#include <assert.h>
#include <math.h>
#include <string.h>

#define ALIKE_LOAD 0.02 /* links of the binding kind that are this near the busiest bind too */

enum { NO_PLACE = GP_MAX_TREE_PARTS };

/* Queue pairs take turns, which a shorter batch shares out unevenly. */
enum { LEAST_PACKETS = 50000 };

/* While a tree grows, a socket's or switch's number is the one that paths know it by. */
typedef struct builder {
    const gp_system *system;
    int end;
    const gp_node_spec *node;
    const gp_node_loads *loads;
    gp_server_spec whole; /* with the adapters that are not in use */
    gp_node_tree *tree;
} builder;

size_t gp_tree_after(const gp_node_tree *tree, size_t place)
{
    size_t after = place + 1;
    while (after < tree->count && tree->parts[after].depth > tree->parts[place].depth)
        after++;
    return after;
}

double gp_busier_load(const gp_tree_link *link)
{
    return fmax(link->load.up, link->load.down);
}

static size_t find(const gp_node_tree *tree, gp_tree_kind kind, uint32_t number)
{
    for (size_t i = 0; i < tree->count; i++)
        if (tree->parts[i].kind == kind && tree->parts[i].number == number)
            return i;
    return NO_PLACE;
}

/* As the parent's last child, and idle. Parts that come later in the list move. */
static size_t add(gp_node_tree *tree, size_t parent, gp_tree_kind kind, uint32_t number)
{
    assert(tree->count < GP_MAX_TREE_PARTS);
    const size_t place = parent == NO_PLACE ? tree->count : gp_tree_after(tree, parent);
    const uint32_t depth = parent == NO_PLACE ? 0 : tree->parts[parent].depth + 1;
    memmove(&tree->parts[place + 1], &tree->parts[place],
            (tree->count++ - place) * sizeof *tree->parts);
    tree->parts[place] = (gp_tree_part){kind, depth, number, .is_idle = true};
    return place;
}

static gp_tree_link pcie_link(gp_slot slot, gp_limit limit, gp_link_load load)
{
    return (gp_tree_link){gp_slot_data_bps(slot), slot, limit, load, false};
}

static size_t find_or_add_socket(const builder *state, uint32_t number)
{
    gp_node_tree *tree = state->tree;
    for (uint32_t next = 0; next <= number; next++) {
        if (find(tree, GP_TREE_SOCKET, next) != NO_PLACE)
            continue;
        const size_t socket = add(tree, NO_PLACE, GP_TREE_SOCKET, next);
        add(tree, socket, GP_TREE_MEMORY, next);
        /* The first socket's adapters write "up" the link, and so towards the second. */
        const gp_link_load load = state->loads->links[GP_SOCKET_LINK][next];
        if (next > gp_other_socket(&state->whole, next))
            tree->parts[socket].link =
                (gp_tree_link){state->node->host.socket_rate_bps, .limit = GP_LIMIT_SOCKET_LINK,
                               .load = {load.down, load.up}};
    }
    return find(tree, GP_TREE_SOCKET, number);
}

/* What a device hangs from: the switch on that root port, or a root port of its own. */
static size_t add_attachment(const builder *state, uint32_t socket, uint32_t root_port,
                             bool is_switched)
{
    gp_node_tree *tree = state->tree;
    size_t place = is_switched ? find(tree, GP_TREE_SWITCH, root_port) : NO_PLACE;
    if (place != NO_PLACE)
        return place;
    place = add(tree, find_or_add_socket(state, socket), GP_TREE_ROOT_PORT, root_port);
    if (!is_switched)
        return place;
    place = add(tree, place, GP_TREE_SWITCH, root_port);
    tree->parts[place].link =
        pcie_link(state->whole.uplink, GP_LIMIT_UPLINK, state->loads->links[GP_UPLINK][root_port]);
    return place;
}

static void add_ports(const builder *state, size_t place, uint32_t adapter)
{
    const gp_system *system = state->system;
    const gp_server_spec *server = &state->node->server;
    const gp_hop *hop = &system->hops[state->end == GP_NEAR ? 0 : system->hop_count - 1];
    for (uint32_t number = 0; number < server->ports; number++) {
        const uint32_t index = number * server->adapters + adapter;
        gp_tree_part *port = &state->tree->parts[add(state->tree, place, GP_TREE_PORT, number)];
        port->is_idle = index >= gp_data_qps(&system->work);
        port->link = (gp_tree_link){hop->rate_bps, .limit = GP_LIMIT_WIRE,
                                    .load = state->loads->ports[index]};
    }
}

static void add_adapter(const builder *state, uint32_t adapter, uint32_t link)
{
    const gp_server_spec *whole = &state->whole;
    const uint32_t place_in_whole = link * whole->adapters + adapter;
    const size_t parent =
        add_attachment(state, gp_socket_of(whole, place_in_whole),
                       gp_root_port_of(whole, place_in_whole), whole->adapters_per_switch > 0);
    const size_t place = add(state->tree, parent, GP_TREE_ADAPTER, adapter);
    const uint32_t adapters = state->node->server.adapters, slot = link * adapters + adapter;
    const bool is_source = state->end == gp_system_source_end(state->system);
    gp_tree_part *part = &state->tree->parts[place];
    part->pcie_link = link;
    part->is_idle = adapter >= adapters || slot >= gp_data_qps(&state->system->work);
    part->link =
        pcie_link(state->node->pcie.trained, is_source ? GP_LIMIT_SOURCE_PCIE : GP_LIMIT_SINK_PCIE,
                  part->is_idle ? (gp_link_load){0} : state->loads->slots[slot]);
    if (link == 0 && adapter < adapters)
        add_ports(state, place, adapter);
}

static const gp_crossing *last_of_kind(const gp_memory_path *path, gp_node_link_kind kind)
{
    for (size_t i = path->count; i-- > 0;)
        if (path->crossings[i].kind == kind)
            return &path->crossings[i];
    return NULL;
}

static uint32_t socket_reached(const builder *state, uint32_t slot, const gp_memory_path *path)
{
    const uint32_t own = gp_socket_of(&state->node->server, slot);
    return last_of_kind(path, GP_SOCKET_LINK) ? gp_other_socket(&state->whole, own) : own;
}

/* The first slot that uses a GPU says where it is. */
static void reach_gpu(const builder *state, uint32_t slot, const gp_memory_path *path, bool is_used)
{
    const gp_crossing *link = last_of_kind(path, GP_GPU_LINK);
    const gp_crossing *uplink = last_of_kind(path, GP_UPLINK);
    if (!link || find(state->tree, GP_TREE_GPU, link->index) != NO_PLACE)
        return;
    const uint32_t root_port = uplink ? uplink->index : gp_root_port_of(&state->node->server, slot);
    const bool is_switched = state->whole.adapters_per_switch > 0;
    const size_t parent = add_attachment(state, socket_reached(state, slot, path),
                                         is_switched ? root_port : NO_PLACE, is_switched);
    gp_tree_part *gpu = &state->tree->parts[add(state->tree, parent, GP_TREE_GPU, link->index)];
    gpu->is_idle = !is_used;
    gpu->holds_buffer = is_used;
    gpu->link =
        pcie_link(link->slot, GP_LIMIT_GPU_LINK, state->loads->links[GP_GPU_LINK][link->index]);
}

/* Reads and writes share a root port's time with a GPU, so data both ways gets less each way. */
static double root_capacity_bps(const builder *state, const gp_crossing *crossing)
{
    if (crossing->kind == GP_ORDERED_WRITES)
        return crossing->write_bps;
    if (state->system->work.bidirectional)
        return 1 / (1 / crossing->read_bps + 1 / crossing->write_bps);
    return state->end == gp_system_source_end(state->system) ? crossing->read_bps
                                                             : crossing->write_bps;
}

/* A root port that has two limits shows the fuller. */
static void cross_root_complex(const builder *state, const gp_crossing *crossing)
{
    if (!crossing)
        return;
    gp_tree_link *link =
        &state->tree->parts[find(state->tree, GP_TREE_ROOT_PORT, crossing->index)].link;
    const double busy = state->loads->links[crossing->kind][crossing->index].up;
    const gp_system *system = state->system;
    const bool is_source = state->end == gp_system_source_end(system);
    const bool is_peer = crossing->kind == GP_PEER_TO_PEER, both = system->work.bidirectional;
    if (link->capacity_bps == 0 || busy > gp_busier_load(link))
        *link = (gp_tree_link){root_capacity_bps(state, crossing),
                               .limit = gp_node_link_limit(crossing->kind),
                               .load = {!is_peer || both || !is_source ? busy : 0,
                                        is_peer && (both || is_source) ? busy : 0}};
}

static void follow_slot(const builder *state, uint32_t slot)
{
    const gp_buffer_spec *buffer = &state->node->buffer;
    const gp_memory_path to_buffer = gp_path_to_buffer(state->node, slot);
    const gp_memory_path to_queues = gp_path_to_queues(state->node, slot);
    const bool is_used = slot < gp_data_qps(&state->system->work);
    reach_gpu(state, slot, &to_buffer, is_used);
    if (!is_used)
        return;
    cross_root_complex(state, last_of_kind(&to_buffer, GP_PEER_TO_PEER));
    cross_root_complex(state, last_of_kind(&to_buffer, GP_ORDERED_WRITES));
    const size_t socket = find_or_add_socket(state, socket_reached(state, slot, &to_queues));
    gp_tree_part *memory = &state->tree->parts[socket + 1];
    memory->is_idle = false;
    memory->holds_buffer = !buffer->gpus || buffer->is_staged;
}

static size_t count_within(const gp_node_tree *tree, size_t first, size_t after, gp_tree_kind kind)
{
    size_t count = 0;
    for (size_t i = first; i < after; i++)
        count += tree->parts[i].kind == kind;
    return count;
}

/* Under the switch, or on a root port of the socket, that has the fewest so far. */
static void add_idle_gpu(const builder *state, gp_tree_kind parent_kind)
{
    gp_node_tree *tree = state->tree;
    size_t parent = NO_PLACE, fewest = SIZE_MAX;
    for (size_t i = 0; i < tree->count; i++) {
        const bool is_for_further_link = i + 1 < tree->count && tree->parts[i + 1].pcie_link > 0;
        if (tree->parts[i].kind != parent_kind || is_for_further_link)
            continue;
        const size_t gpus = count_within(tree, i, gp_tree_after(tree, i), GP_TREE_GPU);
        parent = gpus < fewest ? i : parent;
        fewest = gpus < fewest ? gpus : fewest;
    }
    if (parent_kind == GP_TREE_SOCKET)
        parent = add(tree, parent, GP_TREE_ROOT_PORT, NO_PLACE);
    add(tree, parent, GP_TREE_GPU, NO_PLACE);
}

/* A GPU that shares the host's memory is not on the PCIe tree. */
static void add_idle_gpus(const builder *state, const gp_catalogue *catalogue)
{
    const gp_settings *settings = &state->system->settings;
    const gp_setting name = gp_setting_at(GP_SET_GPU, state->end);
    const gp_part *gpu = NULL;
    if (gp_value_at(settings, GP_SET_GPU_SHARES_MEMORY, state->end) != 0 ||
        (gp_settings_has(settings, name) &&
         gp_catalogue_find(catalogue, GP_PART_GPU, gp_settings_name(settings, name), &gpu, NULL) ==
             GP_OK &&
         gp_part_number(catalogue, gpu, GP_SET_GPU_SHARES_MEMORY) != 0))
        return;
    const bool is_switched = state->whole.adapters_per_switch > 0 &&
                             gp_value_at(settings, GP_SET_SERVER_PLACEMENT, state->end) <= GP_PXB;
    const size_t present = (size_t)gp_value_at(settings, GP_SET_SERVER_GPUS, state->end);
    for (size_t i = count_within(state->tree, 0, state->tree->count, GP_TREE_GPU); i < present; i++)
        add_idle_gpu(state, is_switched ? GP_TREE_SWITCH : GP_TREE_SOCKET);
}

/* Numbers the parts in the order of the tree, and wakes those that have a busy part under them. */
static void finish(gp_node_tree *tree)
{
    uint32_t counts[GP_TREE_KINDS] = {0};
    for (size_t i = 0; i < tree->count; i++) {
        gp_tree_part *part = &tree->parts[i];
        if (part->kind != GP_TREE_ADAPTER && part->kind != GP_TREE_PORT)
            part->number = counts[part->kind]++;
        for (size_t under = gp_tree_after(tree, i); --under > i;)
            part->is_idle &= tree->parts[under].is_idle;
    }
}

static void mark_binding(gp_node_tree *tree, gp_limit limit)
{
    double most = 0;
    for (const gp_tree_part *part = tree->parts; part < tree->parts + tree->count; part++)
        if (part->link.limit == limit)
            most = fmax(most, gp_busier_load(&part->link));
    for (gp_tree_part *part = tree->parts; most > 0 && part < tree->parts + tree->count; part++)
        part->link.binds =
            part->link.limit == limit && gp_busier_load(&part->link) >= (1 - ALIKE_LOAD) * most;
}

/* Where a link beyond the slot is full at both ends, the one that the loss breakdown names. */
static int binding_end(const gp_prediction *prediction)
{
    const gp_cause cause = prediction->cause;
    if (!gp_limit_is_node_link(cause.limit))
        return cause.end;
    const gp_node_link_bound link =
        gp_tightest_node_link(&prediction->system, gp_limit_node_link(cause.limit));
    return link.count ? link.end : cause.end;
}

static void build(builder *state, const gp_catalogue *catalogue)
{
    const gp_server_spec *server = &state->node->server;
    const double present =
        gp_value_at(&state->system->settings, GP_SET_SERVER_ADAPTERS, state->end);
    state->whole = *server;
    state->whole.adapters = (uint32_t)fmax(server->adapters, present);
    state->tree->count = 0;
    find_or_add_socket(state, server->sockets ? server->sockets - 1 : 0);
    for (uint32_t adapter = 0; adapter < state->whole.adapters; adapter++)
        for (uint32_t link = 0; link < server->pcie_links; link++)
            add_adapter(state, adapter, link);
    for (uint32_t slot = 0; slot < gp_slot_count(server); slot++)
        follow_slot(state, slot);
    add_idle_gpus(state, catalogue);
    finish(state->tree);
}

gp_status gp_node_trees_find(const gp_catalogue *catalogue, const gp_prediction *prediction,
                             gp_node_tree trees[GP_ENDS], gp_error *error)
{
    const gp_system *system = &prediction->system;
    if (system->work.pattern == GP_COLLECTIVE) { /* its loads differ from node to node */
        trees[GP_NEAR] = trees[GP_PEER] = (gp_node_tree){0};
        return GP_OK;
    }
    const gp_limit limit = prediction->cause.limit;
    const double goodput_bps = prediction->estimate[GP_GOODPUT].value;
    gp_node_loads loads[GP_ENDS] = {{.goodput_bps = goodput_bps}, {.goodput_bps = goodput_bps}};
    const gp_in_use *used = &prediction->bounds.used;
    const bool is_dealt = used->ports > 1 || used->slots[GP_NEAR] > 1 || used->slots[GP_PEER] > 1;
    gp_run_length length = {is_dealt ? LEAST_PACKETS : 0, .node_loads = loads};
    GP_TRY(gp_simulate_metric(system, GP_GOODPUT, &length, &(double){0}, error));
    for (int end = 0; end < GP_ENDS; end++) {
        build(&(builder){system, end, &system->nodes[end], &loads[end], .tree = &trees[end]},
              catalogue);
        if (limit == GP_LIMIT_WIRE || end == binding_end(prediction))
            mark_binding(&trees[end], limit);
    }
    return GP_OK;
}

bool gp_node_trees_matter(const gp_system *system, const gp_node_tree trees[GP_ENDS])
{
    bool matters = false;
    for (int end = 0; end < GP_ENDS; end++) {
        const gp_node_tree *tree = &trees[end];
        matters |= gp_path_to_buffer(&system->nodes[end], 0).count > 0 ||
                   count_within(tree, 0, tree->count, GP_TREE_ADAPTER) > 1 ||
                   count_within(tree, 0, tree->count, GP_TREE_PORT) > 1;
    }
    return matters && system->work.pattern != GP_COLLECTIVE;
}
