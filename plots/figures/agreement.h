/* Measured against predicted. */
#ifndef GP_PLOTS_FIGURES_AGREEMENT_H
#define GP_PLOTS_FIGURES_AGREEMENT_H

#include "model/evidence/measurements.h"
#include "plots/figures/axis.h"
#include "plots/gnuplot/figure.h"

typedef struct gp_agreement_point {
    gp_metric metric;
    double measured, predicted; /* in SI units */
    size_t series;              /* an index into the names; each has its colour and shape */
} gp_agreement_point;

typedef struct gp_agreement {
    const gp_agreement_point *points;
    size_t count;
    const char *const *series_names; /* anyone's text; eight can be told apart */
    size_t series_count;
    const char *model_word; /* "Predicted" or "Fitted" */
} gp_agreement;

/* "Goodput", "Message rate" or "Latency". */
const char *gp_metric_title(gp_metric metric);

/* Linear and empty. A collective's has nccl-tests' words and unit. */
gp_axis gp_metric_axis(gp_metric metric, bool is_collective);

/* One metric's points about the line of equality. False, with nothing to free, if it has none. */
bool gp_agreement_figure(const gp_agreement *agreement, gp_metric metric, gp_figure *figure);

/* All points against their sizes, as the share by which each was measured above the model. There
 * must be at least one. */
gp_figure gp_residuals_figure(const gp_agreement *agreement, const double *sizes_bytes);

/* Writes SVG, PNG or PDF, with a panel for each metric that has points. Fails as gp_draw_file. */
gp_status gp_agreement_draw(const gp_agreement *agreement, const char *path, gp_error *error);

#endif
