#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "calibrate/fit/site/calibration.h"
#include "cli/call/job.h"
#include "cli/call/overwrite.h"
#include "cli/inputs/files.h"
#include "cli/inputs/measuring.h"
#include "cli/output/calibration.h"
#include "cli/output/terminal.h"
#include "model/base/names.h"
#include "model/io/files.h"
#include "model/text/shell_word.h"
#include "plots/figures/agreement.h"
#include "plots/gnuplot/draw.h"

enum { USUAL_FOLDS = 5 };

static gp_status add_unknown(gp_calibration_request *request, const char *name, gp_error *error)
{
    gp_setting setting;
    GP_TRY(gp_setting_find(name, &setting, error));
    if (gp_setting_describe(setting)->fitting == GP_FIT_NEVER)
        return GP_REFUSE(
            error, "%s cannot be fitted; give it as --%s, or let 'goodput explain' look for it",
            gp_setting_name(setting).text, gp_setting_name(setting).text);
    for (size_t i = 0; i < request->unknown_count; i++)
        if (request->unknowns[i] == setting)
            return GP_OK;
    if (request->unknown_count == GP_MAX_UNKNOWNS)
        return GP_REFUSE(error, "--fit takes at most %d settings", GP_MAX_UNKNOWNS);
    request->unknowns[request->unknown_count++] = setting;
    return GP_OK;
}

static gp_status read_request(const cli_call *call, gp_calibration_request *request,
                              gp_error *error)
{
    double folds = USUAL_FOLDS;
    GP_TRY(gp_query_quantity(&call->query, "folds", GP_WHOLE, 0, GP_MAX_FOLDS, &folds, error));
    if (folds == 1)
        return GP_REFUSE(error,
                         "--folds 1 would leave nothing to fit; give 0 for none, or 2 or more");
    *request = (gp_calibration_request){.catalogue = call->query.sources.catalogue,
                                        .folds = (size_t)folds,
                                        .force = cli_value(call, "force") != NULL,
                                        .progress = call->query.sources.progress};
    const char *list;
    for (size_t i = 0; (list = gp_query_nth_value(&call->query, "fit", i)); i++) {
        char *rest = strdupa(list);
        for (char *name; (name = strsep(&rest, ","));)
            if (*(name = gp_trim(name)))
                GP_TRY(add_unknown(request, name, error));
        if (!request->unknown_count)
            return GP_REFUSE(error, "--fit needs settings, as in --fit link-rate,cable");
    }
    return GP_OK;
}

/* --only NAME=VALUE,VALUE: a label or a setting, and the values to keep. */
static bool is_chosen(gp_run *run, void *context)
{
    char *values = strdupa(*(const char **)context);
    const char *name = strsep(&values, "=");
    gp_setting setting;
    /* A table may use the name of a later setting, such as loss, for a label. */
    const bool is_setting =
        gp_setting_find(name, &setting, NULL) == GP_OK && !*gp_run_label(run, name);
    for (const char *value; (value = strsep(&values, ","));) {
        gp_settings wanted = {0};
        if (is_setting ? gp_settings_parse(&wanted, setting, value, GP_FROM_FLAG, NULL) == GP_OK &&
                             gp_settings_same(&wanted, setting, &run->settings, setting)
                       : gp_same_name(gp_run_label(run, name), value))
            return true;
    }
    return false;
}

static gp_status choose_runs(const cli_call *call, gp_measurements *table, gp_error *error)
{
    const char *choice;
    for (size_t i = 0; table->row_count && (choice = gp_query_nth_value(&call->query, "only", i));
         i++) {
        if (!strchr(choice, '='))
            return GP_REFUSE(error, "--only needs a column and a value, as in --only group=rack-4");
        GP_TRY(gp_measurements_keep_runs(table, is_chosen, &choice, error));
        if (!table->row_count)
            return GP_REFUSE(error, "--only %s leaves no run; 'goodput import' shows their columns",
                             choice);
    }
    return GP_OK;
}

/* Before the minutes of measuring and fitting, not after them. */
static gp_status check_output(const cli_call *call, const char *option, gp_error *error)
{
    const char *path = cli_value(call, option);
    if (!path)
        return GP_OK;
    struct stat existing;
    if (stat(path, &existing) == 0 && S_ISFIFO(existing.st_mode))
        return GP_OK; /* closing it would end its reader */
    return gp_output_check(path, error);
}

static gp_status check_usage(const cli_call *call, gp_error *error)
{
    const bool measures = cli_value(call, "peer") != NULL;
    if (measures == (call->query.operand_count > 0))
        return GP_REFUSE(error, "give either files of measurements, or --peer HOST to measure now");
    if (!measures && cli_value(call, "runs-output"))
        return GP_REFUSE(error, "--runs-output goes with --peer; 'goodput import' converts files");
    if (call->query.sources.profile)
        return GP_REFUSE(error, "a fit starts from the catalogue, not from --profile; name the new "
                                "profile with --output, and give the old measurements again");
    gp_format format;
    if (cli_value(call, "plot"))
        GP_TRY(gp_format_of(cli_value(call, "plot"), &format, error));
    GP_TRY(check_output(call, "plot", error));
    return check_output(call, "output", error);
}

static gp_status draw(const gp_calibration *calibration, const char *path, gp_error *error)
{
    const size_t count = calibration->profile.row_count;
    gp_agreement_point *points = calloc(2 * count, sizeof *points);
    if (!points)
        return GP_NO_MEMORY(error);
    for (size_t i = 0; i < count; i++) {
        const gp_calibration_row *row = &calibration->rows[i];
        const gp_measurement *measured = row->measurement;
        points[i] = (gp_agreement_point){measured->metric, measured->value, row->before, 0};
        points[count + i] = (gp_agreement_point){measured->metric, measured->value, row->after, 1};
    }
    static const char *const SERIES[] = {"catalogue", "fitted"};
    const gp_agreement agreement = {points, 2 * count, SERIES, GP_COUNT(SERIES), "Predicted"};
    const gp_status status = gp_agreement_draw(&agreement, path, error);
    free(points);
    return status;
}

static gp_status report(const cli_call *call, const gp_calibration *calibration,
                        const gp_measurements *table, gp_error *error)
{
    const char *output = cli_job_output_path(cli_value(call, "output")),
               *plot = cli_value(call, "plot");
    if (output) {
        gp_output_file file;
        GP_TRY(gp_output_open(&file, output, error));
        gp_profile_write(file.stream, &calibration->profile);
        GP_TRY(gp_output_commit(&file, error));
    }
    if (call->json) {
        GP_TRY(cli_print_json(cli_calibration_json(calibration, table), error));
    } else {
        cli_print_calibration(calibration, table);
        if (output)
            printf("\nWrote the profile. Use it as: goodput predict --profile %s\n",
                   gp_shell_word(output).text);
        else
            puts("\nNothing was saved. Add --output site.ini to write the profile.");
    }
    return plot && !cli_job_is_partial() ? draw(calibration, plot, error) : GP_OK;
}

static gp_status fit_and_report(const cli_call *call, gp_calibration_request *request,
                                gp_import *inputs, gp_error *error)
{
    GP_TRY(choose_runs(call, &inputs->measurements, error));
    request->table = &inputs->measurements;
    cli_job_allow_partial();
    gp_calibration calibration;
    GP_TRY(gp_calibrate(request, &calibration, error));
    cli_job_finish();
    if (calibration.profile.is_partial)
        cli_job_mark_partial(!call->json, "%s",
                             calibration.is_unfinished
                                 ? "the profile is the best fit so far"
                                 : "the profile is fitted, but not cross-validated");
    cli_print_warnings(&calibration.warnings);
    gp_warnings_merge(&calibration.warnings, &inputs->warnings);
    const gp_status status = report(call, &calibration, request->table, error);
    gp_calibration_free(&calibration);
    return status;
}

/* The rows go to disk first, so that a refused fit or a lost peer wastes no measurement. */
static gp_status measure(const cli_call *call, gp_measurements *table, gp_error *error)
{
    char path[PATH_MAX];
    cli_runs_path(call, path);
    GP_TRY(cli_measure_peer(call, cli_value(call, "peer"), path, table, error));
    fprintf(stderr, "The measurements are in %s. To fit them again: goodput calibrate %s\n", path,
            gp_shell_word(path).text);
    return GP_OK;
}

static gp_status run(cli_call *call, gp_error *error)
{
    gp_calibration_request request;
    GP_TRY(read_request(call, &request, error));
    GP_TRY(check_usage(call, error));
    gp_import inputs = {0};
    gp_status status = GP_OK;
    if (cli_value(call, "peer")) {
        status = measure(call, &inputs.measurements, error);
    } else {
        GP_TRY(cli_take_ack_timeout(call, error));
        GP_TRY(cli_inputs_read(call, &inputs, error));
    }
    if (status == GP_OK)
        status = fit_and_report(call, &request, &inputs, error);
    gp_import_free(&inputs);
    return status;
}

static const cli_option OPTIONS[] = {
    {"output", "FILE", "write the profile", false},
    {"fit", "LIST", "settings that you do not know, such as link-rate,cable or loss", false},
    {"force", NULL,
     "fit loopback, software RoCE, or runs that the hardware or the model cannot give", false},
    {"only", "NAME=LIST", "fit only the runs with one of these values in a column; may be repeated",
     false},
    {"folds", "N", "of cross-validation (default 5; 0 for none)", false},
    {"plot", "FILE", "draw measured against predicted, as SVG, PNG or PDF", false},
    CLI_PEER_INVENTORY_OPTION,
    {"peer", "HOST", "measure now, against 'goodput measure --listen' on HOST", false},
    {"runs-output", "FILE",
     "where --peer keeps its measurements; absent: site-runs.csv for site.ini", false},
    CLI_MEASURING_OPTIONS,
    {0},
};

const cli_command cli_calibrate_command = {
    .name = "calibrate",
    .rank = 90,
    .summary = "fit the model to your own measurements, and write a profile",
    .operands = "[FILE...]",
    .most_operands = CLI_ANY_NUMBER,
    .examples = "# From benchmark output that you already have\n"
                "goodput calibrate write_bw.txt write_lat.txt --link EDR --output site.ini\n"
                "# Measure first, against 'goodput measure --listen' on node1\n"
                "goodput calibrate --peer node1 --output site.ini\n"
                "# A leased line whose rate and length you do not know\n"
                "goodput calibrate runs.csv --fit link-rate,cable --output wan.ini\n"
                "# Then, anywhere\n"
                "goodput predict --profile site.ini --cable 300m --mtu 2048\n",
    .description =
        "Fits the parameters of your adapter, host, server, GPU, switch and link to any "
        "measurements that "
        "'goodput import' reads; that needs no RDMA device. Settings supply what the files do not "
        "say, and a parameter that you give is not fitted. Those that the runs cannot determine "
        "stay at the catalogue's value, and the output names the run that would determine each.\n"
        "A fit must not hide a fault, so it stops at loopback, at software RoCE, and at runs far "
        "below what the stated hardware allows. 'goodput explain' looks for the cause. It also "
        "stops, and writes no profile, if it cannot hold each run's large-message plateau within "
        "3%.",
    .options = OPTIONS,
    .takes_settings = true,
    .run = run,
};
