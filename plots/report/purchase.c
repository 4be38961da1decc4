#include "plots/report/purchase.h"

#include <string.h>

#include "model/cluster/recipe.h"
#include "model/text/shell_word.h"
#include "plots/figures/bars.h"
#include "plots/figures/tree.h"
#include "plots/report/scaling.h"
#include "plots/report/words.h"
#include "sim/present/text/collective.h"
#include "sim/present/text/evidence.h"
#include "sim/present/text/prediction.h"
#include "sim/present/text/purchase.h"
#include "sim/present/text/settings.h"

enum { MOST_DRAWINGS = 8, TITLE_LETTERS = 300 };

static gp_text range_words(const gp_prediction *prediction)
{
    const double scale = gp_unit_scale("GB/s", GP_BIT_RATE);
    return gp_text_of("%s GB/s", gp_range_text(prediction->estimate[GP_GOODPUT], scale).text);
}

static void add_tiles(gp_report *report, const gp_purchase_option *option)
{
    gp_document *document = &report->document;
    const gp_tree_size *tree = &option->design.tree;
    for (const gp_prediction *each = option->predictions; each < option->predictions + 2; each++)
        GP_DOCUMENT_ADD(document, GP_BLOCK_TILE, gp_collective_title(each),
                        gp_bus_rate_text(each->estimate[GP_GOODPUT].value).text,
                        range_words(each).text);
    GP_DOCUMENT_ADD(document, GP_BLOCK_TILE, "Switches",
                    gp_grouped_text(option->bill.lines[GP_SWITCH_LINE].count).text,
                    option->design.switch_model->name);
    if (option->bill.is_priced)
        GP_DOCUMENT_ADD(document, GP_BLOCK_TILE, "Cost", gp_bill_cost(&report->pool, &option->bill),
                        "at your prices");
    else
        GP_DOCUMENT_ADD(document, GP_BLOCK_TILE, "Cables",
                        gp_grouped_text(tree->host_cables + tree->switch_cables).text,
                        gp_text_of("%s to nodes", gp_grouped_text(tree->host_cables).text).text);
}

static void add_answer(gp_report *report, const gp_purchase *purchase)
{
    gp_strings *pool = &report->pool;
    const gp_purchase_option *option = purchase->options;
    const gp_prediction *asked = &option->predictions[purchase->asked];
    const char *title = report->request->title;
    GP_DOCUMENT_ADD(&report->document, GP_BLOCK_TITLE,
                    title ? gp_shortened(title, TITLE_LETTERS).text
                          : gp_string(pool, "A fabric for %s nodes",
                                      gp_grouped_text(asked->system.work.nodes).text),
                    gp_join(pool, gp_purchase_nodes(pool, purchase), ". ",
                            gp_typeset(pool, gp_purchase_figures_note(pool, purchase))));
    const char *reason =
        gp_string(pool, "Option 1 is %s. %s", gp_design_title(pool, &option->design),
                  gp_prediction_reason(pool, asked));
    GP_DOCUMENT_ADD(
        &report->document, GP_BLOCK_ANSWER,
        gp_string(pool, "%s: expect %s from option 1 (90%% range: %s)", gp_collective_title(asked),
                  gp_bus_rate_text(asked->estimate[GP_GOODPUT].value).text,
                  range_words(asked).text),
        gp_typeset(pool, gp_join(pool, gp_purchase_verdict(pool, purchase), " ", reason)));
    add_tiles(report, option);
    gp_report_add_warning(report,
                          "Ranges:", gp_capitalised(pool, gp_evidence_summary(pool, asked)));
    if (*gp_purchase_lengths_note(purchase))
        GP_DOCUMENT_ADD(&report->document, GP_BLOCK_CAUTION,
                        "Cables:", gp_purchase_lengths_note(purchase));
    gp_warnings warnings = purchase->warnings;
    gp_warnings_merge(&warnings, report->request->warnings);
    for (size_t i = 0; i < warnings.count; i++)
        gp_report_add_warning(report, "Note:", warnings.text[i]);
}

static void add_bars(gp_report *report, const gp_purchase *purchase, size_t benchmark)
{
    gp_bar bars[GP_MAX_BARS];
    const char *causes[GP_MAX_BARS];
    const size_t count = purchase->count < GP_MAX_BARS ? purchase->count : GP_MAX_BARS;
    for (size_t i = 0; i < count; i++) {
        const gp_prediction *prediction = &purchase->options[i].predictions[benchmark];
        bars[i] = (gp_bar){gp_option_label(purchase, i), prediction->estimate[GP_GOODPUT],
                           prediction->bottleneck, false};
        causes[i] = gp_collective_limit_label(prediction);
    }
    const char *name =
        gp_string(&report->document.pool, "options-%s", purchase->benchmarks[benchmark]);
    gp_document_add_figure(
        &report->document,
        gp_bars_figure_along(name, GP_FIGURE_WIDTH, gp_bus_bandwidth_axis(), bars, causes, count),
        gp_collective_title(&purchase->options->predictions[benchmark]), "%s",
        "Each bar has its bottleneck beside it. Whiskers are 90% ranges.");
}

static void add_comparison(gp_report *report, const gp_purchase *purchase)
{
    gp_document *document = &report->document;
    gp_strings *pool = &report->pool;
    GP_DOCUMENT_ADD(document, GP_BLOCK_HEADING, "The options side by side");
    GP_DOCUMENT_ADD(document, GP_BLOCK_HEAD_ROW, "Option", "All-reduce", "All-to-all", "Switches",
                    purchase->has_prices ? "Cost" : "Cables");
    for (size_t i = 0; i < purchase->count; i++) {
        const gp_purchase_option *option = &purchase->options[i];
        const gp_tree_size *tree = &option->design.tree;
        const gp_text cables = gp_grouped_text(tree->host_cables + tree->switch_cables);
        const char *cost = option->bill.is_priced ? gp_bill_cost(pool, &option->bill) : "unknown";
        GP_DOCUMENT_ADD(document, GP_BLOCK_ROW,
                        gp_string(pool, "%zu. %s", i + 1, gp_design_title(pool, &option->design)),
                        gp_bus_estimate_text(&option->predictions[0]).text,
                        gp_bus_estimate_text(&option->predictions[1]).text,
                        gp_grouped_text(option->bill.lines[GP_SWITCH_LINE].count).text,
                        purchase->has_prices ? cost : cables.text);
    }
    for (size_t i = 0; i < purchase->benchmark_count; i++)
        add_bars(report, purchase, i);
}

static bool is_same_drawing(const gp_purchase_option *a, const gp_purchase_option *b)
{
    const gp_tree_size *one = &a->design.tree, *other = &b->design.tree;
    return one->leaves == other->leaves && one->spines == other->spines &&
           one->cores == other->cores && one->switch_cables == other->switch_cables;
}

/* Nothing if an earlier option has the same tree. Returns whether it drew. */
static bool add_drawing(gp_report *report, const gp_purchase *purchase, size_t index)
{
    gp_strings *pool = &report->pool;
    const gp_purchase_option *option = &purchase->options[index];
    const char *numbers = "";
    for (size_t i = 0; i < purchase->count; i++) {
        if (!is_same_drawing(option, &purchase->options[i]))
            continue;
        if (i < index)
            return false;
        numbers = gp_join(pool, numbers, ", ", gp_text_of("%zu", i + 1).text);
    }
    double lengths_m[GP_TIERS];
    for (gp_tier tier = 0; tier < GP_TIERS; tier++)
        lengths_m[tier] = option->bill.cables[tier].length_m;
    const gp_tree_size *tree = &option->design.tree;
    const char *name = gp_string(&report->document.pool, "tree-%zu", index + 1);
    gp_document_add_figure(&report->document, gp_tree_figure(name, tree, lengths_m),
                           gp_string(pool, "Option%s %s: %s", strchr(numbers, ',') ? "s" : "",
                                     numbers, gp_ratio_text(tree).text),
                           "%s",
                           tree->levels > 1 ? gp_string(pool, "Each leaf has %s.",
                                                        gp_design_leaf(pool, &option->design))
                                            : "One switch joins every port.");
    return true;
}

static void add_drawings(gp_report *report, const gp_purchase *purchase)
{
    GP_DOCUMENT_ADD(&report->document, GP_BLOCK_HEADING, "The fabrics");
    GP_DOCUMENT_ADD(&report->document, GP_BLOCK_PARAGRAPH,
                    "A rail is one port of every node, and each colour is the rail or rails of one "
                    "leaf. Dots stand for more of the same, and a line may be several cables.");
    for (size_t i = 0, drawn = 0; i < purchase->count && drawn < MOST_DRAWINGS; i++)
        drawn += add_drawing(report, purchase, i);
}

static void add_line(gp_report *report, const gp_purchase *purchase, const gp_bill_line *line,
                     const char *item, const char *what)
{
    const bool has_price = line->part && line->part->has_price;
    const double price = has_price ? line->part->price : 0;
    const gp_text count = gp_grouped_text(line->count), each = gp_grouped_text(price);
    if (purchase->has_prices)
        GP_DOCUMENT_ADD(&report->document, GP_BLOCK_ROW, item, count.text,
                        has_price ? each.text : "no price",
                        has_price ? gp_grouped_text(price * line->count).text : "", what);
    else
        GP_DOCUMENT_ADD(&report->document, GP_BLOCK_ROW, item, count.text, what);
}

static void add_bill(gp_report *report, const gp_purchase *purchase,
                     const gp_purchase_option *option)
{
    gp_strings *pool = &report->pool;
    const gp_design *design = &option->design;
    const gp_bill *bill = &option->bill;
    if (purchase->has_prices)
        GP_DOCUMENT_ADD(&report->document, GP_BLOCK_HEAD_ROW, "Item", "Count", "Each", "Cost",
                        "Part");
    else
        GP_DOCUMENT_ADD(&report->document, GP_BLOCK_HEAD_ROW, "Item", "Count", "Part");
    add_line(report, purchase, &bill->lines[GP_SWITCH_LINE], "Switches",
             gp_design_switches(pool, design));
    add_line(report, purchase, &bill->lines[GP_ADAPTER_LINE], "Adapters", design->adapter->name);
    for (gp_tier tier = 0; tier < design->tree.levels; tier++)
        add_line(report, purchase, &bill->lines[GP_FIRST_CABLE_LINE + tier],
                 gp_capitalised(pool, gp_tier_title(&design->tree, tier)),
                 gp_typeset(pool, gp_tier_cable(pool, &bill->cables[tier])));
}

static void add_order(gp_report *report, const gp_purchase *purchase, size_t index)
{
    gp_strings *pool = &report->pool;
    const gp_purchase_option *option = &purchase->options[index];
    const gp_design *design = &option->design;
    const gp_settings choices = gp_purchase_choices(purchase, design, design->tree.need.nodes);
    const char *text = gp_purchase_conditions(pool, option);
    if (purchase->has_prices)
        text = gp_join(pool, gp_string(pool, "The cost is %s.", gp_bill_cost(pool, &option->bill)),
                       " ", text);
    if (purchase->target.value > 0)
        text = gp_join(pool,
                       gp_string(pool, "Target: %s.", gp_purchase_outlook(pool, purchase, option)),
                       " ", text);
    GP_DOCUMENT_ADD(&report->document, GP_BLOCK_ITEM, gp_text_of("Option %zu", index + 1).text,
                    gp_design_title(pool, design), "", text, gp_flags_text(pool, &choices));
    add_bill(report, purchase, option);
    const gp_settings *settings = &option->predictions->system.settings;
    const gp_text routing =
        gp_settings_given(settings, GP_SET_ROUTING)
            ? gp_text_of(" --routing %s", gp_settings_text(settings, GP_SET_ROUTING).text)
            : (gp_text){""};
    GP_DOCUMENT_ADD(&report->document, GP_BLOCK_CODE,
                    gp_string(pool, "goodput fabric %s --link %s --switch %s%s",
                              gp_tree_recipe(&design->tree.need).text,
                              gp_link_text(design->link).text,
                              gp_shell_word(design->switch_model->name).text, routing.text));
}

/* The plan passes its own choices on as flags, but the user did not give them. */
static void add_inputs(gp_report *report, const gp_purchase *purchase)
{
    const gp_settings *given = &report->request->given;
    report->explanation.prediction = purchase->options->predictions[purchase->asked];
    const gp_settings *used = &report->explanation.prediction.system.settings;
    for (gp_setting setting = 0; setting < GP_SETTING_COUNT; setting++)
        if (used->origin[setting] == GP_FROM_FLAG && !gp_settings_given(given, setting))
            report->chosen_by[setting] = setting == GP_SET_BENCHMARK ? "default" : "this option";
    if (given->cable_count < 2 && purchase->options->design.tree.levels > given->cable_count)
        report->chosen_by[GP_SET_CABLE] = given->cable_count ? "top tier given" : "guessed";
    gp_report_add_inputs(report, "Inputs of option 1");
}

static gp_status add_sections(gp_report *report, const gp_purchase *purchase, gp_error *error)
{
    add_answer(report, purchase);
    add_comparison(report, purchase);
    add_drawings(report, purchase);
    const size_t first = report->document.count;
    gp_progress_start(report->request->sources->progress, NULL, 0);
    GP_TRY(gp_report_end_section(report, first, gp_report_add_scaling(report, purchase, error)));
    GP_DOCUMENT_ADD(&report->document, GP_BLOCK_HEADING, "What to order");
    GP_DOCUMENT_ADD(
        &report->document, GP_BLOCK_PARAGRAPH,
        gp_join(&report->pool,
                "A cable is one link, with any optics at both its ends. Each option has "
                "the flags that it adds to yours, and a command that simulates its fabric.",
                " ", gp_purchase_lengths_note(purchase)));
    for (size_t i = 0; i < purchase->count; i++)
        add_order(report, purchase, i);
    add_inputs(report, purchase);
    return GP_OK;
}

gp_status gp_purchase_report_build(const gp_report_request *request, const gp_purchase *purchase,
                                   gp_report *report, gp_error *error)
{
    *report = (gp_report){.request = request};
    const gp_status status = add_sections(report, purchase, error);
    const gp_status written = gp_strings_end(&report->pool, error);
    return status == GP_OK ? written : status;
}
