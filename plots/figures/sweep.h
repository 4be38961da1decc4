/* A sweep as a figure: lines against its longest numeric axis, or bars if it has none. */
#ifndef GP_PLOTS_FIGURES_SWEEP_H
#define GP_PLOTS_FIGURES_SWEEP_H

#include "plots/gnuplot/figure.h"
#include "sim/present/text/sweep.h"

enum { GP_TITLE_LETTERS = 80 };

/* Refuses a sweep that one figure cannot hold; call it before the sweep is run. */
gp_status gp_sweep_figure_check(const gp_sweep *sweep, gp_error *error);

/* `summary` has the results of the whole sweep. Free the figure if this succeeds. */
gp_status gp_sweep_figure(gp_strings *pool, const gp_sweep *sweep, const gp_sweep_summary *summary,
                          gp_metric metric, gp_figure *figure, gp_error *error);

#endif
