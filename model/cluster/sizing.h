/* The switches and cables of a rail-aligned fat tree. A rail is one port of every node. */
#ifndef GP_MODEL_CLUSTER_SIZING_H
#define GP_MODEL_CLUSTER_SIZING_H

#include <stdint.h>

#include "model/base/status.h"

typedef struct gp_tree_need {
    uint32_t nodes, rails, switch_ports;
    double oversubscription; /* the most that is allowed at the leaves; 1 is non-blocking */
    uint32_t long_links;     /* ports to keep free on the top level, for links to another site */
} gp_tree_need;

/* Neighbouring nodes form a group, which has a leaf for each rail, or for several if they fit.
 * Neighbouring leaves form a pod, and each has as many links to every spine of its pod. The n-th
 * spines of all pods share their cores. The last group and the last pod may be short. */
typedef struct gp_tree_size {
    gp_tree_need need;
    uint32_t levels; /* 1 to 3; a lone switch counts as a leaf */
    uint32_t leaves, spines, cores;
    uint32_t host_cables, switch_cables; /* the latter is the sum of the next two */
    uint32_t leaf_spine_cables, spine_core_cables;
    uint32_t down_ports, up_ports; /* in use on the fullest leaf; all have the same up_ports */
    double oversubscription;       /* their ratio, and never below 1 */

    uint32_t nodes_per_leaf, rails_per_leaf, leaves_per_group;
    uint32_t pods, leaves_per_pod, spines_per_pod; /* two levels are one pod */
    uint32_t spine_up_ports, cores_per_spine;
} gp_tree_size;

/* Gives the fewest levels that will do. Refuses what three cannot hold. */
gp_status gp_size_tree(gp_tree_need need, gp_tree_size *size, gp_error *error);

static inline uint32_t gp_tree_leaf_of(const gp_tree_size *size, uint32_t node, uint32_t rail)
{
    return node / size->nodes_per_leaf * size->leaves_per_group + rail / size->rails_per_leaf;
}

#endif
