#include "sim/study/purchase/purchase.h"

#include <stdlib.h>
#include <string.h>

#include "sim/study/predict/predict.h"
#include "sim/study/whatif/override.h"

#define NOTABLY_FASTER 1.01

gp_settings gp_purchase_choices(const gp_purchase *purchase, const gp_design *design,
                                uint32_t nodes)
{
    gp_settings choices = design->choices;
    gp_tree_need need = design->tree.need;
    need.nodes = nodes;
    gp_tree_size tree;
    if (gp_size_tree(need, &tree, NULL) != GP_OK)
        return choices;
    /* `predict` takes the lengths along the longest path, up the tiers and down again. */
    gp_text path = {""};
    for (uint32_t hop = 0; hop < 2 * tree.levels; hop++) {
        const gp_tier tier = hop < tree.levels ? hop : 2 * tree.levels - 1 - hop;
        const double length_m = gp_tier_length_m(&purchase->given, &tree, tier);
        path = gp_text_of("%s%s%s", path.text, hop ? "," : "",
                          gp_quantity_exact(length_m, GP_METRES).text);
    }
    gp_settings_parse(&choices, GP_SET_CABLE, path.text, GP_FROM_FLAG, NULL);
    return choices;
}

gp_settings gp_purchase_set_up(const gp_purchase *purchase, const gp_design *design,
                               size_t benchmark, uint32_t nodes)
{
    const gp_settings choices = gp_purchase_choices(purchase, design, nodes);
    gp_settings settings = gp_changed(&purchase->given, &choices);
    gp_settings_put(&settings, GP_SET_NODES, nodes, settings.origin[GP_SET_NODES]);
    if (benchmark == purchase->asked)
        return settings;
    gp_settings_put_name(&settings, GP_SET_BENCHMARK, purchase->benchmarks[benchmark],
                         GP_FROM_FLAG);
    gp_settings_unset(&settings, GP_SET_NCCL_CHANNELS); /* they mean another thing to each */
    if (benchmark > 0)
        gp_settings_unset(&settings, GP_SET_ALGORITHM);
    return settings;
}

static gp_status choose_benchmarks(gp_purchase *purchase, gp_error *error)
{
    purchase->benchmarks[0] = "all_reduce_perf";
    purchase->benchmarks[1] = "alltoall_perf";
    purchase->benchmark_count = 2;
    if (!gp_settings_has(&purchase->given, GP_SET_BENCHMARK))
        gp_settings_put_name(&purchase->given, GP_SET_BENCHMARK, purchase->benchmarks[0],
                             GP_FROM_FLAG);
    const gp_benchmark *named = NULL;
    GP_TRY(gp_benchmark_find(gp_settings_name(&purchase->given, GP_SET_BENCHMARK), &named, error));
    if (named->collective == GP_NO_COLLECTIVE)
        return GP_REFUSE(error,
                         "%s runs between two nodes, and a cluster is planned for a collective; "
                         "leave --nodes out, or use --benchmark all_reduce_perf",
                         named->name);
    purchase->asked = named->collective == GP_ALL_REDUCE   ? 0
                      : named->collective == GP_ALL_TO_ALL ? 1
                                                           : purchase->benchmark_count++;
    purchase->benchmarks[purchase->asked] = named->name;
    return GP_OK;
}

static gp_status predict_option(const gp_parameter_sources *sources, const gp_purchase *purchase,
                                gp_purchase_option *option, gp_error *error)
{
    GP_TRY(gp_progress_check(sources->progress, error));
    for (size_t i = 0; i < purchase->benchmark_count; i++) {
        const gp_settings settings =
            gp_purchase_set_up(purchase, &option->design, i, option->design.tree.need.nodes);
        GP_TRY(gp_predict(sources, &settings, 0, &option->predictions[i], error));
    }
    return GP_OK;
}

static bool is_faster(const gp_purchase *purchase, const gp_purchase_option *option,
                      const gp_purchase_option *other)
{
    for (size_t i = 0; i < purchase->benchmark_count; i++)
        if (option->predictions[i].estimate[GP_GOODPUT].value >
            NOTABLY_FASTER * other->predictions[i].estimate[GP_GOODPUT].value)
            return true;
    return false;
}

typedef struct attempt {
    gp_status status;
    gp_error error;
    bool is_unfinished;
} attempt;

/* Drops the options that cannot run, and adaptive routing where it gains nothing. */
static gp_status keep_useful(gp_purchase *purchase, const attempt *attempts, gp_error *error)
{
    gp_purchase_option *options = purchase->options;
    size_t kept = 0;
    for (size_t i = 0; i < purchase->count; i++) {
        purchase->unfinished += attempts[i].is_unfinished;
        if (attempts[i].is_unfinished)
            continue;
        if (attempts[i].status == GP_FAILED)
            return GP_FAIL(error, "%s", attempts[i].error.message);
        if (attempts[i].status != GP_OK)
            gp_warn(&purchase->warnings, "an option with %s is left out: %s",
                    options[i].design.switch_model->name, attempts[i].error.message);
        else if (!options[i].design.adds_adaptive || attempts[i - 1].status != GP_OK ||
                 is_faster(purchase, &options[i], &options[kept - 1]))
            options[kept++] = options[i];
    }
    purchase->count = kept;
    if (!kept && purchase->unfinished)
        return GP_FAIL(error, "interrupted");
    return kept ? GP_OK : GP_REFUSE(error, "%s", attempts->error.message);
}

static gp_status predict_all(const gp_parameter_sources *sources, gp_purchase *purchase,
                             gp_error *error)
{
    attempt *attempts = calloc(purchase->count, sizeof *attempts);
    if (!attempts)
        return GP_NO_MEMORY(error);
    gp_progress_start(sources->progress, "designs", purchase->count);
#pragma omp parallel for schedule(dynamic)
    for (size_t i = 0; i < purchase->count; i++) {
        attempts[i].status =
            predict_option(sources, purchase, &purchase->options[i], &attempts[i].error);
        attempts[i].is_unfinished = gp_progress_add(sources->progress, 1, NULL) != GP_OK;
        if (attempts[i].is_unfinished)
            attempts[i].status = GP_FAILED;
    }
    const gp_status status = keep_useful(purchase, attempts, error);
    free(attempts);
    return status;
}

static gp_margin margin_of(const gp_purchase *purchase, const gp_purchase_option *option)
{
    return gp_margin_of(&(gp_goal){.target = purchase->target},
                        &option->predictions[purchase->asked]);
}

/* For qsort. Without prices, ports stand for the cost: the link's rate, and then their number. */
static int compare_options(const void *a, const void *b)
{
    enum { KEYS = 7 };
    const gp_purchase_option *options[] = {a, b};
    double keys[2][KEYS];
    for (size_t i = 0; i < 2; i++) {
        const gp_design *design = &options[i]->design;
        const gp_bill *bill = &options[i]->bill;
        const double own[KEYS] = {options[i]->certainty,
                                  !bill->is_priced,
                                  bill->cost,
                                  gp_link_advertised_bps(design->link),
                                  design->tree.switch_cables,
                                  design->adds_adaptive,
                                  (double)options[i]->rank};
        memcpy(keys[i], own, sizeof own);
    }
    for (size_t key = 0; key < KEYS; key++)
        if (keys[0][key] != keys[1][key])
            return keys[0][key] < keys[1][key] ? -1 : 1;
    return 0;
}

static void judge(gp_purchase *purchase)
{
    gp_purchase_option *options = purchase->options;
    size_t nearest = 0;
    for (size_t i = 0; i < purchase->count; i++) {
        const gp_margin margin = margin_of(purchase, &options[i]);
        options[i].headroom = margin.sure - 1;
        const bool can_be_built =
            options[i].bill.is_sold && !gp_lacks_headroom(&options[i].predictions[purchase->asked]);
        options[i].certainty = margin.expected < 1 || !can_be_built ? GP_SHORT
                               : margin.sure < 1                    ? GP_LIKELY
                                                                    : GP_SURE;
        purchase->short_count += options[i].certainty == GP_SHORT;
        if (margin.expected > margin_of(purchase, &options[nearest]).expected)
            nearest = i;
    }
    if (purchase->short_count == purchase->count) {
        options[0] = options[nearest];
        purchase->short_count--;
    } else {
        qsort(options, purchase->count, sizeof *options, compare_options);
    }
    purchase->count -= purchase->short_count;
    purchase->is_met = options[0].certainty == GP_SURE;
}

static gp_status list_options(const gp_parameter_sources *sources, gp_purchase *purchase,
                              gp_error *error)
{
    gp_designs designs;
    gp_status status =
        gp_designs_list(sources, &purchase->given, purchase->target.value > 0, &designs, error);
    if (status == GP_OK && !(purchase->options = calloc(designs.count, sizeof *purchase->options)))
        status = GP_NO_MEMORY(error);
    for (size_t i = 0; status == GP_OK && i < designs.count; i++) {
        gp_purchase_option *option = &purchase->options[purchase->count++];
        option->design = designs.items[i];
        option->rank = i;
        option->bill = gp_bill_of(sources->catalogue, &purchase->given, &option->design);
    }
    if (status == GP_OK && designs.is_link_guessed)
        gp_warn(&purchase->warnings,
                "no link is named, so the rate of %s is assumed; give --link or --hca",
                gp_link_text(designs.items->link).text);
    free(designs.items);
    return status;
}

gp_status gp_purchase_plan(const gp_parameter_sources *sources, const gp_settings *given,
                           gp_target target, gp_purchase *purchase, gp_error *error)
{
    *purchase = (gp_purchase){*given, target, .is_met = true};
    if (given->number[GP_SET_NODES] < 2)
        return GP_REFUSE(error,
                         "one node needs no fabric; for its collectives, use goodput predict");
    if (given->origin[GP_SET_SWITCHES] == GP_FROM_FLAG)
        return GP_REFUSE(error, "the switches follow from the nodes; leave --switches out");
    if (target.value > 0 && target.metric == GP_MESSAGE_RATE)
        return GP_REFUSE(error, "a cluster's target is a bus bandwidth or a time, as in --target "
                                "350GB/s or --target 50ms");
    for (size_t i = 0; i < sources->catalogue->count; i++)
        purchase->has_prices |= sources->catalogue->parts[i].has_price;
    GP_TRY(gp_tier_lengths_check(given, error));
    GP_TRY(choose_benchmarks(purchase, error));
    GP_TRY(list_options(sources, purchase, error));
    GP_TRY(predict_all(sources, purchase, error));
    if (target.value > 0)
        judge(purchase);
    for (size_t i = 0; i < purchase->count; i++)
        for (size_t benchmark = 0; benchmark < purchase->benchmark_count; benchmark++)
            gp_warnings_merge(&purchase->warnings,
                              &purchase->options[i].predictions[benchmark].warnings);
    return GP_OK;
}

void gp_purchase_free(gp_purchase *purchase)
{
    free(purchase->options);
    *purchase = (gp_purchase){0};
}
