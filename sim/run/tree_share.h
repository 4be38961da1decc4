/* What a rail-aligned fat tree lets each node of a collective send, by max-min fair flows. */
#ifndef GP_SIM_RUN_TREE_SHARE_H
#define GP_SIM_RUN_TREE_SHARE_H

#include "model/cluster/system.h"

/* Lowers `node_bps`, which is over all a node's ports, to the pace of the slowest flow between
 * leaves. */
gp_status gp_tree_share_bps(const gp_system *system, double *node_bps, gp_error *error);

#endif
