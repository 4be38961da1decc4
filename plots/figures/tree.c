#include "plots/figures/tree.h"

#include <math.h>

#include "sim/present/text/purchase.h"

enum { NAMES_PIXELS = 98, GAP_PIXELS = 20, TIER_PIXELS = 72, TOP_PIXELS = 18, FOOT_PIXELS = 32 };
enum { BOX_HEIGHT = 14, NODE_WIDTH = 34, SWITCH_WIDTH = 26 };
enum { NODES, LEAVES, SPINES, CORES, ROWS };
enum { MOST_IN_A_ROW = 24, ALL_PLACES = 8 };

/* As the template knows them. A leaf's and its cables' is the number of their rail. */
enum { POD_SHADE = -3, NODE_SHADE, SWITCH_SHADE };
enum { CENTRED, ROW_NAME, TIER_NAME };

#define LEFT_OUT UINT32_MAX

typedef struct span {
    double left, width;
} span;

typedef struct place {
    uint32_t index; /* in its row of the whole tree; or LEFT_OUT */
    span at;
} place;

typedef struct drawing {
    const gp_tree_size *tree;
    gp_figure figure;
    place places[ROWS][MOST_IN_A_ROW];
    size_t counts[ROWS];
    span sides[2]; /* of the first and the last group of nodes */
    size_t side_count;
} drawing;

static double middle(span at)
{
    return at.left + at.width / 2;
}

static double row_y(const drawing *state, int row)
{
    return TOP_PIXELS + TIER_PIXELS * (double)((int)state->tree->levels - row);
}

static void add_place(drawing *state, int row, uint32_t index, span at)
{
    state->places[row][state->counts[row]++] = (place){index, at};
}

/* Of more than `most`, the first few and the last are drawn. */
static void spread(drawing *state, int row, uint32_t first, uint32_t count, uint32_t most,
                   span over)
{
    const uint32_t shown = count < most ? count : most;
    for (uint32_t i = 0; i < shown; i++) {
        const uint32_t index = i + 1 == shown                   ? first + count - 1
                               : i + 2 == shown && count > most ? LEFT_OUT
                                                                : first + i;
        add_place(state, row, index,
                  (span){over.left + over.width * i / shown, over.width / shown});
    }
}

static void place_side(drawing *state, uint32_t group, uint32_t pod, span over)
{
    const gp_tree_size *tree = state->tree;
    const uint32_t first = group * tree->nodes_per_leaf, left = tree->need.nodes - first;
    const uint32_t room = ALL_PLACES / (uint32_t)state->side_count;
    spread(state, NODES, first, left < tree->nodes_per_leaf ? left : tree->nodes_per_leaf, room,
           over);
    spread(state, LEAVES, group * tree->leaves_per_group, tree->leaves_per_group, ALL_PLACES, over);
    if (tree->levels == 3 && state->side_count == 2)
        spread(state, SPINES, pod * tree->spines_per_pod, tree->spines_per_pod, room, over);
}

/* Cores are numbered by the spine of the first pod that they hang from. */
static void place_cores(drawing *state, span whole)
{
    const gp_tree_size *tree = state->tree;
    spread(state, CORES, 0, tree->spines_per_pod, ALL_PLACES / 2, whole);
    const size_t count = state->counts[CORES];
    place planes[ALL_PLACES];
    for (size_t i = 0; i < count; i++)
        planes[i] = state->places[CORES][i];
    state->counts[CORES] = 0;
    for (const place *plane = planes; plane < planes + count; plane++) {
        const span inner = {plane->at.left + 0.1 * plane->at.width, 0.8 * plane->at.width};
        if (plane->index == LEFT_OUT)
            add_place(state, CORES, LEFT_OUT, inner);
        else
            spread(state, CORES, plane->index * tree->cores_per_spine, tree->cores_per_spine, 3,
                   inner);
    }
}

static void place_all(drawing *state)
{
    const gp_tree_size *tree = state->tree;
    const uint32_t groups = tree->leaves / tree->leaves_per_group;
    const span whole = {NAMES_PIXELS, GP_FIGURE_WIDTH - NAMES_PIXELS - 4};
    const double half = (whole.width - GAP_PIXELS) / 2;
    state->side_count = groups > 1 ? 2 : 1;
    state->sides[0] = groups > 1 ? (span){whole.left, half} : whole;
    state->sides[1] = (span){whole.left + half + GAP_PIXELS, half};
    place_side(state, 0, 0, state->sides[0]);
    for (int row = NODES; row <= SPINES; row++)
        if (row == SPINES ? tree->pods > 2 : groups > 2)
            add_place(state, row, LEFT_OUT, whole);
    if (groups > 1)
        place_side(state, groups - 1, tree->pods - 1, state->sides[1]);
    if (tree->levels == 2 || groups == 1)
        spread(state, SPINES, 0, tree->spines, ALL_PLACES, whole);
    if (tree->levels == 3)
        place_cores(state, whole);
}

/* Whether a cable joins `lower`, of `row`, to `upper` of the next. */
static bool are_joined(const gp_tree_size *tree, int row, uint32_t lower, uint32_t upper)
{
    if (lower == LEFT_OUT || upper == LEFT_OUT)
        return false;
    if (row == NODES)
        return lower / tree->nodes_per_leaf == upper / tree->leaves_per_group;
    if (row == LEAVES)
        return lower / tree->leaves_per_pod == upper / tree->spines_per_pod;
    return lower % tree->spines_per_pod == upper / tree->cores_per_spine;
}

static void add_cables(drawing *state, int row)
{
    const gp_tree_size *tree = state->tree;
    for (size_t i = 0; i < state->counts[row]; i++) {
        for (size_t j = 0; j < state->counts[row + 1]; j++) {
            const place *lower = &state->places[row][i], *upper = &state->places[row + 1][j];
            if (!are_joined(tree, row, lower->index, upper->index))
                continue;
            const double leaf = upper->index % tree->leaves_per_group;
            const double fan = row == NODES ? (leaf + 0.5) / tree->leaves_per_group - 0.5 : 0;
            GP_FIGURE_ROW(&state->figure, NULL, middle(lower->at) + 0.8 * NODE_WIDTH * fan,
                          row_y(state, row) - BOX_HEIGHT / 2.0, middle(upper->at),
                          row_y(state, row + 1) + BOX_HEIGHT / 2.0,
                          row == NODES ? leaf : SWITCH_SHADE);
        }
    }
}

static void add_boxes(drawing *state, int row)
{
    const double y = row_y(state, row);
    for (const place *box = state->places[row]; box < state->places[row] + state->counts[row];
         box++) {
        const double half = fmin(row == NODES ? NODE_WIDTH : SWITCH_WIDTH, box->at.width - 4) / 2;
        const double shade = row == NODES    ? NODE_SHADE
                             : row == LEAVES ? (double)(box->index % state->tree->leaves_per_group)
                                             : SWITCH_SHADE;
        if (box->index != LEFT_OUT)
            GP_FIGURE_ROW(&state->figure, NULL, middle(box->at) - half, middle(box->at) + half,
                          y - BOX_HEIGHT / 2.0, y + BOX_HEIGHT / 2.0, shade);
    }
}

static void add_labels(drawing *state, int row, const double *lengths_m)
{
    static const char *const NAMES[ROWS][2] = {
        {"node", "nodes"}, {"switch", "leaves"}, {"spine", "spines"}, {"core", "cores"}};
    const gp_tree_size *tree = state->tree;
    const uint32_t parts[ROWS] = {tree->need.nodes, tree->leaves, tree->spines, tree->cores};
    const uint32_t cables[] = {tree->host_cables, tree->leaf_spine_cables, tree->spine_core_cables};
    const double y = row_y(state, row);
    gp_figure *figure = &state->figure;
    GP_FIGURE_ROW(
        figure,
        gp_text_of("%s %s", gp_grouped_text(parts[row]).text, NAMES[row][parts[row] > 1]).text, 2,
        y, ROW_NAME);
    if (row < (int)tree->levels) {
        GP_FIGURE_ROW(figure, gp_text_of("%s cables", gp_grouped_text(cables[row]).text).text, 2,
                      y - TIER_PIXELS / 2.0 - 7, TIER_NAME);
        GP_FIGURE_ROW(figure, gp_text_of("of %s", gp_length_text(lengths_m[row]).text).text, 2,
                      y - TIER_PIXELS / 2.0 + 7, TIER_NAME);
    }
    for (const place *box = state->places[row]; box < state->places[row] + state->counts[row];
         box++)
        if (box->index == LEFT_OUT || row == NODES)
            GP_FIGURE_ROW(figure,
                          box->index == LEFT_OUT ? "···" : gp_text_of("%u", box->index + 1).text,
                          middle(box->at), y, CENTRED);
}

static void add_side_names(drawing *state)
{
    const gp_tree_size *tree = state->tree;
    for (size_t side = 0; state->side_count == 2 && side < 2; side++) {
        const gp_text group =
            gp_text_of("group %u", side ? tree->leaves / tree->leaves_per_group : 1);
        const gp_text pod = gp_text_of("%s, in pod %u", group.text, side ? tree->pods : 1);
        GP_FIGURE_ROW(&state->figure, tree->levels == 3 ? pod.text : group.text,
                      middle(state->sides[side]), row_y(state, NODES) + 19, CENTRED);
    }
}

gp_figure gp_tree_figure(const char *name, const gp_tree_size *tree, const double *lengths_m)
{
    const int levels = (int)tree->levels, height = TOP_PIXELS + TIER_PIXELS * levels + FOOT_PIXELS;
    drawing state = {tree, .figure = gp_figure_start("tree", GP_FIGURE_WIDTH, height)};
    gp_figure *figure = &state.figure;
    figure->name = name;
    place_all(&state);
    gp_figure_command(figure, "width = %d; height = %d", GP_FIGURE_WIDTH, height);
    gp_figure_block(figure, "cables", "from x, y, to x, y (pixels), rail (-1 between switches)");
    for (int row = NODES; row < levels; row++)
        add_cables(&state, row);
    gp_figure_block(figure, "boxes",
                    "left, right, top, bottom (pixels), rail (-1 a switch, -2 a node, -3 a group)");
    for (size_t side = 0; state.side_count == 2 && side < 2; side++)
        GP_FIGURE_ROW(figure, NULL, state.sides[side].left - 1,
                      state.sides[side].left + state.sides[side].width + 1,
                      row_y(&state, levels - 1) - BOX_HEIGHT, height - 2, POD_SHADE);
    for (int row = NODES; row <= levels; row++)
        add_boxes(&state, row);
    gp_figure_block(figure, "labels", "x, y (pixels), kind (0 centred, 1 a row, 2 a tier), text");
    for (int row = NODES; row <= levels; row++)
        add_labels(&state, row, lengths_m);
    add_side_names(&state);
    return *figure;
}
