#include "sim/study/diagnose/worst_run.h"

#include <math.h>

#include "sim/study/diagnose/evidence/path.h"

static bool differs_from(const gp_run_verdict *run, const gp_run_verdict *faster)
{
    const gp_shown_cause *difference = gp_observed_by(&run->observed, GP_SHOWN_BY_DIFFERENCE);
    return difference && difference->faster == faster;
}

static double share_of_expected(const gp_run_verdict *run)
{
    return gp_speed_ratio(run->metric, run->measured, run->expected.value);
}

/* Of runs with one verdict: a rate says more than a latency, and then the one that falls shorter.
 */
static bool says_more(const gp_run_verdict *run, const gp_run_verdict *than)
{
    const double ratio = share_of_expected(run) / share_of_expected(than);
    if (run->verdict > GP_FAULTY && (run->metric == GP_LATENCY) != (than->metric == GP_LATENCY))
        return than->metric == GP_LATENCY;
    if (run->verdict > GP_FAULTY && fabs(ratio - 1) > GP_NOTABLE_GAP)
        return (ratio < 1) != (run->verdict == GP_IMPOSSIBLE);
    return run->observed.shown_count && !than->observed.shown_count;
}

/* A fault of the hardware slows every run on the path, even one whose figure it does not give. */
static bool speaks_for(const gp_run_verdict *run, const gp_run_verdict *other)
{
    gp_fault_kind kind;
    const bool is_hardware = gp_first_cause_kind(run, &kind) &&
                             (kind <= GP_FAULT_RATE_LIMIT || kind == GP_FAULT_LOSS) &&
                             kind != GP_FAULT_WINDOW;
    return run->verdict == GP_EXPLAINED && other->verdict == GP_UNEXPLAINED &&
           (is_hardware || other->metric == GP_LATENCY) && run->metric != GP_LATENCY &&
           !gp_is_comparable(run, other) && gp_overlap_of(other, run) >= GP_PART_OF_PATH;
}

/* Of two slow runs that differ in one thing, that difference is what the user asks about. */
static bool is_worse(const gp_run_verdict *run, const gp_run_verdict *than)
{
    if (run->verdict >= GP_EXPLAINED && than->verdict >= GP_EXPLAINED &&
        (differs_from(run, than) || differs_from(than, run)))
        return differs_from(run, than);
    if (speaks_for(run, than) || speaks_for(than, run))
        return speaks_for(run, than);
    if (run->verdict != than->verdict)
        return run->verdict > than->verdict;
    return gp_is_clearly_slower(run, than) ||
           (!gp_is_clearly_slower(than, run) && says_more(run, than));
}

gp_run_verdict *gp_worst_run(gp_run_verdict *runs, size_t count)
{
    gp_run_verdict *worst = runs;
    for (gp_run_verdict *run = runs + 1; run < runs + count; run++)
        worst = is_worse(run, worst) ? run : worst;
    return worst;
}
