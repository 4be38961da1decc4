/* Which parts of a node's tree are drawn, and on which rows. */
#ifndef GP_PLOTS_FIGURES_NODE_ROWS_H
#define GP_PLOTS_FIGURES_NODE_ROWS_H

#include "sim/study/node/tree.h"

/* One end, or both if they have the same parts. */
typedef struct gp_drawn_ends {
    const gp_node_tree *trees[GP_ENDS];
    int ends[GP_ENDS];
    size_t count;
} gp_drawn_ends;

/* A part stands beside all that are under it. */
typedef struct gp_drawn_part {
    size_t place;    /* in the trees */
    uint32_t copies; /* of parts that are alike, for which it stands */
    int first_row, rows;
} gp_drawn_part;

typedef struct gp_node_rows {
    gp_drawn_part parts[GP_MAX_TREE_PARTS];
    size_t count;
    int rows;
} gp_node_rows;

/* Idle parts that are alike are drawn once; in a large tree, so are busy ones. A row is left free
 * above each socket but the first. */
void gp_node_rows_find(const gp_drawn_ends *ends, gp_node_rows *rows);

/* Whether they differ only in their loads. */
bool gp_trees_have_same_parts(const gp_node_tree trees[GP_ENDS]);

#endif
