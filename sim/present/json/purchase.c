#include "sim/present/json/purchase.h"

#include "model/cluster/recipe.h"
#include "model/settings/scenario.h"
#include "sim/present/json/plan.h"
#include "sim/present/text/prediction.h"

static json_t *fabric_json(const gp_design *design)
{
    const gp_tree_size *tree = &design->tree;
    return json_pack(
        "{si si si si si sf ss si so si si si}", "leaves", (int)tree->leaves, "spines",
        (int)tree->spines, "cores", (int)tree->cores, "host_cables", (int)tree->host_cables,
        "switch_cables", (int)tree->switch_cables, "oversubscription", tree->oversubscription,
        "recipe", gp_tree_recipe(&tree->need).text, "levels", (int)tree->levels, "switch",
        gp_json_text(design->switch_model->name), "switch_ports", (int)tree->need.switch_ports,
        "down_ports", (int)tree->down_ports, "up_ports", (int)tree->up_ports);
}

static json_t *bill_json(const gp_bill *bill)
{
    static const char *const ITEMS[] = {"adapters", "switches", "node-leaf", "leaf-spine",
                                        "spine-core"};
    json_t *lines = json_array();
    for (size_t i = 0; i < bill->count; i++) {
        const gp_part *part = bill->lines[i].part;
        json_t *line = json_pack("{ss so si so}", "item", ITEMS[i], "part",
                                 gp_json_text_or_null(part ? part->name : NULL), "count",
                                 (int)bill->lines[i].count, "price",
                                 part && part->has_price ? json_real(part->price) : json_null());
        if (i >= GP_FIRST_CABLE_LINE)
            line = gp_json_merge(line, json_pack("{sf}", "length_m",
                                                 bill->cables[i - GP_FIRST_CABLE_LINE].length_m));
        lines = gp_json_append(lines, line);
    }
    return lines;
}

static json_t *collectives_json(const gp_purchase *purchase, const gp_purchase_option *option)
{
    gp_strings pool = {0};
    json_t *all = json_object();
    for (size_t i = 0; i < purchase->benchmark_count; i++) {
        const gp_prediction *prediction = &option->predictions[i];
        all = gp_json_merge(
            all, json_pack("{s{so so ss so sb}}", purchase->benchmarks[i], "goodput_bps",
                           gp_estimate_json(prediction->estimate[GP_GOODPUT]), "latency_s",
                           gp_estimate_json(prediction->estimate[GP_LATENCY]), "bottleneck",
                           gp_bottleneck_name(prediction->bottleneck), "reason",
                           gp_json_text(gp_prediction_reason(&pool, prediction)), "extrapolated",
                           prediction->evidence.is_extrapolated));
    }
    return gp_json_end(&pool, all);
}

static json_t *option_json(const gp_purchase *purchase, const gp_purchase_option *option)
{
    const gp_design *design = &option->design;
    const uint32_t nodes = design->tree.need.nodes;
    const gp_settings settings = gp_purchase_set_up(purchase, design, purchase->asked, nodes);
    const gp_settings choices = gp_purchase_choices(purchase, design, nodes);
    const gp_prediction *asked = &option->predictions[purchase->asked];
    const gp_metric metric = purchase->target.metric;
    json_t *all = json_pack(
        "{so so so so so sb so s{so} ss so}", "settings", gp_json_given(&settings), "choices",
        gp_json_given(&choices), "fabric", fabric_json(design), "bill", bill_json(&option->bill),
        "cost", option->bill.is_priced ? json_real(option->bill.cost) : json_null(), "is_sold",
        option->bill.is_sold && design->switch_model->is_sold && design->adapter->is_sold,
        "collectives", collectives_json(purchase, option), "range", gp_metric_key(metric),
        gp_estimate_json(asked->estimate[metric]), "bottleneck",
        gp_bottleneck_name(asked->bottleneck), "warnings", gp_warnings_json(&asked->warnings));
    for (gp_metric each = 0; each < GP_METRICS; each++)
        all =
            gp_json_merge(all, json_pack("{sf}", gp_metric_key(each), asked->estimate[each].value));
    if (purchase->target.value == 0)
        return all;
    return gp_json_merge(all,
                         json_pack("{ss sf}", "certainty", gp_certainty_name(option->certainty),
                                   "headroom", option->headroom));
}

json_t *gp_purchase_json(const gp_purchase *purchase)
{
    const gp_target target = purchase->target;
    const gp_purchase_option *first = purchase->options, *best = first;
    json_t *options = json_array();
    for (const gp_purchase_option *option = first; option < first + purchase->count; option++) {
        if (option->certainty != GP_SHORT)
            options = gp_json_append(options, option_json(purchase, option));
        best = option->headroom > best->headroom ? option : best;
    }
    json_t *all =
        json_pack("{so sb so so so}", "target",
                  target.value > 0 ? json_pack("{sf}", gp_metric_key(target.metric), target.value)
                                   : json_null(),
                  "is_met", purchase->is_met, "gpu",
                  gp_json_text(gp_settings_name(&first->predictions->system.settings, GP_SET_GPU)),
                  "options", options, "warnings", gp_warnings_json(&purchase->warnings));
    return purchase->is_met
               ? all
               : gp_json_merge(all, json_pack("{so}", "nearest", option_json(purchase, best)));
}
