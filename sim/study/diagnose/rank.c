#include "sim/study/diagnose/rank.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "sim/study/predict/predict.h"
#include "sim/study/whatif/override.h"

/* Misfits are logarithms of measured over predicted speed. A fault fits within its prediction's own
 * range, but that is held between these two: a range that is wide because a core's speed is
 * unknown would fit any figure at all. A doubt that the set-up's own range covers has no cap. */
#define LEAST_TOLERANCE 0.04
#define MOST_TOLERANCE 0.12
/* The range of a collective is so wide already that even such a doubt has this cap. */
#define COLLECTIVE_TOLERANCE 0.35
/* The misfit that halves a cause's weight: about the repeatability of a benchmark. */
#define TYPICAL_MISFIT 0.02
/* Guessed odds: of a hardware fault when another run was fine, and of each further value of a
 * setting that is already listed, since one command settles them all. */
#define SPARED_HARDWARE 0.3
#define SAME_SETTING_AGAIN 0.4

typedef struct search {
    const gp_parameter_sources *sources;
    const gp_run_verdict *run;
    gp_settings pinned;
} search;

double gp_cause_weight(double odds, double misfit)
{
    return odds / (1 + pow(misfit / TYPICAL_MISFIT, 2));
}

/* Closed-form bounds rule most faults out, at no cost in simulation. */
static bool could_fit(const search *job, const gp_fault *fault, const gp_settings *faulty)
{
    const gp_run_verdict *run = job->run;
    const gp_estimate *estimates = run->prediction.estimate;
    gp_system system;
    if (gp_system_resolve(job->sources, faulty, &system, NULL, NULL) != GP_OK ||
        (!gp_ports_are_sold(&system) && gp_ports_are_sold(&run->prediction.system)))
        return false;
    if (run->metric == GP_LATENCY || (fault->is_guessed && system.work.pattern != GP_COLLECTIVE))
        return true;
    const gp_bounds bounds = gp_bounds_of(&system);
    const double measured_bps =
        run->measured * estimates[GP_GOODPUT].value / estimates[run->metric].value;
    const double slack = gp_least_limit_bps(&run->prediction.bounds) / estimates[GP_GOODPUT].value;
    const double room = gp_least_limit_bps(&bounds) / measured_bps;
    /* A run that waits on its window can fall furthest below its bound, and a fabric has none. */
    const bool may_wait = bounds.limit_bps[GP_LIMIT_WINDOW] < 3 * measured_bps ||
                          fault->kind == GP_FAULT_FABRIC || fault->kind == GP_FAULT_SOFTWARE;
    if (fault->is_guessed)
        return room > exp(-COLLECTIVE_TOLERANCE) && room < 2 * slack;
    return room > exp(-MOST_TOLERANCE) && (may_wait || room < 1.5 * slack);
}

/* Its weight becomes 0 unless it fits. */
static gp_status try_fault_on(const search *job, const gp_settings *healthy, gp_likely_cause *cause,
                              gp_error *error)
{
    const gp_run_verdict *run = job->run;
    const gp_metric metric = run->metric;
    const double odds = cause->weight;
    cause->weight = 0;
    gp_settings faulty = *healthy;
    GP_TRY(gp_cause_apply(cause, &run->prediction.system, &faulty, error));
    if (!could_fit(job, cause->fault, &faulty))
        return GP_OK;
    gp_prediction prediction;
    GP_TRY(gp_predict(job->sources, &faulty, 0, &prediction, error));

    const gp_estimate estimate = prediction.estimate[metric];
    const double misfit = log(gp_speed_ratio(metric, run->measured, estimate.value));
    const double edge = misfit < 0 ? gp_slow_end(metric, estimate) : gp_fast_end(metric, estimate);
    const bool is_doubt = run->needs_bad_guess && cause->fault->is_hardware &&
                          !gp_settings_given(&run->prediction.system.settings, cause->setting);
    const double doubt =
        run->prediction.system.work.pattern == GP_COLLECTIVE ? COLLECTIVE_TOLERANCE : INFINITY;
    const double tolerance =
        fmin(fmax(fabs(log(edge / estimate.value)) + TYPICAL_MISFIT, LEAST_TOLERANCE),
             is_doubt || cause->fault->is_guessed ? doubt : MOST_TOLERANCE);
    const double sound = gp_beats_prediction(run) ? run->healthy.value : run->expected.value;
    const double shortfall = fabs(log(run->measured / sound));
    cause->predicted = estimate.value;
    /* It must also account for most of the shortfall, or a harmless change would "fit". */
    if (fabs(misfit) <= tolerance && fabs(misfit) < shortfall / 2)
        cause->weight = gp_cause_weight(odds, misfit);
    return GP_OK;
}

/* An older slot may be a link that trained low, or an older server: then an assumed host goes with
 * it, as it does in `predict`. The better fit stands. */
static gp_status try_fault(const search *job, gp_likely_cause *cause, gp_error *error)
{
    gp_likely_cause other = *cause;
    GP_TRY(try_fault_on(job, &job->pinned, cause, error));
    if (cause->fault->setting != GP_SET_PCIE ||
        job->run->prediction.system.work.pattern == GP_COLLECTIVE ||
        gp_settings_given(&job->run->prediction.system.settings, GP_SET_HOST))
        return GP_OK;
    gp_settings older = job->pinned;
    gp_settings_unset(&older, GP_SET_HOST);
    GP_TRY(try_fault_on(job, &older, &other, error));
    if (other.weight > cause->weight)
        *cause = other;
    return GP_OK;
}

static int by_weight(const void *a, const void *b)
{
    const gp_likely_cause *first = a, *second = b;
    if (first->weight != second->weight)
        return first->weight < second->weight ? 1 : -1;
    if (first->setting != second->setting)
        return first->setting < second->setting ? -1 : 1;
    return strcmp(second->value, first->value);
}

/* Puts them in order. The far end alone adds nothing to a likelier cause at both ends. */
static void rank(gp_likely_cause *causes, size_t count)
{
    qsort(causes, count, sizeof *causes, by_weight);
    for (const gp_likely_cause *first = causes; first < causes + count; first++) {
        for (gp_likely_cause *later = causes + count - 1; later > first; later--) {
            const bool repeats =
                later->setting >= GP_SET_PEER && !strcmp(first->value, later->value);
            if (first->fault == later->fault && first->weight > 0)
                later->weight *= repeats ? 0 : SAME_SETTING_AGAIN;
        }
    }
    qsort(causes, count, sizeof *causes, by_weight);
}

gp_status gp_causes_find(const gp_parameter_sources *sources, const gp_settings *set_up,
                         bool has_good_twin, gp_run_verdict *run, gp_error *error)
{
    const gp_system *system = &run->prediction.system;
    const search job = {sources, run, gp_pinned(set_up, system)};
    const bool skips_path_record = strcasecmp(gp_run_label(run->source, "rdma-cm"), "no") == 0;
    gp_likely_cause causes[GP_MAX_CAUSES];
    const size_t listed = gp_causes_list(&run->given, system, skips_path_record, causes);
    size_t count = 0;
    for (size_t i = 0; i < listed; i++)
        if (!gp_is_cleared(run, gp_cause_kind(&causes[i], system)) &&
            !(run->has_faster_on_path && causes[i].fault->is_hardware))
            causes[count++] = causes[i];

    gp_status status = GP_OK;
#pragma omp parallel for schedule(dynamic)
    for (size_t i = 0; i < count; i++) {
        gp_error own;
        if (try_fault(&job, &causes[i], &own) == GP_FAILED) {
#pragma omp critical(gp_causes_failure)
            status = GP_FAIL(error, "%s", own.message);
        }
        if (has_good_twin && causes[i].fault->is_hardware)
            causes[i].weight *= SPARED_HARDWARE;
    }
    GP_TRY(status);

    rank(causes, count);
    uint64_t tried = 0, fitting = 0;
    for (const gp_likely_cause *cause = causes; cause < causes + count; cause++) {
        *(cause->weight > 0 ? &fitting : &tried) |= UINT64_C(1) << (cause->fault - gp_faults);
        const bool is_named = /* by the lack of credits */
            run->lacks_credits &&
            strcmp(gp_settings_text(&run->inferred, cause->setting).text, cause->value) == 0;
        if (cause->weight > 0 && !is_named)
            run->causes[run->cause_count++] = *cause;
    }
    run->ruled_out = tried & ~fitting;
    return GP_OK;
}
