/* A node as a tree, from its sockets on the left to its ports on the right, with each link's load.
 */
#ifndef GP_PLOTS_FIGURES_NODE_H
#define GP_PLOTS_FIGURES_NODE_H

#include "plots/figures/node_rows.h"
#include "plots/gnuplot/figure.h"

gp_figure gp_node_figure(const char *name, const gp_system *system, const gp_drawn_ends *ends);

#endif
