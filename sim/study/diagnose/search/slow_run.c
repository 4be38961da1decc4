#include "sim/study/diagnose/search/slow_run.h"

#include "sim/study/diagnose/search/agreement.h"
#include "sim/study/diagnose/search/any_rate.h"
#include "sim/study/diagnose/search/credit_faults.h"
#include "sim/study/diagnose/search/fast_run.h"
#include "sim/study/diagnose/search/loss_faults.h"
#include "sim/study/diagnose/search/rank.h"
#include "sim/study/predict/predict.h"
#include "sim/study/whatif/override.h"

/* Guessed: credits do not lead if the other figures agree so many times better with another cause.
 */
#define CLEARLY_BETTER 5.0

static bool is_slower(const gp_run_verdict *run, double than, double margin)
{
    return gp_speed_ratio(run->metric, run->measured, than) < 1 - margin;
}

/* The fastest sound run that is clearly faster than this one: a twin, if there is one. */
static const gp_run_verdict *good_run_beside(const gp_run_context *context,
                                             const gp_run_verdict *run)
{
    const gp_run_verdict *best = NULL;
    bool best_is_twin = false;
    GP_EACH_NEAR_RUN (other, context) {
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
static const gp_run_verdict *short_run_beside(const gp_run_context *context,
                                              const gp_run_verdict *run)
{
    static const gp_setting FREE[] = {GP_SET_CABLE, GP_SET_SWITCHES, GP_SET_VLS, GP_SET_ITERATIONS};
    GP_EACH_NEAR_RUN (other, context)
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

static gp_status are_credits_refuted(const gp_run_context *context, gp_run_verdict *run,
                                     bool *are_refuted, gp_error *error)
{
    const gp_settings sound = gp_pinned(&run->given, &run->prediction.system);
    const gp_settings starved = gp_changed(&sound, &run->inferred);
    gp_further_figures further;
    double agreement;
    GP_TRY(gp_further_figures_of(context, run, &sound, &further, error));
    GP_TRY(gp_agreement_with(context, &further, &starved, GP_EVERY_RUN, &agreement, error));
    *are_refuted = agreement == 0 || are_credits_outdone(run) ||
                   (run->cause_count > 1 && !run->causes[1].is_loose &&
                    run->causes[1].agreement > CLEARLY_BETTER * agreement);
    return GP_OK;
}

static gp_status find_causes(const gp_run_context *context, gp_run_verdict *run, gp_error *error)
{
    GP_TRY(follow_figure(context->sources, run, error));
    if (run->verdict != GP_UNEXPLAINED &&
        (run->observed.shown_count || !is_slower(run, run->expected.value, GP_SUSPICIOUS_GAP)))
        return GP_OK;
    /* A cause other than credits must have enough of them for the figure. */
    gp_settings changes = run->lacks_credits ? (gp_settings){0} : run->inferred;
    if (run->lacks_credits && gp_beats_prediction(run))
        changes = gp_credits_shown(context->sources, run);
    const gp_settings set_up = gp_changed(&run->given, &changes);
    return gp_causes_find(context, &set_up, run, error);
}

static gp_status find_modelled_causes(const gp_run_context *context, gp_run_verdict *run,
                                      gp_error *error)
{
    if (gp_may_lack_credits(&run->prediction) && !gp_is_cleared(run, GP_FAULT_CREDITS))
        GP_TRY(try_credits(context->sources, short_run_beside(context, run), run, error));
    GP_TRY(find_causes(context, run, error));
    bool are_refuted = false;
    if (run->lacks_credits)
        GP_TRY(are_credits_refuted(context, run, &are_refuted, error));
    if (!are_refuted)
        return GP_OK;
    run->lacks_credits = false;
    run->inferred = (gp_settings){0};
    run->with_one_lane = 0;
    run->cause_count = run->fitting_kinds = 0;
    return find_causes(context, run, error);
}

/* Beside a cause that is shown, a fit is of use only if it says more of that one. */
static bool refines_shown(const gp_run_verdict *run, const gp_likely_cause *cause)
{
    const gp_shown_cause *difference = gp_observed_by(&run->observed, GP_SHOWN_BY_DIFFERENCE);
    const gp_fault_kind kind = cause->fault->kind;
    if (cause == run->causes && (run->lacks_credits || run->overflows))
        return true;
    if (difference && difference->kind == GP_FAULT_RATE_LIMIT) /* rdma_cm sets all three */
        return kind == GP_FAULT_RATE_LIMIT || kind == GP_FAULT_MTU || kind == GP_FAULT_WINDOW;
    return difference && difference->kind == GP_FAULT_GPU_PATH && cause->fault->is_guessed;
}

/* A cause that only comes near yields to any other. */
static void keep_first_causes(gp_run_verdict *run)
{
    const bool is_shown = gp_is_accounted_for(run);
    const bool has_other = run->verdict != GP_UNEXPLAINED || run->lacks_credits ||
                           run->observed.suggested_kinds & GP_KIND_BIT(GP_FAULT_LOSS);
    size_t kept = 0;
    for (size_t i = 0; i < run->cause_count && kept < GP_MAX_FITTING; i++) {
        const gp_likely_cause *cause = &run->causes[i];
        if (is_shown ? refines_shown(run, cause) : !(cause->is_loose && has_other))
            run->causes[kept++] = *cause;
    }
    run->cause_count = kept;
}

gp_status gp_investigate(const gp_run_context *context, gp_run_verdict *run, gp_error *error)
{
    if (run->verdict == GP_IMPOSSIBLE)
        return GP_OK;
    run->faster = good_run_beside(context, run);
    if (run->faster && gp_is_twin(run->faster, run))
        hold_to_twin(run->faster, run);
    /* Faults of an adapter or a link cannot account for a run that used neither. */
    if (!gp_used_network(run))
        return GP_OK;
    GP_TRY(find_modelled_causes(context, run, error));
    /* An overflow is a fault even where the model expects it. */
    const bool shows_overflow = run->prediction.losses.overflowed > 0 &&
                                is_slower(run, run->healthy.value, 2 * GP_RUN_NOISE);
    const bool is_slow = run->verdict == GP_UNEXPLAINED;
    if ((is_slow || shows_overflow) && gp_is_prone_to_loss(&run->prediction))
        GP_TRY(gp_loss_try(context->sources, run, error));
    bool has_cause = gp_is_accounted_for(run);
    for (size_t i = 0; i < run->cause_count; i++)
        has_cause |= !run->causes[i].is_loose;
    if (is_slow && !gp_is_accounted_for(run)) {
        gp_add_long_cable_cause(context, run);
        gp_add_any_rate_causes(run);
    }
    keep_first_causes(run);
    if (run->lacks_credits || run->overflows || (is_slow && has_cause))
        run->verdict = GP_EXPLAINED;
    return GP_OK;
}
