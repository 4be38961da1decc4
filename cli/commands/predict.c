#include "calibrate/query/jobs/predict.h"
#include "cli/call/command.h"
#include "cli/call/job.h"
#include "cli/output/comparison.h"
#include "cli/output/prediction.h"
#include "cli/output/terminal.h"

static gp_status run(cli_call *call, gp_error *error)
{
    gp_predict_job job = {0};
    GP_TRY(gp_predict_job_run(&call->query, &job, error));
    cli_job_finish();
    if (call->json)
        GP_TRY(cli_print_json(gp_predict_job_json(&job), error));
    else if (job.comparison.count)
        cli_print_comparison(&job.comparison);
    else
        cli_print_prediction(&job.prediction);
    cli_print_warnings(&job.warnings);
    return GP_OK;
}

static const cli_option OPTIONS[] = {
    {"packets", "N", "simulate at least N data packets, even once the rate has settled", false},
    {0},
};

const cli_command cli_predict_command = {
    .name = "predict",
    .rank = 0,
    .summary = "say what a benchmark would print on a set-up, and what limits it",
    .examples = "goodput predict --link HDR\n"
                "goodput predict --hca connectx-5 --pcie gen3x8 --benchmark ib_read_bw\n"
                "goodput predict --link QDR --vls 8 --cable 5m,5m,200m,5m --mtu 2048\n"
                "# Two offers side by side\n"
                "goodput predict --scenario offer-a.ini --scenario offer-b.ini\n",
    .description =
        "Simulates a benchmark between two nodes, packet by packet, and prints its goodput, "
        "message rate and latency, each with a 90% range, the bottleneck, and what it had to "
        "assume. Give what you know; the rest is typical of the link's generation.\n"
        "With several --scenario files it compares them, and the flags apply to all.",
    .options = OPTIONS,
    .takes_settings = true,
    .compares_scenarios = true,
    .run = run,
};
