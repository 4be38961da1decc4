/* Several scenarios side by side. */
#include <string.h>

#include "plots/figures/agreement.h"
#include "plots/figures/bars.h"
#include "plots/report/sections.h"
#include "plots/report/words.h"
#include "sim/present/text/fixes.h"
#include "sim/study/whatif/override.h"

enum { NAME_LETTERS = 70 }; /* more than a figure shows */

const char *gp_report_scenario_name(gp_report *report, size_t index)
{
    const gp_report_request *request = report->request;
    const char *path = request->scenarios[index].path;
    size_t shared = 0;
    for (size_t end = 1; path[end - 1]; end++) {
        bool is_shared = path[end - 1] == '/';
        for (size_t i = 0; is_shared && i < request->scenario_count; i++)
            is_shared = strncmp(path, request->scenarios[i].path, end) == 0;
        shared = is_shared ? end : shared;
    }
    const char *name = path + shared, *dot = strrchr(name, '.');
    const size_t length =
        dot && dot > name && strcasecmp(dot, ".ini") == 0 ? (size_t)(dot - name) : strlen(name);
    return gp_string(&report->pool, "%.*s", (int)length, name);
}

/* Of the settings that either states, those whose values differ. */
static const char *differences(gp_strings *pool, const gp_settings *own, const gp_settings *first)
{
    const char *words = "";
    for (gp_setting setting = 0; setting < GP_SETTING_COUNT; setting++) {
        const bool is_given = gp_settings_given(own, setting);
        if ((!is_given && !gp_settings_given(first, setting)) ||
            (!gp_settings_is_listed(own, setting) && !gp_settings_is_listed(first, setting)) ||
            gp_settings_same(own, setting, first, setting))
            continue;
        const bool has_value = gp_settings_has(own, setting);
        words =
            gp_string(pool, "%s%s%s %s%s", words, *words ? ", " : "", gp_setting_name(setting).text,
                      has_value ? gp_settings_text(own, setting).text : "none",
                      has_value && !is_given ? " (assumed)" : "");
    }
    return words;
}

static void add_figure(gp_report *report, const gp_prediction *predictions, gp_metric metric)
{
    const gp_report_request *request = report->request;
    const gp_axis axis = gp_metric_axis(metric, predictions->system.work.pattern == GP_COLLECTIVE);
    gp_bar bars[GP_MAX_SCENARIOS];
    for (size_t i = 0; i < request->scenario_count; i++)
        bars[i] = (gp_bar){gp_shortened(gp_report_scenario_name(report, i), NAME_LETTERS),
                           predictions[i].estimate[metric], predictions[i].bottleneck, false};
    gp_document_add_figure(
        &report->document,
        gp_bars_figure_along(metric == GP_LATENCY ? "scenarios-latency" : "scenarios-goodput",
                             GP_FIGURE_WIDTH, axis, bars, NULL, request->scenario_count),
        gp_string(&report->pool, "%s by scenario", axis.title), "%s",
        metric == GP_LATENCY
            ? "Each bar is the time of one message of that scenario's size, on an idle path."
            : "Each bar has its bottleneck beside it. Whiskers are 90% ranges.");
}

static void add_table(gp_report *report, const gp_prediction *predictions)
{
    const gp_report_request *request = report->request;
    const gp_metric metric = predictions->system.work.benchmark->metric;
    gp_document *document = &report->document;
    GP_DOCUMENT_ADD(document, GP_BLOCK_HEAD_ROW, "Scenario",
                    gp_metric_axis(metric, predictions->system.work.pattern == GP_COLLECTIVE).title,
                    "90% range", "Against the first", "Differs in");
    for (size_t i = 0; i < request->scenario_count; i++) {
        const gp_estimate estimate = predictions[i].estimate[metric];
        GP_DOCUMENT_ADD(
            document, GP_BLOCK_ROW, gp_report_scenario_name(report, i),
            gp_work_value_words(&predictions->system.work, metric, estimate.value).text,
            gp_work_range_words(&predictions->system.work, metric, estimate).text,
            i ? gp_gain_text(estimate.value / predictions->estimate[metric].value - 1).text : "",
            differences(&report->pool, &predictions[i].system.settings,
                        &predictions->system.settings));
    }
}

/* The first scenario's stand with its prediction. */
static void add_warnings(gp_report *report, const gp_prediction *predictions)
{
    for (size_t i = 1; i < report->request->scenario_count; i++)
        for (size_t w = 0; w < predictions[i].warnings.count; w++)
            gp_report_add_warning(
                report, gp_string(&report->pool, "%s:", gp_report_scenario_name(report, i)),
                predictions[i].warnings.text[w]);
}

/* The fastest scenario other than `excepted`. */
static size_t fastest(const gp_comparison *comparison, gp_metric metric, size_t excepted)
{
    size_t best = excepted == 0;
    for (size_t i = best + 1; i < comparison->count; i++)
        if (i != excepted &&
            gp_speed_ratio(metric, comparison->predictions[i].estimate[metric].value,
                           comparison->predictions[best].estimate[metric].value) > 1)
            best = i;
    return best;
}

static void add_winner(gp_report *report, const gp_comparison *comparison)
{
    gp_strings *pool = &report->pool;
    const gp_workload *work = &comparison->predictions->system.work;
    const gp_metric metric = work->benchmark->metric;
    const size_t best = fastest(comparison, metric, SIZE_MAX);
    const size_t next = fastest(comparison, metric, best);
    const gp_estimate first = comparison->predictions[best].estimate[metric];
    const gp_estimate second = comparison->predictions[next].estimate[metric];
    const char *first_name = gp_report_scenario_name(report, best);
    const char *second_name = gp_report_scenario_name(report, next);
    const gp_text value = gp_work_value_words(work, metric, first.value);
    const bool is_tie = gp_speed_ratio(metric, first.value, second.value) < 1 + GP_LEAST_GAIN;
    const bool is_clear =
        gp_speed_ratio(metric, gp_slow_end(metric, first), gp_fast_end(metric, second)) > 1;
    GP_DOCUMENT_ADD(
        &report->document, GP_BLOCK_ANSWER,
        is_tie ? gp_string(pool, "Expect the same of %s and %s: %s", first_name, second_name,
                           value.text)
               : gp_string(pool, "Expect %s to be the %s: %s, against %s for %s", first_name,
                           comparison->count > 2 ? "fastest" : "faster", value.text,
                           gp_work_value_words(work, metric, second.value).text, second_name),
        gp_string(pool, "Their 90%% ranges are %s and %s. %s",
                  gp_work_range_words(work, metric, first).text,
                  gp_work_range_words(work, metric, second).text,
                  is_tie     ? "The model sees no difference between them."
                  : is_clear ? "These do not overlap."
                             : "These overlap, so the order is not certain."));
}

gp_status gp_report_add_scenarios(gp_report *report, gp_error *error)
{
    const gp_report_request *request = report->request;
    if (request->scenario_count < 2)
        return GP_OK;
    gp_comparison comparison = {request->scenarios, .count = request->scenario_count};
    GP_TRY(gp_compare(request->sources, 0, &comparison, error));
    const gp_prediction *predictions = comparison.predictions;
    if (report->lead != GP_LEAD_COMPARISON)
        GP_DOCUMENT_ADD(&report->document, GP_BLOCK_HEADING, "The scenarios compared");
    add_winner(report, &comparison);
    add_table(report, predictions);
    add_figure(report, predictions, GP_GOODPUT);
    add_figure(report, predictions, GP_LATENCY);
    add_warnings(report, predictions);
    return GP_OK;
}
