#include "plots/figures/sweep.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "plots/figures/agreement.h"
#include "plots/figures/bars.h"
#include "plots/figures/curves.h"
#include "sim/study/sweep/summary.h"

enum { WIDTH = 720, HEIGHT = 400, MOST_DOTS = 40, WIDE_RATIO = 30, NOTE_LETTERS = 74 };

/* The axis count, if no axis can run along the bottom. */
static size_t across(const gp_sweep *sweep)
{
    size_t best = sweep->axis_count, most = 1;
    for (size_t i = 0; i < sweep->axis_count; i++) {
        if (gp_sweep_axis_is_numeric(&sweep->axes[i]) && sweep->axes[i].count > most) {
            best = i;
            most = sweep->axes[i].count;
        }
    }
    return best;
}

gp_status gp_sweep_figure_check(const gp_sweep *sweep, gp_error *error)
{
    const size_t x = across(sweep);
    const bool has_bars = x == sweep->axis_count;
    const size_t count = has_bars ? sweep->end : sweep->end / sweep->axes[x].count;
    const size_t most = has_bars ? GP_MAX_BARS : GP_MAX_CURVES;
    if (count > most)
        return GP_REFUSE(error,
                         "the plot would have %zu %s, and holds %zu; vary less, or use --csv",
                         count, has_bars ? "bars" : "lines", most);
    return GP_OK;
}

/* "vls 8, 4xQDR": a point's values on all axes but one. */
static gp_text name_of(const gp_sweep *sweep, size_t point, size_t left_out)
{
    gp_text name = {""};
    for (size_t i = 0; i < sweep->axis_count; i++) {
        if (i == left_out)
            continue;
        const gp_setting setting = sweep->axes[i].setting;
        const gp_setting_row *row = gp_setting_describe(setting);
        const gp_sweep_value *value = gp_sweep_value_at(sweep, i, point);
        const bool is_numeric = gp_sweep_axis_is_numeric(&sweep->axes[i]);
        const bool speaks_for_itself =
            !is_numeric && row->kind != GP_KIND_YES_NO && setting < GP_SET_PEER;
        name = gp_text_of(
            "%s%s%s%s%s", name.text, *name.text ? ", " : "",
            speaks_for_itself ? "" : gp_setting_name(setting).text, speaks_for_itself ? "" : " ",
            is_numeric ? gp_tick_text(value->number, row->dimension).text : value->text);
    }
    return name;
}

static gp_figure as_bars(const gp_sweep *sweep, const gp_sweep_result *results, gp_metric metric)
{
    gp_bar bars[GP_MAX_BARS];
    for (size_t i = 0; i < sweep->end; i++)
        bars[i] = (gp_bar){name_of(sweep, i, sweep->axis_count), results[i].estimate[metric],
                           results[i].bottleneck, false};
    return gp_bars_figure("sweep", WIDTH, metric, bars, sweep->end);
}

static int by_x(const void *a, const void *b)
{
    const double left = ((const gp_curve_point *)a)->x, right = ((const gp_curve_point *)b)->x;
    return (left > right) - (left < right);
}

/* Logarithmic if the values crowd at the low end of a linear scale. */
static gp_axis x_axis_of(const gp_sweep_axis *values, const char *title)
{
    gp_axis axis = gp_axis_start(title, gp_setting_describe(values->setting)->dimension, false);
    for (size_t i = 0; i < values->count; i++)
        gp_axis_hold(&axis, values->values[i].number);
    size_t crowded = 0;
    for (size_t i = 0; i < values->count; i++)
        crowded += values->values[i].number < axis.low + (axis.high - axis.low) / 3;
    axis.is_logarithmic = axis.low > 0 && axis.high >= 8 * axis.low && 2 * crowded >= values->count;
    return axis;
}

/* Times, and rates of messages, span orders of magnitude; goodput is read against its plateau. */
static gp_axis y_axis_of(const gp_sweep *sweep, const gp_sweep_result *results, gp_metric metric)
{
    gp_axis axis = gp_axis_start(gp_metric_title(metric), gp_metric_dimension(metric), false);
    for (size_t i = 0; i < sweep->end; i++)
        gp_axis_hold(&axis, results[i].estimate[metric].value);
    axis.is_logarithmic = metric != GP_GOODPUT && axis.high > WIDE_RATIO * axis.low;
    return axis;
}

static gp_text title_of(gp_setting setting)
{
    static const char *const TITLES[GP_SETTING_COUNT] = {
        [GP_SET_SIZE] = "Message size", [GP_SET_CABLE] = "Cable length",
        [GP_SET_MTU] = "MTU",           [GP_SET_QPS] = "Queue pairs",
        [GP_SET_VLS] = "Virtual lanes", [GP_SET_TX_DEPTH] = "Send queue depth",
    };
    return TITLES[setting] ? gp_text_of("%s", TITLES[setting]) : gp_setting_name(setting);
}

typedef struct notes {
    gp_text lines[GP_WATCHED_SETTINGS + 1];
    size_t count;
} notes;

static notes notes_of_assumptions(const gp_sweep *sweep)
{
    gp_assumptions all = {0};
    for (size_t point = 0; point < sweep->end; point++) {
        const gp_settings given = gp_sweep_settings(sweep, point);
        gp_system system;
        if (gp_system_resolve(sweep->sources, &given, &system, NULL, NULL) == GP_OK)
            gp_assumptions_add(&all, sweep, point, &system.settings);
    }
    notes found = {0};
    for (const gp_assumed *each = NULL; (each = gp_assumptions_next(&all, each));) {
        const gp_text head =
            gp_text_of("Assumed %s changes: ", gp_setting_name(each->setting).text);
        const gp_text values =
            gp_assumed_values_text(sweep, each, NOTE_LETTERS - strlen(head.text));
        found.lines[found.count++] = gp_text_of("%s%s", head.text, values.text);
    }
    return found;
}

/* A gap in a line is easily missed, above all at its end. */
static void note_impossible(const gp_sweep *sweep, const gp_sweep_result *results, notes *all)
{
    size_t count = 0, first = 0;
    for (size_t point = 0; point < sweep->end; point++)
        if (isnan(results[point].estimate[GP_GOODPUT].value) && count++ == 0)
            first = point;
    if (count)
        all->lines[all->count++] = gp_text_of(
            "Impossible, so not drawn: %s%s", name_of(sweep, first, sweep->axis_count).text,
            count > 1 ? gp_text_of(", and %zu more", count - 1).text : "");
}

/* Above the plot, under its title. */
static void add_notes(gp_figure *figure, notes *all)
{
    enum { LINE_PIXELS = 17, TOP_TEXT_ROWS = 4 };
    if (!all->count)
        return;
    for (size_t i = 0; i < all->count; i++)
        all->lines[i] = gp_shortened(all->lines[i].text, NOTE_LETTERS);
    gp_figure_texts(figure, "remarks", all->lines, all->count);
    gp_figure_command(figure,
                      "remark = remarks[1]\n"
                      "do for [i = 2:|remarks|] { remark = remark . \"\\n\" . remarks[i] }\n"
                      "if (is_text) { remark = remark . \"\\n \" } # for the y axis's title\n"
                      "set x2label remark textcolor rgb grey font small\n"
                      "if (is_text) { set tmargin %zu }",
                      TOP_TEXT_ROWS + all->count);
    figure->height += LINE_PIXELS * (int)all->count;
    figure->text_rows += (int)all->count + 1;
}

gp_status gp_sweep_figure(const gp_sweep *sweep, const gp_sweep_result *results, gp_metric metric,
                          gp_figure *figure, gp_error *error)
{
    GP_TRY(gp_sweep_figure_check(sweep, error));
    const gp_axis y_axis = y_axis_of(sweep, results, metric);
    if (y_axis.low > y_axis.high)
        return GP_REFUSE(error, "no point is possible, so there is nothing to plot");
    const size_t x = across(sweep);
    notes remarks = notes_of_assumptions(sweep);
    if (x == sweep->axis_count) {
        *figure = as_bars(sweep, results, metric);
        add_notes(figure, &remarks);
        return GP_OK;
    }
    const gp_sweep_axis *axis = &sweep->axes[x];
    gp_curve_point *points = calloc(sweep->end, sizeof *points);
    if (!points)
        return GP_NO_MEMORY(error);
    size_t stride = 1;
    for (size_t i = x + 1; i < sweep->axis_count; i++)
        stride *= sweep->axes[i].count;
    const gp_text title = title_of(axis->setting);
    gp_curves curves = gp_curves_start("sweep", WIDTH, HEIGHT, x_axis_of(axis, title.text), y_axis);
    for (size_t start = 0; start < sweep->end; start++) {
        if (gp_sweep_coordinate(sweep, x, start) != 0)
            continue;
        for (size_t i = 0; i < axis->count; i++)
            points[i] = (gp_curve_point){axis->values[i].number,
                                         results[start + i * stride].estimate[metric]};
        qsort(points, axis->count, sizeof *points, by_x);
        bool is_possible = false;
        for (size_t i = 0; i < axis->count; i++)
            is_possible |= !isnan(results[start + i * stride].estimate[metric].value);
        const gp_text name =
            gp_text_of("%s%s", name_of(sweep, start, x).text, is_possible ? "" : " (impossible)");
        gp_curves_add(&curves, &(gp_curve){.name = *name.text ? name.text : "predicted",
                                           .points = points,
                                           .count = axis->count,
                                           .has_band = sweep->end == axis->count});
    }
    free(points);
    *figure = gp_curves_finish(&curves, axis->count <= MOST_DOTS);
    note_impossible(sweep, results, &remarks);
    add_notes(figure, &remarks);
    return GP_OK;
}
