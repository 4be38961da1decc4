#include "sim/study/sweep_reach.h"

#include <math.h>
#include <string.h>

enum { PER_DECADE = 7, MOST_EVEN_POINTS = 48, ADDED_AT_ONCE = 2 };
#define KNEE_PRECISION 1.01

static size_t knee_of(const gp_reach *reach)
{
    const double least_bps = (1 - GP_KNEE_LOSS) * reach->results[0].estimate[GP_GOODPUT].value;
    for (size_t i = 1; i < reach->count; i++)
        if (reach->results[i].estimate[GP_GOODPUT].value < least_bps)
            return i - 1;
    return reach->count;
}

static double between(double low, double high, size_t step, size_t steps)
{
    return low * pow(high / low, (double)step / (double)steps);
}

/* Puts more points between the knee and the next. */
static gp_status refine(const gp_basis *basis, const gp_settings *given, gp_reach *reach,
                        gp_error *error)
{
    double *lengths_m = &reach->length_m[reach->knee + 1];
    gp_sweep_result *results = &reach->results[reach->knee + 1];
    const size_t later = reach->count - reach->knee - 1;
    memmove(lengths_m + ADDED_AT_ONCE, lengths_m, later * sizeof *lengths_m);
    memmove(results + ADDED_AT_ONCE, results, later * sizeof *results);
    reach->count += ADDED_AT_ONCE;
    for (size_t i = 0; i < ADDED_AT_ONCE; i++)
        lengths_m[i] = between(lengths_m[-1], lengths_m[ADDED_AT_ONCE], i + 1, ADDED_AT_ONCE + 1);
    return gp_sweep_along(basis, given, GP_SET_CABLE, lengths_m, ADDED_AT_ONCE, results, error);
}

gp_status gp_reach_find(const gp_basis *basis, const gp_settings *given, double shortest_m,
                        double longest_m, gp_reach *reach, gp_error *error)
{
    reach->count =
        (size_t)fmin(1 + ceil(PER_DECADE * log10(longest_m / shortest_m)), MOST_EVEN_POINTS);
    for (size_t i = 0; i < reach->count; i++)
        reach->length_m[i] = between(shortest_m, longest_m, i, reach->count - 1);
    GP_TRY(gp_sweep_along(basis, given, GP_SET_CABLE, reach->length_m, reach->count, reach->results,
                          error));
    while ((reach->knee = knee_of(reach)) < reach->count &&
           reach->length_m[reach->knee + 1] > KNEE_PRECISION * reach->length_m[reach->knee] &&
           reach->count + ADDED_AT_ONCE <= GP_REACH_POINTS)
        GP_TRY(refine(basis, given, reach, error));
    return GP_OK;
}
