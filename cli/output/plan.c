#include "cli/output/plan.h"

#include <stdio.h>

#include "cli/output/explanation.h"
#include "cli/output/terminal.h"
#include "sim/present/text/collective.h"
#include "sim/present/text/evidence.h"
#include "sim/present/text/fixes.h"
#include "sim/present/text/headroom.h"
#include "sim/present/text/plan.h"
#include "sim/present/text/settings.h"

enum { INDENT = 5 };

static void print_option(const char *label, const gp_plan_option *option, gp_metric metric)
{
    const gp_text figure = gp_estimate_text(metric, gp_option_estimate(option, metric),
                                            gp_work_unit(&option->prediction.system.work, metric));
    const char *flags = gp_flags_text(cli_pool, &option->choices);
    const char *conditions = gp_option_conditions(cli_pool, option);
    printf("%s%-*s%s%s\n", cli_escape(CLI_BOLD), INDENT, label, gp_option_title(cli_pool, option),
           cli_escape(CLI_PLAIN));
    cli_print_wrapped(
        "", INDENT,
        gp_join(cli_pool, figure.text, ": ", gp_option_outlook(cli_pool, option, metric)));
    if (*flags)
        printf("%*s%s\n", INDENT, "", flags);
    if (*conditions)
        cli_print_wrapped("", INDENT, conditions);
}

static void print_options(const gp_plan *plan)
{
    for (size_t i = 0; i < plan->count; i++) {
        if (i == plan->sure_count)
            printf("\n%s that is expected to meet the target, but not sure to:\n",
                   i && plan->options[i].certainty == GP_LIKELY ? "Cheaper hardware" : "Hardware");
        putchar('\n');
        print_option(gp_string(cli_pool, "%3zu.", i + 1), &plan->options[i], plan->target.metric);
    }
}

/* Once for each number of lanes that the options choose. */
static void print_lane_advice(const gp_plan *plan)
{
    for (int vls = 1; vls <= 8; vls *= 2) {
        bool is_chosen = plan->nearest.choices.number[GP_SET_VLS] == vls;
        for (size_t i = 0; i < plan->count; i++)
            is_chosen |= plan->options[i].choices.number[GP_SET_VLS] == vls;
        if (!is_chosen)
            continue;
        printf("\nFor --vls %d:\n", vls);
        cli_print_wrapped("", 2, gp_vls_instructions(cli_pool, vls));
    }
}

bool cli_print_headroom_advice(const char *heading, const gp_plan_option *option)
{
    if (!gp_settings_has(&option->choices, GP_SET_PFC_HEADROOM))
        return false;
    fputs(heading, stdout);
    cli_print_wrapped(
        "", 2,
        gp_headroom_instructions(cli_pool, option->pfc.length_m, gp_follows_rule(&option->pfc)));
    return true;
}

/* Once for the options that follow their makers' rule, and once for those that cannot. */
static void print_headroom_advice(const gp_plan *plan)
{
    static const char *const HEADINGS[] = {"\nFor a --pfc-headroom below the makers' rules:\n",
                                           "\nFor --pfc-headroom:\n"};
    bool is_told[2] = {false, false};
    for (const gp_plan_option *option = plan->options; option < plan->options + plan->count;
         option++) {
        const bool follows = gp_follows_rule(&option->pfc);
        is_told[follows] = is_told[follows] || cli_print_headroom_advice(HEADINGS[follows], option);
    }
}

static void print_met(const gp_plan *plan)
{
    const gp_prediction *first = &plan->options[0].prediction;
    cli_print_wrapped("", 0, gp_plan_summary(cli_pool, plan));
    print_options(plan);
    print_lane_advice(plan);
    print_headroom_advice(plan);
    cli_print_wrapped(
        "", 0,
        "\nFor more, add an option's flags to your own in 'goodput predict' or 'goodput explain'.");
    if (first->evidence.is_extrapolated)
        cli_print_wrapped("", 0,
                          gp_string(cli_pool, "The first option's range is %s.",
                                    gp_evidence_summary(cli_pool, first)));
}

static void print_unmet(const gp_plan *plan)
{
    printf("%s%s%s\n", cli_escape(CLI_BAD), gp_plan_summary(cli_pool, plan), cli_escape(CLI_PLAIN));
    const bool has_nearest = plan->obstacle != GP_NOT_SEARCHED;
    if (has_nearest)
        cli_print_wrapped("", 2, gp_plan_obstacle(cli_pool, plan));
    print_options(plan);
    if (has_nearest && (!plan->count || plan->nearest.certainty == GP_SHORT)) {
        cli_print_heading("The nearest");
        print_option("", &plan->nearest, plan->target.metric);
    }
    print_lane_advice(plan);
    print_headroom_advice(plan);
    if (plan->blocking_count)
        cli_print_heading("What stands in the way");
    for (size_t i = 0; i < plan->blocking_count; i++) {
        const gp_blocking_setting *each = &plan->blocking[i];
        const char *flags = gp_flags_text(cli_pool, &each->choices);
        printf("  Without --%s %s, the target can be met%s\n", gp_setting_name(each->setting).text,
               each->value.text, *flags ? " by:" : ".");
        if (*flags)
            printf("%*s%s\n", INDENT, "", flags);
        if (gp_settings_has(&each->choices, GP_SET_BUFFER))
            printf("%*sif the vendor confirms the buffer\n", INDENT, "");
        if (each->parallel_links > 1)
            printf("%*son %d links side by side\n", INDENT, "", each->parallel_links);
    }
}

void cli_print_plan(const gp_plan *plan)
{
    (plan->sure_count ? print_met : print_unmet)(plan);
    if ((plan->count ? plan->options : &plan->nearest)->prediction.system.work.pattern ==
        GP_COLLECTIVE)
        cli_print_wrapped("", 0, "This is for two nodes; --nodes sizes a cluster and its fabric.");
}
