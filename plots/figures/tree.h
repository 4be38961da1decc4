/* A drawing of a sized fat tree: its first and last nodes and switches, and the cables of those. */
#ifndef GP_PLOTS_FIGURES_TREE_H
#define GP_PLOTS_FIGURES_TREE_H

#include "model/cluster/sizing.h"
#include "plots/gnuplot/figure.h"

/* `lengths_m` has one for each level, from the nodes up. `name` must outlive the figure. */
gp_figure gp_tree_figure(const char *name, const gp_tree_size *tree, const double *lengths_m);

#endif
