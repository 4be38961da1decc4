#include "sim/study/diagnose/rank.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "sim/study/diagnose/fault_table.h"
#include "sim/study/predict/predict.h"
#include "sim/study/whatif/override.h"

/* Misfits are logarithms of measured over predicted speed. A fault fits within its prediction's own
 * range, but that is held between these two: a range that is wide because a core's speed is
 * unknown would fit any figure at all. A doubt that the set-up's own range covers has no cap. */
#define LEAST_TOLERANCE 0.04
#define MOST_TOLERANCE 0.12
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

typedef struct trial {
    const gp_fault *fault;
    double predicted, weight; /* the weight is 0 unless it fits */
} trial;

double gp_cause_weight(double prior, double misfit)
{
    return prior / (1 + pow(misfit / TYPICAL_MISFIT, 2));
}

/* Closed-form bounds rule most faults out, at no cost in simulation. */
static bool could_fit(const search *job, const gp_settings *faulty)
{
    const gp_run_verdict *run = job->run;
    const gp_estimate *estimates = run->prediction.estimate;
    gp_system system;
    gp_error impossible;
    if (gp_system_resolve(job->sources, faulty, &system, NULL, &impossible) != GP_OK)
        return false;
    if (run->metric == GP_LATENCY)
        return true;
    const gp_bounds bounds = gp_bounds_of(&system);
    const double measured_bps =
        run->measured * estimates[GP_GOODPUT].value / estimates[run->metric].value;
    const double slack = gp_least_limit_bps(&run->prediction.bounds) / estimates[GP_GOODPUT].value;
    const double room = gp_least_limit_bps(&bounds) / measured_bps;
    /* A run that waits on its window can fall furthest below its bound. */
    const bool may_wait = bounds.limit_bps[GP_LIMIT_WINDOW] < 3 * measured_bps;
    return room > exp(-MOST_TOLERANCE) && (may_wait || room < 1.5 * slack);
}

static gp_status try_fault_on(const search *job, const gp_settings *healthy, trial *result,
                              gp_error *error)
{
    const gp_run_verdict *run = job->run;
    const gp_metric metric = run->metric;
    gp_settings faulty = *healthy;
    GP_TRY(gp_settings_parse(&faulty, result->fault->setting, result->fault->value, GP_FROM_FLAG,
                             error));
    if (!could_fit(job, &faulty))
        return GP_OK;
    gp_prediction prediction;
    GP_TRY(gp_predict(job->sources, &faulty, 0, &prediction, error));

    const gp_estimate estimate = prediction.estimate[metric];
    const double misfit = log(gp_speed_ratio(metric, run->measured, estimate.value));
    const double edge = misfit < 0 ? gp_slow_end(metric, estimate) : gp_fast_end(metric, estimate);
    const bool is_doubt =
        run->needs_bad_guess &&
        !gp_settings_given(&run->prediction.system.settings, result->fault->setting);
    const double tolerance =
        fmin(fmax(fabs(log(edge / estimate.value)) + TYPICAL_MISFIT, LEAST_TOLERANCE),
             is_doubt ? INFINITY : MOST_TOLERANCE);
    const double shortfall = fabs(log(run->measured / run->prediction.estimate[metric].value));
    result->predicted = estimate.value;
    /* It must also account for most of the shortfall, or a harmless change would "fit". */
    if (fabs(misfit) <= tolerance && fabs(misfit) < shortfall / 2)
        result->weight = gp_cause_weight(result->fault->prior, misfit);
    return GP_OK;
}

/* An older slot may be a link that trained low, or an older server: then an assumed host goes with
 * it, as it does in `predict`. The better fit stands. */
static gp_status try_fault(const search *job, trial *result, gp_error *error)
{
    const gp_setting setting = result->fault->setting;
    GP_TRY(try_fault_on(job, &job->pinned, result, error));
    if (gp_setting_at(setting, GP_NEAR) != GP_SET_PCIE ||
        gp_settings_given(&job->run->prediction.system.settings, GP_SET_HOST))
        return GP_OK;
    gp_settings older = job->pinned;
    gp_settings_unset(&older, GP_SET_HOST);
    trial other = {.fault = result->fault};
    GP_TRY(try_fault_on(job, &older, &other, error));
    if (other.weight > result->weight)
        *result = other;
    return GP_OK;
}

static int by_weight(const void *a, const void *b)
{
    const trial *first = a, *second = b;
    if (first->weight != second->weight)
        return first->weight < second->weight ? 1 : -1;
    return first->fault < second->fault ? -1 : 1;
}

static bool is_same_check(const gp_fault *a, const gp_fault *b)
{
    return gp_setting_at(a->setting, GP_NEAR) == gp_setting_at(b->setting, GP_NEAR);
}

/* Puts them in order. The far end alone adds nothing to a likelier cause of both ends. */
static void rank(trial *trials, size_t count)
{
    qsort(trials, count, sizeof *trials, by_weight);
    for (size_t i = 0; i < count; i++) {
        for (size_t j = i + 1; j < count && trials[i].weight > 0; j++) {
            const gp_fault *first = trials[i].fault, *later = trials[j].fault;
            const bool repeats =
                later->setting >= GP_SET_PEER && !strcmp(first->value, later->value);
            if (is_same_check(first, later))
                trials[j].weight *= repeats ? 0 : SAME_SETTING_AGAIN;
        }
    }
    qsort(trials, count, sizeof *trials, by_weight);
}

static gp_text misfits(const trial *trials, size_t count)
{
    gp_text list = {""};
    for (gp_setting setting = 0; setting < GP_SET_PEER; setting++) {
        bool was_tried = false, fits = false;
        for (size_t i = 0; i < count; i++) {
            const bool is_ours = gp_setting_at(trials[i].fault->setting, GP_NEAR) == setting;
            was_tried |= is_ours;
            fits |= is_ours && trials[i].weight > 0;
        }
        if (was_tried && !fits)
            list = gp_text_of("%s%s%s", list.text, *list.text ? ", " : "", gp_fault_title(setting));
    }
    return list;
}

gp_status gp_causes_find(const gp_parameter_sources *sources, bool has_good_twin,
                         gp_run_verdict *run, gp_text *ruled_out, gp_error *error)
{
    const gp_system *system = &run->prediction.system;
    const gp_settings set_up = run->lacks_credits ? run->given : gp_inferred_set_up(run);
    const search job = {sources, run, gp_pinned(&set_up, system)};
    gp_faults faults;
    gp_faults_list(&run->given, system, run->skips_path_record, &faults);

    trial trials[GP_MAX_FAULTS];
    gp_status status = GP_OK;
#pragma omp parallel for schedule(dynamic)
    for (size_t i = 0; i < faults.count; i++) {
        gp_error own;
        trials[i] = (trial){.fault = &faults.items[i]};
        if (try_fault(&job, &trials[i], &own) == GP_FAILED) {
#pragma omp critical(gp_causes_failure)
            status = GP_FAIL(error, "%s", own.message);
        }
        if (has_good_twin && faults.items[i].is_hardware)
            trials[i].weight *= SPARED_HARDWARE;
    }
    GP_TRY(status);

    *ruled_out = misfits(trials, faults.count);
    rank(trials, faults.count);
    for (size_t i = 0; i < faults.count && run->cause_count < GP_MAX_CAUSES && trials[i].weight > 0;
         i++) {
        const gp_fault *fault = trials[i].fault;
        if (run->lacks_credits &&
            strcmp(gp_settings_text(&run->inferred, fault->setting).text, fault->value) == 0)
            continue; /* the first cause names it */
        run->causes[run->cause_count++] = (gp_likely_cause){
            .setting = fault->setting,
            .value = gp_text_of("%s", fault->value),
            .question = gp_fault_question(system, fault),
            .check = gp_fault_check(system, fault),
            .predicted = trials[i].predicted,
            .weight = trials[i].weight,
        };
    }
    return GP_OK;
}
