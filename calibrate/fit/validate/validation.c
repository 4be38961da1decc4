#include "calibrate/fit/validate/validation.h"

#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <stdlib.h>

#include "model/base/names.h"
#include "sim/study/predict/predict.h"

#define PRINTED_ROUNDING 1e-4

const char *gp_run_exclusion(const gp_run *run)
{
    const char *health = gp_run_label(run, "health");
    if (*health && !gp_same_name(health, "ok"))
        return health;
    for (size_t flag = 0; flag < GP_RUN_FLAGS; flag++)
        if (gp_run_unmodelled_flags(run) & (1U << flag))
            return gp_run_flag_name(flag);
    return NULL;
}

bool gp_row_is_in_range(const gp_validation *validation, size_t row)
{
    const gp_estimate *estimate = &validation->rows[row].estimate;
    const double measured = validation->table->rows[row].value;
    /* A run at the wire's ceiling can be printed as just over it: 92.57 for 92.565. */
    return estimate->low <= measured && measured <= estimate->high * (1 + PRINTED_ROUNDING);
}

double gp_overall_coverage(const gp_score scores[GP_CLASSES])
{
    double covered = 0, runs = 0;
    for (gp_accuracy_class category = 0; category < GP_CLASSES; category++) {
        covered += scores[category].coverage * (double)scores[category].runs;
        runs += (double)scores[category].runs;
    }
    return runs > 0 ? covered / runs : 0;
}

/* What one would work out without a simulator: the lesser of the wire's and the slots' rates, less
 * headers, on the same set-up. Nothing in it is fitted. */
static double baseline_of(const gp_system *system, gp_metric metric)
{
    const gp_bounds bounds = gp_bounds_of(system);
    const double ways = bounds.is_duplex ? 2 : 1;
    const double bytes = system->work.size_bytes;
    double bps = bounds.limit_bps[GP_LIMIT_WIRE] * bounds.coded_bps / bounds.usable_bps;
    for (int end = 0; end < GP_ENDS; end++) {
        const gp_pcie *pcie = &system->nodes[end].pcie;
        const double header_bytes =
            fmax(ceil(bytes / pcie->mps_bytes) * gp_pcie_request_overhead_bytes(pcie),
                 ceil(bytes / pcie->completion_bytes) * gp_pcie_completion_overhead_bytes(pcie));
        bps = fmin(bps, ways * bounds.used.slots[end] * gp_slot_data_bps(pcie->trained) * bytes /
                            (bytes + header_bytes));
    }
    if (metric == GP_LATENCY)
        return (system->work.benchmark->reports_round_trip ? 2 : 1) * 8 * bytes / bps;
    return metric == GP_MESSAGE_RATE ? bps / (8 * bytes) : bps;
}

/* The textbook's collective: 2 us a step of a flat ring or of direct sends, and the bytes that
 * leave a node at the rate that its ports are sold as. */
static double collective_baseline_of(const gp_system *system, gp_metric metric)
{
    const double step_s = 2e-6;
    const gp_workload *work = &system->work;
    const gp_collective kind = work->benchmark->collective;
    const double nodes = work->nodes, ranks = nodes * work->gpus;
    const double steps =
        kind == GP_SEND_RECEIVE ? 1 : (ranks - 1) * (kind == GP_ALL_REDUCE ? 2 : 1);
    const double sizes = kind == GP_SEND_RECEIVE ? work->gpus
                         : kind == GP_ALL_TO_ALL ? work->gpus * (nodes - 1) / nodes
                                                 : steps / ranks;
    const double time_s = steps * step_s + 8 * sizes * work->size_bytes /
                                               (gp_port_count(&system->nodes[GP_NEAR].server) *
                                                system->data_rate_bps);
    return metric == GP_LATENCY ? time_s
                                : (metric == GP_GOODPUT ? gp_counted_bits(work) : 1) / time_s;
}

gp_compared_row gp_compared_row_of(const gp_prediction *prediction, gp_metric metric)
{
    return (gp_compared_row){
        .estimate = prediction->estimate[metric],
        .baseline = (prediction->system.work.pattern == GP_COLLECTIVE
                         ? collective_baseline_of
                         : baseline_of)(&prediction->system, metric),
        .category = gp_accuracy_class_of(&prediction->system, metric),
        .bottleneck = prediction->bottleneck,
        .lacks_link = !gp_link_is_known(&prediction->system),
    };
}

static int by_run_and_class(const void *left, const void *right, void *context)
{
    const gp_validation *validation = context;
    const size_t a = *(const size_t *)left, b = *(const size_t *)right;
    const size_t key_a = validation->table->rows[a].run * GP_CLASSES + validation->rows[a].category;
    const size_t key_b = validation->table->rows[b].run * GP_CLASSES + validation->rows[b].category;
    return key_a != key_b ? (key_a > key_b) - (key_a < key_b) : (a > b) - (a < b);
}

static void score_run(const gp_validation *validation, gp_compared_run *run, double *scratch)
{
    double *errors = scratch, *biases = errors + run->count, *widths = biases + run->count;
    double *baseline_errors = widths + run->count;
    for (size_t i = 0; i < run->count; i++) {
        const size_t row = validation->order[run->first + i];
        const gp_estimate *estimate = &validation->rows[row].estimate;
        const double measured = validation->table->rows[row].value;
        biases[i] = estimate->value / measured - 1;
        errors[i] = fabs(biases[i]);
        widths[i] = (estimate->high - estimate->low) / measured;
        baseline_errors[i] = fabs(validation->rows[row].baseline / measured - 1);
        run->misses += !gp_row_is_in_range(validation, row);
    }
    run->error = gsl_stats_median(errors, 1, run->count);
    run->baseline_error = gsl_stats_median(baseline_errors, 1, run->count);
    run->bias = gsl_stats_median(biases, 1, run->count);
    run->width = gsl_stats_median(widths, 1, run->count);
}

static gp_score score_of_errors(double *errors, size_t runs)
{
    gp_score score = {.runs = runs, .median = gsl_stats_median(errors, 1, runs)};
    score.percentile_90 = gsl_stats_select(errors, 1, runs, (9 * runs + 9) / 10 - 1);
    return score;
}

static void score_class(gp_validation *validation, gp_accuracy_class category, double *scratch)
{
    double *errors = scratch, *widths = errors + validation->run_count;
    double *baseline_errors = widths + validation->run_count, covered = 0;
    size_t runs = 0;
    for (size_t i = 0; i < validation->run_count; i++) {
        const gp_compared_run *run = &validation->runs[i];
        if (run->category != category || !run->is_scored)
            continue;
        errors[runs] = run->error;
        baseline_errors[runs] = run->baseline_error;
        widths[runs++] = run->width;
        covered += 1 - (double)run->misses / (double)run->count;
    }
    if (runs == 0)
        return;
    validation->baseline[category] = score_of_errors(baseline_errors, runs);
    validation->scores[category] = score_of_errors(errors, runs);
    validation->scores[category].coverage = covered / (double)runs;
    validation->scores[category].width = gsl_stats_median(widths, 1, runs);
}

static void gather_runs(gp_validation *validation)
{
    const gp_measurements *table = validation->table;
    qsort_r(validation->order, table->row_count, sizeof(size_t), by_run_and_class, validation);
    gp_compared_run *last = NULL;
    validation->run_count = 0;
    for (size_t i = 0; i < table->row_count; i++) {
        const size_t run = table->rows[validation->order[i]].run;
        const gp_accuracy_class category = validation->rows[validation->order[i]].category;
        if (!last || last->run != run || last->category != category) {
            last = &validation->runs[validation->run_count++];
            *last = (gp_compared_run){.run = run,
                                      .category = category,
                                      .first = i,
                                      .is_scored = !gp_run_exclusion(&table->runs[run])};
        }
        last->count++;
    }
}

gp_status gp_validation_score(gp_validation *validation, gp_error *error)
{
    double *scratch = calloc(4 * validation->table->row_count + 1, sizeof *scratch);
    if (!scratch)
        return GP_NO_MEMORY(error);
    gather_runs(validation);
    for (size_t i = 0; i < validation->run_count; i++)
        score_run(validation, &validation->runs[i], scratch);
    for (gp_accuracy_class category = 0; category < GP_CLASSES; category++)
        score_class(validation, category, scratch);
    free(scratch);
    return GP_OK;
}

gp_status gp_validation_start(const gp_measurements *table, gp_validation *validation,
                              gp_error *error)
{
    if (table->row_count == 0)
        return GP_REFUSE(error, "there are no measurements to compare; give a benchmark's output "
                                "or a table with a 'measured' column");
    *validation = (gp_validation){
        .table = table,
        .rows = calloc(table->row_count, sizeof *validation->rows),
        .order = calloc(table->row_count, sizeof *validation->order),
        .runs = calloc(table->run_count * GP_CLASSES, sizeof *validation->runs),
    };
    if (!validation->rows || !validation->order || !validation->runs) {
        gp_validation_free(validation);
        return GP_NO_MEMORY(error);
    }
    for (size_t row = 0; row < table->row_count; row++)
        validation->order[row] = row;
    return GP_OK;
}

static gp_status predict_row(const gp_parameter_sources *sources, const gp_measurements *table,
                             size_t index, gp_compared_row *compared, gp_error *error)
{
    const gp_measurement *row = &table->rows[index];
    const gp_settings given = gp_measurement_settings(table, row);
    gp_prediction prediction;
    const gp_status status = gp_predict(sources, &given, 0, &prediction, error);
    if (status == GP_OK) {
        *compared = gp_compared_row_of(&prediction, row->metric);
        return GP_OK;
    }
    const gp_system stated = {.work.size_bytes = given.number[GP_SET_SIZE]};
    *compared = (gp_compared_row){.category = gp_accuracy_class_of(&stated, row->metric),
                                  .is_refused = true};
    const char *file = table->runs[row->run].file;
    gp_error_locate(error, "%s:%zu", file ? file : "measurement", row->line);
    return status;
}

/* Predicts refused rows again, in order, so that the messages do not depend on the threads. */
static gp_status report_refusals(const gp_parameter_sources *sources, gp_validation *validation,
                                 gp_error *error)
{
    const gp_measurements *table = validation->table;
    size_t refused = 0, last_run = SIZE_MAX;
    for (size_t row = 0; row < table->row_count; row++)
        refused += validation->rows[row].is_refused;
    for (size_t row = 0; row < table->row_count; row++) {
        if (!validation->rows[row].is_refused || table->rows[row].run == last_run)
            continue;
        last_run = table->rows[row].run;
        const gp_status status = predict_row(sources, table, row, &validation->rows[row], error);
        if (status == GP_FAILED || refused == table->row_count)
            return status;
        gp_warn(&validation->warnings, "%s; such rows score an error of 100%%", error->message);
    }
    return GP_OK;
}

static void warn_of_missing_links(gp_validation *validation)
{
    const gp_measurements *table = validation->table;
    for (size_t row = 0; row < table->row_count; row++) {
        const char *file = table->runs[table->rows[row].run].file;
        if (validation->rows[row].lacks_link)
            gp_warn(&validation->warnings,
                    "%s: a run names no link, so a 100 Gb/s one is assumed and its error means "
                    "little; give --link or --hca",
                    file ? file : "measurement");
    }
}

/* Returns how many, from the first, are finished. */
static size_t predict_rows(const gp_parameter_sources *sources, gp_validation *validation)
{
    const gp_measurements *table = validation->table;
    size_t finished = table->row_count;
    gp_progress_start(sources->progress, "rows", table->row_count);
#pragma omp parallel for schedule(dynamic) reduction(min : finished)
    for (size_t row = 0; row < table->row_count; row++) {
        gp_error reported_later;
        if (!gp_is_cancelled(sources->progress))
            (void)predict_row(sources, table, row, &validation->rows[row], &reported_later);
        if (gp_progress_add(sources->progress, 1, NULL) != GP_OK && row < finished)
            finished = row;
    }
    return finished;
}

gp_status gp_validate(const gp_parameter_sources *sources, const gp_measurements *table,
                      gp_validation *validation, gp_error *error)
{
    GP_TRY(gp_validation_start(table, validation, error));
    validation->finished = *table;
    validation->finished.row_count = predict_rows(sources, validation);
    if (validation->finished.row_count < table->row_count)
        validation->table = &validation->finished;
    warn_of_missing_links(validation);
    const gp_parameter_sources unwatched = {sources->catalogue, sources->profile, NULL};
    gp_status status = validation->finished.row_count
                           ? report_refusals(&unwatched, validation, error)
                           : gp_progress_check(sources->progress, error);
    if (status == GP_OK)
        status = gp_validation_score(validation, error);
    if (status != GP_OK)
        gp_validation_free(validation);
    return status;
}

void gp_validation_free(gp_validation *validation)
{
    free(validation->rows);
    free(validation->order);
    free(validation->runs);
    *validation = (gp_validation){0};
}
