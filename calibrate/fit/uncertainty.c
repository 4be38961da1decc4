/* Decides which parameters the rows determine, returns the others to their priors, and gives
 * each a standard error. */
#include <gsl/gsl_linalg.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "calibrate/fit/state.h"

/* A parameter is determined if the rows at least halve its prior's spread, */
#define LEAST_INFORMATION 3.0
/* or if returning it to its prior would cost this much chi-squared. */
#define LEAST_EVIDENCE 6.0
/* Two parameters are rivals if their effects on the rows are this nearly parallel. */
#define RIVAL_COSINE 0.9

typedef struct workspace {
    gp_fit_state *state;
    double *low, *high;      /* levels */
    gsl_matrix *information; /* of the rows alone */
    gsl_matrix *scratch;
    bool is_needed[GP_FIT_MOST_PARAMETERS]; /* the rows bound it on one side only */
} workspace;

/* A staircase has no slope, so the secant across its neighbouring steps stands in for one. */
static void take_secants(workspace *work, size_t index)
{
    gp_fit_state *state = work->state;
    const gp_fit_parameter *parameter = &state->problem->parameters[index];
    const double reach = M_LN2 / parameter->spread;
    const double low = gp_fit_clamp(parameter, state->position[index] - reach);
    const double high = gp_fit_clamp(parameter, state->position[index] + reach);
    gp_fit_simulate_move(state, index, low, work->low);
    gp_fit_simulate_move(state, index, high, work->high);
    for (size_t row = 0; row < state->row_count; row++) {
        const double level = state->rows[row].level;
        const double below = isfinite(work->low[row]) ? work->low[row] : level;
        const double above = isfinite(work->high[row]) ? work->high[row] : level;
        gp_fit_entry_at(state, row, index)->slope = high > low ? (above - below) / (high - low) : 0;
    }
}

static void gather_information(workspace *work)
{
    gp_fit_state *state = work->state;
    for (size_t row = 0; row < state->row_count; row++)
        state->rows[row].has_slopes = false;
    gp_fit_update_slopes(state);
    for (size_t i = 0; i < state->parameter_count; i++)
        if (!gp_fit_is_smooth(&state->problem->parameters[i]))
            take_secants(work, i);
    gsl_matrix_set_zero(work->information);
    gp_fit_add_information(state, work->information);
}

/* Of parameters that could each explain the same thing, take one that the user asked for, then a
 * smooth one, which can match the rows exactly. */
static int preference(const gp_fit_parameter *parameter)
{
    return 2 * parameter->is_unknown + gp_fit_is_smooth(parameter);
}

static bool is_determinable(const workspace *work, size_t i)
{
    const gp_fit_parameter *parameter = &work->state->problem->parameters[i];
    const double information = gsl_matrix_get(work->scratch, i, i);
    const double position = work->state->position[i];
    /* A staircase that stayed put may be anywhere on its step, or beyond the last. */
    if (!gp_fit_is_smooth(parameter) && position == 0)
        return false;
    const double spread = parameter->is_unknown ? parameter->spread : 1;
    return information > LEAST_INFORMATION * spread * spread ||
           information * position * position > LEAST_EVIDENCE;
}

static size_t next_determined(const workspace *work)
{
    const gp_fit_state *state = work->state;
    const gp_fit_parameter *parameters = state->problem->parameters;
    size_t best = state->parameter_count;
    for (size_t i = 0; i < state->parameter_count; i++) {
        if (!state->is_held[i] || !is_determinable(work, i))
            continue;
        const int lead = best == state->parameter_count
                             ? 1
                             : preference(&parameters[i]) - preference(&parameters[best]);
        if (lead > 0 || (lead == 0 && gsl_matrix_get(work->scratch, i, i) >
                                          gsl_matrix_get(work->scratch, best, best)))
            best = i;
    }
    return best;
}

/* Pivoted elimination: each parameter is judged by what those taken before it cannot mimic. */
static void choose_held(workspace *work)
{
    gp_fit_state *state = work->state;
    const size_t count = state->parameter_count;
    gsl_matrix_memcpy(work->scratch, work->information);
    memset(state->is_held, true, count * sizeof *state->is_held);
    for (size_t taken; (taken = next_determined(work)) < count;) {
        state->is_held[taken] = false;
        const double pivot = gsl_matrix_get(work->scratch, taken, taken);
        for (size_t a = 0; a < count; a++)
            for (size_t b = 0; b < count && a != taken; b++)
                if (b != taken)
                    *gsl_matrix_ptr(work->scratch, a, b) -=
                        gsl_matrix_get(work->scratch, a, taken) *
                        gsl_matrix_get(work->scratch, taken, b) / pivot;
    }
}

/* A limit that was raised until it stopped binding has no slope, and yet cannot go back. */
static void release_one_sided(workspace *work)
{
    gp_fit_state *state = work->state;
    const double cost = gp_fit_row_cost(state, NULL);
    for (size_t i = 0; i < state->parameter_count; i++) {
        const double position = state->position[i];
        if (!state->is_held[i] || fabs(position) < 0.01)
            continue;
        gp_fit_simulate_move(state, i, 0, work->low);
        for (size_t row = 0; row < state->row_count; row++)
            work->low[row] += gp_fit_entry_at(state, row, i)->slope * position;
        work->is_needed[i] = gp_fit_row_cost(state, work->low) > cost + LEAST_EVIDENCE;
    }
}

static gp_status refit_holding(gp_fit_state *state, const double *free_position, double *cost,
                               gp_error *error)
{
    for (size_t i = 0; i < state->parameter_count; i++)
        state->position[i] = state->is_held[i] ? 0 : free_position[i];
    *cost = INFINITY;
    if (gp_fit_settle(state, NULL) != GP_OK)
        return GP_OK;
    GP_TRY(gp_fit_descend(state, error));
    *cost = gp_fit_row_cost(state, NULL);
    return GP_OK;
}

/* The held parameter that is most missed: one that was needed, else the one that moved farthest. */
static size_t most_missed(const workspace *work, const double *free_position)
{
    size_t most = work->state->parameter_count;
    double farthest = 0;
    for (size_t i = 0; i < work->state->parameter_count; i++) {
        const double distance = fabs(free_position[i]) + (work->is_needed[i] ? 100 : 0);
        if (work->state->is_held[i] && distance > farthest) {
            farthest = distance;
            most = i;
        }
    }
    return most;
}

/* The choice was made on slopes. Where the simulator shows it to be wrong, release more. */
static gp_status hold_undetermined(workspace *work, gp_error *error)
{
    gp_fit_state *state = work->state;
    double free_position[GP_FIT_MOST_PARAMETERS];
    memcpy(free_position, state->position, state->parameter_count * sizeof *free_position);
    const double free_cost = gp_fit_row_cost(state, NULL);
    choose_held(work);
    release_one_sided(work);
    for (;;) {
        double cost = 0;
        GP_TRY(refit_holding(state, free_position, &cost, error));
        const size_t missed = most_missed(work, free_position);
        if (cost <= 1.05 * free_cost + LEAST_EVIDENCE || missed == state->parameter_count)
            return gp_fit_settle(state, error);
        state->is_held[missed] = false;
    }
}

static size_t find_rival(const workspace *work, size_t index)
{
    const gp_fit_state *state = work->state;
    const double own = gsl_matrix_get(work->information, index, index);
    size_t rival = index;
    double closest = RIVAL_COSINE;
    for (size_t i = 0; i < state->parameter_count && own > LEAST_INFORMATION; i++) {
        const double other = gsl_matrix_get(work->information, i, i);
        const double shared = fabs(gsl_matrix_get(work->information, index, i));
        if (!state->is_held[i] && shared > closest * sqrt(own * other)) {
            closest = shared / sqrt(own * other);
            rival = i;
        }
    }
    return rival;
}

/* The covariance takes in the held parameters with their priors: what they might be is part of
 * the doubt about their rivals, and about any prediction. */
static void fill_estimates(const workspace *work, gp_fit *fit)
{
    const gp_fit_state *state = work->state;
    const size_t count = state->parameter_count;
    gsl_matrix *covariance = work->scratch;
    gsl_matrix_memcpy(covariance, work->information);
    gsl_matrix_add_diagonal(covariance, 1);
    gsl_linalg_cholesky_decomp1(covariance);
    gsl_linalg_cholesky_invert(covariance);
    for (size_t i = 0; i < count; i++) {
        const gp_fit_parameter *parameter = &state->problem->parameters[i];
        double *variance = gsl_matrix_ptr(covariance, i, i);
        if (!gp_fit_is_smooth(parameter))
            *variance = fmax(*variance, fmin(pow(gp_fit_scan_step(parameter), 2) / 12, 1));
        const double value = gp_fit_value_at(parameter, state->position[i]);
        fit->estimates[i] = (gp_fit_estimate){
            .value = value,
            .error = sqrt(*variance) * parameter->spread * (value + parameter->offset),
            .is_determined = !state->is_held[i],
            .rival = state->is_held[i] ? find_rival(work, i) : i,
        };
    }
    for (size_t a = 0; a < count; a++)
        for (size_t b = 0; b < count; b++)
            fit->correlation[a * count + b] =
                gsl_matrix_get(covariance, a, b) /
                sqrt(gsl_matrix_get(covariance, a, a) * gsl_matrix_get(covariance, b, b));
}

static gp_status conclude(workspace *work, gp_fit *fit, gp_error *error)
{
    gp_fit_state *state = work->state;
    gather_information(work);
    GP_TRY(hold_undetermined(work, error));

    /* Holding moved the parameters, so take the information again, for all of them. */
    bool is_held[GP_FIT_MOST_PARAMETERS];
    const size_t bytes = state->parameter_count * sizeof *is_held;
    memcpy(is_held, state->is_held, bytes);
    memset(state->is_held, false, bytes);
    gather_information(work);
    memcpy(state->is_held, is_held, bytes);
    fill_estimates(work, fit);
    return GP_OK;
}

gp_status gp_fit_conclude(gp_fit_state *state, gp_fit *fit, gp_error *error)
{
    workspace work = {
        .state = state,
        .low = calloc(state->row_count, sizeof *work.low),
        .high = calloc(state->row_count, sizeof *work.high),
        .information = gsl_matrix_alloc(state->parameter_count, state->parameter_count),
        .scratch = gsl_matrix_alloc(state->parameter_count, state->parameter_count),
    };
    const gp_status status = work.low && work.high && work.information && work.scratch
                                 ? conclude(&work, fit, error)
                                 : GP_NO_MEMORY(error);
    gsl_matrix_free(work.scratch);
    gsl_matrix_free(work.information);
    free(work.high);
    free(work.low);
    return status;
}
