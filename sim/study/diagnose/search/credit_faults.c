#include "sim/study/diagnose/search/credit_faults.h"

#include <math.h>
#include <stdio.h>

#include "sim/study/diagnose/search/fit.h"
#include "sim/study/predict/predict.h"
#include "sim/study/uncertainty/range_table.h"
#include "sim/study/whatif/override.h"

/* Buffers this many times what a round trip needs have no part in a prediction or its range. */
#define AMPLE 8.0
/* Buffers are tried in steps of this factor, finer than a benchmark repeats. */
#define BUFFER_STEP 1.02
/* Guessed odds of a state that is slower than the figure, as the model errs the other way. */
#define TOO_SLOW 0.3

/* Up to 100,000 times the buffer, and down to half of a guessed one. */
enum { MOST_BUFFER_STEPS = 600, LEAST_BUFFER_STEPS = -35 };

bool gp_may_lack_credits(const gp_prediction *prediction)
{
    const gp_system *system = &prediction->system;
    return system->protocol == GP_INFINIBAND && gp_cable_matters(prediction) &&
           !gp_has_extenders(system);
}

/* Only if it is more than the set-up has. */
static void raise_to(gp_settings *changes, const gp_system *system, gp_setting setting,
                     double number)
{
    if (number > system->settings.number[setting])
        gp_settings_put(changes, setting, fmin(number, gp_setting_describe(setting)->maximum),
                        GP_FROM_FLAG);
}

/* The changes that give each lane of the long cables `factor` times the room. */
static gp_settings scaled_buffers(const gp_system *system, double factor)
{
    const double *now = system->settings.number;
    double port_bytes = factor * now[GP_SET_BUFFER];
    gp_settings changes = {0};
    if (system->protocol == GP_INFINIBAND) {
        const double lanes = now[GP_SET_VLS];
        const double blocks = ceil(factor * fmin(now[GP_SET_BUFFER] / lanes / GP_CREDIT_BLOCK_BYTES,
                                                 now[GP_SET_CREDIT_LIMIT]));
        port_bytes = blocks * GP_CREDIT_BLOCK_BYTES * lanes;
        raise_to(&changes, system, GP_SET_CREDIT_LIMIT, blocks);
        /* Assumed lanes would follow the buffer. */
        gp_settings_put(&changes, GP_SET_VLS, lanes, GP_FROM_FLAG);
    }
    port_bytes = 1024 * ceil(port_bytes / 1024);
    if (factor < 1)
        gp_settings_put(&changes, GP_SET_BUFFER, port_bytes, GP_FROM_FLAG);
    raise_to(&changes, system, GP_SET_BUFFER, port_bytes);
    for (size_t hop = 0; hop < system->hop_count; hop++) {
        if (hop == system->longest_hop || system->hops[hop].length_m <= GP_LONG_CABLE_M)
            continue;
        raise_to(&changes, system, GP_SET_SWITCH_BUFFER, port_bytes);
        raise_to(&changes, system, GP_SET_HCA_BUFFER, port_bytes);
    }
    return changes;
}

gp_settings gp_ample_credits(const gp_prediction *prediction)
{
    const gp_credit_loop *loop = &prediction->bounds.credits;
    return scaled_buffers(&prediction->system,
                          AMPLE * fmax(1, loop->needed_bytes / loop->at_hand_bytes));
}

/* False if there is no such set-up. */
static bool bounds_with(const gp_parameter_sources *sources, const gp_settings *given,
                        const gp_settings *changes, gp_bounds *bounds)
{
    const gp_settings changed = gp_changed(given, changes);
    gp_system system;
    if (gp_system_resolve(sources, &changed, &system, NULL, NULL) != GP_OK)
        return false;
    *bounds = gp_bounds_of(&system);
    return true;
}

/* Whether credits are then no longer the limit. */
static bool suffices(const gp_parameter_sources *sources, const gp_settings *given,
                     const gp_settings *changes)
{
    gp_bounds bounds;
    return bounds_with(sources, given, changes, &bounds) &&
           gp_narrowest_limit(&bounds) != GP_LIMIT_CREDITS;
}

gp_settings gp_credits_shown(const gp_parameter_sources *sources, const gp_run_verdict *run)
{
    const gp_system *system = &run->prediction.system;
    const bool trusts_lanes = gp_settings_given(&system->settings, GP_SET_VLS) &&
                              run->prediction.bounds.credits.buffer_is_guess;
    const int now = (int)system->settings.number[GP_SET_VLS];
    for (int lanes = 8; lanes >= 1 && !trusts_lanes; lanes /= 2) {
        const gp_settings fewer = gp_change_of(GP_SET_VLS, lanes);
        if (lanes < now && suffices(sources, &run->given, &fewer))
            return fewer;
    }
    for (int step = 1; step < MOST_BUFFER_STEPS; step++) {
        const gp_settings deeper = scaled_buffers(system, pow(BUFFER_STEP, step));
        if (suffices(sources, &run->given, &deeper))
            return deeper;
    }
    return (gp_settings){0};
}

/* Lanes, buffer and MTU together decide how many packets a long cable can have in flight. */
typedef struct credit_state {
    gp_settings changes;
    double odds;
} credit_state;

enum { MOST_STATES = 24 };

/* Adds a copy of each state with one more change. */
static size_t branch(credit_state *states, size_t count, gp_setting setting, double number,
                     double odds)
{
    for (size_t i = 0; i < count; i++) {
        states[count + i] = states[i];
        states[count + i].odds *= odds;
        gp_settings_put(&states[count + i].changes, setting, number, GP_FROM_FLAG);
    }
    return 2 * count;
}

/* The states that the long cable may be in, the described one among them. Returns how many. */
static size_t list_states(const gp_settings *given, const gp_system *system,
                          credit_state states[MOST_STATES])
{
    const gp_settings *now = &system->settings;
    const double lanes = now->number[GP_SET_VLS];
    size_t count = 0;
    states[count++] = (credit_state){gp_change_of(GP_SET_VLS, lanes), GP_COMMON};
    for (size_t i = 0; i < GP_COUNT(gp_lane_counts); i++) {
        const int other = gp_lane_counts[i];
        const double odds = (other == GP_RARE_LANES ? GP_RARE : GP_COMMON) *
                            pow(GP_EACH_STEP, fabs(log2(other / lanes)));
        if (other != lanes && given->origin[GP_SET_VLS] != GP_FROM_INVENTORY)
            states[count++] = (credit_state){gp_change_of(GP_SET_VLS, other), odds};
    }
    if (now->mark[GP_SET_BUFFER] == GP_GUESSED)
        count = branch(states, count, GP_SET_BUFFER, now->number[GP_SET_BUFFER] / 2, GP_TYPED);
    if (!gp_settings_given(now, GP_SET_MTU) && now->number[GP_SET_MTU] > 2048)
        count = branch(states, count, GP_SET_MTU, 2048, GP_RARE);
    return count;
}

/* The state of the long cable that best gives the figure, and whether any is slow enough. */
typedef struct search {
    gp_settings changes;
    gp_prediction prediction;
    double weight;
    bool reaches_figure;
} search;

static gp_status try_state(const gp_parameter_sources *sources, const gp_run_verdict *run,
                           const credit_state *state, search *best, gp_error *error)
{
    gp_bounds bounds;
    if (!bounds_with(sources, &run->given, &state->changes, &bounds) ||
        gp_narrowest_limit(&bounds) != GP_LIMIT_CREDITS)
        return GP_OK;
    const gp_settings changed = gp_changed(&run->given, &state->changes);
    gp_prediction prediction;
    GP_TRY(gp_predict(sources, &changed, 0, &prediction, error));
    const gp_metric metric = run->metric;
    const gp_estimate estimate = prediction.estimate[metric];
    if (gp_speed_ratio(metric, estimate.value, run->healthy.value) > 1 - GP_RUN_NOISE)
        return GP_OK;
    best->reaches_figure |= !gp_falls_short(metric, run->measured, estimate);
    const double misfit = log(gp_speed_ratio(metric, run->measured, estimate.value));
    const double weight =
        gp_cause_weight(state->odds * (misfit > GP_RUN_NOISE ? TOO_SLOW : 1), misfit);
    if (weight > best->weight)
        *best = (search){state->changes, prediction, weight, best->reaches_figure};
    return GP_OK;
}

/* A figure above the nearest state's shows that a lane has more room than that, and one below it
 * that a guessed buffer has less. */
static gp_status size_buffer(const gp_parameter_sources *sources, const gp_run_verdict *run,
                             search *best, gp_error *error)
{
    const gp_prediction *nearest = &best->prediction;
    const double speed =
        gp_speed_ratio(run->metric, run->measured, nearest->estimate[run->metric].value);
    const double wanted_bps = speed * nearest->bounds.limit_bps[GP_LIMIT_CREDITS];
    const bool is_guess = run->prediction.system.settings.mark[GP_SET_BUFFER] == GP_GUESSED;
    if (speed <= 1 + GP_RUN_NOISE && (speed >= 1 - GP_NOTABLE_GAP || !is_guess))
        return GP_OK;
    const gp_settings state = gp_changed(&run->given, &best->changes);
    gp_settings sized = {0};
    double least_misfit = fabs(log(speed));
    for (int step = speed < 1 ? LEAST_BUFFER_STEPS : 1; step < MOST_BUFFER_STEPS; step++) {
        const gp_settings changes = scaled_buffers(&nearest->system, pow(BUFFER_STEP, step));
        gp_bounds bounds;
        if (!bounds_with(sources, &state, &changes, &bounds))
            continue;
        if (gp_narrowest_limit(&bounds) != GP_LIMIT_CREDITS)
            break;
        const double misfit = fabs(log(bounds.limit_bps[GP_LIMIT_CREDITS] / wanted_bps));
        if (misfit < least_misfit) {
            least_misfit = misfit;
            sized = changes;
        }
    }
    gp_settings_merge(&best->changes, &sized);
    const gp_settings changed = gp_changed(&state, &sized);
    return gp_predict(sources, &changed, 0, &best->prediction, error);
}

/* The setting that does most to starve the cable. */
static gp_setting chief_setting(const double *described, const double *starved)
{
    const double lanes = starved[GP_SET_VLS];
    if (lanes != described[GP_SET_VLS])
        return GP_SET_VLS;
    if (starved[GP_SET_BUFFER] / lanes > GP_CREDIT_BLOCK_BYTES * starved[GP_SET_CREDIT_LIMIT])
        return GP_SET_CREDIT_LIMIT;
    return starved[GP_SET_BUFFER] != described[GP_SET_BUFFER] || lanes == 1 ? GP_SET_BUFFER
                                                                            : GP_SET_VLS;
}

gp_status gp_credits_try(const gp_parameter_sources *sources, gp_run_verdict *run, gp_error *error)
{
    credit_state states[MOST_STATES];
    const size_t count = list_states(&run->given, &run->prediction.system, states);
    search best = {0};
    for (size_t i = 0; i < count; i++)
        GP_TRY(try_state(sources, run, &states[i], &best, error));
    if (!best.reaches_figure)
        return GP_OK;
    GP_TRY(size_buffer(sources, run, &best, error));

    run->starved = best.prediction.system.settings;
    gp_likely_cause cause = {
        .fault = gp_fault_of(GP_SET_VLS, GP_FAULT_CREDITS),
        .setting = chief_setting(run->prediction.system.settings.number, run->starved.number),
        .predicted = best.prediction.estimate[run->metric].value,
        .weight = best.weight};
    snprintf(cause.value, sizeof cause.value, "%s",
             gp_settings_text(&run->starved, cause.setting).text);
    gp_run_add_cause(run, 0, cause);
    run->lacks_credits = true;
    run->inferred = best.changes;
    if (run->starved.number[GP_SET_VLS] == 1)
        return GP_OK;
    gp_settings cured = gp_changed(&run->given, &best.changes);
    gp_settings_put(&cured, GP_SET_VLS, 1, GP_FROM_FLAG);
    GP_TRY(gp_predict(sources, &cured, 0, &best.prediction, error));
    run->with_one_lane = best.prediction.estimate[run->metric].value;
    return GP_OK;
}
