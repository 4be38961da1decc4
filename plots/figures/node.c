#include "plots/figures/node.h"

#include <string.h>

#include "sim/present/text/node.h"

enum { ROW_PIXELS = 40, KEY_PIXELS = 30, EDGE_PIXELS = 2, KEY_ENTRIES = 6 };
enum { MEMORY_GAP_PIXELS = 20, BOX_MARGIN_PIXELS = 7, ROOT_PORT_PIXELS = 12 };

/* The template's codes. */
enum { BUSY_BOX, IDLE_BOX, BUFFER_BOX, ROOT_PORT_BOX };
enum { IDLE_LINK, PLAIN_LINK, LOADED_LINK, BINDING_LINK };

static const double WIDTHS[GP_TREE_KINDS] = {
    [GP_TREE_SOCKET] = 22,  [GP_TREE_MEMORY] = 62, [GP_TREE_ROOT_PORT] = 8, [GP_TREE_SWITCH] = 68,
    [GP_TREE_ADAPTER] = 74, [GP_TREE_PORT] = 50,   [GP_TREE_GPU] = 74};

typedef struct drawing {
    const gp_system *system;
    const gp_drawn_ends *ends;
    gp_node_rows rows;
    double left[GP_TREE_KINDS];
    gp_figure figure;
} drawing;

static const gp_tree_part *part_of(const drawing *state, const gp_drawn_part *drawn)
{
    return &state->ends->trees[0]->parts[drawn->place];
}

static double right_of(const drawing *state, gp_tree_kind kind)
{
    return state->left[kind] + WIDTHS[kind];
}

/* The links that have labels share the width that the boxes leave. */
static void place_columns(drawing *state)
{
    bool has_link[GP_TREE_KINDS] = {0};
    for (size_t i = 0; i < state->rows.count; i++) {
        const gp_tree_part *part = part_of(state, &state->rows.parts[i]);
        has_link[part->kind] |= part->link.capacity_bps > 0;
    }
    double spare = GP_FIGURE_WIDTH - 2 * EDGE_PIXELS - WIDTHS[GP_TREE_SOCKET], links = 0;
    for (gp_tree_kind kind = GP_TREE_ROOT_PORT; kind <= GP_TREE_PORT; kind++) {
        spare -= has_link[kind] || kind == GP_TREE_ROOT_PORT ? WIDTHS[kind] : 0;
        links += has_link[kind];
    }
    state->left[GP_TREE_SOCKET] = EDGE_PIXELS;
    double x = right_of(state, GP_TREE_SOCKET);
    state->left[GP_TREE_MEMORY] = x + MEMORY_GAP_PIXELS;
    for (gp_tree_kind kind = GP_TREE_ROOT_PORT; kind <= GP_TREE_PORT; kind++) {
        state->left[kind] = x + (has_link[kind] ? spare / links : 0);
        x = has_link[kind] || kind == GP_TREE_ROOT_PORT ? right_of(state, kind) : x;
    }
    state->left[GP_TREE_GPU] = state->left[GP_TREE_ADAPTER];
}

static gp_text name_of(const gp_tree_part *part, uint32_t copies)
{
    static const char *const NAMES[GP_TREE_KINDS] = {"socket",  "memory", "",   "switch",
                                                     "adapter", "port",   "GPU"};
    const char *name = NAMES[part->kind];
    if (part->kind == GP_TREE_MEMORY || part->kind == GP_TREE_ROOT_PORT)
        return gp_text_of("%s", name);
    if (part->pcie_link > 0)
        return copies > 1 ? gp_text_of("%u × link %u", copies, part->pcie_link + 1)
                          : gp_text_of("PCIe link %u", part->pcie_link + 1);
    if (copies > 1)
        return gp_text_of("%u %s%s", copies, name, part->kind == GP_TREE_SWITCH ? "es" : "s");
    return gp_text_of("%s %u", name, part->number);
}

/* Whether this is a further PCIe link of the adapter that is drawn just above it. */
static bool continues(const drawing *state, const gp_drawn_part *above, const gp_drawn_part *drawn)
{
    const gp_tree_part *a = part_of(state, above), *b = part_of(state, drawn);
    return a->kind == GP_TREE_ADAPTER && b->kind == GP_TREE_ADAPTER && a->number == b->number &&
           above->copies == drawn->copies && above->first_row + above->rows == drawn->first_row;
}

static void add_box(drawing *state, const gp_drawn_part *drawn)
{
    const gp_tree_part *part = part_of(state, drawn);
    const bool is_root_port = part->kind == GP_TREE_ROOT_PORT;
    const double height = ROW_PIXELS * drawn->rows;
    const double margin = is_root_port                   ? (height - ROOT_PORT_PIXELS) / 2
                          : part->kind == GP_TREE_SOCKET ? EDGE_PIXELS
                                                         : BOX_MARGIN_PIXELS;
    const double top = ROW_PIXELS * drawn->first_row;
    GP_FIGURE_ROW(&state->figure, name_of(part, drawn->copies).text, state->left[part->kind],
                  right_of(state, part->kind), top + margin, top + height - margin,
                  part->is_idle        ? IDLE_BOX
                  : is_root_port       ? ROOT_PORT_BOX
                  : part->holds_buffer ? BUFFER_BOX
                                       : BUSY_BOX,
                  part->kind == GP_TREE_SOCKET);
}

static void add_boxes(drawing *state)
{
    gp_figure_block(&state->figure, "parts",
                    "left, right, top, bottom (pixels), state (0 in use, 1 idle, 2 holds the "
                    "buffer, 3 a root port in use), is a socket, name");
    gp_drawn_part adapter = {0}; /* held back, since its box may grow */
    for (size_t i = 0; i < state->rows.count; i++) {
        const gp_drawn_part *drawn = &state->rows.parts[i];
        if (part_of(state, drawn)->kind != GP_TREE_ADAPTER) {
            add_box(state, drawn);
        } else if (continues(state, &adapter, drawn)) {
            adapter.rows += drawn->rows;
        } else {
            if (adapter.rows)
                add_box(state, &adapter);
            adapter = *drawn;
        }
    }
    add_box(state, &adapter);
}

static gp_text capacity_of(const drawing *state, const gp_tree_part *part)
{
    const gp_system *system = state->system;
    const size_t hop = state->ends->ends[0] == GP_NEAR ? 0 : system->hop_count - 1;
    if (part->kind == GP_TREE_PORT)
        return gp_link_text(system->hops[hop].link);
    return part->link.slot.lanes ? gp_slot_text(part->link.slot)
                                 : gp_rate_text(part->link.capacity_bps);
}

/* A socket's link comes down from the socket above, and has its gauge beside it. */
static void add_link(drawing *state, const gp_drawn_part *drawn, gp_tree_kind parent)
{
    enum { SOCKET_GAUGE_PIXELS = 170 };
    const gp_tree_part *part = part_of(state, drawn);
    const bool is_socket = part->kind == GP_TREE_SOCKET;
    double loads[GP_ENDS] = {0};
    int binding_ends = 0;
    bool is_idle = true;
    for (size_t i = 0; i < state->ends->count; i++) {
        const gp_tree_link *link = &state->ends->trees[i]->parts[drawn->place].link;
        loads[i] = gp_busier_load(link);
        binding_ends |= link->binds << i;
        is_idle &= is_socket ? loads[i] == 0 : part->is_idle;
    }
    const int kind = is_idle                        ? IDLE_LINK
                     : part->link.capacity_bps == 0 ? PLAIN_LINK
                     : binding_ends                 ? BINDING_LINK
                                                    : LOADED_LINK;
    const double left = is_socket ? EDGE_PIXELS + WIDTHS[parent] / 2 : right_of(state, parent);
    const double right = !is_socket ? state->left[part->kind]
                         : is_idle  ? left
                                    : left + SOCKET_GAUGE_PIXELS;
    const double row = drawn->first_row + (is_socket ? -0.5 : drawn->rows / 2.0);
    const gp_text capacity = kind >= LOADED_LINK ? capacity_of(state, part) : (gp_text){""};
    GP_FIGURE_ROW(&state->figure,
                  gp_text_of("%s%s", is_socket ? "socket link, " : "", capacity.text).text, left,
                  right, ROW_PIXELS * row, kind, loads[0], loads[state->ends->count - 1],
                  binding_ends, is_socket);
}

static void add_links(drawing *state)
{
    gp_figure_block(&state->figure, "links",
                    "left, right, y (pixels), state (0 idle, 1 without a limit, 2 loaded, 3 the "
                    "bottleneck), the first end's load, the second's, the ends at which it binds "
                    "(a bit each), joins sockets, capacity");
    gp_tree_kind at_depth[GP_TREE_KINDS] = {GP_TREE_SOCKET};
    for (size_t i = 0; i < state->rows.count; i++) {
        const gp_tree_part *part = part_of(state, &state->rows.parts[i]);
        at_depth[part->depth] = part->kind;
        if (part->depth > 0 || part->link.capacity_bps > 0)
            add_link(state, &state->rows.parts[i], at_depth[part->depth ? part->depth - 1 : 0]);
    }
}

gp_figure gp_node_figure(const char *name, const gp_system *system, const gp_drawn_ends *ends)
{
    drawing state = {.system = system, .ends = ends};
    gp_node_rows_find(ends, &state.rows);
    const int height = ROW_PIXELS * state.rows.rows;
    gp_figure *figure = &state.figure;
    *figure = gp_figure_start("node", GP_FIGURE_WIDTH, height + KEY_PIXELS);
    figure->name = name;
    place_columns(&state);
    add_boxes(&state);
    add_links(&state);
    gp_figure_command(figure, "array roles[%zu]; array shades[%zu]", ends->count, ends->count);
    for (size_t i = 0; i < ends->count; i++) {
        gp_figure_element(figure, "roles", i + 1, gp_role_name(system, ends->ends[i]));
        gp_figure_command(figure, "shades[%zu] = %s", i + 1,
                          ends->ends[i] == gp_system_source_end(system) ? "0x0072B2" : "0x009E73");
    }
    gp_figure_make_room_for_key(figure, KEY_ENTRIES, strlen("bottleneck"));
    gp_figure_command(figure, "width = %d; height = %d; key_height = %d; row = %d", GP_FIGURE_WIDTH,
                      height, figure->height - height, ROW_PIXELS);
    return *figure;
}
