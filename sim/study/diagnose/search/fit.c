#include "sim/study/diagnose/search/fit.h"

#include <math.h>

/* Misfits are logarithms of measured over predicted speed. A fault fits within its prediction's own
 * range, but that is held between these two: a range that is wide because a core's speed is
 * unknown would fit any figure at all. A doubt that the set-up's own range covers has no cap. */
#define LEAST_TOLERANCE 0.04
#define MOST_TOLERANCE 0.12
/* The range of a collective is so wide already that even such a doubt has this cap. */
#define COLLECTIVE_TOLERANCE 0.35

double gp_cause_weight(double odds, double misfit)
{
    return odds / (1 + pow(misfit / GP_TYPICAL_MISFIT, 2));
}

double gp_measured_bps(const gp_run_verdict *run)
{
    const gp_estimate *estimates = run->prediction.estimate;
    return run->measured * estimates[GP_GOODPUT].value / estimates[run->metric].value;
}

/* Closed-form bounds rule most faults out, at no cost in simulation. */
static bool could_fit(const gp_fault_search *search, const gp_fault *fault,
                      const gp_settings *faulty)
{
    const gp_run_verdict *run = search->run;
    const gp_prediction *sound = &run->prediction;
    const gp_what_if limits = gp_what_if_bounds(search->context->tried, faulty);
    if (!limits.exists || (!limits.are_ports_sold && gp_ports_are_sold(&sound->system)))
        return false;
    if (run->metric == GP_LATENCY ||
        (fault->is_guessed && sound->system.work.pattern != GP_COLLECTIVE))
        return true;
    const double slack = gp_least_limit_bps(&sound->bounds) / sound->estimate[GP_GOODPUT].value;
    const double room = limits.least_limit_bps / gp_measured_bps(run);
    /* A run that waits on its window can fall furthest below its bound, and a fabric has none. */
    const bool may_wait = limits.window_bps < 3 * gp_measured_bps(run) ||
                          fault->kind == GP_FAULT_FABRIC || fault->kind == GP_FAULT_SOFTWARE;
    if (fault->is_guessed)
        return room > exp(-COLLECTIVE_TOLERANCE) && room < 2 * slack;
    return room > exp(-MOST_TOLERANCE) && (may_wait || room < 1.5 * slack);
}

static double tolerance_of(const gp_run_verdict *run, const gp_likely_cause *cause,
                           gp_estimate estimate, double misfit)
{
    const gp_metric metric = run->metric;
    const double edge = misfit < 0 ? gp_slow_end(metric, estimate) : gp_fast_end(metric, estimate);
    const bool is_doubt = run->needs_bad_guess && cause->fault->is_hardware &&
                          !gp_settings_given(&run->prediction.system.settings, cause->setting);
    const double doubt =
        run->prediction.system.work.pattern == GP_COLLECTIVE ? COLLECTIVE_TOLERANCE : INFINITY;
    return fmin(fmax(fabs(log(edge / estimate.value)) + GP_TYPICAL_MISFIT, LEAST_TOLERANCE),
                is_doubt || cause->fault->is_guessed ? doubt : MOST_TOLERANCE);
}

/* Chipsets differ, so a run may fall further below a slot's limit than a fit allows. It is as far
 * as a run on that slot could fall and still pass. */
static bool is_near_slot(const gp_run_verdict *run, const gp_what_if *answer, double misfit)
{
    return answer->bottleneck == GP_BY_PCIE && run->metric != GP_LATENCY &&
           run->prediction.system.work.pattern != GP_COLLECTIVE && misfit < 0 &&
           misfit >= log(1 - GP_MOST_SLOT_SHORTFALL);
}

gp_status gp_fit_fault(const gp_fault_search *search, const gp_settings *faulty,
                       gp_likely_cause *cause, gp_error *error)
{
    const gp_run_verdict *run = search->run;
    const double odds = cause->weight;
    cause->weight = 0;
    gp_what_if answer = {0};
    if (could_fit(search, cause->fault, faulty))
        GP_TRY(gp_what_if_predict(search->context->tried, faulty, &answer, error));
    if (!answer.exists)
        return GP_OK;

    const gp_estimate estimate = answer.estimate[run->metric];
    const double misfit = log(gp_speed_ratio(run->metric, run->measured, estimate.value));
    const double sound = gp_beats_prediction(run) ? run->healthy.value : run->expected.value;
    cause->predicted = estimate.value;
    cause->is_loose = fabs(misfit) > tolerance_of(run, cause, estimate, misfit);
    /* It must also account for most of the shortfall, or a harmless change would "fit". */
    if (fabs(misfit) >= fabs(log(run->measured / sound)) / 2 ||
        (cause->is_loose &&
         !(cause->fault->setting == GP_SET_PCIE && is_near_slot(run, &answer, misfit))))
        return GP_OK;
    GP_TRY(gp_agreement_with(search->context, &search->further, faulty,
                             gp_reach_of_fault(cause->fault), &cause->agreement, error));
    /* A rough prediction forgives a misfit, but gains less by an exact fit. */
    const bool is_rough =
        cause->fault->is_guessed || run->prediction.system.work.pattern == GP_COLLECTIVE;
    const double sharpness = is_rough ? GP_TYPICAL_MISFIT / gp_misfit_scale(estimate) : 1;
    cause->weight = gp_cause_weight(odds * sharpness, misfit * sharpness) * cause->agreement;
    return GP_OK;
}
