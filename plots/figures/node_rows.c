#include "plots/figures/node_rows.h"

#include <math.h>

enum { MOST_UNFOLDED_ROWS = 20, LEAST_SOCKET_ROWS = 2 };
#define ALIKE_LOAD 0.04

typedef struct layout {
    const gp_drawn_ends *ends;
    bool folds_busy_parts;
    gp_node_rows *rows;
} layout;

static bool is_same_part(const gp_tree_part *a, const gp_tree_part *b)
{
    return a->kind == b->kind && a->depth == b->depth && a->pcie_link == b->pcie_link &&
           a->is_idle == b->is_idle && a->holds_buffer == b->holds_buffer &&
           a->link.capacity_bps == b->link.capacity_bps && a->link.slot.lanes == b->link.slot.lanes;
}

bool gp_trees_have_same_parts(const gp_node_tree trees[GP_ENDS])
{
    bool are_same = trees[GP_NEAR].count == trees[GP_PEER].count;
    for (size_t i = 0; are_same && i < trees->count; i++)
        are_same = is_same_part(&trees[GP_NEAR].parts[i], &trees[GP_PEER].parts[i]);
    return are_same;
}

/* Two siblings, with all that is under them. */
static bool can_fold(const layout *state, size_t first, size_t second)
{
    const gp_node_tree *shape = state->ends->trees[0];
    const size_t length = gp_tree_after(shape, first) - first;
    if (length != gp_tree_after(shape, second) - second ||
        (!state->folds_busy_parts && !shape->parts[first].is_idle))
        return false;
    for (size_t i = 0; i < length * state->ends->count; i++) {
        const gp_tree_part *parts = state->ends->trees[i / length]->parts + i % length;
        const gp_tree_part *a = &parts[first], *b = &parts[second];
        if (!is_same_part(a, b) || a->link.binds != b->link.binds ||
            fabs(gp_busier_load(&a->link) - gp_busier_load(&b->link)) > ALIKE_LOAD)
            return false;
    }
    return true;
}

static void place_part(const layout *state, size_t place, uint32_t copies)
{
    const gp_node_tree *tree = state->ends->trees[0];
    gp_node_rows *rows = state->rows;
    gp_drawn_part *drawn = &rows->parts[rows->count++];
    *drawn = (gp_drawn_part){place, copies, .first_row = rows->rows};
    const size_t after = gp_tree_after(tree, place);
    bool is_drawn[GP_MAX_TREE_PARTS] = {0};
    for (size_t child = place + 1; child < after; child = gp_tree_after(tree, child)) {
        if (is_drawn[child])
            continue;
        uint32_t alike = 1;
        for (size_t other = child; (other = gp_tree_after(tree, other)) < after;)
            if (!is_drawn[other] && (is_drawn[other] = can_fold(state, child, other)))
                alike++;
        place_part(state, child, copies * alike);
    }
    const int least = tree->parts[place].kind == GP_TREE_SOCKET ? LEAST_SOCKET_ROWS : 1;
    drawn->rows = (int)fmax(least, rows->rows - drawn->first_row);
    rows->rows = drawn->first_row + drawn->rows;
}

static void place_sockets(const layout *state)
{
    const gp_node_tree *tree = state->ends->trees[0];
    state->rows->count = 0;
    state->rows->rows = 0;
    for (size_t socket = 0; socket < tree->count; socket = gp_tree_after(tree, socket)) {
        state->rows->rows += socket > 0;
        place_part(state, socket, 1);
    }
}

void gp_node_rows_find(const gp_drawn_ends *ends, gp_node_rows *rows)
{
    place_sockets(&(layout){ends, false, rows});
    if (rows->rows > MOST_UNFOLDED_ROWS)
        place_sockets(&(layout){ends, true, rows});
}
