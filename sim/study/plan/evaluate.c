#include "sim/study/plan/evaluate.h"

#include <math.h>

#include "sim/study/plan/buffer.h"
#include "sim/study/tune/distance.h"
#include "sim/study/tune/evaluate.h"
#include "sim/study/whatif/override.h"

enum { MOST_QPS = 256, LARGEST_MRRS = 4096, BATCH = 16, SMALL_MESSAGE_BYTES = 8192 };

enum { USUAL_RATE_TEST_BYTES = 8 }; /* message rates are quoted for messages this small */

enum { CLASSIC_CREDIT_LIMIT = 2048 }; /* specified: half of what 12 bits can count */

#define DEVIATIONS_TO_RANGE_END 1.645 /* of a normal distribution, for a 90% range */

/* A build, and its free settings at their best. */
typedef struct draft {
    gp_settings choices, tuning;
} draft;

static void tune(const gp_goal *goal, const gp_system *system, gp_setting setting, double number,
                 gp_settings *tuning)
{
    if (!gp_settings_given(&system->settings, setting) && !gp_settings_has(goal->given, setting))
        gp_settings_put(tuning, setting, number, GP_FROM_FLAG);
}

/* Every setting that costs nothing, at its best. The benchmark and its message size stay. */
static gp_settings best_tuning(const gp_goal *goal, const gp_system *system)
{
    const gp_bounds bounds = gp_bounds_of(system);
    const gp_workload *work = &system->work;
    gp_settings tuning = {0};
    if (goal->target.metric == GP_LATENCY)
        return tuning;
    if (work->pattern != GP_TCP_STREAM)
        tune(goal, system, GP_SET_MTU, system->settings.number[GP_SET_HCA_MTU], &tuning);
    else if (!gp_settings_given(&system->settings, GP_SET_IPOIB))
        gp_settings_parse(&tuning, GP_SET_IPOIB, "connected", GP_FROM_FLAG, NULL);
    tune(goal, system, GP_SET_MRRS, LARGEST_MRRS, &tuning);
    if (system->protocol == GP_INFINIBAND)
        tune(goal, system, GP_SET_VLS, 1, &tuning);
    if (work->pattern != GP_STREAM)
        return tuning;
    const double per_qp_bps =
        fmin(fmin(bounds.limit_bps[GP_LIMIT_WINDOW], bounds.limit_bps[GP_LIMIT_QP_READS]),
             bounds.limit_bps[GP_LIMIT_MESSAGE_RATE]);
    const double qps = exp2(ceil(log2(2 * bounds.limit_bps[GP_LIMIT_WIRE] / per_qp_bps)));
    if (qps > 1)
        tune(goal, system, GP_SET_QPS, fmin(qps, MOST_QPS), &tuning);
    if (work->size_bytes <= SMALL_MESSAGE_BYTES && work->tx_depth >= BATCH &&
        !gp_settings_has(goal->given, GP_SET_CQ_MOD))
        tune(goal, system, GP_SET_POST_LIST, BATCH, &tuning);
    return tuning;
}

static gp_status draw_up(const gp_goal *goal, const gp_build *build, draft *drawn, gp_error *error)
{
    drawn->choices = gp_build_choices(build, goal->given);
    if (goal->target.metric == GP_LATENCY && !gp_settings_has(goal->given, GP_SET_BENCHMARK))
        gp_settings_put_name(&drawn->choices, GP_SET_BENCHMARK, GP_USUAL_LATENCY_BENCHMARK,
                             GP_FROM_FLAG);
    if (goal->target.metric == GP_MESSAGE_RATE && !gp_settings_has(goal->given, GP_SET_SIZE))
        gp_settings_put(&drawn->choices, GP_SET_SIZE, USUAL_RATE_TEST_BYTES, GP_FROM_FLAG);
    const gp_settings plain = gp_changed(goal->given, &drawn->choices);
    gp_system system;
    GP_TRY(gp_system_resolve(goal->sources, &plain, &system, NULL, error));
    drawn->tuning = best_tuning(goal, &system);
    return GP_OK;
}

/* Gives up each tuned setting that the target does not need, and eases the two that have a price:
 * lanes are wanted for QoS, and queue pairs take work to use. */
static gp_status relax(const gp_goal *goal, const gp_settings *tuning, gp_plan_option *option,
                       gp_error *error)
{
    static const gp_setting ORDER[] = {GP_SET_MRRS, GP_SET_POST_LIST, GP_SET_QPS,
                                       GP_SET_VLS,  GP_SET_MTU,       GP_SET_IPOIB};
    for (const gp_setting *setting = ORDER; setting < ORDER + GP_COUNT(ORDER); setting++) {
        if (!gp_settings_has(tuning, *setting))
            continue;
        gp_settings choices = option->choices;
        gp_settings_unset(&choices, *setting);
        bool is_taken;
        GP_TRY(gp_goal_take_if_met(goal, &choices, option, &is_taken, error));
        const double step = *setting == GP_SET_VLS ? 2 : 0.5;
        bool eases = !is_taken && (*setting == GP_SET_VLS || *setting == GP_SET_QPS);
        for (double number = tuning->number[*setting] * step; eases; number *= step) {
            if (number < 2 || (*setting == GP_SET_VLS && number > 8))
                break;
            gp_settings_put(&choices, *setting, number, GP_FROM_FLAG);
            GP_TRY(gp_goal_take_if_met(goal, &choices, option, &eases, error));
        }
    }
    return GP_OK;
}

static bool buffer_is_too_small(const gp_prediction *prediction)
{
    const gp_settings *settings = &prediction->system.settings;
    return prediction->system.protocol != GP_INFINIBAND &&
           gp_settings_given(settings, GP_SET_BUFFER) &&
           settings->number[GP_SET_BUFFER] < gp_lossless_buffer_bytes(prediction);
}

bool gp_would_drop(const gp_prediction *prediction)
{
    const gp_credit_loop *loop = &prediction->bounds.credits;
    return buffer_is_too_small(prediction) || (prediction->system.protocol != GP_INFINIBAND &&
                                               loop->needed_bytes > loop->at_hand_bytes);
}

/* RoCE keeps its rate without enough headroom, but only until the first congestion. */
static gp_status add_headroom(const gp_goal *goal, gp_plan_option *option, gp_error *error)
{
    const gp_prediction *prediction = &option->prediction;
    const gp_credit_loop loop = prediction->bounds.credits;
    if (prediction->system.protocol == GP_INFINIBAND || loop.needed_bytes <= loop.at_hand_bytes ||
        gp_settings_has(goal->given, GP_SET_PFC_HEADROOM))
        return GP_OK;
    gp_settings choices = option->choices;
    gp_settings_put(&choices, GP_SET_PFC_HEADROOM, gp_headroom_needed_bytes(prediction),
                    GP_FROM_FLAG);
    return gp_goal_predict(goal, &choices, option, error);
}

/* A build with deep buffers starts with the largest that there can be. */
static gp_status trim_buffer(const gp_goal *goal, gp_plan_option *option, gp_error *error)
{
    double bytes;
    GP_TRY(gp_buffer_to_ask(goal, option, &bytes, error));
    if (bytes == 0)
        return GP_REFUSE(error, "no buffer is enough for this cable");
    gp_settings choices = option->choices;
    gp_choose_buffer(&option->prediction.system, bytes, &choices);
    option->buffer_to_ask_bytes = bytes;
    GP_TRY(gp_goal_predict(goal, &choices, option, error));
    if (choices.number[GP_SET_CREDIT_LIMIT] > CLASSIC_CREDIT_LIMIT)
        return GP_OK;
    gp_settings_unset(&choices, GP_SET_CREDIT_LIMIT);
    return gp_goal_predict(goal, &choices, option, error);
}

static bool rests_on_guessed_buffer(const gp_prediction *prediction)
{
    const gp_hop *hop = &prediction->system.hops[prediction->system.longest_hop];
    return gp_cable_matters(prediction) &&
           (hop->ends[GP_NEAR].buffer_is_guess || hop->ends[GP_PEER].buffer_is_guess);
}

/* The slow half of the range is taken as half of a log-normal distribution. */
static double chance_of(gp_prospect prospect)
{
    const double deviation = log(prospect.expected / prospect.sure) / DEVIATIONS_TO_RANGE_END;
    if (prospect.sure >= 1 || deviation <= 0)
        return prospect.sure >= 1 ? GP_SURE_CHANCE : 0;
    return erfc(-log(prospect.expected) / deviation / sqrt(2)) / 2;
}

static void describe(const gp_goal *goal, const gp_build *build, gp_plan_option *option)
{
    const gp_prospect prospect = gp_prospect_of(goal, &option->prediction);
    option->headroom = prospect.sure - 1;
    option->chance = chance_of(prospect);
    option->certainty = prospect.expected < 1 || gp_would_drop(&option->prediction) ? GP_SHORT
                        : build->has_deep_buffers                                   ? GP_CONDITIONAL
                        : prospect.sure < 1                                         ? GP_LIKELY
                                                                                    : GP_SURE;
    option->parallel_links = gp_build_links(build);
    option->buffer_is_guess =
        build->has_deep_buffers || rests_on_guessed_buffer(&option->prediction);
    option->is_sold = build->is_sold;
    option->losses = gp_loss_breakdown_of(&option->prediction);
}

/* Takes an option from its best settings to those that it needs. One that is not sure needs those
 * that keep it as near to sure as it can come. */
static gp_status finish(const gp_goal *wanted, const gp_build *build, const draft *drawn,
                        gp_plan_option *option, gp_error *error)
{
    const gp_prospect best = gp_prospect_of(wanted, &option->prediction);
    gp_goal goal = *wanted;
    goal.least = (gp_prospect){best.sure >= 1 ? 1 : best.sure * (1 - GP_LEAST_GAIN),
                               best.expected >= 1 ? 1 : 0};
    option->buffer_to_ask_bytes = 0;
    if (build->has_deep_buffers)
        GP_TRY(trim_buffer(&goal, option, error));
    GP_TRY(relax(&goal, &drawn->tuning, option, error));
    GP_TRY(add_headroom(&goal, option, error));
    describe(&goal, build, option);
    if (!option->buffer_is_guess || build->has_deep_buffers || option->certainty == GP_SHORT)
        return GP_OK;
    return gp_buffer_to_ask(&goal, option, &option->buffer_to_ask_bytes, error);
}

static gp_goal share_of(const gp_goal *goal, const gp_build *build)
{
    gp_goal share = *goal;
    if (goal->target.metric != GP_LATENCY)
        share.target.value /= gp_build_links(build);
    return share;
}

gp_status gp_option_try(const gp_goal *goal, const gp_build *build, gp_plan_option *option,
                        gp_prospect *hope, bool *is_met, gp_error *error)
{
    const gp_goal share = share_of(goal, build);
    draft drawn;
    *is_met = false;
    GP_TRY(draw_up(&share, build, &drawn, error));
    const gp_settings tuned = gp_changed(&drawn.choices, &drawn.tuning);
    GP_TRY(gp_goal_hope(&share, &tuned, hope, error));
    if (!gp_goal_accepts(&share, *hope))
        return GP_OK;
    GP_TRY(gp_goal_predict(&share, &tuned, option, error));
    *hope = gp_prospect_of(&share, &option->prediction);
    if (!gp_goal_accepts(&share, *hope) || buffer_is_too_small(&option->prediction))
        return GP_OK;
    GP_TRY(finish(&share, build, &drawn, option, error));
    *is_met = option->certainty != GP_SHORT &&
              gp_goal_accepts(&share, gp_prospect_of(&share, &option->prediction));
    return GP_OK;
}

gp_status gp_option_at_best(const gp_goal *goal, const gp_build *build, gp_plan_option *option,
                            gp_error *error)
{
    const gp_goal share = share_of(goal, build);
    draft drawn;
    GP_TRY(draw_up(&share, build, &drawn, error));
    const gp_settings tuned = gp_changed(&drawn.choices, &drawn.tuning);
    GP_TRY(gp_goal_predict(&share, &tuned, option, error));
    return finish(&share, build, &drawn, option, error);
}
