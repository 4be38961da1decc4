#include "sim/study/sweep/reach.h"

#include <math.h>

/* Lengths start two to a decade. A gap is halved until it is flat, or narrow enough for a smooth
 * curve; the one after the knee, until the knee is known. */
enum { FIRST_PER_DECADE = 2 };
#define FLAT_SHARE 0.005
#define SMOOTH_RATIO 1.34
#define KNEE_RATIO 1.01

static size_t knee_of(const gp_reach *reach)
{
    const double least_bps = (1 - GP_KNEE_LOSS) * reach->results[0].estimate[GP_GOODPUT].value;
    for (size_t i = 1; i < reach->count; i++)
        if (reach->results[i].estimate[GP_GOODPUT].value < least_bps)
            return i - 1;
    return reach->count;
}

/* False if either is NAN. */
static bool differ(double a, double b)
{
    return fabs(a / b - 1) > FLAT_SHARE;
}

static bool is_too_wide(const gp_reach *reach, size_t gap)
{
    const double ratio = reach->length_m[gap + 1] / reach->length_m[gap];
    const gp_estimate a = reach->results[gap].estimate[GP_GOODPUT];
    const gp_estimate b = reach->results[gap + 1].estimate[GP_GOODPUT];
    if (gap == reach->knee)
        return ratio > KNEE_RATIO;
    return ratio > SMOOTH_RATIO &&
           (differ(a.value, b.value) || differ(a.low, b.low) || differ(a.high, b.high));
}

static void insert(gp_reach *reach, double length_m, const gp_sweep_result *result)
{
    size_t place = reach->count++;
    for (; place > 0 && reach->length_m[place - 1] > length_m; place--) {
        reach->length_m[place] = reach->length_m[place - 1];
        reach->results[place] = reach->results[place - 1];
    }
    reach->length_m[place] = length_m;
    reach->results[place] = *result;
}

gp_status gp_reach_find(const gp_parameter_sources *sources, const gp_settings *given,
                        gp_detail detail, double shortest_m, double longest_m, gp_reach *reach,
                        gp_error *error)
{
    double lengths_m[GP_REACH_POINTS];
    gp_sweep_result results[GP_REACH_POINTS];
    size_t count = 1 + (size_t)ceil(FIRST_PER_DECADE * log10(longest_m / shortest_m));
    for (size_t i = 0; i < count; i++)
        lengths_m[i] = shortest_m * pow(longest_m / shortest_m, (double)i / (double)(count - 1));
    reach->count = 0;
    while (count) {
        GP_TRY(
            gp_sweep_along(sources, detail, given, GP_SET_CABLE, lengths_m, count, results, error));
        for (size_t i = 0; i < count; i++)
            insert(reach, lengths_m[i], &results[i]);
        reach->knee = knee_of(reach);
        count = 0;
        for (size_t gap = 0; gap + 1 < reach->count && reach->count + count < GP_REACH_POINTS;
             gap++)
            if (is_too_wide(reach, gap))
                lengths_m[count++] = sqrt(reach->length_m[gap] * reach->length_m[gap + 1]);
    }
    return GP_OK;
}
