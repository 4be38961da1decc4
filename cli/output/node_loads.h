/* The loads on the links inside each end, as a table. */
#ifndef GP_CLI_OUTPUT_NODE_LOADS_H
#define GP_CLI_OUTPUT_NODE_LOADS_H

#include "sim/study/node/tree.h"

/* Prints nothing for one port in one slot, or for a benchmark of latency. */
void cli_print_node_loads(const gp_system *system, const gp_node_tree trees[GP_ENDS]);

#endif
