/* Each end's parts as a tree, with the load on every link at the predicted rate. */
#ifndef GP_SIM_STUDY_NODE_TREE_H
#define GP_SIM_STUDY_NODE_TREE_H

#include "sim/run/results.h"
#include "sim/study/prediction/prediction.h"

typedef enum gp_tree_kind {
    GP_TREE_SOCKET,
    GP_TREE_MEMORY,
    GP_TREE_ROOT_PORT,
    GP_TREE_SWITCH,
    GP_TREE_ADAPTER, /* once for each of its PCIe links; its ports hang from the first */
    GP_TREE_PORT,
    GP_TREE_GPU,
    GP_TREE_KINDS,
} gp_tree_kind;

/* From a part to its parent. A root port's is its way through the root complex, and the later of
 * two joined sockets has the link to the other. */
typedef struct gp_tree_link {
    double capacity_bps; /* each way, before headers; 0 where the model sets no limit */
    gp_slot slot;        /* if it is a PCIe link */
    gp_limit limit;      /* what it is as a bottleneck */
    gp_link_load load;
    bool binds;
} gp_tree_link;

typedef struct gp_tree_part {
    gp_tree_kind kind;
    uint32_t depth;     /* 0 for a socket */
    uint32_t number;    /* among its kind; a port's, on its adapter */
    uint32_t pcie_link; /* which of an adapter's this is */
    bool is_idle, holds_buffer;
    gp_tree_link link;
} gp_tree_part;

enum { GP_MAX_TREE_PARTS = 1024 }; /* the settings' bounds allow under 900 */

/* Each part is followed by those under it. */
typedef struct gp_node_tree {
    gp_tree_part parts[GP_MAX_TREE_PARTS];
    size_t count;
} gp_node_tree;

/* Simulates the set-up once more. */
gp_status gp_node_trees_find(const gp_catalogue *catalogue, const gp_prediction *prediction,
                             gp_node_tree trees[GP_ENDS], gp_error *error);

/* The place that follows a part and all that is under it. */
size_t gp_tree_after(const gp_node_tree *tree, size_t place);

/* Of the link's two directions. */
double gp_busier_load(const gp_tree_link *link);

/* Whether there is more to either end than one port and one slot. */
bool gp_node_trees_matter(const gp_system *system, const gp_node_tree trees[GP_ENDS]);

#endif
