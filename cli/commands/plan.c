#include <math.h>
#include <stdio.h>

#include "cli/call/command.h"
#include "cli/output/explanation.h"
#include "cli/output/prediction.h"
#include "cli/output/terminal.h"
#include "sim/present/json/plan.h"
#include "sim/present/text/evidence.h"
#include "sim/present/text/fixes.h"
#include "sim/present/text/loss_steps.h"
#include "sim/present/text/settings.h"
#include "sim/study/plan/plan.h"

enum { INDENT = 5 };

static void print_detail(gp_text text)
{
    cli_print_wrapped("", INDENT, text.text);
}

static void print_cable(const gp_plan_option *option)
{
    const gp_cable_choice *cable = &option->prediction.cable;
    if (cable->is_known)
        cli_print_wrapped("", INDENT, gp_cable_summary(cli_pool, cable));
    if (!option->is_sold && (cable->is_sold || !cable->is_known))
        print_detail(gp_text_of("Not all of this hardware is sold today."));
    if (option->parallel_links > 1)
        print_detail(gp_text_of(
            "The figures are the sum of %d links, and the flags describe one. Each has its own "
            "adapters and long-haul ports. A queue pair takes one path, so traffic needs several "
            "queue pairs, spread over the ports, to use them all.",
            option->parallel_links));
}

static void print_buffer(const gp_plan_option *option)
{
    const gp_system *system = &option->prediction.system;
    const double lanes = system->settings.number[GP_SET_VLS];
    size_t other_long_cables = 0;
    for (size_t i = 0; i < system->hop_count; i++)
        other_long_cables += i != system->longest_hop && system->hops[i].length_m > GP_LONG_CABLE_M;
    print_detail(gp_text_of(
        "%s Ask the vendor for at least %.0f KiB of receive buffer per port, at both ends of the "
        "%s "
        "cable%s%s.",
        option->certainty == GP_CONDITIONAL
            ? "These optics are sold, but the switches' buffers are not public."
            : "This rests on a guessed buffer size.",
        option->buffer_to_ask_bytes / 1024,
        gp_length_text(system->hops[system->longest_hop].length_m).text,
        other_long_cables ? " and of the other long ones" : "",
        system->protocol == GP_INFINIBAND
            ? gp_text_of(", to run %.0f virtual lane%s", lanes, lanes > 1 ? "s" : "").text
            : ""));
    if (gp_settings_has(&option->choices, GP_SET_CREDIT_LIMIT))
        print_detail(gp_text_of("Ask too whether one lane can advertise %.0f credits of 64 bytes, "
                                "which is past the classic limit.",
                                option->choices.number[GP_SET_CREDIT_LIMIT]));
}

static void print_conditions(const gp_plan_option *option)
{
    const gp_system *system = &option->prediction.system;
    const gp_settings *choices = &option->choices;
    print_cable(option);
    if (option->buffer_to_ask_bytes > 0)
        print_buffer(option);
    if (gp_settings_has(choices, GP_SET_MTU) && system->protocol != GP_INFINIBAND)
        print_detail(gp_text_of("That MTU needs jumbo frames on every port."));
    if (gp_settings_has(choices, GP_SET_IPOIB))
        print_detail(
            gp_text_of("From ConnectX-4 on, connected mode needs enhanced IPoIB turned off, "
                       "which not every driver allows."));
}

static void print_chance(const gp_plan_option *option)
{
    enum { STEP_PERCENT = 5 }; /* a range supports no finer figure */
    const double percent = STEP_PERCENT * floor(100 * option->chance / STEP_PERCENT);
    if (option->certainty == GP_LIKELY)
        print_detail(
            gp_text_of("Likely: its chance of meeting the target is about %.0f%%.", percent));
    else if (option->certainty == GP_CONDITIONAL)
        print_detail(gp_text_of("Only if the vendor confirms the buffer; then %s.",
                                option->headroom >= 0
                                    ? "it is sure"
                                    : gp_text_of("its chance is about %.0f%%", percent).text));
}

static void print_option(const char *label, const gp_plan_option *option, gp_metric metric)
{
    const gp_prediction *prediction = &option->prediction;
    const gp_settings *settings = &prediction->system.settings;
    const gp_estimate estimate = gp_option_estimate(option, metric);
    const gp_loss_step *next = gp_next_limit(&option->losses);
    const int links = option->parallel_links;
    printf("%s%-*s%s%s, %s in a %s slot%s%s\n", cli_escape(CLI_BOLD), INDENT, label,
           links > 1 ? gp_text_of("%d links of ", links).text : "",
           gp_link_text(prediction->system.link).text, gp_settings_name(settings, GP_SET_HCA),
           gp_settings_text(settings, GP_SET_PCIE).text,
           settings->number[GP_SET_SWITCH_EXTENDS] != 0 ? ", with range extenders" : "",
           cli_escape(CLI_PLAIN));
    print_detail(gp_text_of(
        "%s: %.1f%% %s at the %s end.",
        cli_estimate_text(estimate, gp_metric_dimension(metric)).text, 100 * fabs(option->headroom),
        option->headroom < 0 ? "short" : "headroom", metric == GP_LATENCY ? "high" : "low"));
    print_chance(option);
    if (metric != GP_LATENCY && next)
        print_detail(gp_text_of(
            "Bottleneck: %s. Next: %s, at %s.", gp_bottleneck_name(prediction->bottleneck),
            gp_step_title(prediction, next), gp_rate_text(links * next->limit_bps).text));
    const char *flags = gp_flags_text(cli_pool, &option->choices);
    if (*flags)
        printf("%*s%s\n", INDENT, "", flags);
    print_conditions(option);
}

static void print_options(const gp_plan *plan, size_t first, size_t end)
{
    for (size_t i = first; i < end; i++) {
        putchar('\n');
        print_option(gp_text_of("%3zu.", i + 1).text, &plan->options[i], plan->target.metric);
    }
}

static void print_unsure(const gp_plan *plan)
{
    if (plan->count == plan->sure_count)
        return;
    const bool is_cheaper =
        plan->sure_count && plan->options[plan->sure_count].certainty == GP_LIKELY;
    printf("\n%s that is expected to meet the target, but not sure to:\n",
           is_cheaper ? "Cheaper hardware" : "Hardware");
    print_options(plan, plan->sure_count, plan->count);
}

/* Once for each number of lanes that the options choose. */
static void print_lane_advice(const gp_plan *plan)
{
    for (int vls = 1; vls <= 8; vls *= 2) {
        bool is_chosen = !plan->sure_count && plan->nearest.choices.number[GP_SET_VLS] == vls;
        for (size_t i = 0; i < plan->count; i++)
            is_chosen |= plan->options[i].choices.number[GP_SET_VLS] == vls;
        if (!is_chosen)
            continue;
        printf("\nFor --vls %d:\n", vls);
        cli_print_wrapped("", 2, gp_vls_instructions(cli_pool, vls));
    }
}

static void print_met(const gp_plan *plan, const char *target)
{
    const gp_evidence *evidence = &plan->options[0].prediction.evidence;
    cli_print_wrapped(
        "", 0,
        gp_text_of("The least hardware that gives %s in %s, even at the %s end of its range:",
                   target, plan->options[0].prediction.system.work.benchmark->name,
                   plan->target.metric == GP_LATENCY ? "high" : "low")
            .text);
    print_options(plan, 0, plan->sure_count);
    print_unsure(plan);
    print_lane_advice(plan);
    putchar('\n');
    cli_print_wrapped(
        "", 0,
        "For more, add an option's flags to your own in 'goodput predict' or 'goodput explain'.");
    if (evidence->is_extrapolated)
        cli_print_wrapped("", 0,
                          gp_string(cli_pool, "The first option's range is %s.",
                                    gp_evidence_summary(cli_pool, &plan->options[0].prediction)));
}

static void print_unmet(const gp_plan *plan, const char *target)
{
    printf("%sNothing in the catalogue is sure to give %s with these settings.%s\n",
           cli_escape(CLI_BAD), target, cli_escape(CLI_PLAIN));
    cli_print_wrapped("", 2, plan->obstacle.text);
    print_unsure(plan);
    if (!plan->count || plan->nearest.certainty != GP_LIKELY) {
        cli_print_heading("The nearest");
        print_option("", &plan->nearest, plan->target.metric);
    }
    print_lane_advice(plan);
    if (plan->way_out_count)
        cli_print_heading("What stands in the way");
    for (size_t i = 0; i < plan->way_out_count; i++) {
        const gp_way_out *way = &plan->ways_out[i];
        printf("  Without --%s %s, the target can be met%s\n", gp_setting_name(way->setting).text,
               way->value.text, *way->flags.text ? " by:" : ".");
        if (*way->flags.text)
            printf("%*s%s\n", INDENT, "", way->flags.text);
        if (way->parallel_links > 1)
            printf("%*son %d links side by side\n", INDENT, "", way->parallel_links);
    }
}

static gp_status read_target(const cli_call *call, gp_target *target, gp_error *error)
{
    const char *text = cli_value(call, "target");
    if (!text)
        return GP_REFUSE(error, "plan needs a --target, as in --target 180Gb/s");
    const gp_status status = gp_measured_parse(text, &target->metric, &target->value, error);
    if (status != GP_OK)
        gp_error_locate(error, "--target");
    return status;
}

static gp_status run(cli_call *call, gp_error *error)
{
    gp_target target;
    gp_plan plan;
    GP_TRY(read_target(call, &target, error));
    GP_TRY(gp_plan_search(&call->sources, &call->settings, target, &plan, error));
    call->is_unmet = plan.sure_count == 0;
    if (call->json)
        return cli_print_json(gp_plan_json(&plan), error);
    (plan.sure_count ? print_met : print_unmet)(&plan,
                                                gp_metric_text(target.metric, target.value).text);
    return GP_OK;
}

static const cli_option OPTIONS[] = {
    {"target", "FIGURE",
     "the least rate, or the longest latency, that will do: 180Gb/s, 5Mpps, 3us", false},
    {0},
};

const cli_command cli_plan_command = {
    .name = "plan",
    .rank = 30,
    .summary = "find the least hardware that meets a target",
    .examples = "# 180 Gb/s between two halls, in the servers that we have\n"
                "goodput plan --target 180Gb/s --cable 300m --pcie gen4\n"
                "# Reads between two sites\n"
                "goodput plan --target 90Gb/s --cable 10km --benchmark ib_read_bw\n",
    .description =
        "Searches the catalogue's adapters, links and slots, and the settings that cost nothing, "
        "under whatever you fix, and prefers parts that are still sold. An option is sure if the "
        "slow end of its range meets the target and no lesser hardware of the same fabric does. "
        "Cheaper hardware whose expected figure meets it follows, with its chance. If no option is "
        "sure, it says what stands in the way and exits with 3.",
    .options = OPTIONS,
    .takes_settings = true,
    .run = run,
};
