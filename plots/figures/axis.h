/* Axes with round ticks in the units that people use: 4 KiB, 200 m, Gb/s. */
#ifndef GP_PLOTS_FIGURES_AXIS_H
#define GP_PLOTS_FIGURES_AXIS_H

#include "plots/gnuplot/figure.h"

typedef struct gp_axis {
    const char *title; /* "Goodput"; the unit is added */
    gp_dimension dimension;
    bool is_logarithmic;
    double low, high; /* of the data, in SI units; start with gp_axis_start */
    const char *unit; /* of a linear axis, such as "GB/s"; NULL for the one that suits the data */
    double zero_at;   /* the power of ten that stands for 0 on a logarithmic axis; or 0 */
} gp_axis;

/* An axis that holds nothing yet. */
gp_axis gp_axis_start(const char *title, gp_dimension dimension, bool is_logarithmic);

/* Widens it to hold a value. Values that it cannot show are passed over. */
void gp_axis_hold(gp_axis *axis, double value);

/* Set the range, ticks and label. Data stay in SI units: the template plots X($1):Y($2).
 * The x axis ends near its data, and the y axis leaves room above. */
void gp_figure_x_axis(gp_figure *figure, const gp_axis *axis);
void gp_figure_y_axis(gp_figure *figure, const gp_axis *axis);

/* For a plot that gives half its width to the names of its rows. */
void gp_figure_narrow_x_axis(gp_figure *figure, const gp_axis *axis, double plot_pixels);

/* As gp_largest_unit, but with "µs" for the terminal's "us". */
gp_unit gp_unit_for(double value, gp_dimension dimension);

/* The axis's own unit, or else the one that suits the value. */
gp_unit gp_axis_unit(const gp_axis *axis, double value);

/* A result to three figures: "97.0 Gb/s", "1.20 µs". */
gp_text gp_reading_text(double value, gp_dimension dimension);

/* A quantity to three figures without trailing zeros: "4 KiB", "1 km", "2.5 µs". */
gp_text gp_tick_text(double value, gp_dimension dimension);

#endif
