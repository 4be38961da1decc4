#include "plots/figures/sweep.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "plots/figures/agreement.h"
#include "plots/figures/bars.h"
#include "plots/figures/curves.h"
#include "sim/present/text/loss_steps.h"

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

/* It spans decades, is written as 1e-4 and not in per cent, and is often swept from 0. */
static bool is_chance(gp_setting setting)
{
    return setting == GP_SET_LOSS || setting == GP_SET_BIT_ERROR_RATE;
}

static gp_dimension dimension_of(gp_setting setting)
{
    return is_chance(setting) ? GP_NUMBER : gp_setting_describe(setting)->dimension;
}

/* "vls 8, 4xQDR": a point's values on all axes but one. */
static const char *name_of(gp_strings *pool, const gp_sweep *sweep, size_t point, size_t left_out)
{
    const char *name = "";
    for (size_t i = 0; i < sweep->axis_count; i++) {
        if (i == left_out)
            continue;
        const gp_setting setting = sweep->axes[i].setting;
        const gp_setting_row *row = gp_setting_describe(setting);
        const gp_sweep_value *value = gp_sweep_value_at(sweep, i, point);
        const bool is_numeric = gp_sweep_axis_is_numeric(&sweep->axes[i]);
        const bool speaks_for_itself = !is_numeric && row->kind != GP_KIND_YES_NO &&
                                       setting < GP_SET_PEER && setting != GP_SET_MEMORY;
        const gp_text tick = gp_tick_text(value->number, dimension_of(setting));
        name = gp_join(pool, name, ", ",
                       gp_join(pool, speaks_for_itself ? "" : gp_setting_name(setting).text, " ",
                               is_numeric ? tick.text : value->text));
    }
    return name;
}

static gp_figure as_bars(gp_strings *pool, const gp_sweep *sweep, const gp_sweep_result *results,
                         gp_metric metric)
{
    gp_bar bars[GP_MAX_BARS];
    const char *causes[GP_MAX_BARS];
    for (size_t i = 0; i < sweep->end; i++) {
        causes[i] =
            gp_limit_is_of_collective(results[i].limit) ? gp_limit_name(results[i].limit) : NULL;
        bars[i] = (gp_bar){gp_shortened(name_of(pool, sweep, i, sweep->axis_count), NOTE_LETTERS),
                           results[i].estimate[metric], results[i].bottleneck, false};
    }
    return gp_bars_figure_along("sweep", WIDTH,
                                gp_metric_axis(metric, gp_sweep_is_of_collectives(sweep)), bars,
                                causes, sweep->end);
}

static int by_x(const void *a, const void *b)
{
    const double left = ((const gp_curve_point *)a)->x, right = ((const gp_curve_point *)b)->x;
    return (left > right) - (left < right);
}

/* Logarithmic if the values crowd at the low end of a linear scale. */
static gp_axis x_axis_of(gp_strings *pool, const gp_sweep_axis *values)
{
    static const char *const TITLES[GP_SETTING_COUNT] = {
        [GP_SET_SIZE] = "Message size",
        [GP_SET_CABLE] = "Cable length",
        [GP_SET_MTU] = "MTU",
        [GP_SET_QPS] = "Queue pairs",
        [GP_SET_VLS] = "Virtual lanes",
        [GP_SET_TX_DEPTH] = "Send queue depth",
        [GP_SET_PROCESSES] = "Processes on each node",
        [GP_SET_ADAPTERS] = "Adapters in use",
        [GP_SET_PORTS] = "Ports in use on each adapter",
        [GP_SET_GPUS] = "GPUs in use",
        [GP_SET_PCIE_LINKS] = "PCIe links of each adapter",
        [GP_SET_LOSS] = "Share of packets lost",
        [GP_SET_BIT_ERROR_RATE] = "Bit error rate",
        [GP_SET_PFC_HEADROOM] = "PFC headroom",
        [GP_SET_NODES] = "Nodes",
        [GP_SET_OVERSUBSCRIPTION] = "Oversubscription",
        [GP_SET_NCCL_CHANNELS] = "NCCL's channels",
    };
    const char *known = TITLES[gp_setting_at(values->setting, GP_NEAR)];
    const char *title =
        known ? gp_join(pool, known, ", ", values->setting >= GP_SET_PEER ? "at the peer" : "")
              : gp_string(pool, "%s", gp_setting_name(values->setting).text);
    gp_axis axis = gp_axis_start(title, dimension_of(values->setting), is_chance(values->setting));
    for (size_t i = 0; i < values->count; i++)
        gp_axis_hold(&axis, values->values[i].number);
    size_t crowded = 0;
    for (size_t i = 0; i < values->count; i++)
        crowded += values->values[i].number < axis.low + (axis.high - axis.low) / 3;
    axis.is_logarithmic = axis.low > 0 && axis.high >= 8 * axis.low && 2 * crowded >= values->count;
    for (size_t i = 0; i < values->count && axis.is_logarithmic; i++)
        if (values->values[i].number == 0)
            axis.zero_at = pow(10, floor(log10(axis.low) + 1e-9) - 1);
    return axis;
}

/* Times, and rates of messages, span orders of magnitude; goodput is read against its plateau. */
static gp_axis y_axis_of(const gp_sweep *sweep, const gp_sweep_result *results, gp_metric metric)
{
    gp_axis axis = gp_metric_axis(metric, gp_sweep_is_of_collectives(sweep));
    for (size_t i = 0; i < sweep->end; i++)
        gp_axis_hold(&axis, results[i].estimate[metric].value);
    axis.is_logarithmic = metric != GP_GOODPUT && axis.high > WIDE_RATIO * axis.low;
    return axis;
}

/* Above the plot, under its title. `notes` has one to a line, and long ones are wrapped. */
static void add_notes(gp_strings *pool, gp_figure *figure, const char *notes)
{
    enum { LINE_PIXELS = 17, TOP_TEXT_ROWS = 4 };
    int lines = 0;
    for (; *notes; notes += strspn(notes, " \n")) {
        size_t length = strcspn(notes, "\n");
        const char *space = length > NOTE_LETTERS ? memrchr(notes, ' ', NOTE_LETTERS) : NULL;
        length = space ? (size_t)(space - notes) : length;
        gp_figure_text(figure, "note", gp_string(pool, "%.*s", (int)length, notes));
        gp_figure_command(figure, "remark = %snote", lines++ ? "remark . \"\\n\" . " : "");
        notes += length;
    }
    if (!lines)
        return;
    gp_figure_command(figure,
                      "if (is_text) { remark = remark . \"\\n \" } # for the y axis's title\n"
                      "set x2label remark textcolor rgb grey font small\n"
                      "if (is_text) { set tmargin %d }",
                      TOP_TEXT_ROWS + lines);
    figure->height += LINE_PIXELS * lines;
    figure->text_rows += lines + 1;
}

static const char *assumed_notes(gp_strings *pool, const gp_sweep *sweep,
                                 const gp_sweep_summary *summary)
{
    const char *notes = "";
    for (size_t i = 0; i < GP_WATCHED_SETTINGS; i++) {
        const gp_assumed *each = &summary->assumed[i];
        if (!gp_assumed_changes(each))
            continue;
        const char *head =
            gp_string(pool, "Assumed %s changes: ", gp_setting_name(each->setting).text);
        notes = gp_string(pool, "%s%s%s\n", notes, head,
                          gp_assumed_values_text(pool, sweep, each, NOTE_LETTERS - strlen(head)));
    }
    return notes;
}

static bool is_impossible(const gp_sweep_result *result)
{
    return isnan(result->estimate[GP_GOODPUT].value);
}

static bool may_reach_full_rate(const gp_sweep_result *result)
{
    return result->may_reach_full_rate;
}

/* A note that names the first point of some kind and counts the others; empty if there is none. */
static const char *points_note(gp_strings *pool, const gp_sweep *sweep,
                               const gp_sweep_result *results,
                               bool (*is_of_kind)(const gp_sweep_result *), const char *head)
{
    size_t count = 0, first = 0;
    for (size_t point = 0; point < sweep->end; point++)
        if (is_of_kind(&results[point]) && count++ == 0)
            first = point;
    return !count
               ? ""
               : gp_string(pool, "%s: %s%s\n", head, name_of(pool, sweep, first, sweep->axis_count),
                           count > 1 ? gp_string(pool, ", and %zu more", count - 1) : "");
}

/* Shades the high end of the axis, from where no line has a point. */
static void shade_impossible(const gp_sweep *sweep, const gp_sweep_result *results, size_t x,
                             gp_curves *curves)
{
    double last = -INFINITY, next = INFINITY;
    for (size_t point = 0; point < sweep->end; point++)
        if (!is_impossible(&results[point]))
            last = fmax(last, gp_sweep_value_at(sweep, x, point)->number);
    for (size_t i = 0; i < sweep->axes[x].count; i++)
        if (sweep->axes[x].values[i].number > last)
            next = fmin(next, sweep->axes[x].values[i].number);
    last = fmax(last, curves->x.zero_at);
    if (isfinite(next))
        gp_curves_shade_beyond(
            curves, curves->x.is_logarithmic ? sqrt(last * next) : (last + next) / 2, "impossible");
}

/* `points` is room for one line's. */
static gp_figure as_curves(gp_strings *pool, const gp_sweep *sweep, const gp_sweep_result *results,
                           gp_metric metric, gp_curve_point *points)
{
    const size_t x = across(sweep);
    const gp_sweep_axis *axis = &sweep->axes[x];
    size_t stride = 1;
    for (size_t i = x + 1; i < sweep->axis_count; i++)
        stride *= sweep->axes[i].count;
    gp_curves curves = gp_curves_start("sweep", WIDTH, HEIGHT, x_axis_of(pool, axis),
                                       y_axis_of(sweep, results, metric));
    for (size_t start = 0; start < sweep->end; start++) {
        if (gp_sweep_coordinate(sweep, x, start) != 0)
            continue;
        bool is_possible = false;
        for (size_t i = 0; i < axis->count; i++) {
            const gp_sweep_result *result = &results[start + i * stride];
            points[i] = (gp_curve_point){fmax(axis->values[i].number, curves.x.zero_at),
                                         result->estimate[metric]};
            is_possible |= !is_impossible(result);
        }
        qsort(points, axis->count, sizeof *points, by_x);
        const char *name =
            gp_join(pool, name_of(pool, sweep, start, x), " ", is_possible ? "" : "(impossible)");
        gp_curves_add(&curves, &(gp_curve){.name = *name ? name : "predicted",
                                           .points = points,
                                           .count = axis->count,
                                           .has_band = true});
    }
    shade_impossible(sweep, results, x, &curves);
    return gp_curves_finish(&curves, axis->count <= MOST_DOTS);
}

gp_status gp_sweep_figure(gp_strings *pool, const gp_sweep *sweep, const gp_sweep_summary *summary,
                          gp_metric metric, gp_figure *figure, gp_error *error)
{
    GP_TRY(gp_sweep_figure_check(sweep, error));
    if (summary->impossible == summary->count)
        return GP_REFUSE(error, "no point is possible, so there is nothing to plot");
    const gp_sweep_result *results = summary->results;
    const char *notes = gp_join(pool,
                                points_note(pool, sweep, results, may_reach_full_rate,
                                            "Guessed credits; full rate is possible"),
                                "", assumed_notes(pool, sweep, summary));
    if (across(sweep) == sweep->axis_count) {
        *figure = as_bars(pool, sweep, results, metric);
    } else {
        gp_curve_point *points = calloc(sweep->end, sizeof *points);
        if (!points)
            return GP_NO_MEMORY(error);
        *figure = as_curves(pool, sweep, results, metric, points);
        free(points);
        /* A gap in a line is easily missed, above all at its end. */
        notes =
            gp_join(pool, notes, "",
                    points_note(pool, sweep, results, is_impossible, "Impossible, so not drawn"));
    }
    add_notes(pool, figure, notes);
    return GP_OK;
}
