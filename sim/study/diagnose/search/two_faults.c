#include "sim/study/diagnose/search/two_faults.h"

#include <math.h>

/* Guessed: the odds of a second fault beside a first, and the mean agreement with each further
 * figure at which a cause serves. */
#define SECOND_FAULT 0.1
#define SERVING_AGREEMENT 0.6

enum { FEWEST_FURTHER_FIGURES = 3, MOST_PAIRS_SIMULATED = 12 };

/* Of two limits in a row, only the tighter shows. So a pair is a lesser link or slot, and smaller
 * packets on it. */
static bool compound(const gp_fault *part, const gp_fault *packets)
{
    if (part->kind == GP_FAULT_PCIE_WIDTH)
        return packets->kind == GP_FAULT_PCIE_PAYLOAD;
    return packets->kind == GP_FAULT_MTU &&
           (part->kind == GP_FAULT_LINK_RATE || part->kind == GP_FAULT_RATE_LIMIT);
}

static bool serves(const gp_fault_search *search, const gp_likely_cause *cause)
{
    return cause && cause->weight > 0 && !cause->is_loose &&
           cause->agreement >= pow(SERVING_AGREEMENT, (double)search->further.count);
}

static gp_status try_pair(const gp_fault_search *search, const gp_likely_cause *part,
                          const gp_likely_cause *packets, size_t *simulated,
                          gp_likely_cause best[2], gp_error *error)
{
    const gp_system *system = &search->run->prediction.system;
    gp_settings faulty = search->further.sound;
    GP_TRY(gp_cause_apply(part, system, &faulty, error));
    const double alone_bps = gp_what_if_bounds(search->context->tried, &faulty).least_limit_bps;
    const double measured_bps = gp_measured_bps(search->run);
    if (alone_bps < measured_bps || alone_bps > 2 * measured_bps)
        return GP_OK;
    GP_TRY(gp_cause_apply(packets, system, &faulty, error));
    const double both_bps = gp_what_if_bounds(search->context->tried, &faulty).least_limit_bps;
    if (both_bps > (1 - 2 * GP_RUN_NOISE) * alone_bps ||
        fabs(both_bps / measured_bps - 1) > 2 * GP_RUN_NOISE || ++*simulated > MOST_PAIRS_SIMULATED)
        return GP_OK;
    gp_likely_cause both = *part;
    both.weight *= packets->weight * SECOND_FAULT;
    GP_TRY(gp_fit_fault(search, &faulty, &both, error));
    if (serves(search, &both) && both.weight > best[0].weight) {
        best[0] = both;
        best[0].needs_next = true;
        best[1] = *packets;
        best[1].predicted = both.predicted;
        best[1].weight = both.weight;
    }
    return GP_OK;
}

gp_status gp_two_faults_find(const gp_fault_search *search, const gp_likely_cause *faults,
                             size_t count, const gp_likely_cause *best, gp_likely_cause pair[2],
                             gp_error *error)
{
    pair[0] = pair[1] = (gp_likely_cause){0};
    if (search->further.count < FEWEST_FURTHER_FIGURES || search->run->metric == GP_LATENCY ||
        (serves(search, best) && gp_gives_figure(search->run, best)))
        return GP_OK;
    size_t simulated = 0;
    for (const gp_likely_cause *part = faults; part < faults + count; part++)
        for (const gp_likely_cause *packets = faults; packets < faults + count; packets++)
            if (compound(part->fault, packets->fault))
                GP_TRY(try_pair(search, part, packets, &simulated, pair, error));
    if (best && pair[0].weight <= best->weight)
        pair[0].weight = 0;
    return GP_OK;
}
