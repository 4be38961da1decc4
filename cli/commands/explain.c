#include "cli/inputs/files.h"
#include "cli/inputs/typed_runs.h"
#include "cli/output/explanation.h"
#include "cli/output/prediction.h"
#include "cli/output/terminal.h"
#include "sim/present/json/explanation.h"
#include "sim/present/text/settings.h"
#include "sim/present/text/verdict.h"

static void print_set_up_heading(const gp_diagnosis *diagnosis)
{
    const gp_run_verdict *run = diagnosis->worst;
    const char *whose =
        diagnosis->count > 1 ? gp_string(cli_pool, " of %s,", gp_run_name(cli_pool, run)) : "";
    const char *flags = run ? gp_flags_text(cli_pool, &run->inferred) : "";
    cli_print_heading(gp_string(cli_pool, "The set-up%s as %s%s", whose,
                                *flags ? "the figure suggests: " : "described", flags));
}

/* The importer's warnings have been printed already. */
static gp_status explain(const cli_call *call, const gp_settings *settings,
                         const gp_diagnosis *diagnosis, const gp_warnings *own,
                         const gp_import *inputs, gp_error *error)
{
    gp_explanation explanation;
    gp_warnings *warnings = &explanation.prediction.warnings;
    GP_TRY(gp_explain(&call->sources, settings, diagnosis, &explanation, error));
    gp_warnings_merge(warnings, own);
    cli_print_warnings(warnings);
    if (call->json) {
        gp_warnings_merge(warnings, &inputs->warnings);
        return cli_print_json(gp_explanation_json(&explanation, diagnosis), error);
    }
    if (diagnosis->worst || call->operand_count) {
        cli_print_diagnosis(diagnosis);
        print_set_up_heading(diagnosis);
    }
    cli_print_prediction(&explanation.prediction);
    cli_print_explanation(&explanation);
    return GP_OK;
}

static gp_status check(cli_call *call, const gp_diagnosis *diagnosis, gp_error *error)
{
    const gp_run_verdict *worst = diagnosis->worst;
    const bool has_unread = gp_findings_count(diagnosis->findings, GP_NOT_UNDERSTOOD) > 0;
    const bool has_findings =
        has_unread || gp_diagnosis_has_faults(diagnosis) ||
        (worst && worst->verdict == GP_EXPLAINED && gp_is_accounted_for(worst));
    if (!has_findings && !worst)
        return GP_REFUSE(error, "--check needs a measurement: give --measured, or a file with a "
                                "benchmark's output");
    if (!has_findings && !gp_link_is_known(&worst->prediction.system))
        return GP_REFUSE(
            error,
            "--check needs to know the link: give --link or --hca, or the output of 'ibstat'");
    call->is_unmet = has_unread || gp_diagnosis_verdict(diagnosis) != GP_AS_EXPECTED;
    return GP_OK;
}

static gp_status explain_inputs(cli_call *call, gp_import *inputs, gp_error *error)
{
    const gp_settings settings = cli_inputs_settings(call, inputs);
    gp_measurements *table = &inputs->measurements;
    const size_t first_typed = table->run_count;
    gp_warnings warnings = {0};
    gp_diagnosis diagnosis;
    GP_TRY(cli_typed_runs_add(call, &settings, table, &warnings, error));
    gp_import_use_trained_link(inputs);
    GP_TRY(cli_typed_runs_diagnose(call, &settings, table, first_typed, &inputs->findings,
                                   &diagnosis, error));
    const gp_settings set_up = diagnosis.worst ? gp_inferred_set_up(diagnosis.worst) : settings;
    gp_status status = cli_value(call, "check") ? check(call, &diagnosis, error) : GP_OK;
    if (status == GP_OK)
        status = explain(call, &set_up, &diagnosis, &warnings, inputs, error);
    gp_diagnosis_free(&diagnosis);
    return status;
}

static gp_status run(cli_call *call, gp_error *error)
{
    gp_import inputs;
    GP_TRY(cli_inputs_read(call, &inputs, error));
    const gp_status status = explain_inputs(call, &inputs, error);
    gp_import_free(&inputs);
    return status;
}

static const cli_option OPTIONS[] = {
    {"measured", "FIGURE",
     "a result to judge, with its unit: 1.9GB/s, 7.4Mpps, 1.1us; repeat it to set a good run "
     "beside a bad one, and add its own cable as in 3.39GB/s@5m",
     false},
    {"check", NULL,
     "exit with 3 unless every run is as expected, and the input is understood and shows no fault",
     false},
    CLI_INPUT_OPTIONS,
    {0},
};

const cli_command cli_explain_command = {
    .name = "explain",
    .rank = 20,
    .summary = "show where the rate goes, judge a measurement, and rank the fixes",
    .operands = "[FILE...]",
    .most_operands = CLI_ANY_NUMBER,
    .examples = "# Where does the rate go, and what would help?\n"
                "goodput explain --link QDR --cable 200m --switches 2\n"
                "# Is this figure normal?\n"
                "goodput explain --link DDR --pcie gen1x8 --measured 1342MiB/s\n"
                "# Why is it slower over the long cable?\n"
                "goodput explain --link QDR --measured 3.39GB/s@5m --measured 1.9GB/s@200m\n"
                "# Accept a node, from a benchmark's output and its inventories\n"
                "goodput explain ib_write_bw.txt ibstat.txt lspci.txt --check\n",
    .description =
        "Shows a loss breakdown from the advertised rate down to the goodput, with the arithmetic "
        "of each step, then what distance does, and fixes ranked by their simulated gain.\n"
        "With a measurement it leads with a verdict: as-expected, faulty (an inventory shows a "
        "fault, or a run did not finish), explained (a known fault gives "
        "that figure), unexplained, or impossible. Then come what the input shows, what it rules "
        "out, at most three causes that would fit, the command to run next, and the cures. FILE "
        "holds benchmark output, inventories, counters or a "
        "measurement table; - is standard input. Each run is judged at its largest size, or at "
        "--size, and the worst verdict stands for all. A value read from an inventory is never "
        "questioned; a typed one may be.",
    .options = OPTIONS,
    .takes_settings = true,
    .run = run,
};
