#include "plots/agreement.h"

#include "plots/axis.h"
#include "plots/draw.h"

enum { HEIGHT = 440 };

const char *gp_metric_title(gp_metric metric)
{
    static const char *const TITLES[GP_METRICS] = {"Goodput", "Message rate", "Latency"};
    return TITLES[metric];
}

static bool add_series(const gp_agreement *agreement, gp_metric metric, size_t series,
                       gp_figure *figure, gp_axis *axis)
{
    bool has_points = false;
    for (size_t i = 0; i < agreement->count; i++) {
        const gp_agreement_point *point = &agreement->points[i];
        if (point->metric != metric || (agreement->series_count && point->series != series))
            continue;
        if (!has_points)
            gp_figure_block(figure, gp_text_of("series %zu", series + 1).text,
                            "measured, modelled (SI units)");
        has_points = true;
        GP_FIGURE_ROW(figure, NULL, point->measured, point->predicted);
        gp_axis_hold(axis, point->measured);
        gp_axis_hold(axis, point->predicted);
    }
    return has_points;
}

bool gp_agreement_figure(const gp_agreement *agreement, gp_metric metric, gp_figure *figure)
{
    static const char *const NAMES[GP_METRICS] = {"agreement-goodput", "agreement-rate",
                                                  "agreement-latency"};
    *figure = gp_figure_start("agreement", GP_FIGURE_WIDTH, HEIGHT);
    figure->name = NAMES[metric];
    figure->title = gp_text_of("%s", gp_metric_title(metric));
    gp_axis axis = gp_axis_start("Measured", gp_metric_dimension(metric), true);
    const size_t series_count = agreement->series_count ? agreement->series_count : 1;
    gp_figure_command(figure, "array names[%zu]; array styles[%zu]", series_count, series_count);
    size_t drawn = 0;
    for (size_t series = 0; series < series_count; series++) {
        if (!add_series(agreement, metric, series, figure, &axis))
            continue;
        gp_figure_text(figure, gp_text_of("names[%zu]", ++drawn).text,
                       agreement->series_count ? agreement->series_names[series] : "");
        gp_figure_command(figure, "styles[%zu] = %zu", drawn, series + 1);
    }
    if (!drawn) {
        gp_figure_free(figure);
        return false;
    }
    gp_figure_number(figure, "series", (double)drawn);
    axis.low /= 1.3;
    axis.high *= 1.3;
    gp_figure_x_axis(figure, &axis);
    axis.title = agreement->model_word;
    gp_figure_y_axis(figure, &axis);
    return true;
}

gp_status gp_agreement_draw(const gp_agreement *agreement, const char *path,
                            const char *keep_folder, gp_error *error)
{
    gp_figure figures[GP_METRICS];
    size_t count = 0;
    for (gp_metric metric = 0; metric < GP_METRICS; metric++)
        count += gp_agreement_figure(agreement, metric, &figures[count]);
    const gp_status status = count ? gp_draw_file(figures, count, path, keep_folder, error)
                                   : GP_REFUSE(error, "there are no measurements to plot");
    while (count)
        gp_figure_free(&figures[--count]);
    return status;
}
