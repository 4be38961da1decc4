#include "sim/study/plan/evaluate.h"

#include <math.h>

#include "sim/study/plan/buffer.h"
#include "sim/study/tune/distance.h"
#include "sim/study/tune/evaluate.h"
#include "sim/study/uncertainty/range.h"
#include "sim/study/whatif/override.h"

enum { MOST_QPS = 256, MOST_PROCESSES = 64 };

/* A core's or a queue pair's range reaches below half of its expected rate. */
#define POSTING_MARGIN 3.0

enum { USUAL_RATE_TEST_BYTES = 8 }; /* message rates are quoted for messages this small */

enum { CLASSIC_CREDIT_LIMIT = 2048 }; /* specified: half of what 12 bits can count */

static void tune(const gp_goal *goal, const gp_system *system, gp_setting setting, double number,
                 gp_settings *tuning)
{
    if (!gp_settings_given(&system->settings, setting) && !gp_settings_has(goal->given, setting))
        gp_settings_put(tuning, setting, number, GP_FROM_FLAG);
}

/* The least power of two, times the queue pairs that reach every port, that is at least `needed`.
 */
static double spread_evenly(const gp_system *system, double needed, double most)
{
    double count = gp_qps_for_all_parts(system);
    while (count < needed && 2 * count <= most)
        count *= 2;
    return count;
}

/* As many processes and queue pairs as the target could need. `system` has the other tuning. */
static void tune_posting(const gp_goal *goal, const gp_system *system, gp_settings *tuning)
{
    const gp_workload *work = &system->work;
    const gp_bounds bounds = gp_bounds_of(system);
    const double *limit_bps = bounds.limit_bps;
    const double target_bps =
        goal->target.value * (goal->target.metric == GP_GOODPUT ? 1 : 8.0 * work->size_bytes);
    const double parts = gp_qps_for_all_parts(system);
    const double wires_bps = limit_bps[GP_LIMIT_WIRE] / bounds.used.ports *
                             gp_port_count(&system->nodes[GP_NEAR].server);
    const double wanted_bps = fmin(2 * wires_bps, POSTING_MARGIN * target_bps);
    const double qps =
        fmax(bounds.used.qps * wanted_bps /
                 fmin(fmin(limit_bps[GP_LIMIT_WINDOW], limit_bps[GP_LIMIT_QP_READS]),
                      limit_bps[GP_LIMIT_MESSAGE_RATE]),
             bounds.tightest == GP_LIMIT_LOSS ? work->processes * gp_qps_against_loss(work) : 1);
    const double cores =
        work->processes * wanted_bps / fmin(limit_bps[GP_LIMIT_CORE], limit_bps[GP_LIMIT_STAGING]);
    if (cores > 1 || parts > 1)
        tune(goal, system, GP_SET_PROCESSES, spread_evenly(system, cores, MOST_PROCESSES), tuning);
    const double processes = fmax(work->processes, tuning->number[GP_SET_PROCESSES]);
    const double each = ceil(spread_evenly(system, qps, MOST_QPS) / processes);
    if (work->pattern == GP_STREAM && each > 1)
        tune(goal, system, GP_SET_QPS, each, tuning);
}

/* Every other setting that costs nothing, at its best. The benchmark and its message size stay. */
static gp_settings best_tuning(const gp_goal *goal, const gp_system *system)
{
    const gp_workload *work = &system->work;
    gp_settings tuning = {0};
    if (goal->target.metric == GP_LATENCY)
        return tuning;
    if (work->pattern != GP_TCP_STREAM)
        tune(goal, system, GP_SET_MTU, system->settings.number[GP_SET_HCA_MTU], &tuning);
    else if (!gp_settings_given(&system->settings, GP_SET_IPOIB))
        gp_settings_parse(&tuning, GP_SET_IPOIB, "connected", GP_FROM_FLAG, NULL);
    tune(goal, system, GP_SET_MRRS, GP_LARGEST_MRRS, &tuning);
    if (system->protocol == GP_INFINIBAND)
        tune(goal, system, GP_SET_VLS, 1, &tuning);
    if (gp_cable_loses(&system->loss) && gp_has_selective_repeat(system))
        tune(goal, system, GP_SET_RECOVERY, GP_SELECTIVE_REPEAT, &tuning);
    if (work->pattern != GP_STREAM)
        return tuning;
    if (work->size_bytes <= GP_SMALL_MESSAGE_BYTES && work->tx_depth >= GP_POST_BATCH &&
        !gp_settings_has(goal->given, GP_SET_CQ_MOD))
        tune(goal, system, GP_SET_POST_LIST, GP_POST_BATCH, &tuning);
    return tuning;
}

/* Sets the option's choices: its hardware, the benchmark that the target implies, and the tuning.
 */
static gp_status choose(const gp_goal *goal, gp_plan_option *option, gp_error *error)
{
    gp_settings choices = gp_configuration_choices(&option->hardware, goal->given);
    if (goal->target.metric == GP_LATENCY && !gp_settings_has(goal->given, GP_SET_BENCHMARK))
        gp_settings_put_name(&choices, GP_SET_BENCHMARK, GP_USUAL_LATENCY_BENCHMARK, GP_FROM_FLAG);
    if (goal->target.metric == GP_MESSAGE_RATE && !gp_settings_has(goal->given, GP_SET_SIZE))
        gp_settings_put(&choices, GP_SET_SIZE, USUAL_RATE_TEST_BYTES, GP_FROM_FLAG);
    const gp_settings plain = gp_changed(goal->given, &choices);
    gp_system system;
    GP_TRY(gp_system_resolve(goal->sources, &plain, &system, NULL, error));
    gp_settings tuning = best_tuning(goal, &system);
    if (goal->target.metric != GP_LATENCY && !gp_pattern_measures_latency(system.work.pattern)) {
        const gp_settings tuned = gp_changed(&plain, &tuning);
        GP_TRY(gp_system_resolve(goal->sources, &tuned, &system, NULL, error));
        tune_posting(goal, &system, &tuning);
    }
    option->choices = gp_changed(&choices, &tuning);
    return GP_OK;
}

/* Where a guessed buffer might not cover a RoCE cable, it is run between two switches whose buffer
 * is known. If there are none, the option will be conditional, and gets its headroom then. */
static gp_settings ethernet_choices(const gp_goal *goal, const gp_plan_option *option)
{
    static const gp_setting DESCRIBING[] = {GP_SET_BUFFER, GP_SET_SWITCH_BUFFER,
                                            GP_SET_SWITCH_SHARED_BUFFER};
    const gp_prediction *bound = &option->prediction;
    const gp_settings settings = gp_changed(goal->given, &option->choices);
    bool is_open = true;
    for (size_t i = 0; i < GP_COUNT(DESCRIBING); i++)
        is_open &= !gp_settings_given(&bound->system.settings, DESCRIBING[i]);
    gp_settings choices = {0};
    if (!gp_guessed_buffer_may_drop(bound))
        choices = gp_enough_headroom(goal->sources, &settings, bound);
    else if (is_open)
        choices = gp_switches_for_cable(goal->sources, &settings,
                                        gp_settings_has(&settings, GP_SET_SWITCH));
    if (gp_settings_has(goal->given, GP_SET_PFC_HEADROOM))
        gp_settings_unset(&choices, GP_SET_PFC_HEADROOM);
    return choices;
}

gp_status gp_option_bound(const gp_goal *goal, gp_plan_option *option, gp_error *error)
{
    GP_TRY(choose(goal, option, error));
    GP_TRY(gp_predict_bound(goal, &option->choices, &option->prediction, error));
    if (!option->prediction.system.congestion.has_pfc || !gp_cable_matters(&option->prediction) ||
        !gp_goal_accepts(goal, &option->prediction))
        return GP_OK;
    const gp_settings choices = ethernet_choices(goal, option);
    if (gp_alike(&choices, &(gp_settings){0}, NULL, 0))
        return GP_OK;
    gp_settings_merge(&option->choices, &choices);
    return gp_predict_bound(goal, &option->choices, &option->prediction, error);
}

/* The option's choices with a setting at `number`, or without it for 0. Fewer processes take over
 * the queue pairs of the others. */
static gp_settings eased(const gp_goal *goal, const gp_plan_option *option, gp_setting setting,
                         double number)
{
    const gp_workload *work = &option->prediction.system.work;
    gp_settings choices = option->choices;
    gp_settings_unset(&choices, setting);
    if (number > 0)
        gp_settings_put(&choices, setting, number, GP_FROM_FLAG);
    if (setting == GP_SET_PROCESSES && work->pattern == GP_STREAM &&
        !gp_settings_has(goal->given, GP_SET_QPS))
        gp_settings_put(&choices, GP_SET_QPS, gp_data_qps(work) / fmax(number, 1), GP_FROM_FLAG);
    return choices;
}

/* Gives up each tuned setting that the target does not need, and eases those that have a price:
 * lanes are wanted for QoS, and processes and queue pairs take work to use. */
static gp_status relax(const gp_goal *goal, gp_plan_option *option, gp_error *error)
{
    static const gp_setting ORDER[] = {GP_SET_MRRS,  GP_SET_PROCESSES, GP_SET_POST_LIST,
                                       GP_SET_QPS,   GP_SET_VLS,       GP_SET_MTU,
                                       GP_SET_IPOIB, GP_SET_RECOVERY};
    for (const gp_setting *setting = ORDER; setting < ORDER + GP_COUNT(ORDER); setting++) {
        if (!gp_settings_has(&option->choices, *setting))
            continue;
        gp_settings choices = eased(goal, option, *setting, 0);
        bool is_taken;
        GP_TRY(gp_option_change_if_met(goal, &choices, option, &is_taken, error));
        const double step = *setting == GP_SET_VLS ? 2 : 0.5;
        bool eases = !is_taken && (*setting == GP_SET_VLS || *setting == GP_SET_QPS ||
                                   *setting == GP_SET_PROCESSES);
        for (double number = option->choices.number[*setting] * step; eases; number *= step) {
            if (number < 2 || number != floor(number) || (*setting == GP_SET_VLS && number > 8))
                break;
            choices = eased(goal, option, *setting, number);
            GP_TRY(gp_option_change_if_met(goal, &choices, option, &eases, error));
        }
    }
    return GP_OK;
}

/* RoCE keeps its rate without enough headroom, but only until the first congestion. Returns whether
 * any was added. */
static bool add_headroom(const gp_goal *goal, gp_plan_option *option)
{
    const gp_settings settings = gp_changed(goal->given, &option->choices);
    const gp_settings headroom = gp_enough_headroom(goal->sources, &settings, &option->prediction);
    if (!gp_settings_has(&headroom, GP_SET_PFC_HEADROOM) ||
        gp_settings_has(goal->given, GP_SET_PFC_HEADROOM))
        return false;
    gp_settings_merge(&option->choices, &headroom);
    return true;
}

/* Many queue pairs are slow to simulate. So the bounds choose what to give up, allowing for what
 * the simulation lost against them, and only that choice is simulated. If it fails, each step is.
 */
static gp_status relax_quickly(const gp_goal *goal, gp_plan_option *option, gp_error *error)
{
    enum { FEW_QPS = 8 };
    const gp_prediction *best = &option->prediction;
    if (best->bounds.used.qps <= FEW_QPS)
        return relax(goal, option, error);
    const double lost = gp_least_limit_bps(&best->bounds) / best->estimate[GP_GOODPUT].value;
    gp_goal by_bounds = *goal;
    by_bounds.least = (gp_margin){lost * goal->least.sure, lost * goal->least.expected};
    by_bounds.trusts_bounds = true;
    gp_plan_option relaxed = *option;
    GP_TRY(relax(&by_bounds, &relaxed, error));
    add_headroom(goal, &relaxed);
    bool is_taken;
    GP_TRY(gp_option_change_if_met(goal, &relaxed.choices, option, &is_taken, error));
    return is_taken ? GP_OK : relax(goal, option, error);
}

/* Whether a headroom or buffer that the user fixed is too small for RoCE to stay lossless. */
static bool would_drop(const gp_prediction *prediction)
{
    return gp_known_buffer_is_too_small(prediction) || gp_lacks_headroom(prediction);
}

/* A conditional option starts with an ample buffer. */
static gp_status trim_buffer(const gp_goal *goal, gp_plan_option *option, gp_error *error)
{
    GP_TRY(gp_buffer_to_ask(goal, option, error));
    if (option->buffer_to_ask_bytes == 0)
        return GP_REFUSE(error, "no buffer is enough for this cable");
    const gp_settings ample = option->choices;
    gp_choose_buffer(&option->prediction.system, option->buffer_to_ask_bytes, &option->choices);
    if (option->choices.number[GP_SET_CREDIT_LIMIT] <= CLASSIC_CREDIT_LIMIT)
        gp_settings_unset(&option->choices, GP_SET_CREDIT_LIMIT);
    return gp_alike(&ample, &option->choices, NULL, 0) ? GP_OK
                                                       : gp_option_predict(goal, option, error);
}

static bool has_guessed_buffer(const gp_prediction *prediction)
{
    const gp_hop *hop = &prediction->system.hops[prediction->system.longest_hop];
    return gp_cable_matters(prediction) &&
           (hop->ends[GP_NEAR].buffer_is_guess || hop->ends[GP_PEER].buffer_is_guess);
}

/* The slow half of the range is taken as half of a log-normal distribution. */
static double chance_of(gp_margin margin)
{
    const double deviation = log(margin.expected / margin.sure) / GP_SIGMAS_90;
    if (margin.sure >= 1 || deviation <= 0)
        return margin.sure >= 1 ? GP_SURE_CHANCE : 0;
    return erfc(-log(margin.expected) / deviation / sqrt(2)) / 2;
}

static void describe(const gp_goal *goal, bool is_conditional, gp_plan_option *option)
{
    const gp_margin margin = gp_margin_of(goal, &option->prediction);
    option->headroom = margin.sure - 1;
    option->chance = chance_of(margin);
    option->certainty = margin.expected < 1 || would_drop(&option->prediction) ? GP_SHORT
                        : is_conditional                                       ? GP_CONDITIONAL
                        : margin.sure < 1                                      ? GP_LIKELY
                                                                               : GP_SURE;
    option->buffer_is_guess = is_conditional || has_guessed_buffer(&option->prediction);
    option->losses = gp_loss_breakdown_of(&option->prediction);
    option->pfc = gp_cable_matters(&option->prediction)
                      ? gp_headroom_study_of(goal->sources, &option->settings, &option->prediction)
                      : (gp_headroom_study){0};
}

/* Takes an option from its best settings to those that it needs. One that is not sure needs those
 * that keep it as near to sure as it can come. */
gp_status gp_option_finish(const gp_goal *wanted, gp_plan_option *option, gp_error *error)
{
    const bool is_conditional =
        option->hardware.has_deep_buffers || gp_rests_on_guessed_buffer(wanted, option);
    if (is_conditional && !option->hardware.has_deep_buffers) {
        gp_choose_buffer(&option->prediction.system, gp_useful_buffer_bytes(wanted, option),
                         &option->choices);
        GP_TRY(gp_option_predict(wanted, option, error));
    }
    const gp_margin best = gp_margin_of(wanted, &option->prediction);
    gp_goal goal = *wanted;
    goal.least = (gp_margin){best.sure >= 1 ? 1 : best.sure * (1 - GP_LEAST_GAIN),
                             best.expected >= 1 ? 1 : 0};
    option->buffer_to_ask_bytes = 0;
    if (is_conditional)
        GP_TRY(trim_buffer(&goal, option, error));
    GP_TRY(relax_quickly(&goal, option, error));
    if (add_headroom(&goal, option))
        GP_TRY(gp_option_predict(&goal, option, error));
    describe(&goal, is_conditional, option);
    if (!option->buffer_is_guess || is_conditional || option->certainty == GP_SHORT)
        return GP_OK;
    return gp_buffer_to_ask(&goal, option, error);
}

gp_status gp_option_try(const gp_goal *goal, gp_plan_option *option, gp_margin *best, bool *is_met,
                        gp_error *error)
{
    gp_goal share = *goal;
    if (goal->target.metric != GP_LATENCY)
        share.target.value /= option->hardware.links;
    *is_met = false;
    GP_TRY(gp_option_bound(&share, option, error));
    const gp_prediction *prediction = &option->prediction;
    *best = gp_margin_of(&share, prediction);
    if (!gp_goal_accepts(&share, prediction) ||
        (goal->least.expected > 0 && gp_known_buffer_is_too_small(prediction)) ||
        (gp_goal_wants_sure(goal) && gp_rests_on_guessed_buffer(&share, option)))
        return GP_OK;
    GP_TRY(gp_option_predict(&share, option, error));
    *best = gp_margin_of(&share, prediction);
    if (!gp_goal_accepts(&share, prediction))
        return GP_OK;
    GP_TRY(gp_option_finish(&share, option, error));
    *is_met =
        gp_goal_wants_sure(goal) ? option->certainty == GP_SURE : option->certainty != GP_SHORT;
    return GP_OK;
}
