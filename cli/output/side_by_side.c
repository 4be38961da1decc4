/* InfiniBand beside RoCE: a column for each, and then what each takes. */
#include <stdio.h>

#include "cli/output/explanation.h"
#include "cli/output/plan.h"
#include "cli/output/terminal.h"
#include "sim/present/text/evidence.h"
#include "sim/present/text/fixes.h"
#include "sim/present/text/headroom.h"
#include "sim/present/text/packet_loss.h"
#include "sim/present/text/plan.h"
#include "sim/present/text/settings.h"
#include "sim/present/text/side_by_side.h"

enum { LABEL_WIDTH = 26, CELL_WIDTH = 17, INDENT = 2 };

typedef enum row { FABRIC, LINK, ADAPTER, SWITCH, GOODPUT, RANGE, LATENCY, BOTTLENECK, ROWS } row;

static gp_text cell(const gp_plan_option *option, row which)
{
    const gp_prediction *prediction = &option->prediction;
    const gp_system *system = &prediction->system;
    const gp_estimate goodput = prediction->estimate[GP_GOODPUT];
    const gp_text cells[ROWS] = {
        [FABRIC] = gp_text_of("%s%s", gp_fabric_title(system->protocol != GP_INFINIBAND),
                              option->certainty == GP_CONDITIONAL ? "*" : ""),
        [LINK] = gp_link_text(system->link),
        [ADAPTER] = gp_settings_text(&system->settings, GP_SET_HCA),
        [SWITCH] = system->hop_count > 1 ? gp_settings_text(&system->settings, GP_SET_SWITCH)
                                         : gp_text_of("none"),
        [GOODPUT] = gp_rate_text(goodput.value),
        [RANGE] = gp_range_text(goodput, gp_largest_unit(goodput.value, GP_BIT_RATE).scale),
        [LATENCY] = gp_metric_text(GP_LATENCY, prediction->estimate[GP_LATENCY].value),
        [BOTTLENECK] = gp_text_of("%s", gp_bottleneck_name(prediction->bottleneck))};
    return cells[which];
}

static bool applies(const gp_loss_costs *costs, gp_loss_cure cure)
{
    return gp_loss_cure_name(cli_pool, costs, cure) &&
           (cure != GP_SELECTIVELY || costs->has_selective_repeat);
}

static void print_loss_rows(const gp_side_by_side *result, gp_loss_cure cure, const char *title)
{
    const gp_fabric_best *sides = result->sides, *end = sides + result->count, *first = sides;
    while (first < end && !applies(&first->loss_costs, cure))
        first++;
    if (first == end)
        return;
    printf("%-*s", cure == GP_MORE_QPS ? LABEL_WIDTH : 0, title);
    for (const gp_fabric_best *side = sides; side < end && cure == GP_MORE_QPS; side++)
        printf(" %*s", CELL_WIDTH,
               applies(&side->loss_costs, cure) ? gp_text_of("%.0f", side->loss_costs.qps).text
                                                : "-");
    /* The cures are shown only where the loss is worst. */
    for (size_t i = cure == GP_UNCURED ? 0 : GP_LOSS_DECADES - 2; i < GP_LOSS_DECADES; i++) {
        printf("\n  %-*s", LABEL_WIDTH - INDENT,
               gp_packet_share_words(cli_pool, first->loss_costs.share[i]));
        for (const gp_fabric_best *side = sides; side < end; side++)
            printf(" %*s", CELL_WIDTH,
                   applies(&side->loss_costs, cure)
                       ? gp_loss_cost_text(side->loss_costs.goodput_bps[i][cure]).text
                       : "-");
    }
    putchar('\n');
}

static void print_table(const gp_side_by_side *result)
{
    static const char *const LABELS[ROWS] = {
        "",        "Link",        "Adapter",          "Switch",
        "Goodput", "  90% range", "Latency, one way", "Bottleneck"};
    for (row each = 0; each < ROWS; each++) {
        printf("%s%-*s", cli_escape(each == FABRIC ? CLI_BOLD : CLI_PLAIN), LABEL_WIDTH,
               LABELS[each]);
        for (size_t i = 0; i < result->count; i++)
            printf(" %*s", CELL_WIDTH, cell(&result->sides[i].option, each).text);
        printf("%s\n", cli_escape(CLI_PLAIN));
    }
    print_loss_rows(result, GP_UNCURED, "If the cable lost");
    print_loss_rows(result, GP_SELECTIVELY, "With selective repeat");
    print_loss_rows(result, GP_MORE_QPS, "With more queue pairs");
}

static void print_side(const gp_fabric_best *side)
{
    const gp_plan_option *option = &side->option;
    const char *flags = gp_flags_text(cli_pool, &option->choices);
    const char *left_out = gp_flags_text(cli_pool, &side->set_aside);
    cli_print_heading(gp_string(cli_pool, "%s%s: %s",
                                option->certainty == GP_CONDITIONAL ? "* " : "",
                                gp_side_title(cli_pool, side), gp_option_title(cli_pool, option)));
    if (*flags)
        printf("%*s%s\n", INDENT, "", flags);
    if (*left_out)
        cli_print_wrapped("", INDENT, gp_string(cli_pool, "Leave out your %s.", left_out));
    cli_print_wrapped("", INDENT,
                      gp_join(cli_pool, gp_option_conditions(cli_pool, option), " ",
                              gp_loss_costs_method(&side->loss_costs)));
    if (gp_settings_has(&option->choices, GP_SET_VLS))
        cli_print_wrapped("", INDENT,
                          gp_vls_instructions(cli_pool, (int)option->choices.number[GP_SET_VLS]));
    cli_print_headroom_advice("", option);
}

void cli_print_side_by_side(const gp_side_by_side *result)
{
    const gp_prediction *first = &result->sides[0].option.prediction;
    cli_print_wrapped("", 0, gp_side_by_side_summary(cli_pool, result));
    putchar('\n');
    print_table(result);
    for (size_t i = 0; i < result->count; i++)
        print_side(&result->sides[i]);
    cli_print_wrapped("", 0,
                      "\nFor less hardware, or several links, give a --target. For more on one of "
                      "these, add its flags to your own in 'goodput explain'.");
    if (first->evidence.is_extrapolated)
        cli_print_wrapped("", 0,
                          gp_string(cli_pool, "The first column's range is %s.",
                                    gp_evidence_summary(cli_pool, first)));
}
