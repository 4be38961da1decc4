/* A figure of the credits that a port has in hand, above the packets on its wire. */
#ifndef GP_PLOTS_TIMELINE_FIGURE_H
#define GP_PLOTS_TIMELINE_FIGURE_H

#include "plots/figure.h"
#include "sim/study/timeline.h"

/* The timeline must not be empty. */
gp_figure gp_timeline_figure(const gp_timeline *timeline);

#endif
