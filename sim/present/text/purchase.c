#include "sim/present/text/purchase.h"

#include <math.h>
#include <string.h>

#include "model/cluster/cluster.h"
#include "sim/present/text/collective.h"
#include "sim/present/text/evidence.h"
#include "sim/present/text/prediction.h"
#include "sim/present/text/settings.h"

static const char *plural(size_t count)
{
    return count == 1 ? "" : "s";
}

const char *gp_purchase_nodes(gp_strings *pool, const gp_purchase *purchase)
{
    const gp_system *system = &purchase->options->predictions->system;
    const gp_tree_need *need = &purchase->options->design.tree.need;
    const bool is_named = gp_settings_has(&purchase->given, GP_SET_GPU) ||
                          gp_settings_given(&system->settings, GP_SET_SERVER);
    return gp_string(pool, "%s nodes, each with %u %s GPU%s%s and %u network port%s",
                     gp_grouped_text(need->nodes).text, system->work.gpus,
                     gp_settings_name(&system->settings, GP_SET_GPU), plural(system->work.gpus),
                     is_named ? "" : " (assumed; --gpu names another)", need->rails,
                     plural(need->rails));
}

const char *gp_purchase_verdict(gp_strings *pool, const gp_purchase *purchase)
{
    const gp_target target = purchase->target;
    if (target.value == 0)
        return "";
    const char *goal = gp_string(
        pool, "%s %s %s", purchase->benchmarks[purchase->asked],
        target.metric == GP_LATENCY ? "in" : "at",
        (target.metric == GP_LATENCY ? gp_time_text : gp_bus_rate_text)(target.value).text);
    size_t sure = 0;
    for (size_t i = 0; i < purchase->count; i++)
        sure += purchase->options[i].certainty == GP_SURE;
    const size_t left_out = purchase->short_count;
    const char *others = left_out ? gp_string(pool, " %zu other design%s short.", left_out,
                                              left_out == 1 ? " falls" : "s fall")
                                  : "";
    if (sure)
        return gp_string(pool, "%zu option%s sure to run %s%s.%s", sure,
                         sure == 1 ? " is" : "s are", goal,
                         sure == 1 ? "" : "; the least comes first", others);
    if (purchase->options->certainty == GP_LIKELY)
        return gp_string(pool, "No option is sure to run %s, but %zu %s likely to.%s", goal,
                         purchase->count, purchase->count == 1 ? "is" : "are", others);
    return gp_string(pool, "No option is expected to run %s. This is the nearest.", goal);
}

static double bus_bps(const gp_purchase_option *option, size_t benchmark)
{
    return option->predictions[benchmark].estimate[GP_GOODPUT].value;
}

/* Of one fabric's options, the first with the fastest all-to-all, since that tells them apart. */
static const char *best_of_fabric(gp_strings *pool, const gp_purchase *purchase, bool is_roce)
{
    enum { ALL_REDUCE, ALL_TO_ALL };
    const gp_purchase_option *best = NULL;
    for (size_t i = 0; i < purchase->count; i++) {
        const gp_purchase_option *option = &purchase->options[i];
        if ((option->design.link.speed == GP_ETHERNET) == is_roce &&
            (!best || bus_bps(option, ALL_TO_ALL) > bus_bps(best, ALL_TO_ALL)))
            best = option;
    }
    if (!best)
        return NULL;
    return gp_string(
        pool, "The best %s design (option %td%s) gives %s in all-reduce and %s in all-to-all.",
        is_roce ? "RoCE" : "InfiniBand", best - purchase->options + 1,
        best->design.adds_adaptive ? ", with adaptive routing" : "",
        gp_bus_rate_text(bus_bps(best, ALL_REDUCE)).text,
        gp_bus_rate_text(bus_bps(best, ALL_TO_ALL)).text);
}

const char *gp_purchase_fabrics_compared(gp_strings *pool, const gp_purchase *purchase)
{
    const char *infiniband = best_of_fabric(pool, purchase, false);
    const char *roce = best_of_fabric(pool, purchase, true);
    return infiniband && roce ? gp_join(pool, infiniband, " ", roce) : "";
}

const char *gp_purchase_figures_note(gp_strings *pool, const gp_purchase *purchase)
{
    return gp_string(pool, "Figures are nccl-tests' bus bandwidth at %s, with 90%% ranges.",
                     gp_bytes_text(purchase->options->predictions->system.work.size_bytes).text);
}

const char *gp_purchase_lengths_note(const gp_purchase *purchase)
{
    if (purchase->given.cable_count == 0)
        return "The cables' lengths are assumed. Give yours by tier, from the nodes up, as in "
               "--cable 10m,30m,100m.";
    return purchase->given.cable_count == 1
               ? "Your cable's length is the top tier's. Give each tier's, from the nodes up, as "
                 "in --cable 10m,30m,100m."
               : "";
}

const char *gp_collective_title(const gp_prediction *prediction)
{
    static const char *const TITLES[] = {[GP_ALL_REDUCE] = "All-reduce",
                                         [GP_ALL_GATHER] = "All-gather",
                                         [GP_REDUCE_SCATTER] = "Reduce-scatter",
                                         [GP_ALL_TO_ALL] = "All-to-all",
                                         [GP_SEND_RECEIVE] = "Sendrecv"};
    return TITLES[prediction->system.work.benchmark->collective];
}

gp_text gp_bus_estimate_text(const gp_prediction *prediction)
{
    return gp_estimate_text(GP_GOODPUT, prediction->estimate[GP_GOODPUT], "GB/s");
}

const char *gp_collective_limit_label(const gp_prediction *prediction)
{
    switch (prediction->cause.limit) {
    case GP_LIMIT_FAT_TREE:
        return "uplinks";
    case GP_LIMIT_CHANNELS:
        return "channels";
    case GP_LIMIT_STEPS:
        return "latency";
    default:
        return gp_bottleneck_label(prediction->bottleneck);
    }
}

gp_text gp_ratio_text(const gp_tree_size *tree)
{
    return tree->oversubscription > 1 ? gp_text_of("oversubscribed %.3g:1", tree->oversubscription)
                                      : gp_text_of("non-blocking");
}

const char *gp_design_title(gp_strings *pool, const gp_design *design)
{
    static const char *const LEVELS[] = {"one", "two levels of", "three levels of"};
    return gp_string(pool, "%s %s, %s %s, %s%s", gp_link_text(design->link).text,
                     design->link.speed == GP_ETHERNET ? "RoCE" : "InfiniBand",
                     LEVELS[design->tree.levels - 1], design->switch_model->name,
                     gp_ratio_text(&design->tree).text,
                     design->adds_adaptive ? ", adaptive routing" : "");
}

const char *gp_design_switches(gp_strings *pool, const gp_design *design)
{
    const gp_tree_size *tree = &design->tree;
    const char *ports = gp_string(pool, "%s with %u %sports", design->switch_model->name,
                                  tree->need.switch_ports, design->splits_ports ? "split " : "");
    if (tree->levels == 1)
        return gp_string(pool, "%s, of which %u are in use", ports, tree->down_ports);
    const char *above =
        tree->cores ? gp_string(pool, ", %u spines and %u cores", tree->spines, tree->cores)
                    : gp_string(pool, " and %u spine%s", tree->spines, plural(tree->spines));
    return gp_string(pool, "%s: %u leaves%s", ports, tree->leaves, above);
}

const char *gp_design_leaf(gp_strings *pool, const gp_design *design)
{
    const gp_tree_size *tree = &design->tree;
    if (tree->levels == 1)
        return "";
    return gp_string(pool, "%u rail%s of %u nodes, and %u uplink%s", tree->rails_per_leaf,
                     plural(tree->rails_per_leaf), tree->nodes_per_leaf, tree->up_ports,
                     plural(tree->up_ports));
}

const char *gp_tier_title(const gp_tree_size *tree, gp_tier tier)
{
    static const char *const TITLES[GP_TIERS] = {"node to leaf", "leaf to spine", "spine to core"};
    return tree->levels == 1 ? "node to switch" : TITLES[tier];
}

const char *gp_tier_cable(gp_strings *pool, const gp_cable_choice *cable)
{
    const gp_part *type = cable->type;
    const char *kind = !cable->is_known     ? "no cables are listed for this link"
                       : !type              ? "none is sold"
                       : *type->description ? type->description
                                            : type->name;
    return gp_string(pool, "%s: %s", gp_length_text(cable->length_m).text, kind);
}

gp_text gp_grouped_text(double amount)
{
    const gp_text plain = gp_text_of("%.*f", fmod(round(100 * amount), 100) != 0 ? 2 : 0, amount);
    const size_t digits = strcspn(plain.text, ".");
    gp_text grouped = {""};
    for (size_t from = 0, to = 0; plain.text[from] && to + 2 < sizeof grouped.text; from++) {
        if (from > 0 && from < digits && (digits - from) % 3 == 0)
            grouped.text[to++] = ',';
        grouped.text[to++] = plain.text[from];
    }
    return grouped;
}

const char *gp_bill_cost(gp_strings *pool, const gp_bill *bill)
{
    if (bill->is_priced)
        return gp_string(pool, "%s", gp_grouped_text(bill->cost).text);
    const char *sections = "";
    for (size_t i = 0; i < bill->count; i++) {
        const gp_part *part = bill->lines[i].part;
        const char *section =
            part ? gp_string(pool, "[%s %s]", gp_part_kind_name(part->kind), part->name)
                 : "a cable that is not in the catalogue";
        if (!(part && part->has_price) && !strstr(sections, section))
            sections = gp_join(pool, sections, ", ", section);
    }
    return gp_string(pool, "unknown, with no price for %s", sections);
}

const char *gp_purchase_outlook(gp_strings *pool, const gp_purchase *purchase,
                                const gp_purchase_option *option)
{
    const bool is_time = purchase->target.metric == GP_LATENCY;
    if (!option->bill.is_sold)
        return "not met, since a cable is not sold";
    if (gp_lacks_headroom(&option->predictions[purchase->asked]))
        return "not met, since packets could be lost; give a larger --pfc-headroom";
    const gp_estimate time = option->predictions[purchase->asked].estimate[GP_LATENCY];
    return gp_string(
        pool, "%s%s; %.1f%% %s at the %s end",
        option->certainty == GP_SURE     ? "sure"
        : option->certainty == GP_LIKELY ? "likely"
                                         : "not met",
        is_time ? gp_join(pool, ",", " at ", gp_estimate_text(GP_LATENCY, time, "").text) : "",
        100 * fabs(option->headroom), option->headroom < 0 ? "short" : "headroom",
        is_time ? "high" : "low");
}

const char *gp_purchase_conditions(gp_strings *pool, const gp_purchase_option *option)
{
    const gp_design *design = &option->design;
    const char *text = design->adds_adaptive ? "Ask the vendor whether these switches and adapters "
                                               "route adaptively together, and under what licence."
                                             : "";
    if (!design->switch_model->is_sold)
        text = gp_join(pool, text, " ",
                       gp_string(pool, "%s is no longer sold.", design->switch_model->name));
    if (!design->adapter->is_sold)
        text =
            gp_join(pool, text, " ", gp_string(pool, "%s is not on sale.", design->adapter->name));
    if (design->tree.host_cables > GP_MAX_ADAPTERS ||
        option->bill.lines[GP_SWITCH_LINE].count > GP_MAX_SWITCHES)
        text = gp_join(pool, text, " ", "This tree is larger than goodput fabric can build.");
    for (gp_tier tier = 0; tier < design->tree.levels; tier++) {
        const gp_cable_choice *cable = &option->bill.cables[tier];
        if (cable->is_known && !cable->is_sold && !strstr(text, gp_cable_summary(pool, cable)))
            text = gp_join(pool, text, " ", gp_cable_summary(pool, cable));
    }
    return text;
}
