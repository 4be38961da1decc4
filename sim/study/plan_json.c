/* A plan as JSON. */
#include "model/json.h"
#include "sim/study/plan.h"

static json_t *option_json(const gp_plan_option *option, gp_metric metric)
{
    const gp_prediction *prediction = &option->prediction;
    const gp_estimate *estimates = prediction->estimate;
    const gp_step *next = gp_ladder_next(&option->ladder);
    const bool is_guess = option->buffer_to_ask_bytes > 0;
    return json_pack(
        "{so so sf sf sf s{so} sf ss so sb so so}", "settings", gp_json_given(&option->settings),
        "choices", gp_json_given(&option->choices), "goodput_bps", estimates[GP_GOODPUT].value,
        "message_rate_hz", estimates[GP_MESSAGE_RATE].value, "latency_s",
        estimates[GP_LATENCY].value, "range", gp_metric_key(metric),
        gp_estimate_json(estimates[metric]), "headroom", option->headroom, "bottleneck",
        gp_bottleneck_name(prediction->bottleneck), "next_limit",
        next ? json_pack("{ss sf}", "step", next->name, "limit_bps", next->limit_bps) : json_null(),
        "buffer_is_guess", is_guess, "buffer_to_ask_bytes",
        is_guess ? json_real(option->buffer_to_ask_bytes) : json_null(), "warnings",
        gp_warnings_json(&prediction->warnings));
}

static json_t *obstacle_json(const gp_plan *plan)
{
    json_t *ways = json_array();
    for (size_t i = 0; i < plan->way_out_count; i++)
        ways = gp_json_append(ways, json_pack("{ss so}", "without",
                                              gp_setting_name(plan->ways_out[i].setting).text,
                                              "flags", gp_json_text(plan->ways_out[i].flags.text)));
    return json_pack("{so so so}", "obstacle", gp_json_text(plan->obstacle.text), "nearest",
                     option_json(&plan->nearest, plan->target.metric), "ways_out", ways);
}

json_t *gp_plan_json(const gp_plan *plan)
{
    json_t *options = json_array();
    for (size_t i = 0; i < plan->count; i++)
        options = gp_json_append(options, option_json(&plan->options[i], plan->target.metric));
    json_t *all = json_pack("{s{sf} so}", "target", gp_metric_key(plan->target.metric),
                            plan->target.value, "options", options);
    return plan->count ? all : gp_json_merge(all, obstacle_json(plan));
}
