#include "sim/study/diagnose/search/loss_faults.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "sim/study/diagnose/search/fit.h"
#include "sim/study/sweep/list.h"
#include "sim/study/tune/headroom.h"

/* Beyond the most, a queue pair soon runs out of retries. */
#define LEAST_LOSS 1e-9
#define MOST_LOSS 0.1

enum { HALVINGS = 12, MOST_SIMULATIONS = 3 };

bool gp_is_prone_to_loss(const gp_prediction *prediction)
{
    return gp_may_overflow(prediction) || gp_cable_loses(&prediction->system.loss) ||
           (prediction->system.protocol != GP_INFINIBAND && gp_cable_matters(prediction));
}

/* By the closed form, to two figures. */
static double loss_that_leaves(const gp_parameter_sources *sources, gp_settings set_up,
                               double goodput_bps)
{
    double least = LEAST_LOSS, most = MOST_LOSS;
    for (int i = 0; i < HALVINGS; i++) {
        const double share = sqrt(least * most);
        gp_prediction bound;
        gp_settings_put(&set_up, GP_SET_LOSS, share, GP_FROM_FLAG);
        const bool is_faster = gp_resolve_bounds(sources, &set_up, &bound) &&
                               gp_least_limit_bps(&bound.bounds) > goodput_bps;
        *(is_faster ? &least : &most) = share;
    }
    return gp_round_to_figures(most, 2);
}

/* The closed form proposes a share, and is asked again for as much as the simulator differed. The
 * cause keeps a prediction of 0 if none comes near the figure. */
static gp_status fit_loss(const gp_parameter_sources *sources, const gp_settings *set_up,
                          const gp_run_verdict *run, gp_likely_cause *cause, gp_error *error)
{
    double wanted_bps = gp_measured_bps(run);
    double least_misfit = GP_NOTABLE_GAP;
    for (int i = 0; i < MOST_SIMULATIONS && least_misfit > GP_RUN_NOISE; i++) {
        const double share = loss_that_leaves(sources, *set_up, wanted_bps);
        gp_sweep_result result;
        GP_TRY(gp_sweep_along(sources, GP_VALUES_ONLY, set_up, GP_SET_LOSS, &share, 1, &result,
                              error));
        const double predicted = result.estimate[run->metric].value;
        if (isnan(predicted))
            break;
        if (fabs(predicted / run->measured - 1) < least_misfit) {
            least_misfit = fabs(predicted / run->measured - 1);
            cause->predicted = predicted;
            snprintf(cause->value, sizeof cause->value, "%g", share);
        }
        wanted_bps *= run->measured / predicted;
    }
    return GP_OK;
}

/* How many causes there are, up to the last that gives the figure outright; but one place is left.
 */
static size_t count_outright(const gp_run_verdict *run)
{
    size_t count = run->cause_count < GP_MAX_FITTING ? run->cause_count : GP_MAX_FITTING - 1;
    while (count > 0 && !gp_gives_figure(run, &run->causes[count - 1]))
        count--;
    return count;
}

gp_status gp_loss_try(const gp_parameter_sources *sources, gp_run_verdict *run, gp_error *error)
{
    const gp_prediction *prediction = &run->prediction;
    if (gp_lacks_headroom(prediction))
        run->headroom = gp_headroom_study_of(sources, &run->given, prediction);
    const size_t outright = count_outright(run);
    if (prediction->system.work.pattern == GP_COLLECTIVE && !gp_is_prone_to_loss(prediction))
        return GP_OK;
    if (run->metric == GP_LATENCY || prediction->system.framing.transport != GP_RC ||
        gp_is_cleared(run, GP_FAULT_LOSS) ||
        ((outright || run->lacks_credits) && !gp_is_prone_to_loss(prediction)))
        return GP_OK;
    const bool may_overflow = gp_may_overflow(prediction);
    const gp_settings described = gp_inferred_set_up(run);
    const gp_settings lossless = gp_lossless_changes(sources, &described, prediction);
    gp_settings set_up = gp_changed(&described, &lossless);
    gp_settings_unset(&set_up, GP_SET_LOSS_SPACING);
    gp_likely_cause cause = {.fault = gp_fault_of(!may_overflow ? GP_SET_LOSS
                                                  : prediction->system.congestion.has_pfc
                                                      ? GP_SET_PFC_HEADROOM
                                                      : GP_SET_PFC,
                                                  GP_FAULT_LOSS),
                             .setting = GP_SET_LOSS,
                             .weight = may_overflow ? GP_COMMON : GP_RARE};
    GP_TRY(fit_loss(sources, &set_up, run, &cause, error));
    if (cause.predicted == 0)
        return GP_OK;
    run->fitting_loss = strtod(cause.value, NULL);
    if (!gp_is_prone_to_loss(prediction) || run->observed.shown_kinds & GP_KIND_BIT(GP_FAULT_LOSS))
        return GP_OK;
    const size_t place = !may_overflow ? (size_t)fmin((double)run->cause_count, GP_MAX_FITTING - 1)
                         : prediction->losses.overflowed > 0 ? 0
                                                             : outright;
    gp_run_add_cause(run, place, cause);
    run->overflows = may_overflow && place == 0;
    return GP_OK;
}
