#include "plots/figures/agreement.h"

#include "plots/figures/axis.h"
#include "plots/gnuplot/draw.h"

enum { HEIGHT = 400, NAME_LETTERS = 40 };
#define MARGIN 1.3 /* as a factor, between the points and the edge */
#define LEAST_RESIDUAL_SHOWN 0.12

const char *gp_metric_title(gp_metric metric)
{
    static const char *const TITLES[GP_METRICS] = {"Goodput", "Message rate", "Latency"};
    return TITLES[metric];
}

gp_axis gp_metric_axis(gp_metric metric, bool is_collective)
{
    static const char *const TITLES[GP_METRICS] = {"Bus bandwidth", "Call rate", "Time"};
    gp_axis axis = gp_axis_start(is_collective ? TITLES[metric] : gp_metric_title(metric),
                                 gp_metric_dimension(metric), false);
    axis.unit = is_collective && metric == GP_GOODPUT ? "GB/s" : NULL;
    return axis;
}

/* With GP_METRICS for `metric`, points of every metric are shown. */
static bool is_shown(const gp_agreement_point *point, gp_metric metric)
{
    return metric == GP_METRICS || point->metric == metric;
}

static bool add_series(const gp_agreement *agreement, gp_metric metric, size_t series,
                       const double *sizes_bytes, gp_figure *figure)
{
    bool has_points = false;
    for (size_t i = 0; i < agreement->count; i++) {
        const gp_agreement_point *point = &agreement->points[i];
        if (!is_shown(point, metric) || point->series != series)
            continue;
        if (!has_points)
            gp_figure_block(figure, gp_text_of("series %zu", series + 1).text,
                            sizes_bytes ? "measured, modelled (SI units), size (bytes)"
                                        : "measured, modelled (SI units)");
        has_points = true;
        const double row[] = {point->measured, point->predicted, sizes_bytes ? sizes_bytes[i] : 0};
        gp_figure_row(figure, NULL, row, sizes_bytes ? 3 : 2);
    }
    return has_points;
}

/* Call it after the axes are set, since the figure grows to hold its key. */
static void add_points(const gp_agreement *agreement, gp_metric metric, const double *sizes_bytes,
                       gp_figure *figure)
{
    const size_t series_count = agreement->series_count;
    gp_figure_command(figure, "array names[%zu]; array styles[%zu]", series_count, series_count);
    size_t drawn = 0, letters = gp_most_letters(0, "within 10%");
    for (size_t series = 0; series < series_count; series++) {
        if (!add_series(agreement, metric, series, sizes_bytes, figure))
            continue;
        const gp_text name = gp_shortened(agreement->series_names[series], NAME_LETTERS);
        gp_figure_element(figure, "names", ++drawn, name.text);
        gp_figure_command(figure, "styles[%zu] = %zu", drawn, series + 1);
        letters = gp_most_letters(letters, name.text);
    }
    gp_figure_number(figure, "series", (double)drawn);
    gp_figure_make_room_for_key(figure, drawn + 1, letters);
}

bool gp_agreement_figure(const gp_agreement *agreement, gp_metric metric, gp_figure *figure)
{
    static const char *const NAMES[GP_METRICS] = {"agreement-goodput", "agreement-rate",
                                                  "agreement-latency"};
    gp_axis axis = gp_axis_start("Measured", gp_metric_dimension(metric), true);
    for (size_t i = 0; i < agreement->count; i++) {
        if (is_shown(&agreement->points[i], metric)) {
            gp_axis_hold(&axis, agreement->points[i].measured / MARGIN);
            gp_axis_hold(&axis, agreement->points[i].measured * MARGIN);
            gp_axis_hold(&axis, agreement->points[i].predicted / MARGIN);
            gp_axis_hold(&axis, agreement->points[i].predicted * MARGIN);
        }
    }
    if (axis.low > axis.high)
        return false;
    *figure = gp_figure_start("agreement", GP_FIGURE_WIDTH, HEIGHT);
    figure->name = NAMES[metric];
    figure->title = gp_text_of("%s", gp_metric_title(metric));
    gp_figure_x_axis(figure, &axis);
    axis.title = agreement->model_word;
    gp_figure_y_axis(figure, &axis);
    add_points(agreement, metric, NULL, figure);
    return true;
}

gp_figure gp_residuals_figure(const gp_agreement *agreement, const double *sizes_bytes)
{
    gp_figure figure = gp_figure_start("residuals", GP_FIGURE_WIDTH, HEIGHT);
    gp_axis x = gp_axis_start("Message size", GP_BYTES, true);
    gp_axis y = gp_axis_start("Measured above the model", GP_SHARE, false);
    gp_axis_hold(&y, -LEAST_RESIDUAL_SHOWN);
    gp_axis_hold(&y, LEAST_RESIDUAL_SHOWN);
    for (size_t i = 0; i < agreement->count; i++) {
        const gp_agreement_point *point = &agreement->points[i];
        gp_axis_hold(&x, sizes_bytes[i] / MARGIN);
        gp_axis_hold(&x, sizes_bytes[i] * MARGIN);
        gp_axis_hold(&y, 1.05 * (point->measured / point->predicted - 1));
    }
    gp_figure_x_axis(&figure, &x);
    gp_figure_y_axis(&figure, &y);
    add_points(agreement, GP_METRICS, sizes_bytes, &figure);
    return figure;
}

gp_status gp_agreement_draw(const gp_agreement *agreement, const char *path, gp_error *error)
{
    gp_figure figures[GP_METRICS];
    size_t count = 0;
    for (gp_metric metric = 0; metric < GP_METRICS; metric++)
        count += gp_agreement_figure(agreement, metric, &figures[count]);
    const gp_status status = count ? gp_draw_file(figures, count, path, NULL, error)
                                   : GP_REFUSE(error, "there are no measurements to plot");
    while (count)
        gp_figure_free(&figures[--count]);
    return status;
}
