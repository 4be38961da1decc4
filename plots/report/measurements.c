/* The model beside the measurements: each run's verdict, the agreement, and the residuals. */
#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "model/profile/profile.h"
#include "plots/figures/agreement.h"
#include "plots/report/sections.h"
#include "plots/report/words.h"
#include "sim/present/text/verdict.h"
#include "sim/study/sweep/list.h"

/* Without a profile, fewer than FEWEST_ROWS say no more in a figure than in the table. */
enum { MOST_RUNS = 200, MOST_ROWS = 400, FEWEST_ROWS = 6, MOST_SERIES = 8 };

typedef struct sample {
    const gp_measurement *rows[MOST_ROWS];
    gp_settings set_ups[MOST_ROWS];
    size_t count;
    gp_sweep_result results[MOST_ROWS];
    gp_agreement_point points[MOST_ROWS];
    double sizes_bytes[MOST_ROWS]; /* of the points */
    const char *names[MOST_SERIES];
} sample;

/* One to a benchmark; the last takes all that are left. */
static size_t series_of(sample *taken, gp_agreement *agreement, const char *benchmark)
{
    size_t series = 0;
    while (series < agreement->series_count && strcmp(taken->names[series], benchmark) != 0)
        series++;
    if (series == MOST_SERIES) {
        taken->names[--series] = "others";
    } else if (series == agreement->series_count) {
        taken->names[series] = benchmark;
        agreement->series_count++;
    }
    return series;
}

static gp_status compare(const gp_report *report, sample *taken, gp_agreement *agreement,
                         gp_error *error)
{
    const gp_measurements *table = report->request->measurements;
    const size_t count = table->row_count < MOST_ROWS ? table->row_count : MOST_ROWS;
    for (size_t i = 0; i < count; i++) {
        const gp_measurement *row = &table->rows[i * table->row_count / count];
        if (row->is_empty_message || row->value <= 0)
            continue;
        gp_settings *given = &taken->set_ups[taken->count];
        *given = gp_verdict_on_row(&report->diagnosis, row)->given;
        if (row->size_bytes > 0)
            gp_settings_put(given, GP_SET_SIZE, row->size_bytes, GP_FROM_FILE);
        taken->rows[taken->count++] = row;
    }
    GP_TRY(gp_sweep_list(report->request->sources, GP_VALUES_ONLY, taken->set_ups, taken->count,
                         taken->results, error));
    for (size_t i = 0; i < taken->count; i++) {
        const gp_measurement *row = taken->rows[i];
        const gp_workload *work =
            &gp_verdict_on_row(&report->diagnosis, row)->prediction.system.work;
        const double modelled = taken->results[i].estimate[row->metric].value;
        if (isnan(modelled))
            continue;
        taken->sizes_bytes[agreement->count] =
            row->size_bytes > 0 ? row->size_bytes : work->size_bytes;
        taken->points[agreement->count++] = (gp_agreement_point){
            row->metric, row->value, modelled, series_of(taken, agreement, work->benchmark->name)};
    }
    return GP_OK;
}

/* A lone point shows in the table and among the residuals, and needs no figure beside others'. */
static void add_agreement(gp_report *report, const gp_agreement *agreement, gp_metric metric,
                          const char *word)
{
    double errors[MOST_ROWS], worst = 0;
    size_t count = 0;
    for (size_t i = 0; i < agreement->count; i++) {
        const gp_agreement_point *point = &agreement->points[i];
        if (point->metric != metric)
            continue;
        errors[count] = fabs(point->measured / point->predicted - 1);
        worst = fmax(worst, errors[count++]);
    }
    gp_figure figure;
    if ((count == 1 && agreement->count >= FEWEST_ROWS) ||
        !gp_agreement_figure(agreement, metric, &figure))
        return;
    gp_document_add_figure(
        &report->document, figure,
        gp_string(&report->pool, "%s, measured against %s",
                  gp_metric_axis(metric, report->explanation.prediction.system.work.pattern ==
                                             GP_COLLECTIVE)
                      .title,
                  word),
        "A perfect model would put every point on the line. Over %zu measurement%s, the median gap "
        "is %.1f%% of the %s value, and the widest %.1f%%.",
        count, count == 1 ? "" : "s", 100 * gsl_stats_median(errors, 1, count), word, 100 * worst);
}

static gp_status add_figures(gp_report *report, sample *taken, gp_error *error)
{
    const bool is_fitted = report->request->sources->profile != NULL;
    const char *word = is_fitted ? "fitted" : "predicted";
    gp_agreement agreement = {.points = taken->points,
                              .series_names = taken->names,
                              .model_word = is_fitted ? "Fitted" : "Predicted"};
    GP_TRY(compare(report, taken, &agreement, error));
    if (!agreement.count)
        return GP_OK;
    for (gp_metric metric = 0; metric < GP_METRICS; metric++)
        add_agreement(report, &agreement, metric, word);
    const size_t row_count = report->request->measurements->row_count;
    gp_document_add_figure(
        &report->document, gp_residuals_figure(&agreement, taken->sizes_bytes), "Residuals",
        "Each point shows how far a measurement lies above its %s value. Scatter about zero is "
        "noise; a trend "
        "with size is something that the model lacks.%s",
        word,
        row_count > MOST_ROWS
            ? gp_string(&report->pool, " These figures show an even sample of the %zu rows.",
                        row_count)
            : "");
    return GP_OK;
}

static void add_runs(gp_report *report)
{
    static const char *const VERDICTS[] = {
        [GP_AS_EXPECTED] = "as expected",   [GP_FAULTY] = "faulty",
        [GP_EXPLAINED] = "slow, explained", [GP_UNEXPLAINED] = "slow, unexplained",
        [GP_IMPOSSIBLE] = "impossible",
    };
    GP_DOCUMENT_ADD(&report->document, GP_BLOCK_HEAD_ROW, "Run", "Benchmark", "Measured",
                    "Expected", "Verdict");
    const size_t count = report->diagnosis.count;
    size_t listed = 0;
    for (size_t i = 0; i < count && listed < MOST_RUNS; i++) {
        const gp_run_verdict *run = &report->diagnosis.runs[i];
        if (count > MOST_RUNS && run->verdict == GP_AS_EXPECTED && run != report->diagnosis.worst)
            continue;
        listed++;
        const gp_workload *work = &run->prediction.system.work;
        GP_DOCUMENT_ADD(&report->document, GP_BLOCK_ROW, gp_run_name(&report->pool, run),
                        gp_join(&report->pool, work->benchmark->name, ", ",
                                gp_bytes_text(work->size_bytes).text),
                        gp_work_value_words(work, run->metric, run->measured).text,
                        gp_work_range_words(work, run->metric, gp_report_expected(run)).text,
                        VERDICTS[run->verdict]);
    }
    if (listed < count)
        GP_DOCUMENT_ADD(
            &report->document, GP_BLOCK_PARAGRAPH,
            gp_string(&report->pool,
                      "The table has %zu of the %zu runs: %s. 'goodput explain' lists every one "
                      "that fails.",
                      listed, count,
                      listed < MOST_RUNS ? "the others are as expected" : "the first that fail"));
}

static void add_parameters(gp_report *report, const gp_profile *profile)
{
    gp_strings *pool = &report->pool;
    const char *untouched = "";
    for (size_t i = 0, rows = 0; i < profile->parameter_count; i++) {
        const gp_profile_parameter *parameter = &profile->parameters[i];
        const gp_text name = gp_setting_name(parameter->setting);
        if (!parameter->is_determined && !parameter->is_bounded) {
            untouched = gp_join(pool, untouched, ", ", name.text);
            continue;
        }
        if (!rows++)
            GP_DOCUMENT_ADD(&report->document, GP_BLOCK_HEAD_ROW, "Parameter", "Value",
                            "Standard error");
        const gp_dimension dimension = gp_setting_describe(parameter->setting)->dimension;
        GP_DOCUMENT_ADD(&report->document, GP_BLOCK_ROW, name.text,
                        gp_typeset(pool, gp_quantity_text(parameter->value, dimension).text),
                        parameter->is_determined
                            ? gp_typeset(pool, gp_quantity_text(parameter->error, dimension).text)
                            : "not determined; the runs need this much");
    }
    if (*untouched)
        GP_DOCUMENT_ADD(
            &report->document, GP_BLOCK_PARAGRAPH,
            gp_string(pool,
                      "The runs do not determine these, which keep the catalogue's values: %s.",
                      untouched));
}

static void add_profile(gp_report *report, const gp_profile *profile)
{
    gp_strings *pool = &report->pool;
    const char *words =
        gp_string(pool,
                  "The profile was fitted to %zu measurements. Their median error was %.1f%% "
                  "before the fit and %.1f%% after it",
                  profile->row_count, 100 * profile->error_before, 100 * profile->error_after);
    if (profile->error_cross_validated > 0)
        words = gp_string(pool, "%s, and %.1f%% on measurements that the fit had not seen", words,
                          100 * profile->error_cross_validated);
    if (!report->diagnosis.count)
        words = gp_join(pool, words, ". ",
                        "A profile does not hold them: give their files too, to see them drawn");
    GP_DOCUMENT_ADD(&report->document, GP_BLOCK_PARAGRAPH, gp_string(pool, "%s.", words));
    add_parameters(report, profile);
}

gp_status gp_report_add_measurements(gp_report *report, gp_error *error)
{
    const gp_profile *profile = report->request->sources->profile;
    const size_t row_count = report->request->measurements->row_count;
    if (!row_count && !profile)
        return GP_OK;
    GP_DOCUMENT_ADD(&report->document, GP_BLOCK_HEADING,
                    profile ? "Measurements and the fit" : "Measurements");
    if (row_count)
        add_runs(report);
    if (row_count >= (profile ? 1 : FEWEST_ROWS)) {
        sample *taken = calloc(1, sizeof *taken);
        const gp_status status = taken ? add_figures(report, taken, error) : GP_NO_MEMORY(error);
        free(taken);
        GP_TRY(status);
    }
    if (profile)
        add_profile(report, profile);
    return GP_OK;
}
