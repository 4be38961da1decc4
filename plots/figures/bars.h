/* A figure of named results: a bar for each, with its range, its value and its bottleneck. */
#ifndef GP_PLOTS_FIGURES_BARS_H
#define GP_PLOTS_FIGURES_BARS_H

#include "plots/figures/axis.h"
#include "sim/study/predict/predict.h"

enum { GP_MAX_BARS = 64 };

typedef struct gp_bar {
    gp_text name;         /* anyone's text; a long one is shortened */
    gp_estimate estimate; /* NAN if impossible */
    gp_bottleneck bottleneck;
    bool is_muted; /* an alternative, beside the set-up in question */
} gp_bar;

gp_figure gp_bars_figure(const char *name, int width, gp_metric metric, const gp_bar *bars,
                         size_t count);

/* The same along an axis with its own title or unit. `causes` name the bottlenecks more closely,
 * or are NULL. */
gp_figure gp_bars_figure_along(const char *name, int width, gp_axis axis, const gp_bar *bars,
                               const char *const *causes, size_t count);

#endif
