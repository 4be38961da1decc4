#include "sim/study/plan.h"

#include <math.h>
#include <stdlib.h>

#include "sim/study/builds.h"
#include "sim/study/cable.h"
#include "sim/study/fixes.h"
#include "sim/study/range.h"
#include "sim/study/whatif.h"

enum { MOST_QPS = 256, LARGEST_MRRS = 4096, BATCH = 16, SMALL_MESSAGE_BYTES = 8192 };

enum { USUAL_RATE_TEST_BYTES = 8 }; /* message rates are quoted for messages this small */

typedef struct search {
    const gp_basis *basis;
    const gp_settings *given;
    gp_target target;
} search;

/* Speeds against the target, so 1 just meets it: at the slow end of a range, and at its centre. */
typedef struct prospect {
    double sure, expected;
} prospect;

/* A build with its free settings at their best. */
typedef struct draft {
    gp_settings choices, tuning;
    prospect hope;
} draft;

static void tune(const search *job, const gp_system *system, gp_setting setting, double number,
                 gp_settings *tuning)
{
    if (!gp_settings_given(&system->settings, setting) && !gp_settings_has(job->given, setting))
        gp_settings_put(tuning, setting, number, GP_FROM_FLAG);
}

/* Every setting that costs nothing, at its best. The benchmark and its message size stay. */
static gp_settings best_tuning(const search *job, const gp_system *system)
{
    const gp_bounds bounds = gp_bounds_of(system);
    const gp_workload *work = &system->work;
    gp_settings tuning = {0};
    if (job->target.metric == GP_LATENCY)
        return tuning;
    if (work->pattern != GP_TCP_STREAM)
        tune(job, system, GP_SET_MTU, system->settings.number[GP_SET_HCA_MTU], &tuning);
    else if (!gp_settings_given(&system->settings, GP_SET_IPOIB))
        gp_settings_parse(&tuning, GP_SET_IPOIB, "connected", GP_FROM_FLAG, NULL);
    tune(job, system, GP_SET_MRRS, LARGEST_MRRS, &tuning);
    if (system->protocol == GP_INFINIBAND)
        tune(job, system, GP_SET_VLS, 1, &tuning);
    if (work->pattern != GP_STREAM)
        return tuning;
    const double per_qp_bps =
        fmin(bounds.limit_bps[GP_LIMIT_WINDOW], bounds.limit_bps[GP_LIMIT_MESSAGE_RATE]);
    const double qps = exp2(ceil(log2(2 * bounds.limit_bps[GP_LIMIT_WIRE] / per_qp_bps)));
    if (qps > 1)
        tune(job, system, GP_SET_QPS, fmin(qps, MOST_QPS), &tuning);
    if (work->size_bytes <= SMALL_MESSAGE_BYTES && work->tx_depth >= BATCH &&
        !gp_settings_has(job->given, GP_SET_CQ_MOD))
        tune(job, system, GP_SET_POST_LIST, BATCH, &tuning);
    return tuning;
}

static prospect prospect_of(const search *job, const gp_prediction *prediction)
{
    const gp_metric metric = job->target.metric;
    const gp_estimate estimate = prediction->estimate[metric];
    return (prospect){gp_speed_ratio(metric, gp_slow_end(metric, estimate), job->target.value),
                      gp_speed_ratio(metric, estimate.value, job->target.value)};
}

/* The simulator never beats the bounds, so a range laid around them is the best to hope for. */
static gp_status hope_for(const search *job, const gp_settings *settings, prospect *hope,
                          gp_error *error)
{
    gp_prediction bound = {0};
    GP_TRY(gp_system_resolve(job->basis, settings, &bound.system, NULL, error));
    bound.bounds = gp_bounds_of(&bound.system);
    const double goodput_bps = gp_least_limit_bps(&bound.bounds);
    const double message_bits = 8.0 * bound.system.work.size_bytes;
    const double best[GP_METRICS] = {goodput_bps, goodput_bps / message_bits,
                                     bound.bounds.one_way_s};

    for (gp_metric metric = 0; metric < GP_METRICS; metric++)
        bound.estimate[metric].value = best[metric];
    bound.bottleneck = gp_limit_bottleneck(bound.bounds.tightest);
    bound.cause.limit = bound.bounds.tightest;
    GP_TRY(gp_range_assess(job->basis, settings, &bound, error));
    *hope = prospect_of(job, &bound);
    return GP_OK;
}

static gp_status draw_up(const search *job, const gp_build *build, draft *drawn, gp_error *error)
{
    drawn->choices = gp_build_choices(build, job->given);
    if (job->target.metric == GP_LATENCY && !gp_settings_has(job->given, GP_SET_BENCHMARK))
        gp_settings_put_name(&drawn->choices, GP_SET_BENCHMARK, GP_USUAL_LATENCY_BENCHMARK,
                             GP_FROM_FLAG);
    if (job->target.metric == GP_MESSAGE_RATE && !gp_settings_has(job->given, GP_SET_SIZE))
        gp_settings_put(&drawn->choices, GP_SET_SIZE, USUAL_RATE_TEST_BYTES, GP_FROM_FLAG);
    const gp_settings plain = gp_changed(job->given, &drawn->choices);
    gp_system system;
    GP_TRY(gp_system_resolve(job->basis, &plain, &system, NULL, error));
    drawn->tuning = best_tuning(job, &system);
    const gp_settings tuned = gp_changed(&plain, &drawn->tuning);
    return hope_for(job, &tuned, &drawn->hope, error);
}

static gp_status predict_option(const search *job, const gp_settings *choices,
                                gp_plan_option *option, gp_error *error)
{
    option->choices = *choices;
    option->settings = gp_changed(job->given, choices);
    GP_TRY(gp_predict(job->basis, &option->settings, 0, &option->prediction, error));
    option->headroom = prospect_of(job, &option->prediction).sure - 1;
    return GP_OK;
}

/* Replaces the option if these choices meet the target too. */
static gp_status take_if_enough(const search *job, const gp_settings *choices,
                                gp_plan_option *option, bool *is_taken, gp_error *error)
{
    const gp_settings settings = gp_changed(job->given, choices);
    prospect hope = {0};
    gp_plan_option other;
    *is_taken = false;
    gp_status status = hope_for(job, &settings, &hope, error);
    if (status == GP_OK && hope.sure >= 1 &&
        (status = predict_option(job, choices, &other, error)) == GP_OK && other.headroom >= 0) {
        *option = other;
        *is_taken = true;
    }
    return status == GP_INVALID ? GP_OK : status;
}

/* Gives up each tuned setting that the target does not need, and eases the two that have a price:
 * lanes are wanted for QoS, and queue pairs take work to use. */
static gp_status relax(const search *job, const gp_settings *tuning, gp_plan_option *option,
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
        GP_TRY(take_if_enough(job, &choices, option, &is_taken, error));
        const double step = *setting == GP_SET_VLS ? 2 : 0.5;
        bool eases = !is_taken && (*setting == GP_SET_VLS || *setting == GP_SET_QPS);
        for (double number = tuning->number[*setting] * step; eases; number *= step) {
            if (number < 2 || (*setting == GP_SET_VLS && number > 8))
                break;
            gp_settings_put(&choices, *setting, number, GP_FROM_FLAG);
            GP_TRY(take_if_enough(job, &choices, option, &eases, error));
        }
    }
    return GP_OK;
}

/* On RoCE a port needs one round trip above the pause threshold, and another below it. */
static double buffer_needed_bytes(const gp_prediction *prediction)
{
    return (prediction->system.protocol == GP_INFINIBAND ? 1 : 2) *
           gp_port_buffer_needed_bytes(prediction);
}

/* Whether a headroom or buffer that the user fixed is too small for RoCE to stay lossless. */
static bool would_drop(const gp_prediction *prediction)
{
    const gp_settings *settings = &prediction->system.settings;
    const gp_credit_loop *loop = &prediction->bounds.credits;
    return prediction->system.protocol != GP_INFINIBAND &&
           (loop->needed_bytes > loop->at_hand_bytes ||
            (gp_settings_given(settings, GP_SET_BUFFER) &&
             settings->number[GP_SET_BUFFER] < buffer_needed_bytes(prediction)));
}

/* RoCE keeps its rate without enough headroom, but only until the first congestion. */
static gp_status finish(const search *job, gp_plan_option *option, gp_error *error)
{
    const gp_prediction *prediction = &option->prediction;
    const gp_credit_loop loop = prediction->bounds.credits;
    if (prediction->system.protocol != GP_INFINIBAND && loop.needed_bytes > loop.at_hand_bytes &&
        !gp_settings_has(job->given, GP_SET_PFC_HEADROOM)) {
        gp_settings choices = option->choices;
        gp_settings_put(&choices, GP_SET_PFC_HEADROOM, gp_port_buffer_needed_bytes(prediction),
                        GP_FROM_FLAG);
        GP_TRY(predict_option(job, &choices, option, error));
    }
    option->buffer_to_ask_bytes =
        loop.buffer_is_guess && gp_cable_matters(prediction) ? buffer_needed_bytes(prediction) : 0;
    gp_ladder_build(prediction, &option->ladder);
    return GP_OK;
}

/* GP_INVALID means that the build cannot run the user's settings. `option` holds a prediction only
 * if there was hope. */
static gp_status try_build(const search *job, const gp_build *build, draft *drawn,
                           gp_plan_option *option, gp_error *error)
{
    option->headroom = -1;
    GP_TRY(draw_up(job, build, drawn, error));
    if (drawn->hope.sure < 1)
        return GP_OK;
    const gp_settings tuned = gp_changed(&drawn->choices, &drawn->tuning);
    GP_TRY(predict_option(job, &tuned, option, error));
    drawn->hope = prospect_of(job, &option->prediction);
    if (option->headroom < 0)
        return GP_OK;
    GP_TRY(relax(job, &drawn->tuning, option, error));
    GP_TRY(finish(job, option, error));
    if (would_drop(&option->prediction))
        option->headroom = -1;
    return GP_OK;
}

/* Both figures count: the slow ends of two builds are often set by the same distant limit. */
static bool is_nearer(prospect a, prospect b)
{
    return a.sure * a.expected > b.sure * b.expected * (1 + 2 * GP_LEAST_GAIN);
}

static bool exceeds_any(const gp_build *build, const gp_build *const *others, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (gp_build_exceeds(build, others[i]))
            return true;
    return false;
}

/* Fills in up to `most` options or, failing any, the most hopeful build in `nearest`. */
static gp_status find_options(const search *job, const gp_builds *builds, gp_plan_option *options,
                              size_t most, size_t *count, draft *nearest, gp_error *error)
{
    const gp_build *taken[GP_MAX_PLAN_OPTIONS] = {0};
    gp_status refusal = GP_REFUSE(error, "no adapter of the catalogue can run this set-up");
    *count = 0;
    *nearest = (draft){0};
    for (size_t i = 0; i < builds->count && *count < most; i++) {
        if (exceeds_any(&builds->items[i], taken, *count))
            continue;
        draft drawn;
        const gp_status status = try_build(job, &builds->items[i], &drawn, &options[*count], error);
        if (status == GP_INVALID)
            continue;
        GP_TRY(status);
        refusal = GP_OK;
        if (options[*count].headroom >= 0)
            taken[(*count)++] = &builds->items[i];
        else if (is_nearer(drawn.hope, nearest->hope))
            *nearest = drawn;
    }
    return refusal;
}

static gp_status search_catalogue(const search *job, gp_plan_option *options, size_t most,
                                  size_t *count, draft *nearest, gp_error *error)
{
    gp_builds builds;
    GP_TRY(gp_builds_list(job->basis->catalogue, job->given, &builds, error));
    const gp_status status = find_options(job, &builds, options, most, count, nearest, error);
    free(builds.items);
    return status;
}

static gp_status find_ways_out(const search *job, gp_plan *plan, gp_error *error)
{
    static const gp_setting LOOSE[] = {
        GP_SET_PCIE,   GP_SET_LINK,         GP_SET_HCA,  GP_SET_VLS,  GP_SET_MTU,
        GP_SET_SWITCH, GP_SET_BUFFER,       GP_SET_QPS,  GP_SET_HOST, GP_SET_MPS,
        GP_SET_SIZE,   GP_SET_PFC_HEADROOM, GP_SET_CABLE};
    for (size_t i = 0; i < GP_COUNT(LOOSE) && plan->way_out_count < GP_MAX_WAYS_OUT; i++) {
        if (!gp_settings_has(job->given, LOOSE[i]))
            continue;
        gp_settings freer = *job->given;
        gp_settings_unset(&freer, LOOSE[i]);
        const search other = {job->basis, &freer, job->target};
        gp_plan_option option;
        draft nearest;
        size_t count = 0;
        const gp_status status = search_catalogue(&other, &option, 1, &count, &nearest, error);
        if (status == GP_FAILED)
            return status;
        if (status == GP_OK && count)
            plan->ways_out[plan->way_out_count++] = (gp_way_out){
                LOOSE[i], gp_settings_text(job->given, LOOSE[i]), gp_flags_text(&option.choices)};
    }
    return GP_OK;
}

static gp_text obstacle_of(const gp_plan *plan)
{
    const gp_prediction *prediction = &plan->nearest.prediction;
    const gp_metric metric = plan->target.metric;
    if (gp_speed_ratio(metric, prediction->estimate[metric].value, plan->target.value) < 1)
        return gp_prediction_reason(prediction);
    if (would_drop(prediction))
        return gp_text_of("It would lose packets whenever it was paused: over this cable a port "
                          "needs %s of buffer, half of it as PFC headroom.",
                          gp_bytes_text(buffer_needed_bytes(prediction)).text);
    return gp_text_of(
        "The expected figure meets the target, but the %s end of its range does not. %s",
        metric == GP_LATENCY ? "high" : "low", gp_prediction_reason(prediction).text);
}

/* A profile's hardware is the user's own, and so is fixed as well. */
static gp_status with_profile(const gp_basis *basis, gp_settings *fixed, gp_error *error)
{
    static const gp_setting CHOSEN[] = {GP_SET_HCA, GP_SET_LINK, GP_SET_PCIE, GP_SET_SWITCH};
    gp_system system;
    if (!basis->profile)
        return GP_OK;
    GP_TRY(gp_system_resolve(basis, fixed, &system, NULL, error));
    for (size_t i = 0; i < GP_COUNT(CHOSEN); i++)
        if (system.settings.origin[CHOSEN[i]] == GP_FROM_PROFILE)
            gp_settings_copy(fixed, CHOSEN[i], &system.settings, CHOSEN[i]);
    return GP_OK;
}

gp_status gp_plan_search(const gp_basis *basis, const gp_settings *given, gp_target target,
                         gp_plan *plan, gp_error *error)
{
    gp_settings fixed = *given;
    GP_TRY(with_profile(basis, &fixed, error));
    const search job = {basis, &fixed, target};
    draft nearest;
    plan->target = target;
    plan->way_out_count = 0;
    GP_TRY(
        search_catalogue(&job, plan->options, GP_MAX_PLAN_OPTIONS, &plan->count, &nearest, error));
    if (plan->count)
        return GP_OK;

    const gp_settings tuned = gp_changed(&nearest.choices, &nearest.tuning);
    GP_TRY(predict_option(&job, &tuned, &plan->nearest, error));
    /* It keeps only the settings that it needs to come as near as it does. */
    search nearly = job;
    const double reached = (1 + plan->nearest.headroom) * (1 - GP_LEAST_GAIN);
    nearly.target.value *= target.metric == GP_LATENCY ? 1 / reached : reached;
    GP_TRY(relax(&nearly, &nearest.tuning, &plan->nearest, error));
    plan->nearest.headroom = prospect_of(&job, &plan->nearest.prediction).sure - 1;
    GP_TRY(finish(&job, &plan->nearest, error));
    plan->obstacle = obstacle_of(plan);
    return find_ways_out(&job, plan, error);
}
