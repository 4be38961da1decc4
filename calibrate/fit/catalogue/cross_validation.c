#include "calibrate/fit/catalogue/cross_validation.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "calibrate/fit/catalogue/catalogue_fit.h"
#include "calibrate/fit/catalogue/error_quantiles.h"
#include "model/io/files.h"
#include "sim/study/predict/predict.h"
#include "sim/study/uncertainty/input_sensitivity.h"

typedef struct study {
    gp_catalogue *catalogue;
    const gp_measurements *table;
    gp_refit *refit;
    gp_validation *held_out;
    gp_catalogue_fit fit;
    gp_prediction *predictions; /* one for each row */
    gp_held_out_error *errors;
    size_t error_count;
} study;

static size_t source_of(const study *work, size_t row)
{
    return work->fit.source_of_run[work->table->rows[row].run];
}

static gp_parameter_sources catalogue_without(const study *work, size_t source)
{
    const gp_constants *constants = &work->refit->constants;
    gp_constants_apply(constants, &work->fit.values[source * constants->count], work->catalogue);
    return (gp_parameter_sources){work->catalogue, NULL, NULL};
}

static gp_status predict_held_out(study *work, gp_error *error)
{
    gp_run_length length = {0};
    for (size_t row = 0; row < work->table->row_count; row++) {
        const gp_measurement *measured = &work->table->rows[row];
        const gp_parameter_sources known = catalogue_without(work, source_of(work, row));
        const gp_settings given = gp_measurement_settings(work->table, measured);
        length = (gp_run_length){.node_rate = length.node_rate};
        GP_TRY(gp_predict_next(&known, &given, &length, &work->predictions[row], error));
        work->held_out->rows[row] = gp_compared_row_of(&work->predictions[row], measured->metric);
    }
    return gp_validation_score(work->held_out, error);
}

/* An error's kind is that of the run's bottleneck, and the fit of all sources knows that best: one
 * that lacks the run's source may have missed that very limit. */
static gp_status find_kind(const study *work, const gp_measurement *measured, gp_error_kind *kind,
                           gp_error *error)
{
    const gp_parameter_sources whole = catalogue_without(work, work->fit.sources);
    const gp_settings given = gp_measurement_settings(work->table, measured);
    gp_system system;
    GP_TRY(gp_system_resolve(&whole, &given, &system, NULL, error));
    const gp_bounds bounds = gp_bounds_of(&system);
    *kind = gp_error_kind_of(&system, &bounds, measured->metric);
    return GP_OK;
}

/* How far the inputs that a row leaves open could move it, as a time for a latency and else a rate.
 */
static gp_factors doubt_of(const study *work, size_t row, gp_error_kind kind)
{
    const gp_parameter_sources known = catalogue_without(work, source_of(work, row));
    const gp_measurement *measured = &work->table->rows[row];
    const gp_settings given = gp_measurement_settings(work->table, measured);
    gp_prediction prediction = work->predictions[row];
    const gp_sensitivity doubt = gp_sensitivity_of(&known, &given, &prediction);
    return kind == GP_ERROR_LATENCY ? doubt.time : doubt.rate;
}

/* A range adds that doubt to the model's error in quadrature, so the error is what is left without
 * it. Otherwise whoever states every input would still get the doubt of those who did not. */
static double beyond_doubt(double ratio, gp_factors doubt)
{
    const double whole = log(ratio), open = log(ratio < 1 ? doubt.low : doubt.high);
    return exp(copysign(sqrt(fmax(0, whole * whole - open * open)), whole));
}

static gp_status gather_run(study *work, const gp_compared_run *run, gp_error *error)
{
    const size_t *rows = &work->held_out->order[run->first];
    work->refit->ranges.runs[run->category][work->predictions[rows[0]].system.link.speed]++;
    for (size_t i = 0; i < run->count; i++) {
        const gp_measurement *measured = &work->table->rows[rows[i]];
        const gp_prediction *prediction = &work->predictions[rows[i]];
        gp_error_kind kind;
        GP_TRY(find_kind(work, measured, &kind, error));
        /* A collective may borrow another kind's range, but its errors have other causes too. */
        if (gp_is_on_knee(&prediction->system.work, measured->metric, kind) ||
            (kind < GP_ERROR_COLLECTIVE && prediction->system.work.pattern == GP_COLLECTIVE))
            continue;
        const double ratio = measured->value / prediction->estimate[measured->metric].value;
        const bool is_inverse = (kind == GP_ERROR_LATENCY) != (measured->metric == GP_LATENCY);
        work->errors[work->error_count++] = (gp_held_out_error){
            .kind = kind,
            .ratio = beyond_doubt(is_inverse ? 1 / ratio : ratio, doubt_of(work, rows[i], kind)),
            .weight = 1 / (double)run->count,
            .source = source_of(work, rows[i]),
        };
    }
    return GP_OK;
}

static void take_errors_without(study *work, size_t source)
{
    for (gp_error_kind kind = 0; kind < GP_ERROR_KINDS; kind++)
        work->refit->ranges.errors[kind] =
            gp_error_quantiles(work->errors, work->error_count, kind, source);
}

static void assess_held_out(study *work, size_t source)
{
    const gp_parameter_sources known = catalogue_without(work, source);
    take_errors_without(work, source);
    for (size_t row = 0; row < work->table->row_count; row++) {
        if (source_of(work, row) != source)
            continue;
        const gp_measurement *measured = &work->table->rows[row];
        const gp_settings given = gp_measurement_settings(work->table, measured);
        gp_range_assess_from(&work->refit->ranges, &known, &given, &work->predictions[row]);
        work->held_out->rows[row] = gp_compared_row_of(&work->predictions[row], measured->metric);
    }
}

static gp_status evaluate(study *work, gp_error *error)
{
    gp_refit *refit = work->refit;
    GP_TRY(predict_held_out(work, error));
    for (size_t i = 0; i < work->held_out->run_count; i++)
        if (work->held_out->runs[i].is_scored)
            GP_TRY(gather_run(work, &work->held_out->runs[i], error));
    gp_held_out_errors_sort(work->errors, work->error_count);
    for (size_t source = 0; source < work->fit.sources; source++)
        assess_held_out(work, source);
    GP_TRY(gp_validation_score(work->held_out, error));

    take_errors_without(work, SIZE_MAX);
    memcpy(refit->ranges.held_out, work->held_out->scores, sizeof refit->ranges.held_out);
    for (size_t i = 0; i < refit->constants.count; i++) {
        refit->values[i] = work->fit.values[work->fit.sources * refit->constants.count + i];
        refit->support[i] = work->fit.support[i];
    }
    gp_constants_apply(&refit->constants, refit->values, work->catalogue);
    return GP_OK;
}

gp_status gp_cross_validate(gp_catalogue *catalogue, const char *plan, const gp_measurements *table,
                            gp_refit *refit, gp_validation *held_out, gp_progress *progress,
                            gp_error *error)
{
    *refit = (gp_refit){0};
    GP_TRY(gp_constants_parse(catalogue, "data/fitting.ini", plan, &refit->constants, error));
    GP_TRY(gp_validation_start(table, held_out, error));
    study work = {
        .catalogue = catalogue,
        .table = table,
        .refit = refit,
        .held_out = held_out,
        .predictions = calloc(table->row_count, sizeof *work.predictions),
        .errors = calloc(table->row_count, sizeof *work.errors),
    };
    gp_status status = work.predictions && work.errors ? GP_OK : GP_NO_MEMORY(error);
    if (status == GP_OK)
        status =
            gp_catalogue_fit_run(catalogue, &refit->constants, table, &work.fit, progress, error);
    if (status == GP_OK)
        status = evaluate(&work, error);
    gp_catalogue_fit_free(&work.fit);
    free(work.errors);
    free(work.predictions);
    if (status != GP_OK)
        gp_validation_free(held_out);
    return status;
}

gp_status gp_refit_save(const gp_catalogue *catalogue, const gp_refit *refit, const char *folder,
                        gp_error *error)
{
    char path[PATH_MAX];
    gp_output_file file;
    snprintf(path, sizeof path, "%s/fitted.ini", folder);
    GP_TRY(gp_output_open(&file, path, error));
    gp_constants_write(catalogue, &refit->constants, refit->values, refit->support, file.stream);
    GP_TRY(gp_output_commit(&file, error));

    snprintf(path, sizeof path, "%s/accuracy.ini", folder);
    GP_TRY(gp_output_open(&file, path, error));
    gp_range_table_write(&refit->ranges, file.stream);
    return gp_output_commit(&file, error);
}
