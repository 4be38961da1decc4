/* Cauchy's loss on log errors, at a scale that is estimated from the rows themselves. */
#include <gsl/gsl_statistics_double.h>
#include <math.h>

#include "calibrate/fit/solver/state.h"

#define CAUCHY_WIDTH 2.385 /* keeps 95% of the efficiency of least squares under normal noise */
#define SIGMA_PER_MEDIAN 1.4826
#define IMPOSSIBLE_ERROR 20.0
#define LEAST_NOISE 0.005 /* about what the simulator itself can promise */
#define MOST_CORRELATION 0.8

/* A few rows cannot show their own noise, so the usual noise counts as this many more. */
#define USUAL_NOISE 0.015
#define USUAL_NOISE_ROWS 3.0

/* Rows that must match start with less noise than the rest, and a miss cannot pass as their noise.
 */
#define MUST_MATCH_NOISE_SHARE 0.3
#define MOST_MUST_MATCH_NOISE 0.02

/* A few rows cannot outweigh each other: with fewer than this the loss is nearly quadratic. */
enum { FEWEST_FOR_OUTLIERS = 6, MOST_NOISE_SAMPLES = 4096 };

static double log_error(const gp_fit_state *state, size_t row, double log_value)
{
    return isfinite(log_value) ? log_value - log(state->problem->rows[row].measured)
                               : IMPOSSIBLE_ERROR;
}

static double noise_of_kind(const gp_fit_state *state, int kind)
{
    double errors[MOST_NOISE_SAMPLES];
    size_t count = 0;
    const size_t stride = state->row_count / MOST_NOISE_SAMPLES + 1;
    for (size_t row = 0; row < state->row_count; row += stride)
        if (state->rows[row].noise_kind == kind && state->problem->rows[row].weight > 0)
            errors[count++] = fabs(log_error(state, row, state->log_values[row]));
    const double seen = count ? SIGMA_PER_MEDIAN * gsl_stats_median(errors, 1, count) : 0;
    const double rows = (double)count;
    return sqrt((rows * seen * seen + USUAL_NOISE_ROWS * USUAL_NOISE * USUAL_NOISE) /
                (rows + USUAL_NOISE_ROWS));
}

/* The model's own error runs along a sweep, and twenty rows that share it are not twenty pieces of
 * evidence. With a correlation r between neighbours, each is worth (1 - r) / (1 + r). */
static double independence_of_kind(const gp_fit_state *state, int kind)
{
    const double noise = state->noise[kind];
    double products = 0, squares = 0, count = 0, previous = 0;
    for (size_t row = 0; row < state->row_count; row++) {
        if (state->rows[row].noise_kind != kind || state->problem->rows[row].weight == 0)
            continue;
        const double own = fmax(-2, fmin(log_error(state, row, state->log_values[row]) / noise, 2));
        products += own * previous;
        squares += own * own;
        count++;
        previous = own;
    }
    const double correlation = fmin(products / fmax(squares, count + 1), MOST_CORRELATION);
    const bool is_chance = correlation * sqrt(count) < 1.5;
    return is_chance ? 1 : (1 - correlation) / (1 + correlation);
}

void gp_fit_assume_noise(gp_fit_state *state, double noise)
{
    for (int kind = 0; kind < GP_FIT_NOISE_KINDS; kind++) {
        state->noise[kind] = noise;
        state->independence[kind] = 1;
    }
    state->noise[GP_FIT_MUST_MATCH] = noise * MUST_MATCH_NOISE_SHARE;
}

void gp_fit_estimate_noise(gp_fit_state *state)
{
    for (int kind = 0; kind < GP_FIT_NOISE_KINDS; kind++) {
        state->noise[kind] = fmax(noise_of_kind(state, kind), LEAST_NOISE);
        state->independence[kind] = independence_of_kind(state, kind);
    }
    state->noise[GP_FIT_MUST_MATCH] = fmin(state->noise[GP_FIT_MUST_MATCH], MOST_MUST_MATCH_NOISE);
}

static double weight_of_row(const gp_fit_state *state, size_t row)
{
    return state->problem->rows[row].weight * state->independence[state->rows[row].noise_kind];
}

static double noise_of_row(const gp_fit_state *state, size_t row)
{
    return fmax(state->noise[state->rows[row].noise_kind], state->problem->rows[row].spread);
}

static double loss_width(const gp_fit_state *state, size_t row)
{
    const bool may_be_outlier =
        state->row_count >= FEWEST_FOR_OUTLIERS && !state->problem->rows[row].must_match;
    return may_be_outlier ? CAUCHY_WIDTH : 10 * CAUCHY_WIDTH;
}

double gp_fit_residual(const gp_fit_state *state, size_t row, double log_value, double *derivative)
{
    const double width = loss_width(state, row), noise = noise_of_row(state, row);
    const double scale = sqrt(weight_of_row(state, row));
    const double ratio = log_error(state, row, log_value) / (noise * width);
    const double root = copysign(sqrt(log1p(ratio * ratio)), ratio);
    if (derivative)
        *derivative = scale / noise * (root == 0 ? 1 : ratio / root / (1 + ratio * ratio));
    return scale * width * root;
}

double gp_fit_precision(const gp_fit_state *state, size_t row, double log_value)
{
    const double noise = noise_of_row(state, row);
    const double ratio = log_error(state, row, log_value) / (noise * loss_width(state, row));
    return weight_of_row(state, row) / (noise * noise * (1 + ratio * ratio));
}

double gp_fit_row_cost(const gp_fit_state *state, const double *log_values)
{
    double cost = 0;
    for (size_t row = 0; row < state->row_count; row++)
        cost += pow(gp_fit_residual(state, row, log_values[row], NULL), 2);
    return cost;
}

double gp_fit_prior_cost(const gp_fit_state *state)
{
    double cost = 0;
    for (size_t i = 0; i < state->parameter_count; i++)
        cost += state->z_score[i] * state->z_score[i];
    return cost;
}

double gp_fit_cost(const gp_fit_state *state)
{
    return gp_fit_row_cost(state, state->log_values) + gp_fit_prior_cost(state);
}
