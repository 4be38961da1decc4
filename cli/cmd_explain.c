#include <string.h>

#include "cli/explanation_text.h"
#include "cli/inputs.h"
#include "cli/output.h"
#include "cli/prediction_text.h"
#include "sim/study/advice.h"

/* Each --measured figure is a run of the set-up that the flags and inventories describe. */
static gp_status add_typed_runs(const cli_call *call, const gp_settings *settings,
                                gp_measurements *table, gp_warnings *warnings, gp_error *error)
{
    const char *benchmark = gp_settings_has(settings, GP_SET_BENCHMARK)
                                ? gp_settings_name(settings, GP_SET_BENCHMARK)
                                : gp_setting_describe(GP_SET_BENCHMARK)->fallback;
    const char *text;
    for (size_t i = 0; (text = cli_nth_value(call, "measured", i)); i++) {
        gp_measurement row = {.run = table->run_count};
        if (gp_measured_parse(text, &row.metric, &row.value, error) != GP_OK) {
            gp_error_locate(error, "--measured");
            return GP_INVALID;
        }
        const double factor = gp_copied_unit_factor(text, benchmark, warnings);
        row.value *= factor;
        GP_TRY(gp_measurements_add_run(table, settings, NULL, error));
        gp_run *typed = &table->runs[row.run];
        snprintf(typed->unit, sizeof typed->unit, "%s",
                 factor != 1 ? "MiB/s" : text + strspn(text, "0123456789.,+e "));
        GP_TRY(gp_run_set_label(typed, "case", gp_text_of("the run at %s", text).text, error));
        GP_TRY(gp_measurements_add_row(table, &row, error));
    }
    return GP_OK;
}

static void print_text(const gp_explanation *explanation, const gp_diagnosis *diagnosis)
{
    if (diagnosis) {
        cli_print_diagnosis(diagnosis);
        cli_print_heading(diagnosis->count == 1
                              ? "The set-up as described"
                              : gp_text_of("The set-up of %s, as described",
                                           diagnosis->runs[diagnosis->worst].name.text)
                                    .text);
    }
    cli_print_prediction(&explanation->prediction);
    cli_print_explanation(explanation);
}

/* `diagnosis` may be NULL. The importer's warnings have been printed already. */
static gp_status explain(const cli_call *call, const gp_settings *settings,
                         const gp_diagnosis *diagnosis, const gp_warnings *own,
                         const gp_import *inputs, gp_error *error)
{
    gp_explanation explanation;
    gp_warnings *warnings = &explanation.prediction.warnings;
    GP_TRY(gp_explain(&call->basis, settings, &explanation, error));
    gp_warnings_merge(warnings, own);
    cli_print_warnings(warnings);
    if (!call->json) {
        print_text(&explanation, diagnosis);
        return GP_OK;
    }
    gp_warnings_merge(warnings, &inputs->warnings);
    return cli_print_json(gp_explanation_json(&explanation, diagnosis), error);
}

/* A run can be just as expected of a slot that has trained down, and that belongs in the ticket. */
static void note_inventory_faults(const gp_import *inputs, gp_judgement *run)
{
    for (size_t i = 0; i < inputs->finding_count; i++)
        gp_notes_add(
            &run->notes,
            gp_text_of(
                "The inventory shows a fault, which the expected figure already allows for: %s.",
                inputs->findings[i].text.text));
}

static gp_status explain_inputs(cli_call *call, gp_import *inputs, gp_error *error)
{
    const gp_settings settings = cli_inputs_settings(call, inputs);
    const bool checks = cli_value(call, "check") != NULL;
    gp_warnings warnings = {0};
    GP_TRY(add_typed_runs(call, &settings, &inputs->measurements, &warnings, error));
    if (inputs->measurements.row_count == 0) {
        if (checks)
            return GP_REFUSE(error, "--check needs a measurement: give --measured, or a file with "
                                    "a benchmark's output");
        return explain(call, &settings, NULL, &warnings, inputs, error);
    }

    gp_settings size = {0}; /* the runs have the other settings already */
    gp_settings_copy(&size, GP_SET_SIZE, &settings, GP_SET_SIZE);
    gp_diagnosis diagnosis;
    GP_TRY(gp_diagnose(&call->basis, &size, &inputs->measurements, &diagnosis, error));
    gp_judgement *worst = &diagnosis.runs[diagnosis.worst];
    note_inventory_faults(inputs, worst);
    call->is_unmet = checks && worst->verdict != GP_AS_EXPECTED;
    const gp_status status =
        checks && !gp_link_is_known(&worst->prediction.system)
            ? GP_REFUSE(
                  error,
                  "--check needs to know the link: give --link or --hca, or the output of 'ibstat'")
            : explain(call, &worst->given, &diagnosis, &warnings, inputs, error);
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
     "beside a bad one",
     false},
    {"check", NULL, "exit with 3 unless every run is as expected", false},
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
                "# Accept a node, from a benchmark's output and its inventories\n"
                "goodput explain ib_write_bw.txt ibstat.txt lspci.txt --check\n",
    .description =
        "Shows a ladder from the advertised rate down to the goodput, with the arithmetic of each "
        "step, then what distance does, and fixes ranked by their simulated gain.\n"
        "With a measurement it leads with a verdict: as-expected, explained (a known fault gives "
        "that figure), unexplained, or impossible. FILE holds benchmark output, inventories or a "
        "measurement table; - is standard input. Each run is judged at its largest size, or at "
        "--size, and the worst verdict stands for all. A value read from an inventory is never "
        "questioned; a typed one may be.",
    .options = OPTIONS,
    .takes_settings = true,
    .run = run,
};
