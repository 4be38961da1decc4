/* A figure of lines against one setting, with a band for the range and measurements as points. */
#ifndef GP_PLOTS_FIGURES_CURVES_H
#define GP_PLOTS_FIGURES_CURVES_H

#include "plots/figures/axis.h"
#include "sim/study/predict/predict.h"

enum { GP_MAX_CURVES = 24 };

typedef struct gp_curve_point {
    double x;
    gp_estimate y; /* NAN leaves a gap */
} gp_curve_point;

typedef struct gp_curve {
    const char *name; /* anyone's text; empty leaves it out of the key */
    const gp_curve_point *points;
    size_t count;
    bool has_band;
    const gp_curve_point *measured;
    size_t measured_count;
    gp_curve_point knee; /* marked, unless its x is 0 */
} gp_curve;

typedef struct gp_curves {
    gp_figure figure;
    gp_axis x, y;
    size_t count;
    size_t banded;      /* how many curves, from the first, have bands */
    size_t key_letters; /* of the longest name */
    bool has_measured, has_knee, has_here, has_shade;
} gp_curves;

/* Start, add up to GP_MAX_CURVES curves, perhaps ring one point, and finish. */
gp_curves gp_curves_start(const char *name, int width, int height, gp_axis x, gp_axis y);
void gp_curves_add(gp_curves *curves, const gp_curve *curve);
void gp_curves_mark_here(gp_curves *curves, double x, double y, const char *name);

/* Shades the lengths or sizes above `x`, and names the shade in the key. */
void gp_curves_shade_beyond(gp_curves *curves, double x, const char *name);

/* The figure grows to hold its key. `is_dotted` shows the points on the lines. */
gp_figure gp_curves_finish(gp_curves *curves, bool is_dotted);

#endif
