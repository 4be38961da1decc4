#include "sim/study/diagnose/slow_run.h"

#include "sim/study/diagnose/credit_faults.h"
#include "sim/study/diagnose/fast_run.h"
#include "sim/study/diagnose/loss_faults.h"
#include "sim/study/diagnose/rank.h"
#include "sim/study/predict/predict.h"
#include "sim/study/whatif/override.h"

static bool is_slower(const gp_run_verdict *run, double than, double margin)
{
    return gp_speed_ratio(run->metric, run->measured, than) < 1 - margin;
}

/* The fastest sound run that is clearly faster than this one: a twin, if there is one. */
static const gp_run_verdict *good_run_beside(const gp_run_verdict *runs, size_t count,
                                             const gp_run_verdict *run)
{
    const gp_run_verdict *best = NULL;
    bool best_is_twin = false;
    for (size_t i = 0; i < count; i++) {
        const gp_run_verdict *other = &runs[i];
        if (other->verdict != GP_AS_EXPECTED || !gp_is_clearly_slower(run, other))
            continue;
        const bool twin = gp_is_twin(other, run);
        if (!best || twin > best_is_twin ||
            (twin == best_is_twin && is_slower(best, other->measured, 0))) {
            best = other;
            best_is_twin = twin;
        }
    }
    return best;
}

/* A twin shows what this set-up can do, however wide the model's range is. */
static void hold_to_twin(const gp_run_verdict *twin, gp_run_verdict *run)
{
    const double share = 1 - GP_NOTABLE_GAP;
    gp_narrow_range(run->metric,
                    run->metric == GP_LATENCY ? twin->measured / share : twin->measured * share,
                    &run->expected);
    if (is_slower(run, gp_slow_end(run->metric, run->expected), GP_RUN_NOISE))
        run->verdict = GP_UNEXPLAINED;
}

/* The same run between the same nodes over a short cable, or NULL. */
static const gp_run_verdict *short_run_beside(const gp_run_verdict *runs, size_t count,
                                              const gp_run_verdict *run)
{
    static const gp_setting FREE[] = {GP_SET_CABLE, GP_SET_SWITCHES, GP_SET_VLS, GP_SET_ITERATIONS};
    for (const gp_run_verdict *other = runs; other < runs + count; other++)
        if (gp_is_comparable(other, run) && other->verdict != GP_IMPOSSIBLE &&
            !gp_may_lack_credits(&other->prediction) &&
            gp_alike(&other->given, &run->given, FREE, GP_COUNT(FREE)))
            return other;
    return NULL;
}

/* `near` is the same run over a short cable, or NULL. It shows what the nodes can do, so the cable
 * is to blame only for the rest, and no cure of it gives more. */
static gp_status try_credits(const gp_parameter_sources *sources, const gp_run_verdict *near,
                             gp_run_verdict *run, gp_error *error)
{
    const bool are_nodes_slow = near && is_slower(near, near->healthy.value, GP_RUN_NOISE);
    run->has_short_run = near != NULL;
    if (are_nodes_slow)
        run->healthy.value *= near->measured / near->healthy.value;
    const bool falls_short =
        run->verdict == GP_UNEXPLAINED && is_slower(run, run->healthy.value, 2 * GP_RUN_NOISE);
    if (falls_short || is_slower(run, run->healthy.value, GP_NOTABLE_GAP))
        GP_TRY(gp_credits_try(sources, run, error));
    if (run->with_one_lane > 0 &&
        gp_speed_ratio(run->metric, run->with_one_lane, run->healthy.value) > 1)
        run->with_one_lane = run->healthy.value;
    return GP_OK;
}

/* Whether the adapters that share an uplink could as well have been under separate switches. */
static bool could_be_apart(const gp_prediction *prediction)
{
    const int end = prediction->cause.end;
    return prediction->cause.limit == GP_LIMIT_UPLINK &&
           prediction->system.work.pattern != GP_COLLECTIVE &&
           prediction->system.nodes[end].server.adapters <=
               gp_switch_count(&prediction->system, end);
}

/* A figure above the prediction may disprove what was assumed of the credits, the MTU or the choice
 * of adapters. The run is then explained as the set-up that the figure shows. */
static gp_status follow_figure(const gp_parameter_sources *sources, gp_run_verdict *run,
                               gp_error *error)
{
    const gp_settings *resolved = &run->prediction.system.settings;
    if (run->lacks_credits || !gp_beats_prediction(run))
        return GP_OK;
    if (run->prediction.system.work.pattern == GP_COLLECTIVE &&
        run->prediction.bottleneck != GP_BY_CREDITS) {
        GP_TRY(gp_infer_algorithm(sources, run, error));
        if (!gp_beats_prediction(run) || gp_settings_has(&run->inferred, GP_SET_ALGORITHM) ||
            gp_settings_has(&run->inferred, GP_SET_SHARP))
            return GP_OK;
    }
    gp_settings changes = gp_change_of(GP_SET_MTU, resolved->number[GP_SET_HCA_MTU]);
    if (run->prediction.bottleneck == GP_BY_CREDITS)
        changes = gp_credits_shown(sources, run);
    else if (could_be_apart(&run->prediction))
        changes = gp_change_of(GP_SET_SERVER_ADAPTERS_PER_SWITCH, 1);
    else if (gp_settings_given(resolved, GP_SET_MTU) || run->prediction.bottleneck != GP_BY_LINK)
        return GP_OK;
    const gp_settings shown = gp_changed(&run->given, &changes);
    gp_prediction prediction;
    const gp_status status = gp_predict(sources, &shown, 0, &prediction, error);
    if (status != GP_OK)
        return status == GP_INVALID ? GP_OK : status;
    const gp_estimate estimate = prediction.estimate[run->metric];
    if (gp_speed_ratio(run->metric, estimate.value, run->expected.value) < 1 + GP_RUN_NOISE ||
        (could_be_apart(&run->prediction) && gp_falls_short(run->metric, run->measured, estimate)))
        return GP_OK;
    run->inferred = changes;
    run->prediction = prediction;
    run->expected = estimate;
    gp_narrow_range(run->metric, gp_slow_end(run->metric, run->healthy), &run->expected);
    return GP_OK;
}

/* Lanes are seldom known, so credits lead even on a loose fit. But not if they need lanes that were
 * denied or are rare, while another cause gives the figure outright. */
static bool are_credits_outdone(const gp_run_verdict *run)
{
    const gp_settings *described = &run->prediction.system.settings;
    const double lanes = run->starved.number[GP_SET_VLS];
    const bool are_rare = lanes == GP_RARE_LANES;
    if (lanes == described->number[GP_SET_VLS] ||
        !(are_rare || gp_settings_given(described, GP_SET_VLS)))
        return false;
    const bool is_too_slow =
        gp_speed_ratio(run->metric, run->measured, run->causes[0].predicted) > 1 + 3 * GP_RUN_NOISE;
    for (size_t i = 1; i < run->cause_count; i++)
        if (gp_gives_figure(run, &run->causes[i]) && (are_rare || is_too_slow))
            return true;
    return false;
}

static gp_status find_causes(const gp_parameter_sources *sources, bool has_good_twin,
                             gp_run_verdict *run, gp_error *error)
{
    GP_TRY(follow_figure(sources, run, error));
    if (run->verdict != GP_UNEXPLAINED && !is_slower(run, run->expected.value, GP_SUSPICIOUS_GAP))
        return GP_OK;
    /* A cause other than credits must have enough of them for the figure. */
    gp_settings changes = run->lacks_credits ? (gp_settings){0} : run->inferred;
    if (run->lacks_credits && gp_beats_prediction(run))
        changes = gp_credits_shown(sources, run);
    const gp_settings set_up = gp_changed(&run->given, &changes);
    return gp_causes_find(sources, &set_up, has_good_twin, run, error);
}

gp_status gp_investigate(const gp_parameter_sources *sources, const gp_run_verdict *runs,
                         size_t count, gp_run_verdict *run, gp_error *error)
{
    if (run->verdict == GP_IMPOSSIBLE)
        return GP_OK;
    run->faster = good_run_beside(runs, count, run);
    const bool has_good_twin = run->faster && gp_is_twin(run->faster, run);
    if (has_good_twin)
        hold_to_twin(run->faster, run);
    /* Faults of an adapter or a link cannot account for a run that used neither. */
    if (run->source->flags & (GP_RUN_SOFTWARE_ROCE | GP_RUN_LOOPBACK | GP_RUN_SOCKETS))
        return GP_OK;
    if (gp_may_lack_credits(&run->prediction) && !gp_is_cleared(run, GP_FAULT_CREDITS))
        GP_TRY(try_credits(sources, short_run_beside(runs, count, run), run, error));
    GP_TRY(find_causes(sources, has_good_twin, run, error));
    if (run->lacks_credits && are_credits_outdone(run)) {
        run->lacks_credits = false;
        run->inferred = (gp_settings){0};
        run->with_one_lane = 0;
        run->cause_count = 0;
        GP_TRY(find_causes(sources, has_good_twin, run, error));
    }
    const bool has_other_cause = run->cause_count > 0;
    /* An overflow is a fault even where the model expects it. */
    const bool shows_overflow = run->prediction.losses.overflowed > 0 &&
                                is_slower(run, run->healthy.value, 2 * GP_RUN_NOISE);
    if (run->verdict == GP_UNEXPLAINED || shows_overflow)
        GP_TRY(gp_loss_try(sources, run, error));
    const bool has_cause = has_other_cause || run->differs_from ||
                           (run->cause_count && gp_is_prone_to_loss(&run->prediction));
    if (run->lacks_credits || run->overflows || (run->verdict == GP_UNEXPLAINED && has_cause))
        run->verdict = GP_EXPLAINED;
    return GP_OK;
}
