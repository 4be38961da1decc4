#include "sim/study/diagnose/search/rank.h"

#include <stdlib.h>
#include <string.h>

#include "sim/study/diagnose/search/any_rate.h"
#include "sim/study/diagnose/search/two_faults.h"

/* Guessed odds: of a hardware fault when a like run was fine, or a run on some of the same ports
 * filled them; of a fault that a finding suggests; and of each further value of a setting that is
 * already listed, since one command settles them all, the more so if it is of the same kind. */
#define SPARED_HARDWARE 0.3
#define PARTLY_CLEARED 0.1
#define SUGGESTED 5.0
#define SAME_SETTING_AGAIN 0.4
#define SAME_KIND_AGAIN 0.05
/* A cause that the other figures agree with so much less than with the first is dropped. */
#define LEAST_AGREEMENT 0.01

/* An older slot may be a link that trained low, or an older server: then an assumed host goes with
 * it, as it does in `predict`. The better fit stands. */
static gp_status try_fault(const gp_fault_search *search, gp_likely_cause *cause, gp_error *error)
{
    const gp_system *system = &search->run->prediction.system;
    gp_likely_cause other = *cause;
    gp_settings faulty = search->further.sound;
    if (gp_cause_apply(cause, system, &faulty, NULL) != GP_OK) {
        cause->weight = 0;
        return GP_OK;
    }
    GP_TRY(gp_fit_fault(search, &faulty, cause, error));
    if (cause->fault->setting != GP_SET_PCIE || system->work.pattern == GP_COLLECTIVE ||
        gp_settings_given(&system->settings, GP_SET_HOST))
        return GP_OK;
    gp_settings_unset(&faulty, GP_SET_HOST);
    GP_TRY(gp_fit_fault(search, &faulty, &other, error));
    if (other.weight > cause->weight)
        *cause = other;
    return GP_OK;
}

static gp_status try_faults(const gp_fault_search *search, gp_likely_cause *causes, size_t count,
                            gp_error *error)
{
    gp_status status = GP_OK;
#pragma omp parallel for schedule(dynamic)
    for (size_t i = 0; i < count; i++) {
        gp_error own;
        if (try_fault(search, &causes[i], &own) != GP_OK) {
#pragma omp critical(gp_causes_failure)
            status = GP_FAIL(error, "%s", own.message);
        }
    }
    return status;
}

static int by_weight(const void *a, const void *b)
{
    const gp_likely_cause *first = a, *second = b;
    const bool is_close = first->weight > 0 && !first->is_loose;
    if (is_close != (second->weight > 0 && !second->is_loose))
        return is_close ? -1 : 1;
    if (first->weight != second->weight)
        return first->weight < second->weight ? 1 : -1;
    if (first->setting != second->setting)
        return first->setting < second->setting ? -1 : 1;
    return strcmp(second->value, first->value);
}

/* The far end alone adds nothing to a likelier cause at both ends. A loose fit, and a link beyond
 * the one that was read, are offered only for want of a better cause. */
static void rank(const gp_system *system, gp_likely_cause *causes, size_t count)
{
    qsort(causes, count, sizeof *causes, by_weight);
    for (gp_likely_cause *later = causes + count; later-- > causes + 1;) {
        if (later->is_loose || later->is_beyond_port ||
            later->agreement < LEAST_AGREEMENT * causes->agreement)
            later->weight = 0;
        for (const gp_likely_cause *first = causes; first < later; first++) {
            const bool repeats =
                later->setting >= GP_SET_PEER && !strcmp(first->value, later->value);
            if (first->fault == later->fault && first->weight > 0)
                later->weight *= repeats ? 0
                                 : gp_cause_kind(first, system) == gp_cause_kind(later, system)
                                     ? SAME_KIND_AGAIN
                                     : SAME_SETTING_AGAIN;
        }
    }
    qsort(causes, count, sizeof *causes, by_weight);
}

/* 0 for a fault that the evidence rules out. */
static double odds_by_evidence(const gp_run_verdict *run, const gp_likely_cause *cause)
{
    const gp_fault_kind kind = gp_cause_kind(cause, &run->prediction.system);
    const double odds = run->observed.suggested_kinds & GP_KIND_BIT(kind) ? SUGGESTED : 1;
    if (gp_is_cleared(run, kind) || (kind == GP_FAULT_NUMA && !gp_may_be_numa(run)))
        return 0;
    if (!cause->fault->is_hardware || run->faster_card)
        return odds;
    if (run->has_faster_on_path)
        return 0;
    if (run->has_fast_part && run->prediction.system.work.pattern == GP_COLLECTIVE)
        return odds * PARTLY_CLEARED;
    return run->faster && gp_is_twin(run->faster, run) ? odds * SPARED_HARDWARE : odds;
}

static size_t list_possible(const gp_run_verdict *run, gp_likely_cause causes[GP_MAX_CAUSES])
{
    const bool skips_path_record = strcasecmp(gp_run_label(run->source, "rdma-cm"), "no") == 0;
    const size_t listed =
        gp_causes_list(&run->given, &run->prediction.system, skips_path_record, causes);
    size_t count = 0;
    for (size_t i = 0; i < listed; i++) {
        causes[i].weight *= odds_by_evidence(run, &causes[i]);
        if (causes[i].weight > 0)
            causes[count++] = causes[i];
    }
    return count;
}

static void keep(const gp_likely_cause *causes, size_t count, gp_run_verdict *run)
{
    for (const gp_likely_cause *cause = causes; cause < causes + count; cause++) {
        const bool is_named = /* by the lack of credits */
            run->lacks_credits &&
            strcmp(gp_settings_text(&run->inferred, cause->setting).text, cause->value) == 0;
        if (cause->weight > 0 && !is_named)
            gp_run_add_cause(run, run->cause_count, *cause);
    }
}

gp_status gp_causes_find(const gp_run_context *context, const gp_settings *set_up,
                         gp_run_verdict *run, gp_error *error)
{
    gp_fault_search search = {.context = context, .run = run};
    const gp_settings sound = gp_pinned(set_up, &run->prediction.system);
    GP_TRY(gp_further_figures_of(context, run, &sound, &search.further, error));
    gp_likely_cause possible[GP_MAX_CAUSES], causes[GP_MAX_CAUSES], pair[2];
    const size_t count = list_possible(run, possible);
    memcpy(causes, possible, count * sizeof *causes);
    GP_TRY(try_faults(&search, causes, count, error));

    uint64_t tried = 0, fitting = 0;
    for (const gp_likely_cause *cause = causes; cause < causes + count; cause++)
        *(cause->weight > 0 ? &fitting : &tried) |= UINT64_C(1) << (cause->fault - gp_faults);
    run->ruled_out = tried & ~fitting;
    rank(&run->prediction.system, causes, count);
    const gp_likely_cause *best = count && causes->weight > 0 ? causes : NULL;
    GP_TRY(gp_two_faults_find(&search, possible, count, best, pair, error));
    keep(pair, pair->weight > 0 ? 2 : 0, run);
    keep(causes, count, run);
    return GP_OK;
}
