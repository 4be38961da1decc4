#include "sim/study/fleet/steps.h"

#include <math.h>
#include <stdlib.h>

#include "model/base/array.h"
#include "sim/study/diagnose/verdict/run_verdict.h"

/* Guessed: what four more switches add to the latency of a run that crosses the whole tree. */
#define FAR_PATH_S 0.8e-6

gp_remark gp_remark_on(const gp_node_port *port, gp_remark_reason reason)
{
    return (gp_remark){reason, port->host, port->name, .kind = GP_FAULT_KINDS};
}

void gp_remark_add(gp_accepting *work, gp_remark remark)
{
    gp_acceptance *result = work->result;
    if (GP_ARRAY_GROW(result->remarks, result->remark_count, work->remark_capacity, NULL) == GP_OK)
        result->remarks[result->remark_count++] = remark;
    else
        work->has_failed = true;
}

const gp_sample *gp_best_sample(const gp_accepting *work, uint32_t test, uint32_t port)
{
    const size_t from_one = gp_tally_get(&work->tally, GP_KEY("best", test, port));
    return from_one ? &work->result->samples[from_one - 1] : NULL;
}

static double noise_of(const gp_acceptance *result, const gp_sample *sample)
{
    return result->groups[sample->group].allowance * GP_RUN_NOISE / GP_USUAL_TOLERANCE;
}

/* A partner that only just passes could be what holds this run just below the mark. */
bool gp_is_cleared_for(const gp_accepting *work, const gp_sample *sample, size_t end)
{
    const gp_acceptance *result = work->result;
    const gp_sample *best =
        gp_best_sample(work, sample->test, result->ends[sample->first_end + end]);
    return best->ratio - sample->ratio > noise_of(result, sample) * (best->is_slow ? 2 : 1);
}

bool gp_is_as_slow(const gp_acceptance *result, const gp_sample *a, const gp_sample *b)
{
    return fabs(a->ratio - b->ratio) <= 2 * noise_of(result, a);
}

bool gp_may_be_only_further(const gp_acceptance *result, const gp_sample *sample)
{
    return sample->row->metric == GP_LATENCY &&
           sample->row->value < result->groups[sample->group].yardstick + FAR_PATH_S;
}

static int compare_numbers(const void *a, const void *b)
{
    const double first = *(const double *)a, second = *(const double *)b;
    return (first > second) - (first < second);
}

double gp_sorted_median(double *values, size_t count)
{
    qsort(values, count, sizeof *values, compare_numbers);
    return values[count / 2];
}
