#include "calibrate/query/jobs/explain.h"
#include "cli/call/job.h"
#include "cli/inputs/files.h"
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

static gp_status print_answer(const cli_call *call, const gp_explain_job *job, gp_error *error)
{
    cli_job_clear_line();
    if (call->json)
        return cli_print_json(gp_explanation_json(&job->explanation, &job->diagnosis), error);
    if (job->diagnosis.worst || call->query.operand_count) {
        cli_print_diagnosis(&job->diagnosis);
        print_set_up_heading(&job->diagnosis);
    }
    cli_print_prediction(&job->explanation.prediction);
    cli_print_explanation(&job->explanation);
    return GP_OK;
}

static gp_status run(cli_call *call, gp_error *error)
{
    gp_explain_job job = {0};
    gp_status status = gp_explain_job_run(&call->query, &job, error);
    if (status == GP_OK)
        status = print_answer(call, &job, error);
    gp_explain_job_free(&job);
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
