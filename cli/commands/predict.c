#include "sim/study/predict/predict.h"
#include "cli/call/command.h"
#include "cli/call/job.h"
#include "cli/output/comparison.h"
#include "cli/output/prediction.h"
#include "cli/output/terminal.h"
#include "sim/present/json/sweep.h"

#define MOST_PACKETS 1e9

static gp_status predict_one(const cli_call *call, uint64_t packets, gp_error *error)
{
    gp_prediction prediction;
    GP_TRY(gp_predict(&call->sources, &call->settings, packets, &prediction, error));
    cli_job_finish();
    const gp_warnings unprinted = prediction.warnings;
    gp_warnings_merge(&prediction.warnings, &call->server_warnings);
    if (call->json)
        GP_TRY(cli_print_json(gp_prediction_json(&prediction), error));
    else
        cli_print_prediction(&prediction);
    cli_print_warnings(&unprinted);
    return GP_OK;
}

static gp_status predict_each(const cli_call *call, uint64_t packets, gp_error *error)
{
    gp_comparison comparison = {call->scenarios, .count = call->scenario_count};
    GP_TRY(gp_compare(&call->sources, packets, &comparison, error));
    cli_job_finish();
    for (size_t i = 0; i < comparison.count; i++) {
        const gp_warnings *warnings = &comparison.predictions[i].warnings;
        for (size_t w = 0; w < warnings->count; w++)
            cli_print_warning("%s: %s", call->scenarios[i].path, warnings->text[w]);
    }
    if (call->json)
        return cli_print_json(gp_comparison_json(&comparison), error);
    cli_print_comparison(&comparison);
    return GP_OK;
}

static gp_status run(cli_call *call, gp_error *error)
{
    double packets = 0;
    GP_TRY(cli_quantity(call, "packets", GP_WHOLE, 1, MOST_PACKETS, &packets, error));
    return (call->scenario_count > 1 ? predict_each : predict_one)(call, (uint64_t)packets, error);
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
