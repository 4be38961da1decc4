#include "sim/study/plan/option.h"

#include "sim/study/predict/predict.h"
#include "sim/study/uncertainty/range.h"
#include "sim/study/whatif/override.h"

gp_estimate gp_option_estimate(const gp_plan_option *option, gp_metric metric)
{
    const gp_estimate one = option->prediction.estimate[metric];
    const double links = metric == GP_LATENCY ? 1 : option->hardware.links;
    return (gp_estimate){
        .value = links * one.value, .low = links * one.low, .high = links * one.high};
}

gp_margin gp_margin_of(const gp_goal *goal, const gp_prediction *prediction)
{
    const gp_metric metric = goal->target.metric;
    const gp_estimate estimate = prediction->estimate[metric];
    return (gp_margin){gp_speed_ratio(metric, gp_slow_end(metric, estimate), goal->target.value),
                       gp_speed_ratio(metric, estimate.value, goal->target.value)};
}

bool gp_goal_accepts(const gp_goal *goal, const gp_prediction *prediction)
{
    const gp_margin margin = gp_margin_of(goal, prediction);
    return margin.sure >= goal->least.sure && margin.expected >= goal->least.expected;
}

/* The simulator never beats the bounds, so a range laid around them is an upper bound. */
gp_status gp_predict_bound(const gp_goal *goal, const gp_settings *choices, gp_prediction *bound,
                           gp_error *error)
{
    const gp_settings settings = gp_changed(goal->given, choices);
    *bound = (gp_prediction){0};
    GP_TRY(gp_system_resolve(goal->sources, &settings, &bound->system, NULL, error));
    bound->bounds = gp_bounds_of(&bound->system);
    const double goodput_bps = gp_least_limit_bps(&bound->bounds);
    const double message_bits = 8.0 * bound->system.work.size_bytes;
    const double best[GP_METRICS] = {goodput_bps, goodput_bps / message_bits,
                                     bound->bounds.one_way_s};

    for (gp_metric metric = 0; metric < GP_METRICS; metric++)
        bound->estimate[metric].value = best[metric];
    bound->bottleneck = gp_limit_bottleneck(bound->bounds.tightest);
    bound->cause.limit = bound->bounds.tightest;
    return gp_range_assess(goal->sources, &settings, bound, error);
}

gp_status gp_option_predict(const gp_goal *goal, gp_plan_option *option, gp_error *error)
{
    option->settings = gp_changed(goal->given, &option->choices);
    return gp_predict(goal->sources, &option->settings, 0, &option->prediction, error);
}

/* A run of so many messages lasts for their time on the wire, and a round trip more. Over a long
 * cable that can rule out a choice whose steady rate would do, and that is slow to simulate. */
static bool is_too_short(const gp_goal *goal, const gp_prediction *bound)
{
    const gp_system *system = &bound->system;
    const double bits = 8.0 * system->work.size_bytes * gp_whole_run_messages(&system->work);
    if (goal->target.metric == GP_LATENCY || bits == 0 || system->framing.transport != GP_RC ||
        gp_cable_loses(&system->loss))
        return false;
    const double most_bps =
        bits / (bits / bound->bounds.limit_bps[GP_LIMIT_WIRE] + 2 * gp_path_flight_s(system));
    const double share = most_bps / bound->estimate[GP_GOODPUT].value;
    const gp_margin margin = gp_margin_of(goal, bound);
    return share * margin.sure < goal->least.sure || share * margin.expected < goal->least.expected;
}

gp_status gp_option_change_if_met(const gp_goal *goal, const gp_settings *choices,
                                  gp_plan_option *option, bool *is_taken, gp_error *error)
{
    gp_plan_option other = *option;
    other.choices = *choices;
    *is_taken = false;
    gp_status status = gp_predict_bound(goal, choices, &other.prediction, error);
    if (status == GP_OK && gp_goal_accepts(goal, &other.prediction) &&
        (goal->trusts_bounds || (!is_too_short(goal, &other.prediction) &&
                                 (status = gp_option_predict(goal, &other, error)) == GP_OK)) &&
        gp_goal_accepts(goal, &other.prediction)) {
        *option = other;
        *is_taken = true;
    }
    return status == GP_INVALID ? GP_OK : status;
}
