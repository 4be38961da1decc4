/* A figure of the credits that a port has in hand, above the packets on its wire. */
#ifndef GP_PLOTS_FIGURES_CREDIT_TIMELINE_H
#define GP_PLOTS_FIGURES_CREDIT_TIMELINE_H

#include "plots/gnuplot/figure.h"
#include "sim/study/predict/credit_timeline.h"

/* The timeline must not be empty. */
gp_figure gp_timeline_figure(const gp_timeline *timeline);

#endif
