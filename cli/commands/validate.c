#include <stdlib.h>
#include <unistd.h>

#include "calibrate/fit/catalogue/cross_validation.h"
#include "calibrate/fit/validate/published.h"
#include "cli/call/job.h"
#include "cli/inputs/files.h"
#include "cli/output/terminal.h"
#include "cli/output/validation.h"
#include "model/base/embedded.h"
#include "model/io/json.h"
#include "plots/figures/agreement.h"
#include "plots/gnuplot/draw.h"

#define HELD_OUT_TITLE "With each source left out of the fit that predicts it"

enum { MOST_ROWS_UNASKED = 100 };

static gp_status draw(const gp_validation *validation, const char *path, gp_error *error)
{
    const gp_measurements *table = validation->table;
    const char *names[GP_CLASSES + 1];
    size_t series_of[GP_CLASSES + 1] = {0}; /* from 1; the last is for runs that are not scored */
    gp_agreement_point *points = calloc(table->row_count, sizeof *points);
    if (!points)
        return GP_NO_MEMORY(error);
    gp_agreement agreement = {.points = points, .series_names = names, .model_word = "Predicted"};
    for (size_t i = 0; i < table->row_count; i++) {
        const gp_measurement *row = &table->rows[i];
        const gp_compared_row *compared = &validation->rows[i];
        const bool is_scored = !gp_run_exclusion(&table->runs[row->run]);
        size_t *series = &series_of[is_scored ? compared->category : GP_CLASSES];
        if (compared->is_refused)
            continue;
        if (*series == 0) {
            names[agreement.series_count] =
                is_scored ? gp_accuracy_class_title(compared->category) : "not scored";
            *series = ++agreement.series_count;
        }
        points[agreement.count++] =
            (gp_agreement_point){row->metric, row->value, compared->estimate.value, *series - 1};
    }
    const gp_status status = gp_agreement_draw(&agreement, path, error);
    free(points);
    return status;
}

/* `held_out` may be NULL. */
static gp_status report(const cli_call *call, const gp_validation *validation, const char *title,
                        const gp_score *held_out, gp_error *error)
{
    cli_job_finish();
    if (validation->table == &validation->finished)
        cli_job_mark_partial(!call->json && !cli_value(call, "csv"),
                             "it has only the first %zu rows", validation->table->row_count);
    if (call->json) {
        json_t *extra =
            held_out ? json_pack("{s:o}", "held_out", cli_scores_json(held_out)) : json_object();
        GP_TRY(cli_print_json(gp_json_merge(cli_validation_json(validation), extra), error));
    } else if (cli_value(call, "csv")) {
        cli_print_validation_csv(validation);
    } else {
        const bool shows_all =
            cli_value(call, "rows") || validation->table->row_count <= MOST_ROWS_UNASKED;
        if (!shows_all)
            cli_print_compared_runs(validation);
        cli_print_compared_rows(validation, !shows_all);
        cli_print_scores(title, validation->scores);
        if (held_out) {
            putchar('\n');
            cli_print_scores(HELD_OUT_TITLE, held_out);
        }
        cli_print_baseline(validation);
    }
    const char *plot = cli_value(call, "plot");
    return plot && !cli_job_is_partial() ? draw(validation, plot, error) : GP_OK;
}

static gp_status validate_files(const cli_call *call, gp_error *error)
{
    gp_import inputs;
    gp_validation validation;
    GP_TRY(cli_inputs_read(call, &inputs, error));
    cli_job_allow_partial();
    gp_status status = gp_validate(&call->query.sources, &inputs.measurements, &validation, error);
    if (status == GP_OK) {
        cli_print_warnings(&validation.warnings);
        gp_warnings_merge(&validation.warnings, &inputs.warnings);
        status = report(call, &validation, "Predicted against measured", NULL, error);
        gp_validation_free(&validation);
    }
    gp_import_free(&inputs);
    return status;
}

static gp_status validate_published(const cli_call *call, const gp_measurements *table,
                                    gp_error *error)
{
    gp_range_table ranges;
    gp_validation validation;
    GP_TRY(gp_range_table_load(&ranges, error));
    cli_job_allow_partial();
    GP_TRY(gp_validate(&call->query.sources, table, &validation, error));
    cli_print_warnings(&validation.warnings);
    const gp_status status = report(
        call, &validation, "On the runs that the catalogue was fitted to", ranges.held_out, error);
    gp_validation_free(&validation);
    return status;
}

static gp_status refit_published(const cli_call *call, const gp_measurements *table,
                                 gp_error *error)
{
    const char *folder = cli_value(call, "output");
    gp_catalogue catalogue;
    gp_refit refit;
    gp_validation held_out;
    GP_TRY(gp_catalogue_load_prior(&catalogue, error));
    gp_status status = gp_cross_validate(&catalogue, gp_embedded_text("data/fitting.ini"), table,
                                         &refit, &held_out, call->query.sources.progress, error);
    if (status == GP_OK) {
        status = folder ? gp_refit_save(&catalogue, &refit, folder, error) : GP_OK;
        if (status == GP_OK)
            status = report(call, &held_out, HELD_OUT_TITLE, NULL, error);
        gp_validation_free(&held_out);
    }
    gp_catalogue_free(&catalogue);
    return status;
}

static gp_status check_usage(const cli_call *call, gp_error *error)
{
    const char *plot = cli_value(call, "plot"), *folder = cli_value(call, "output");
    gp_format format;
    if (plot)
        GP_TRY(gp_format_of(plot, &format, error));
    if (call->json && cli_value(call, "csv"))
        return GP_REFUSE(error, "give --json or --csv, not both");
    if (folder && !cli_value(call, "refit"))
        return GP_REFUSE(error, "--output takes the result of --refit; for a table use --csv");
    if (folder && access(gp_string(cli_pool, "%s/.", folder), W_OK) != 0)
        return GP_REFUSE(error, "--output: '%s' is not a folder that can be written", folder);
    if (cli_value(call, "refit") && (call->query.operand_count > 0 || call->query.sources.profile))
        return GP_REFUSE(error, "--refit fits the built-in catalogue to the published runs; to fit "
                                "your own, use 'goodput calibrate'");
    for (gp_setting setting = 0; call->query.operand_count == 0 && setting < GP_SETTING_COUNT;
         setting++)
        if (gp_settings_has(&call->query.settings, setting))
            return GP_REFUSE(error,
                             "'%s' describes your own measurements, so name their file; the "
                             "published runs have their own set-ups",
                             gp_setting_name(setting).text);
    return GP_OK;
}

static gp_status run(cli_call *call, gp_error *error)
{
    GP_TRY(check_usage(call, error));
    if (call->query.operand_count > 0)
        return validate_files(call, error);
    gp_measurements table;
    GP_TRY(gp_published_load(call->query.sources.catalogue, &table, error));
    const gp_status status =
        (cli_value(call, "refit") ? refit_published : validate_published)(call, &table, error);
    gp_measurements_free(&table);
    return status;
}

static const cli_option OPTIONS[] = {
    {"rows", NULL, "list every row, however many there are", false},
    {"csv", NULL, "print every row as CSV, in SI units", false},
    {"plot", "FILE", "draw measured against predicted, as SVG, PNG or PDF", false},
    {"refit", NULL, "refit the built-in catalogue, and predict each published source without it",
     false},
    {"output", "FOLDER", "with --refit: where fitted.ini and accuracy.ini are written", false},
    CLI_INPUT_OPTIONS,
    {0},
};

const cli_command cli_validate_command = {
    .name = "validate",
    .rank = 85,
    .summary = "set predictions against published measurements, or against your own",
    .operands = "[FILE...]",
    .most_operands = CLI_ANY_NUMBER,
    .examples = "goodput validate\n"
                "goodput validate --plot accuracy.svg\n"
                "# How well does the profile predict runs that it was not fitted to?\n"
                "goodput validate --profile site.ini later-runs.csv\n",
    .description =
        "Predicts every measurement and shows the errors, with each row that falls outside its 90% "
        "range. Without files it uses the published runs that are built in. Files may be "
        "measurement tables or benchmark output, and settings fill in their set-up.\n"
        "A run's error is the median of |predicted / measured - 1| over its sizes, so a long sweep "
        "counts once. Runs whose 'health' label is not 'ok', and loopback, Soft-RoCE, GPU-memory "
        "and aborted runs, are shown and not scored.",
    .options = OPTIONS,
    .takes_settings = true,
    .run = run,
};
