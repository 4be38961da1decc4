#include "calibrate/query/jobs/plan.h"
#include "cli/call/command.h"
#include "cli/call/job.h"
#include "cli/output/plan.h"
#include "cli/output/purchase.h"
#include "cli/output/terminal.h"

static void mark_if_partial(const gp_plan_job *job, bool is_text)
{
    if (job->question == GP_PLAN_FABRICS && job->fabrics.is_partial)
        cli_job_mark_partial(is_text, "it lacks a fabric, or its best hardware");
    if (job->question == GP_PLAN_TARGET && job->plan.is_partial)
        cli_job_mark_partial(is_text, "it has only the options that were evaluated");
    if (job->question == GP_PLAN_CLUSTER && job->purchase.unfinished)
        cli_job_mark_partial(is_text, "%zu of the designs were not evaluated",
                             job->purchase.unfinished);
}

static gp_status print_answer(const cli_call *call, const gp_plan_job *job, gp_error *error)
{
    mark_if_partial(job, !call->json);
    if (call->json)
        return cli_print_json(gp_plan_job_json(job), error);
    if (job->question == GP_PLAN_CLUSTER)
        cli_print_purchase(&job->purchase);
    else if (job->question == GP_PLAN_TARGET)
        cli_print_plan(&job->plan);
    else
        cli_print_side_by_side(&job->fabrics);
    return GP_OK;
}

static gp_status run(cli_call *call, gp_error *error)
{
    gp_plan_job job = {0};
    cli_job_allow_partial();
    gp_status status = gp_plan_job_run(&call->query, &job, error);
    cli_job_finish();
    if (status == GP_OK)
        status = print_answer(call, &job, error);
    gp_plan_job_free(&job);
    return status;
}

static const cli_option OPTIONS[] = {
    {"target", "FIGURE",
     "the least rate, or the longest latency, that will do: 180Gb/s, 5Mpps, 3us", false},
    {0},
};

const cli_command cli_plan_command = {
    .name = "plan",
    .rank = 30,
    .summary = "find hardware for a target, a distance or a cluster",
    .examples = "# 180 Gb/s between two halls, in the servers that we have\n"
                "goodput plan --target 180Gb/s --cable 300m --pcie gen4\n"
                "# Reads between two sites\n"
                "goodput plan --target 90Gb/s --cable 10km --benchmark ib_read_bw\n"
                "# InfiniBand beside RoCE over 10 km, each at its best\n"
                "goodput plan --cable 10km\n"
                "# The switches and cables of a GPU cluster, and what NCCL would give\n"
                "goodput plan --nodes 256 --adapters 8 --link NDR\n",
    .description =
        "Searches the catalogue's adapters, links and slots, with a second port, card or PCIe link "
        "where that is of use, and the settings that cost nothing, "
        "under whatever you fix, and prefers hardware that is still sold. An option is sure if the "
        "slow end of its range meets the target and no lesser hardware of the same fabric does. "
        "Cheaper hardware whose expected figure meets it follows, with its chance. If no option is "
        "sure, it says what stands in the way and exits with 3.\n"
        "With a --cable and no --target, it puts the fastest InfiniBand link and the fastest RoCE "
        "link for that distance side by side, with what to buy and set for each, and what loss "
        "would cost. A --link holds both to its rate.\n"
        "With --nodes, it designs rail-aligned fat trees, non-blocking and oversubscribed, and "
        "gives each one's switches, cables, all-reduce and all-to-all figures, and its cost if "
        "your catalogue file has prices. --cable then gives the length of each tier, and --target "
        "a bus bandwidth such as 300GB/s.",
    .options = OPTIONS,
    .main_settings =
        "benchmark size nodes link cable switch oversubscription hca pcie adapters ports gpu",
    .takes_settings = true,
    .run = run,
};
