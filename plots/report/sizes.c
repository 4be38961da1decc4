/* Goodput, message rate and latency against message size, with what was measured. */
#include <math.h>
#include <stdlib.h>

#include "plots/figures/agreement.h"
#include "plots/figures/curves.h"
#include "plots/report/sections.h"
#include "plots/report/words.h"
#include "sim/study/sweep/list.h"
#include "sim/study/whatif/override.h"

enum { MOST_SETUPS = 256, MOST_SIZES = 41, MOST_CURVES = 4, MOST_POINTS = 500, NAME_LETTERS = 40 };
#define USUAL_LARGEST_BYTES 0x1p23
#define COLLECTIVE_BYTES 0x1p33
#define LEAST_COLLECTIVE_POWER 10

/* Runs that differ only in size and length are of one set-up, and share a curve. */
typedef struct setup {
    const gp_settings *given;
    size_t rows[GP_METRICS]; /* that give each metric */
    size_t size_count;       /* 0 until it is predicted */
    gp_detail detail;
    double sizes_bytes[MOST_SIZES];
    gp_sweep_result results[MOST_SIZES];
} setup;

typedef struct survey {
    gp_report *report;
    setup setups[MOST_SETUPS]; /* the subject's first; the last stands for any that have no room */
    size_t count;
    uint8_t setup_of[GP_MAX_RUNS]; /* each of the table's runs */
    double smallest_bytes, largest_bytes;
} survey;

/* A goodput is a message rate too, and the reverse. 0 if the row does not give the metric. */
static double measured(const gp_report *report, const gp_measurement *row, gp_metric metric)
{
    if (row->metric == metric)
        return row->value;
    gp_workload work = gp_verdict_on_row(&report->diagnosis, row)->prediction.system.work;
    if (work.pattern == GP_COLLECTIVE) { /* whose bus bandwidth and time give each other */
        work.size_bytes = row->size_bytes > 0 ? row->size_bytes : work.size_bytes;
        return row->metric == GP_MESSAGE_RATE ? 0 : gp_counted_bits(&work) / row->value;
    }
    if (row->also[metric] > 0 || row->size_bytes == 0 || row->metric == GP_LATENCY ||
        metric == GP_LATENCY)
        return row->also[metric];
    const double message_bits = 8 * row->size_bytes;
    return metric == GP_GOODPUT ? row->value * message_bits : row->value / message_bits;
}

static const gp_workload *work_of(const survey *all)
{
    return &all->report->explanation.prediction.system.work;
}

static bool is_collective(const survey *all)
{
    return work_of(all)->pattern == GP_COLLECTIVE;
}

static void sort_runs(survey *all)
{
    static const gp_setting FREE[] = {GP_SET_SIZE, GP_SET_ITERATIONS};
    const gp_report *report = all->report;
    const gp_measurements *table = report->request->measurements;
    all->setups[all->count++].given = &report->subject;
    for (size_t run = 0; run < report->diagnosis.count; run++) {
        const gp_settings *given = &report->diagnosis.runs[run].given;
        size_t i = 0;
        while (i < all->count && !gp_alike(all->setups[i].given, given, FREE, GP_COUNT(FREE)))
            i++;
        all->count += i == all->count && i + 1 < MOST_SETUPS;
        if (!all->setups[i].given)
            all->setups[i].given = given;
        all->setup_of[report->diagnosis.runs[run].row->run] = (uint8_t)i;
    }
    all->smallest_bytes = report->explanation.prediction.system.work.size_bytes;
    all->largest_bytes =
        fmax(is_collective(all) ? COLLECTIVE_BYTES : USUAL_LARGEST_BYTES, all->smallest_bytes);
    for (size_t i = 0; i < table->row_count; i++) {
        const gp_measurement *row = &table->rows[i];
        if (row->size_bytes > 0)
            all->smallest_bytes = fmin(all->smallest_bytes, row->size_bytes);
        all->largest_bytes = fmax(all->largest_bytes, row->size_bytes);
        for (gp_metric metric = 0; metric < GP_METRICS; metric++)
            all->setups[all->setup_of[row->run]].rows[metric] +=
                !row->is_empty_message && measured(all->report, row, metric) > 0;
    }
}

static gp_status predict_sizes(const survey *all, setup *each, gp_detail detail, gp_error *error)
{
    if (each->size_count && each->detail >= detail)
        return GP_OK;
    each->detail = detail;
    each->size_count = 0;
    const int first = is_collective(all)
                          ? (int)fmin(log2(all->smallest_bytes), LEAST_COLLECTIVE_POWER)
                          : all->smallest_bytes > 1;
    for (int power = first; ldexp(0.5, power) < all->largest_bytes && power < MOST_SIZES; power++)
        each->sizes_bytes[each->size_count++] = ldexp(1, power);
    return gp_sweep_along(all->report->request->sources, detail, each->given, GP_SET_SIZE,
                          each->sizes_bytes, each->size_count, each->results, error);
}

/* The subject, and then the set-ups with the most measurements; but a stream's latency gives way to
 * benchmarks that measured one. `left_out` counts the measured set-ups that were not chosen. */
static size_t choose(survey *all, gp_metric metric, setup *chosen[MOST_CURVES], size_t *left_out)
{
    bool is_taken[GP_COUNT(all->setups)] = {true};
    size_t others = 0, count = 0;
    for (size_t i = 1; i < all->count; i++)
        others += all->setups[i].rows[metric] > 0;
    if (!others || metric != GP_LATENCY || is_collective(all) || !gp_report_streams(all->report))
        chosen[count++] = &all->setups[0];
    for (; others && count < MOST_CURVES; others--) {
        size_t best = 0;
        for (size_t i = 1; i < all->count; i++)
            if (!is_taken[i] &&
                (!best || all->setups[i].rows[metric] > all->setups[best].rows[metric]))
                best = i;
        is_taken[best] = true;
        chosen[count++] = &all->setups[best];
    }
    *left_out = others;
    return count;
}

/* The benchmark tells curves apart; other settings, only those of one benchmark. */
static bool tells_apart(setup *const *chosen, size_t count, const gp_settings *given,
                        gp_setting setting)
{
    if (setting == GP_SET_SIZE || setting == GP_SET_ITERATIONS || !gp_settings_has(given, setting))
        return false;
    for (size_t i = 0; i < count; i++) {
        const gp_settings *other = chosen[i]->given;
        if ((setting == GP_SET_BENCHMARK ||
             gp_settings_same(given, GP_SET_BENCHMARK, other, GP_SET_BENCHMARK)) &&
            !gp_settings_same(given, setting, other, setting))
            return true;
    }
    return false;
}

static gp_text name_of(const survey *all, setup *const *chosen, size_t count, size_t index)
{
    const gp_settings *given = chosen[index]->given;
    if (count == 1)
        return gp_text_of("%s", chosen[0] == all->setups
                                    ? "predicted"
                                    : gp_settings_name(given, GP_SET_BENCHMARK));
    gp_strings *pool = &all->report->pool;
    const char *name = "";
    for (gp_setting setting = 0; setting < GP_SETTING_COUNT; setting++)
        if (tells_apart(chosen, count, given, setting))
            name = gp_join(pool, name, ", ",
                           gp_join(pool,
                                   setting == GP_SET_BENCHMARK ? "" : gp_setting_name(setting).text,
                                   " ", gp_settings_text(given, setting).text));
    return gp_shortened(*name ? name : "defaults", NAME_LETTERS);
}

/* Of very many measurements, an even sample. */
static size_t gather(const survey *all, const setup *each, gp_metric metric,
                     gp_curve_point points[MOST_POINTS])
{
    const gp_measurements *table = all->report->request->measurements;
    const size_t stride = 1 + each->rows[metric] / MOST_POINTS;
    size_t count = 0;
    for (size_t i = 0, seen = 0; i < table->row_count; i++) {
        const gp_measurement *row = &table->rows[i];
        if (&all->setups[all->setup_of[row->run]] != each || row->is_empty_message ||
            measured(all->report, row, metric) <= 0 || seen++ % stride)
            continue;
        const gp_workload *work =
            &gp_verdict_on_row(&all->report->diagnosis, row)->prediction.system.work;
        points[count++] = (gp_curve_point){row->size_bytes > 0 ? row->size_bytes : work->size_bytes,
                                           {.value = measured(all->report, row, metric)}};
    }
    return count;
}

static const char *finding_of(const survey *all, const setup *each, gp_metric metric)
{
    gp_strings *pool = &all->report->pool;
    const char *title = gp_metric_axis(metric, is_collective(all)).title;
    size_t first = 0, best = 0;
    while (first + 1 < each->size_count && isnan(each->results[first].estimate[metric].value))
        first++;
    for (size_t i = best = first; i < each->size_count; i++)
        if (each->results[i].estimate[metric].value > each->results[best].estimate[metric].value)
            best = i;
    const double most = each->results[best].estimate[metric].value;
    const gp_text smallest =
        gp_work_value_words(work_of(all), metric, each->results[first].estimate[metric].value);
    if (metric == GP_LATENCY && is_collective(all))
        return gp_string(pool, "The smallest collectives take %s, for the launch and the steps.",
                         smallest.text);
    if (metric == GP_LATENCY)
        return gp_string(pool,
                         "The smallest messages take %s on an idle path; large ones add their "
                         "time on the wire and the bus.",
                         smallest.text);
    if (metric == GP_MESSAGE_RATE)
        return gp_string(pool, "Small messages reach %s. With larger ones, fewer fit in a second.",
                         gp_work_value_words(work_of(all), metric, most).text);
    const double last = each->results[each->size_count - 1].estimate[metric].value;
    if (last < 0.9 * most)
        return gp_string(pool, "%s peaks at %s with messages of %s, and the largest give %s.",
                         title, gp_work_value_words(work_of(all), metric, most).text,
                         gp_tick_text(each->sizes_bytes[best], GP_BYTES).text,
                         gp_work_value_words(work_of(all), metric, last).text);
    while (each->results[first].estimate[metric].value < 0.9 * most)
        first++;
    return gp_string(pool, "%s rises to %s, and messages of %s already give 90%% of that.", title,
                     gp_work_value_words(work_of(all), metric, most).text,
                     gp_tick_text(each->sizes_bytes[first], GP_BYTES).text);
}

static void add_curve(const survey *all, const setup *each, gp_metric metric, const char *name,
                      gp_curves *curves)
{
    gp_curve_point line[MOST_SIZES], points[MOST_POINTS];
    size_t count = 0;
    for (size_t i = 0; i < each->size_count; i++)
        if (!isnan(each->results[i].estimate[metric].value))
            line[count++] =
                (gp_curve_point){each->sizes_bytes[i], each->results[i].estimate[metric]};
    gp_curves_add(curves, &(gp_curve){.name = name,
                                      .points = line,
                                      .count = count,
                                      .has_band = curves->count == 0,
                                      .measured = points,
                                      .measured_count = gather(all, each, metric, points)});
}

static gp_status add_figure(survey *all, gp_metric metric, gp_error *error)
{
    static const char *const NAMES[GP_METRICS] = {"size-goodput", "size-rate", "size-latency"};
    setup *chosen[MOST_CURVES];
    size_t left_out = 0;
    const size_t count = choose(all, metric, chosen, &left_out);
    for (size_t i = 0; i < count; i++)
        GP_TRY(predict_sizes(all, chosen[i], i ? GP_VALUES_ONLY : GP_WITH_RANGES, error));

    gp_axis axis = gp_metric_axis(metric, is_collective(all));
    axis.is_logarithmic = metric != GP_GOODPUT;
    gp_curves curves = gp_curves_start(NAMES[metric], GP_FIGURE_WIDTH, GP_FIGURE_HEIGHT,
                                       gp_axis_start("Message size", GP_BYTES, true), axis);
    for (size_t i = 0; i < count; i++)
        add_curve(all, chosen[i], metric, name_of(all, chosen, count, i).text, &curves);
    const gp_prediction *prediction = &all->report->explanation.prediction;
    if (chosen[0] == all->setups)
        gp_curves_mark_here(&curves, prediction->system.work.size_bytes,
                            prediction->estimate[metric].value, "this set-up");
    gp_strings *pool = &all->report->pool;
    const char *caption = gp_typeset(pool, finding_of(all, chosen[0], metric));
    if (count > 1)
        caption = gp_string(pool, "%s That, like the band, is for %s.", caption,
                            name_of(all, chosen, count, 0).text);
    if (left_out)
        caption = gp_string(pool, "%s Measured set-ups not drawn here: %zu.", caption, left_out);
    gp_document_add_figure(&all->report->document, gp_curves_finish(&curves, false),
                           gp_string(pool, "%s against message size", axis.title), "%s", caption);
    return GP_OK;
}

gp_status gp_report_add_sizes(gp_report *report, gp_error *error)
{
    survey *all = calloc(1, sizeof *all);
    if (!all)
        return GP_NO_MEMORY(error);
    all->report = report;
    sort_runs(all);
    GP_DOCUMENT_ADD(&report->document, GP_BLOCK_HEADING, "Message size");
    gp_status status = GP_OK;
    const gp_metric own = report->explanation.prediction.system.work.benchmark->metric;
    for (gp_metric i = 0; status == GP_OK && i < GP_METRICS; i++)
        if (!is_collective(all) || (own + i) % GP_METRICS != GP_MESSAGE_RATE)
            status = add_figure(all, (own + i) % GP_METRICS, error);
    free(all);
    return status;
}
