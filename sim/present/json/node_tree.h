/* The parts inside each end, and their loads, as JSON. */
#ifndef GP_SIM_PRESENT_JSON_NODE_TREE_H
#define GP_SIM_PRESENT_JSON_NODE_TREE_H

#include "model/io/json.h"
#include "sim/study/node/tree.h"

/* An object with `node` and `peer_node`, each a list of sockets. */
json_t *gp_node_trees_json(const gp_node_tree trees[GP_ENDS]);

#endif
