#include "sim/present/json/plan.h"

#include "model/settings/scenario.h"
#include "sim/present/json/headroom.h"
#include "sim/present/text/loss_steps.h"
#include "sim/present/text/plan.h"
#include "sim/present/text/settings.h"
#include "sim/present/text/side_by_side.h"

const char *gp_certainty_name(gp_certainty certainty)
{
    static const char *const NAMES[] = {"sure", "likely", "conditional", "short"};
    return NAMES[certainty];
}

static json_t *option_json(const gp_plan_option *option, gp_metric metric)
{
    const bool asks = option->buffer_to_ask_bytes > 0;
    const gp_loss_step *next = gp_next_limit(&option->losses);
    json_t *next_limit = next ? json_pack("{ss sf}", "step", gp_step_name(next), "limit_bps",
                                          option->hardware.links * next->limit_bps)
                              : json_null();
    json_t *all = json_pack(
        "{so so ss sf sb si so}", "settings", gp_json_given(&option->settings), "choices",
        gp_json_given(&option->choices), "certainty", gp_certainty_name(option->certainty),
        "chance", option->chance, "is_sold", option->hardware.is_sold, "parallel_links",
        option->hardware.links, "cable", gp_cable_json(&option->prediction.cable));
    for (gp_metric each = 0; each < GP_METRICS; each++)
        all = gp_json_merge(
            all, json_pack("{sf}", gp_metric_key(each), gp_option_estimate(option, each).value));
    json_t *rest = json_pack(
        "{s{so} sf ss so sb so so so}", "range", gp_metric_key(metric),
        gp_estimate_json(gp_option_estimate(option, metric)), "headroom", option->headroom,
        "bottleneck", gp_bottleneck_name(option->prediction.bottleneck), "next_limit", next_limit,
        "buffer_is_guess", option->buffer_is_guess, "buffer_to_ask_bytes",
        asks ? json_real(option->buffer_to_ask_bytes) : json_null(), "pfc",
        gp_headroom_json(&option->pfc), "warnings", gp_warnings_json(&option->prediction.warnings));
    return gp_json_merge(all, rest);
}

static json_t *obstacle_json(const gp_plan *plan)
{
    gp_strings pool = {0};
    json_t *ways = json_array();
    for (const gp_blocking_setting *each = plan->blocking;
         each < plan->blocking + plan->blocking_count; each++)
        ways = gp_json_append(ways, json_pack("{ss so si}", "without",
                                              gp_setting_name(each->setting).text, "flags",
                                              gp_json_text(gp_flags_text(&pool, &each->choices)),
                                              "parallel_links", each->parallel_links));
    return gp_json_end(&pool, json_pack("{so so so}", "obstacle",
                                        gp_json_text(gp_plan_obstacle(&pool, plan)), "nearest",
                                        option_json(&plan->nearest, plan->target.metric),
                                        "ways_out", ways));
}

json_t *gp_plan_json(const gp_plan *plan)
{
    json_t *options = json_array();
    for (size_t i = 0; i < plan->count; i++)
        options = gp_json_append(options, option_json(&plan->options[i], plan->target.metric));
    json_t *all = json_pack("{s{sf} sb so}", "target", gp_metric_key(plan->target.metric),
                            plan->target.value, "is_met", plan->sure_count > 0, "options", options);
    return plan->sure_count || plan->obstacle == GP_NOT_SEARCHED
               ? all
               : gp_json_merge(all, obstacle_json(plan));
}

/* An option, less what it says of a target. */
static json_t *side_json(gp_strings *pool, const gp_fabric_best *side)
{
    static const char *const OF_TARGET[] = {"certainty", "chance", "headroom", "parallel_links"};
    const gp_plan_option *option = &side->option;
    json_t *all = gp_json_merge(
        json_pack("{ss sb so so so}", "fabric",
                  option->prediction.system.protocol == GP_INFINIBAND ? "infiniband" : "roce",
                  "is_conditional", option->certainty == GP_CONDITIONAL, "set_aside",
                  gp_json_given(&side->set_aside), "conditions",
                  gp_json_text(gp_option_conditions(pool, option)), "loss_costs",
                  gp_loss_costs_json(&side->loss_costs)),
        option_json(option, GP_GOODPUT));
    for (size_t i = 0; i < GP_COUNT(OF_TARGET); i++)
        json_object_del(all, OF_TARGET[i]);
    return all;
}

json_t *gp_side_by_side_json(const gp_side_by_side *result)
{
    gp_strings pool = {0};
    json_t *sides = json_array();
    for (size_t i = 0; i < result->count; i++)
        sides = gp_json_append(sides, side_json(&pool, &result->sides[i]));
    return gp_json_end(&pool, json_pack("{so so}", "summary",
                                        gp_json_text(gp_side_by_side_summary(&pool, result)),
                                        "sides", sides));
}
