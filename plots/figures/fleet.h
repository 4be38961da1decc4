/* A fleet's figures: its nodes from slowest to fastest, and a map of who ran with whom. */
#ifndef GP_PLOTS_FIGURES_FLEET_H
#define GP_PLOTS_FIGURES_FLEET_H

#include "plots/gnuplot/figure.h"
#include "sim/study/fleet/acceptance.h"

/* `name` is that of the figure's files, and must outlive it. */
gp_figure gp_fleet_distribution_figure(const gp_acceptance *acceptance, size_t group,
                                       const char *name);

/* How many nodes share a row or a column of the map of pairs. */
size_t gp_fleet_map_stride(const gp_acceptance *acceptance);

/* Some run must have two ends. Each cell shows its slowest. */
gp_figure gp_fleet_pairs_figure(const gp_acceptance *acceptance);

/* A cell for each node, by its status. */
gp_figure gp_fleet_nodes_figure(const gp_acceptance *acceptance);

#endif
