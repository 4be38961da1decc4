/* Decides which parameters the rows determine, returns the others to their priors, and gives
 * each a standard error. */
#include <gsl/gsl_linalg.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "calibrate/fit/solver/state.h"

/* A parameter is determined if the rows at least halve its prior's spread, */
#define LEAST_INFORMATION 3.0
/* or if returning it to its prior would cost this much chi-squared. */
#define LEAST_EVIDENCE 6.0
/* Two parameters are rivals if their effects on the rows are this nearly parallel. */
#define RIVAL_COSINE 0.9
/* In a staircase's log, with a wall on one side and on both: 0.2 is anywhere within a doubling. */
static const double WALLED_SPREAD[] = {0.35, 0.2};

typedef struct workspace {
    gp_fit_state *state;
    double *levels, *spare;
    gsl_matrix *information; /* of the rows alone */
    gsl_matrix *scratch;
    bool is_needed[GP_FIT_MOST_PARAMETERS]; /* the rows rule its prior out */
    int walls[GP_FIT_MOST_PARAMETERS];      /* of a staircase: sides on which the rows bound it */
} workspace;

/* Whether the rows rule a position out, however the smooth parameters then adjust. */
static bool rules_out(workspace *work, size_t index, double position, const double *levels)
{
    const gp_fit_state *state = work->state;
    const double own = state->position[index];
    for (size_t row = 0; row < state->row_count; row++)
        work->spare[row] = state->rows[row].level;
    const double staying =
        gp_fit_relaxed_cost(state, index, own, work->spare, work->scratch) - own * own;
    memcpy(work->spare, levels, state->row_count * sizeof *levels);
    const double moving = gp_fit_relaxed_cost(state, index, position, work->spare, work->scratch) -
                          position * position;
    return moving > staying + LEAST_EVIDENCE;
}

/* A staircase has no slope, so half and twice its value are tried. One that the rows rule out is a
 * wall. A row that answers to both takes the gentler secant, which shows what it can be traded for.
 */
static void take_secants(workspace *work, size_t index)
{
    gp_fit_state *state = work->state;
    const gp_fit_parameter *parameter = &state->problem->parameters[index];
    const double own = state->position[index];
    work->walls[index] = 0;
    for (int side = -1; side <= 1; side += 2) {
        const double position = gp_fit_clamp(parameter, own + side * M_LN2 / parameter->spread);
        gp_fit_simulate_move(state, index, position, work->levels);
        work->walls[index] += position == own || rules_out(work, index, position, work->levels);
        for (size_t row = 0; row < state->row_count; row++) {
            double *slope = &gp_fit_entry_at(state, row, index)->slope;
            const double secant = (work->levels[row] - state->rows[row].level) / (position - own);
            if (side < 0)
                *slope = isfinite(secant) ? secant : 0;
            else if (!(secant * *slope > 0))
                *slope = 0;
            else if (fabs(secant) < fabs(*slope))
                *slope = secant;
        }
    }
}

static void gather_information(workspace *work)
{
    gp_fit_state *state = work->state;
    gp_fit_forget_slopes(state);
    gp_fit_update_slopes(state);
    for (size_t i = 0; i < state->parameter_count; i++)
        if (!gp_fit_is_smooth(&state->problem->parameters[i]))
            take_secants(work, i);
    gsl_matrix_set_zero(work->information);
    gp_fit_add_information(state, work->information);
}

static bool is_determinable(const workspace *work, size_t i)
{
    const gp_fit_parameter *parameter = &work->state->problem->parameters[i];
    const double information = gsl_matrix_get(work->scratch, i, i);
    const double position = work->state->position[i];
    const double spread = parameter->is_unknown ? parameter->spread : 1;
    return gp_fit_is_smooth(parameter) && (information > LEAST_INFORMATION * spread * spread ||
                                           information * position * position > LEAST_EVIDENCE);
}

/* An unknown's prior is so wide that it comes before any parameter that could mimic it. */
static size_t next_determined(const workspace *work)
{
    const size_t count = work->state->parameter_count;
    size_t best = count;
    for (size_t i = 0; i < count; i++)
        if (work->state->is_held[i] && is_determinable(work, i) &&
            (best == count ||
             gsl_matrix_get(work->scratch, i, i) > gsl_matrix_get(work->scratch, best, best)))
            best = i;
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

/* Some parameters have no slope, and yet cannot go back: a staircase that found its step, and a
 * limit that was raised until it stopped binding. */
static void find_needed(workspace *work)
{
    gp_fit_state *state = work->state;
    for (size_t i = 0; i < state->parameter_count; i++) {
        if (!state->is_held[i] || fabs(state->position[i]) < 0.01)
            continue;
        gp_fit_simulate_move(state, i, 0, work->levels);
        work->is_needed[i] = rules_out(work, i, 0, work->levels);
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
    double free_position[GP_FIT_MOST_PARAMETERS] = {0};
    memcpy(free_position, state->position, state->parameter_count * sizeof *free_position);
    const double free_cost = gp_fit_row_cost(state, NULL);
    choose_held(work);
    find_needed(work);
    for (size_t i = 0; i < state->parameter_count; i++)
        if (work->is_needed[i] && !gp_fit_is_smooth(&state->problem->parameters[i]))
            state->is_held[i] = false;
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
    for (size_t i = 0; i < count; i++)
        if (work->walls[i])
            *gsl_matrix_ptr(covariance, i, i) +=
                pow(state->problem->parameters[i].spread / WALLED_SPREAD[work->walls[i] - 1], 2);
    gsl_linalg_cholesky_decomp1(covariance);
    gsl_linalg_cholesky_invert(covariance);
    for (size_t i = 0; i < count; i++) {
        const gp_fit_parameter *parameter = &state->problem->parameters[i];

        const double value = gp_fit_value_at(parameter, state->position[i]);
        fit->estimates[i] = (gp_fit_estimate){
            .value = value,
            .error = sqrt(gsl_matrix_get(covariance, i, i)) * parameter->spread *
                     (value + parameter->offset),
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
        .levels = calloc(state->row_count, sizeof *work.levels),
        .spare = calloc(state->row_count, sizeof *work.spare),
        .information = gsl_matrix_alloc(state->parameter_count, state->parameter_count),
        .scratch = gsl_matrix_alloc(state->parameter_count, state->parameter_count),
    };
    const gp_status status = work.levels && work.spare && work.information && work.scratch
                                 ? conclude(&work, fit, error)
                                 : GP_NO_MEMORY(error);
    gsl_matrix_free(work.scratch);
    gsl_matrix_free(work.information);
    free(work.spare);
    free(work.levels);
    return status;
}
