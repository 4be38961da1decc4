#include "cli/output/plan.h"
#include "cli/call/command.h"
#include "cli/call/job.h"
#include "cli/inputs/target.h"
#include "cli/output/purchase.h"
#include "cli/output/terminal.h"
#include "sim/present/json/plan.h"
#include "sim/present/json/purchase.h"

static gp_status compare_fabrics(cli_call *call, gp_error *error)
{
    gp_side_by_side result;
    GP_TRY(gp_side_by_side_find(&call->sources, &call->settings, &result, error));
    cli_job_finish();
    if (result.is_partial)
        cli_job_mark_partial(!call->json, "it lacks a fabric, or its best hardware");
    if (call->json)
        return cli_print_json(gp_side_by_side_json(&result), error);
    cli_print_side_by_side(&result);
    return GP_OK;
}

static gp_status meet_target(cli_call *call, gp_target target, gp_error *error)
{
    gp_plan plan;
    GP_TRY(gp_plan_search(&call->sources, &call->settings, target, &plan, error));
    cli_job_finish();
    if (plan.is_partial)
        cli_job_mark_partial(!call->json, "it has only the options that were evaluated");
    call->is_unmet = plan.sure_count == 0;
    if (call->json)
        return cli_print_json(gp_plan_json(&plan), error);
    cli_print_plan(&plan);
    return GP_OK;
}

static gp_status plan_cluster(cli_call *call, gp_target target, gp_error *error)
{
    gp_purchase purchase;
    gp_status status = gp_purchase_plan(&call->sources, &call->settings, target, &purchase, error);
    cli_job_finish();
    if (status == GP_OK && purchase.unfinished)
        cli_job_mark_partial(!call->json, "%zu of the designs were not evaluated",
                             purchase.unfinished);
    call->is_unmet = !purchase.is_met;
    if (status == GP_OK && call->json)
        status = cli_print_json(gp_purchase_json(&purchase), error);
    else if (status == GP_OK)
        cli_print_purchase(&purchase);
    gp_purchase_free(&purchase);
    return status;
}

static gp_status run(cli_call *call, gp_error *error)
{
    gp_target target;
    GP_TRY(cli_target(call, &target, error));
    cli_job_allow_partial();
    if (gp_settings_has(&call->settings, GP_SET_NODES))
        return plan_cluster(call, target, error);
    if (target.value > 0)
        return meet_target(call, target, error);
    if (gp_settings_has(&call->settings, GP_SET_CABLE))
        return compare_fabrics(call, error);
    return GP_REFUSE(error,
                     "plan needs a --target, as in --target 180Gb/s, or a --cable over which "
                     "to compare InfiniBand and RoCE, or the --nodes of a cluster to size");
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
        "under whatever you fix, and prefers parts that are still sold. An option is sure if the "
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
    .takes_settings = true,
    .run = run,
};
