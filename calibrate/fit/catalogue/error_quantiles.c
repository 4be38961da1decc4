#include "calibrate/fit/catalogue/error_quantiles.h"

#include <gsl/gsl_cdf.h>
#include <math.h>
#include <stdlib.h>

#define TAIL 0.05
/* Guessed, for a kind that too few sources have measured to show a spread. IPoIB gets no less:
 * its priors were read off its few runs, and it turns on kernels and offloads that none states. */
#define UNKNOWN_FACTOR 1.7

/* Guessed: repeats of one run differ by about this, so no end of a range is nearer. */
#define LEAST_FACTOR 1.02

/* With fewer sources, that the errors lean one way may be chance. */
enum { FEWEST_FOR_SKEW = 5 };

static int by_kind_and_ratio(const void *left, const void *right)
{
    const gp_held_out_error *a = left, *b = right;
    if (a->kind != b->kind)
        return a->kind < b->kind ? -1 : 1;
    return (a->ratio > b->ratio) - (a->ratio < b->ratio);
}

void gp_held_out_errors_sort(gp_held_out_error *errors, size_t count)
{
    qsort(errors, count, sizeof *errors, by_kind_and_ratio);
}

static bool is_among(const gp_held_out_error *one, gp_error_kind kind, size_t left_out)
{
    return one->kind == kind && one->source != left_out;
}

static double count_sources(const gp_held_out_error *errors, size_t count, gp_error_kind kind,
                            size_t left_out)
{
    double sources = 0;
    for (size_t i = 0; i < count; i++) {
        bool is_first = is_among(&errors[i], kind, left_out);
        for (size_t j = i; is_first && j-- > 0 && errors[j].kind == kind;)
            is_first = errors[j].source != errors[i].source;
        sources += is_first;
    }
    return sources;
}

gp_factors gp_error_quantiles(const gp_held_out_error *errors, size_t count, gp_error_kind kind,
                              size_t left_out)
{
    const double sources = count_sources(errors, count, kind, left_out);
    if (sources < 2)
        return (gp_factors){1 / UNKNOWN_FACTOR, UNKNOWN_FACTOR};
    double total = 0, below = 0;
    for (size_t i = 0; i < count; i++)
        total += is_among(&errors[i], kind, left_out) ? errors[i].weight : 0;
    gp_factors seen = {1, 1};
    for (size_t i = 0; i < count; i++) {
        if (!is_among(&errors[i], kind, left_out))
            continue;
        if (below <= TAIL * total)
            seen.low = errors[i].ratio;
        if (below < (1 - TAIL) * total)
            seen.high = errors[i].ratio;
        below += errors[i].weight;
    }
    if (sources < FEWEST_FOR_SKEW)
        seen = (gp_factors){fmin(seen.low, 1 / seen.high), fmax(seen.high, 1 / seen.low)};
    if (kind == GP_ERROR_IPOIB)
        seen = (gp_factors){fmin(seen.low, 1 / UNKNOWN_FACTOR), fmax(seen.high, UNKNOWN_FACTOR)};
    /* A few sources understate the spread of the next, as Student's t has it against the normal. */
    const double widening = gsl_cdf_tdist_Qinv(TAIL, sources) / gsl_cdf_ugaussian_Qinv(TAIL);
    return (gp_factors){pow(fmin(seen.low, 1 / LEAST_FACTOR), widening),
                        pow(fmax(seen.high, LEAST_FACTOR), widening)};
}
