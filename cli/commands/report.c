#include <stdlib.h>
#include <string.h>

#include "cli/call/job.h"
#include "cli/inputs/files.h"
#include "cli/output/report.h"
#include "cli/output/terminal.h"
#include "model/io/json.h"
#include "plots/report/purchase.h"
#include "plots/report/report.h"
#include "sim/present/json/explanation.h"
#include "sim/present/json/purchase.h"

/* `files` has room for every option and operand. */
static size_t list_files(const cli_call *call, gp_report_file *files)
{
    static const char *const ROLES[] = {"scenario", "profile", "catalogue", "peer-inventory"};
    size_t count = 0;
    const char *path;
    for (size_t role = 0; role < GP_COUNT(ROLES); role++)
        for (size_t i = 0; (path = gp_query_nth_value(&call->query, ROLES[role], i)); i++)
            files[count++] = (gp_report_file){ROLES[role], path};
    for (size_t i = 0; i < call->query.operand_count; i++)
        files[count++] = (gp_report_file){
            "measurements or inventories",
            strcmp(call->query.operands[i], "-") == 0 ? "standard input" : call->query.operands[i]};
    return count;
}

/* The importer's warnings have been printed already. */
static gp_status print_outcome(const cli_call *call, const char *path, gp_report *report,
                               gp_purchase *purchase, gp_error *error)
{
    gp_warnings *warnings =
        purchase->count ? &purchase->warnings : &report->explanation.prediction.warnings;
    cli_print_warnings(warnings);
    if (!call->json) {
        printf("Wrote %s\n", path);
        return GP_OK;
    }
    gp_warnings_merge(warnings, report->request->warnings);
    return cli_print_json(gp_json_merge(json_pack("{s:o}", "output", gp_json_text(path)),
                                        purchase->count ? gp_purchase_json(purchase)
                                                        : gp_explanation_json(&report->explanation,
                                                                              &report->diagnosis)),
                          error);
}

/* Measurements and several scenarios are of set-ups that are settled, and so are not planned. */
static gp_status build(const cli_call *call, const gp_report_request *request,
                       gp_purchase *purchase, gp_report *report, gp_error *error)
{
    gp_target target;
    GP_TRY(gp_query_target(&call->query, &target, error));
    if (request->given.number[GP_SET_NODES] > 1 && request->measurements->row_count == 0 &&
        request->scenario_count < 2) {
        GP_TRY(gp_purchase_plan(request->sources, &request->given, target, purchase, error));
        return gp_purchase_report_build(request, purchase, report, error);
    }
    if (target.value > 0)
        return GP_REFUSE(error, "--target is for a cluster to buy; give --nodes, and no "
                                "measurements or second scenario");
    return gp_report_build(request, report, error);
}

static gp_status write_report(const cli_call *call, const gp_import *inputs, gp_report_file *files,
                              cli_document_writer *writer, gp_error *error)
{
    gp_report_request request = {
        .sources = &call->query.sources,
        .title = cli_value(call, "title"),
        .given = gp_query_set_up(&call->query, inputs),
        .measurements = &inputs->measurements,
        .warnings = &inputs->warnings,
        .findings = &inputs->findings,
        .scenarios = call->query.scenarios,
        .scenario_count = call->query.scenario_count,
        .files = files,
        .file_count = list_files(call, files),
        .arguments = call->argv + 1,
        .argument_count = (size_t)call->argc - 1,
    };
    gp_report report = {0};
    gp_purchase purchase = {0};
    cli_job_allow_partial();
    gp_status status = build(call, &request, &purchase, &report, error);
    cli_job_finish();
    if (report.is_partial)
        cli_job_mark_partial(false, "it has only the sections that were finished");
    const char *path = cli_job_output_path(cli_value(call, "output"));
    if (status == GP_OK) /* an earlier report's scripts stay, as it does */
        status = writer(&report.document, path, report.is_partial ? NULL : cli_value(call, "keep"),
                        error);
    if (status == GP_OK)
        status = print_outcome(call, path, &report, &purchase, error);
    gp_purchase_free(&purchase);
    gp_report_free(&report);
    return status;
}

static gp_status run(cli_call *call, gp_error *error)
{
    cli_document_writer *writer = NULL;
    GP_TRY(cli_choose_document_writer(cli_value(call, "output"), &writer, error));
    gp_import inputs;
    GP_TRY(cli_inputs_read(call, &inputs, error));
    gp_import_use_trained_link(&inputs);
    gp_report_file *files =
        calloc(call->query.option_count + call->query.operand_count, sizeof *files);
    const gp_status status =
        files ? write_report(call, &inputs, files, writer, error) : GP_NO_MEMORY(error);
    free(files);
    gp_import_free(&inputs);
    return status;
}

static const cli_option OPTIONS[] = {
    {"output", "FILE", "the report: a .html page or a .pdf", false},
    {"title", "TEXT", "its title", false},
    {"target", "FIGURE", "with --nodes, the bus bandwidth or time that options must meet", false},
    {"keep", "DIR", "leave the gnuplot scripts and their data here, to edit and run again", false},
    CLI_INPUT_OPTIONS,
    {0},
};

const cli_command cli_report_command = {
    .name = "report",
    .rank = 45,
    .summary = "write the answer, its figures and its inputs as one page or PDF",
    .operands = "[FILE...]",
    .most_operands = CLI_ANY_NUMBER,
    .examples = "goodput report --link QDR --cable 200m --output report.html\n"
                "# Two offers, for whoever signs the order\n"
                "goodput report --scenario a.ini --scenario b.ini --output offers.pdf\n"
                "# A calibrated site, with its measurements as points\n"
                "goodput report runs.csv --profile site.ini --output site.html --keep figures\n"
                "# The fabrics that a GPU cluster could have\n"
                "goodput report --nodes 64 --gpu h100 --output cluster.pdf\n",
    .description =
        "Writes one self-contained file. It opens with the verdict if there are measurements, the "
        "comparison if there are several scenarios, the reach if there is a long cable, and "
        "otherwise the prediction. Figures, drawn by gnuplot, then show where the rate goes and "
        "what message size, distance, MTU, link and slot do to it. It ends with every input and "
        "the "
        "command that reproduces it.\n"
        "FILE holds benchmark output, inventories or a measurement table; - is standard input. "
        "The report is then about the run of goodput that has the most sizes, and shows the "
        "others beside it. With several --scenario files it compares them, and is otherwise about "
        "the first.\n"
        "With --nodes and no measurements, it is a purchase report: the options of plan side by "
        "side, a drawing of each fabric, and bus bandwidth against size and the number of nodes.",
    .options = OPTIONS,
    .takes_settings = true,
    .compares_scenarios = true,
    .run = run,
};
