#include "cli/output/validation.h"

#include <math.h>
#include <string.h>

#include "cli/output/terminal.h"
#include "model/io/csv.h"
#include "model/io/json.h"
#include "model/settings/scenario.h"
#include "sim/present/text/settings.h"

/* Its `case` label, or else where it starts. */
static const char *run_name(const gp_validation *validation, const gp_compared_run *compared)
{
    const gp_measurement *first = &validation->table->rows[validation->order[compared->first]];
    const gp_run *run = &validation->table->runs[compared->run];
    const char *label = gp_run_label(run, "case");
    return *label ? label
                  : gp_string(cli_pool, "%s:%zu", basename(run->file ? run->file : "run"),
                              first->line);
}

static const char *benchmark_of(const gp_run *run)
{
    return gp_settings_name(&run->settings, GP_SET_BENCHMARK);
}

static double row_error(const gp_validation *validation, size_t row)
{
    return validation->rows[row].estimate.value / validation->table->rows[row].value - 1;
}

static const char *exclusion_note(const gp_run *run)
{
    const char *reason = gp_run_exclusion(run);
    return reason ? gp_string(cli_pool, "  not scored: %s", reason) : "";
}

void cli_print_scores(const char *title, const gp_score scores[GP_CLASSES])
{
    size_t runs = 0;
    printf("%s%s%s\n", cli_escape(CLI_BOLD), title, cli_escape(CLI_PLAIN));
    for (gp_accuracy_class category = 0; category < GP_CLASSES; category++) {
        const gp_score *score = &scores[category];
        if (score->runs == 0)
            continue;
        if (runs == 0)
            printf("  %-26s %4s %13s %9s %9s %11s\n", "", "runs", "median error", "90th pct",
                   "in range", "range width");
        runs += score->runs;
        printf("  %-26s %4zu %12.1f%% %8.1f%% %8.0f%% %10.0f%%\n",
               gp_accuracy_class_title(category), score->runs, 100 * score->median,
               100 * score->percentile_90, 100 * score->coverage, 100 * score->width);
    }
    if (runs > 0)
        printf("  %-26s %4zu %32.0f%%\n", "all", runs, 100 * gp_overall_coverage(scores));
    else
        puts("  No run counts towards a score.");
}

void cli_print_baseline(const gp_validation *validation)
{
    bool is_first = true;
    for (gp_accuracy_class category = 0; category < GP_CLASSES; category++) {
        const gp_score *score = &validation->baseline[category];
        if (score->runs == 0)
            continue;
        if (is_first)
            printf("\n%sFor comparison, the lesser of the wire's and the slot's rate, less "
                   "headers%s\n",
                   cli_escape(CLI_BOLD), cli_escape(CLI_PLAIN));
        is_first = false;
        printf("  %-26s %4zu %12.1f%% %8.1f%%\n", gp_accuracy_class_title(category), score->runs,
               100 * score->median, 100 * score->percentile_90);
    }
}

void cli_print_compared_runs(const gp_validation *validation)
{
    printf("%s%-30s %-17s %-13s %7s %8s%s\n", cli_escape(CLI_BOLD), "Run", "benchmark", "class",
           "error", "in range", cli_escape(CLI_PLAIN));
    for (size_t i = 0; i < validation->run_count; i++) {
        const gp_compared_run *compared = &validation->runs[i];
        const gp_run *run = &validation->table->runs[compared->run];
        printf("%-30.30s %-17.17s %-13s %6.1f%% %8s%s\n", run_name(validation, compared),
               benchmark_of(run), gp_accuracy_class_name(compared->category), 100 * compared->error,
               gp_text_of("%zu/%zu", compared->count - compared->misses, compared->count).text,
               exclusion_note(run));
    }
    putchar('\n');
}

static void print_row(const gp_validation *validation, size_t index)
{
    const gp_measurement *row = &validation->table->rows[index];
    const gp_compared_row *compared = &validation->rows[index];
    const gp_estimate *estimate = &compared->estimate;
    printf("  %9s %11s", row->size_bytes > 0 ? gp_bytes_text(row->size_bytes).text : "-",
           gp_metric_text(row->metric, row->value).text);
    if (compared->is_refused) {
        puts("     refused");
        return;
    }
    const bool is_miss = !gp_row_is_in_range(validation, index);
    printf(" %11s %+7.1f%% %11s to %s%s%s%s\n", gp_metric_text(row->metric, estimate->value).text,
           100 * row_error(validation, index), gp_metric_text(row->metric, estimate->low).text,
           gp_metric_text(row->metric, estimate->high).text, cli_escape(CLI_BAD),
           is_miss ? "  miss" : "", cli_escape(CLI_PLAIN));
}

void cli_print_compared_rows(const gp_validation *validation, bool only_misses)
{
    size_t last_run = SIZE_MAX;
    for (size_t i = 0; i < validation->run_count; i++) {
        const gp_compared_run *compared = &validation->runs[i];
        const gp_run *run = &validation->table->runs[compared->run];
        const bool is_unexplained = strcmp(gp_run_label(run, "health"), "unexplained") == 0;
        if (only_misses && (compared->misses == 0 || is_unexplained))
            continue;
        if (last_run == SIZE_MAX)
            printf("%s%-6s %4s %11s %11s %8s %16s%s\n", cli_escape(CLI_BOLD),
                   only_misses ? "Misses" : "Rows", "size", "measured", "predicted", "error",
                   "90% range", cli_escape(CLI_PLAIN));
        if (last_run != compared->run)
            printf("%s, %s%s\n", run_name(validation, compared), benchmark_of(run),
                   exclusion_note(run));
        last_run = compared->run;
        for (size_t at = compared->first; at < compared->first + compared->count; at++)
            if (!only_misses || !gp_row_is_in_range(validation, validation->order[at]))
                print_row(validation, validation->order[at]);
    }
    if (last_run != SIZE_MAX)
        putchar('\n');
}

static void write_csv_row(gp_csv *csv, const gp_validation *validation, size_t index,
                          const char *name)
{
    const gp_measurement *row = &validation->table->rows[index];
    const gp_compared_row *compared = &validation->rows[index];
    const gp_run *run = &validation->table->runs[row->run];
    const char *exclusion = gp_run_exclusion(run);
    const double figures[] = {compared->estimate.value, compared->estimate.low,
                              compared->estimate.high, row_error(validation, index)};
    gp_csv_text(csv, name);
    gp_csv_text(csv, benchmark_of(run));
    gp_csv_text(csv, gp_accuracy_class_name(compared->category));
    gp_csv_number(csv, row->size_bytes > 0 ? row->size_bytes : NAN);
    gp_csv_text(csv, gp_metric_key(row->metric));
    gp_csv_number(csv, row->value);
    for (size_t i = 0; i < GP_COUNT(figures); i++)
        gp_csv_number(csv, compared->is_refused ? NAN : figures[i]);
    gp_csv_text(csv, gp_row_is_in_range(validation, index) ? "yes" : "no");
    gp_csv_text(csv, exclusion ? exclusion : "");
    gp_csv_end_row(csv);
}

void cli_print_validation_csv(const gp_validation *validation)
{
    static const char *const COLUMNS[] = {"case",   "benchmark", "class",     "size",
                                          "metric", "measured",  "predicted", "low",
                                          "high",   "error",     "in_range",  "excluded"};
    gp_csv csv = {.stream = stdout};
    for (size_t i = 0; i < GP_COUNT(COLUMNS); i++)
        gp_csv_text(&csv, COLUMNS[i]);
    gp_csv_end_row(&csv);
    for (size_t i = 0; i < validation->run_count; i++) {
        const gp_compared_run *compared = &validation->runs[i];
        const char *name = run_name(validation, compared);
        for (size_t at = compared->first; at < compared->first + compared->count; at++)
            write_csv_row(&csv, validation, validation->order[at], name);
    }
}

json_t *cli_scores_json(const gp_score scores[GP_CLASSES])
{
    json_t *classes = json_object();
    for (gp_accuracy_class category = 0; category < GP_CLASSES; category++) {
        const gp_score *score = &scores[category];
        if (score->runs > 0)
            classes = gp_json_merge(
                classes, json_pack("{s:{s:I,s:f,s:f,s:f,s:f}}", gp_accuracy_class_name(category),
                                   "runs", (json_int_t)score->runs, "median", score->median, "p90",
                                   score->percentile_90, "coverage", score->coverage, "width",
                                   score->width));
    }
    return json_pack("{s:o,s:f}", "classes", classes, "coverage", gp_overall_coverage(scores));
}

static json_t *row_json(const gp_validation *validation, size_t index)
{
    const gp_measurement *row = &validation->table->rows[index];
    const gp_compared_row *compared = &validation->rows[index];
    const bool refused = compared->is_refused;
    return json_pack("{s:o,s:s,s:f,s:o,s:o,s:f,s:b,s:s?}", "size",
                     row->size_bytes > 0 ? json_integer((json_int_t)row->size_bytes) : json_null(),
                     "metric", gp_metric_key(row->metric), "measured", row->value, "predicted",
                     refused ? json_null() : gp_estimate_json(compared->estimate), "baseline",
                     refused ? json_null() : json_real(compared->baseline), "error",
                     row_error(validation, index), "in_range",
                     gp_row_is_in_range(validation, index), "bottleneck",
                     refused ? NULL : gp_bottleneck_name(compared->bottleneck));
}

static json_t *run_json(const gp_validation *validation, const gp_compared_run *compared)
{
    const gp_run *run = &validation->table->runs[compared->run];
    const char *exclusion = gp_run_exclusion(run);
    json_t *rows = json_array();
    for (size_t at = compared->first; at < compared->first + compared->count; at++)
        rows = gp_json_append(rows, row_json(validation, validation->order[at]));
    return json_pack("{s:o,s:o,s:s,s:o,s:o,s:f,s:f,s:I,s:o}", "case",
                     gp_json_text(run_name(validation, compared)), "file",
                     gp_json_text(run->file ? run->file : ""), "class",
                     gp_accuracy_class_name(compared->category), "settings",
                     gp_json_given(&run->settings), "excluded",
                     exclusion ? gp_json_text(exclusion) : json_null(), "error", compared->error,
                     "bias", compared->bias, "misses", (json_int_t)compared->misses, "rows", rows);
}

static json_t *baseline_json(const gp_score scores[GP_CLASSES])
{
    json_t *classes = json_object();
    for (gp_accuracy_class category = 0; category < GP_CLASSES; category++)
        if (scores[category].runs > 0)
            classes = gp_json_merge(
                classes, json_pack("{s:{s:f,s:f}}", gp_accuracy_class_name(category), "median",
                                   scores[category].median, "p90", scores[category].percentile_90));
    return classes;
}

json_t *cli_validation_json(const gp_validation *validation)
{
    json_t *runs = json_array();
    for (size_t i = 0; i < validation->run_count; i++)
        runs = gp_json_append(runs, run_json(validation, &validation->runs[i]));
    return gp_json_merge(cli_scores_json(validation->scores),
                         json_pack("{s:o,s:o,s:o}", "baseline", baseline_json(validation->baseline),
                                   "runs", runs, "warnings",
                                   gp_warnings_json(&validation->warnings)));
}
