#include "sim/study/plan/option.h"

#include "sim/study/predict/predict.h"
#include "sim/study/uncertainty/range.h"
#include "sim/study/whatif/override.h"

gp_prospect gp_prospect_of(const gp_goal *goal, const gp_prediction *prediction)
{
    const gp_metric metric = goal->target.metric;
    const gp_estimate estimate = prediction->estimate[metric];
    return (gp_prospect){gp_speed_ratio(metric, gp_slow_end(metric, estimate), goal->target.value),
                         gp_speed_ratio(metric, estimate.value, goal->target.value)};
}

/* The simulator never beats the bounds, so a range laid around them is the best to hope for. */
gp_status gp_goal_hope(const gp_goal *goal, const gp_settings *choices, gp_prospect *hope,
                       gp_error *error)
{
    const gp_settings settings = gp_changed(goal->given, choices);
    gp_prediction bound = {0};
    GP_TRY(gp_system_resolve(goal->sources, &settings, &bound.system, NULL, error));
    bound.bounds = gp_bounds_of(&bound.system);
    const double goodput_bps = gp_least_limit_bps(&bound.bounds);
    const double message_bits = 8.0 * bound.system.work.size_bytes;
    const double best[GP_METRICS] = {goodput_bps, goodput_bps / message_bits,
                                     bound.bounds.one_way_s};

    for (gp_metric metric = 0; metric < GP_METRICS; metric++)
        bound.estimate[metric].value = best[metric];
    bound.bottleneck = gp_limit_bottleneck(bound.bounds.tightest);
    bound.cause.limit = bound.bounds.tightest;
    GP_TRY(gp_range_assess(goal->sources, &settings, &bound, error));
    *hope = gp_prospect_of(goal, &bound);
    return GP_OK;
}

gp_status gp_goal_predict(const gp_goal *goal, const gp_settings *choices, gp_plan_option *option,
                          gp_error *error)
{
    option->choices = *choices;
    option->settings = gp_changed(goal->given, choices);
    return gp_predict(goal->sources, &option->settings, 0, &option->prediction, error);
}

gp_status gp_goal_take_if_met(const gp_goal *goal, const gp_settings *choices,
                              gp_plan_option *option, bool *is_taken, gp_error *error)
{
    gp_prospect hope = {0};
    gp_plan_option other = *option;
    *is_taken = false;
    gp_status status = gp_goal_hope(goal, choices, &hope, error);
    if (status == GP_OK && gp_goal_accepts(goal, hope) &&
        (status = gp_goal_predict(goal, choices, &other, error)) == GP_OK &&
        gp_goal_accepts(goal, gp_prospect_of(goal, &other.prediction))) {
        *option = other;
        *is_taken = true;
    }
    return status == GP_INVALID ? GP_OK : status;
}
