#include "cli/output/purchase.h"

#include <stdio.h>

#include "cli/output/terminal.h"
#include "model/cluster/recipe.h"
#include "sim/present/text/evidence.h"
#include "sim/present/text/prediction.h"
#include "sim/present/text/purchase.h"
#include "sim/present/text/settings.h"

enum { INDENT = 5, TEXT_COLUMN = 17 };

static void print_row(const char *label, const char *text)
{
    if (*text)
        cli_print_wrapped(gp_string(cli_pool, "%*s%s", INDENT, "", label), TEXT_COLUMN, text);
}

/* On one line, so that it can be pasted. */
static void print_flags(const char *label, const char *flags)
{
    if (*flags)
        printf("%*s%-*s%s\n", INDENT, "", TEXT_COLUMN - INDENT, label, flags);
}

static void print_figures(const gp_purchase *purchase, const gp_purchase_option *option)
{
    for (size_t i = 0; i < purchase->benchmark_count; i++) {
        const gp_prediction *prediction = &option->predictions[i];
        print_row(gp_collective_title(prediction),
                  gp_string(cli_pool, "%s; bottleneck: %s", gp_bus_estimate_text(prediction).text,
                            gp_collective_limit_label(prediction)));
    }
    if (purchase->target.value > 0)
        print_row("Target", gp_purchase_outlook(cli_pool, purchase, option));
    if (option->certainty == GP_SHORT)
        print_row("Why", gp_prediction_reason(cli_pool, &option->predictions[purchase->asked]));
}

static void print_bill(const gp_purchase *purchase, const gp_purchase_option *option)
{
    const gp_design *design = &option->design;
    const gp_bill *bill = &option->bill;
    print_row("Switches", gp_join(cli_pool, gp_grouped_text(bill->lines[GP_SWITCH_LINE].count).text,
                                  " ", gp_design_switches(cli_pool, design)));
    print_row("Each leaf", gp_design_leaf(cli_pool, design));
    print_row("Adapters",
              gp_string(cli_pool, "%s %s", gp_grouped_text(bill->lines[GP_ADAPTER_LINE].count).text,
                        design->adapter->name));
    for (gp_tier tier = 0; tier < design->tree.levels; tier++)
        print_row(tier ? "" : "Cables",
                  gp_string(cli_pool, "%s %s, %s",
                            gp_grouped_text(bill->lines[GP_FIRST_CABLE_LINE + tier].count).text,
                            gp_tier_title(&design->tree, tier),
                            gp_tier_cable(cli_pool, &bill->cables[tier])));
    if (purchase->has_prices)
        print_row("Cost", gp_bill_cost(cli_pool, bill));
}

static void print_option(const gp_purchase *purchase, size_t index)
{
    const gp_purchase_option *option = &purchase->options[index];
    const gp_design *design = &option->design;
    const gp_settings choices = gp_purchase_choices(purchase, design, design->tree.need.nodes);
    printf("\n%s%3zu. %s%s\n", cli_escape(CLI_BOLD), index + 1, gp_design_title(cli_pool, design),
           cli_escape(CLI_PLAIN));
    print_figures(purchase, option);
    print_bill(purchase, option);
    print_row("Note", gp_purchase_conditions(cli_pool, option));
    print_flags("Flags", gp_flags_text(cli_pool, &choices));
    print_flags("Recipe", gp_tree_recipe(&design->tree.need).text);
}

static bool lacks_sharp(const gp_purchase *purchase)
{
    bool could_have = false;
    for (size_t i = 0; i < purchase->count; i++) {
        const gp_system *system = &purchase->options[i].predictions->system;
        could_have |= system->protocol == GP_INFINIBAND && system->link.speed >= GP_HDR;
    }
    return could_have && !gp_settings_has(&purchase->given, GP_SET_SHARP);
}

void cli_print_purchase(const gp_purchase *purchase)
{
    cli_print_wrapped("", 0,
                      gp_string(cli_pool, "%s. %s", gp_purchase_nodes(cli_pool, purchase),
                                gp_purchase_figures_note(cli_pool, purchase)));
    if (purchase->target.value > 0) {
        printf("\n%s", cli_escape(purchase->is_met ? CLI_PLAIN : CLI_BAD));
        cli_print_wrapped("", 0, gp_purchase_verdict(cli_pool, purchase));
        printf("%s", cli_escape(CLI_PLAIN));
    }
    const char *comparison = gp_purchase_fabrics_compared(cli_pool, purchase);
    if (*comparison) {
        putchar('\n');
        cli_print_wrapped("", 0, comparison);
    }
    for (size_t i = 0; i < purchase->count; i++)
        print_option(purchase, i);
    const gp_prediction *first = &purchase->options->predictions[purchase->asked];
    const char *notes =
        gp_string(cli_pool, "The ranges are %s.", gp_evidence_summary(cli_pool, first));
    notes = gp_join(cli_pool, notes, "\n", gp_purchase_lengths_note(purchase));
    if (lacks_sharp(purchase))
        notes = gp_join(cli_pool, notes, "\n",
                        "InfiniBand's figures are without SHARP; --sharp yes tries it.");
    if (!purchase->has_prices)
        notes = gp_join(cli_pool, notes, "\n",
                        "For costs, give the hardware a 'price' in a --catalogue file.");
    putchar('\n');
    cli_print_wrapped("", 0, notes);
    cli_print_wrapped(
        "", 0,
        gp_string(
            cli_pool,
            "For more, add an option's flags to your own in 'goodput predict --benchmark %s', "
            "or give its recipe, link and switch to 'goodput fabric'. 'goodput report' with your "
            "flags and "
            "--output plan.pdf draws the options.",
            purchase->benchmarks[purchase->asked]));
    cli_print_warnings(&purchase->warnings);
}
