#include "calibrate/fit/solver/folds.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "calibrate/fit/solver/state.h"

/* A row's noise is its own spread, or this if it is more. As in gp_fit_run the loss starts wide, so
 * that it writes off no row that is merely far from the prior. */
static const double LEAST_NOISE[] = {0.1, 0.02, 0.005, 0.005};

/* A fold supports a parameter if its rows carry this share of the prior's information. */
#define LEAST_SUPPORT 0.1

/* A staircase is tried at its prior and at two doublings either way. */
static double best_step(gp_fit_state *state, size_t index, double *levels)
{
    const gp_fit_parameter *parameter = &state->problem->parameters[index];
    double best = 0, least_cost = INFINITY;
    for (int doublings = -2; doublings <= 2; doublings++) {
        const double position = gp_fit_clamp(parameter, doublings * M_LN2 / parameter->spread);
        gp_fit_simulate_move(state, index, position, levels);
        const double cost = gp_fit_row_cost(state, levels) + position * position;
        if (cost < least_cost) {
            least_cost = cost;
            best = position;
        }
    }
    return best;
}

static gp_status climb_staircases(gp_fit_state *state, gp_error *error)
{
    double *levels = calloc(state->row_count, sizeof *levels);
    gp_status status = levels ? GP_OK : GP_NO_MEMORY(error);
    for (size_t i = 0; i < state->parameter_count && status == GP_OK; i++) {
        if (gp_fit_is_smooth(&state->problem->parameters[i]))
            continue;
        const double position = best_step(state, i, levels);
        if (position == state->position[i])
            continue;
        state->position[i] = position;
        status = gp_fit_settle(state, error);
    }
    free(levels);
    return status;
}

static gp_status descend_at(gp_fit_state *state, double least_noise, double *values,
                            gp_error *error)
{
    gp_fit_assume_noise(state, least_noise);
    GP_TRY(climb_staircases(state, error));
    GP_TRY(gp_fit_descend(state, error));
    for (size_t i = 0; i < state->parameter_count; i++)
        values[i] = gp_fit_value_at(&state->problem->parameters[i], state->position[i]);
    return GP_OK;
}

static gp_status fit_all(gp_fit_state *state, double *values, gp_error *error)
{
    for (size_t round = 0; round < GP_COUNT(LEAST_NOISE); round++) {
        GP_TRY(gp_fit_settle(state, error));
        gp_fit_forget_slopes(state);
        GP_TRY(descend_at(state, LEAST_NOISE[round], values, error));
    }
    return GP_OK;
}

static void *copy_of(const void *items, size_t count, size_t item_bytes)
{
    void *copy = calloc(count, item_bytes);
    return copy ? memcpy(copy, items, count * item_bytes) : NULL;
}

/* Starts where the whole fit ended, with its slopes. A parameter that only this fold moved then
 * feels nothing but its prior, and returns to it. */
static gp_status fit_without(const gp_fit_state *whole, const size_t *fold_of_row, size_t fold,
                             double *values, gp_error *error)
{
    const size_t count = whole->parameter_count, row_count = whole->row_count;
    gp_fit_problem problem = *whole->problem;
    gp_fit_row *rows = copy_of(problem.rows, row_count, sizeof *rows);
    problem.rows = rows;
    gp_fit_state state = *whole;
    state.problem = &problem;
    state.position = copy_of(whole->position, count, sizeof *state.position);
    state.rows = copy_of(whole->rows, row_count, sizeof *state.rows);
    state.entries = copy_of(whole->entries, row_count * count, sizeof *state.entries);
    gp_status status = GP_OK;
    if (rows && state.position && state.rows && state.entries) {
        for (size_t row = 0; row < row_count; row++)
            if (fold_of_row[row] == fold)
                rows[row].weight = 0;
        status = descend_at(&state, LEAST_NOISE[GP_COUNT(LEAST_NOISE) - 1], values, error);
    } else {
        status = GP_NO_MEMORY(error);
    }
    free(state.entries);
    free(state.rows);
    free(state.position);
    free(rows);
    return status;
}

/* A staircase has no slope, so it takes the gentler of the secants to half and twice its value. */
static void take_secants(gp_fit_state *state, size_t index, double *levels)
{
    const gp_fit_parameter *parameter = &state->problem->parameters[index];
    for (int side = -1; side <= 1; side += 2) {
        const double step = side * M_LN2 / parameter->spread;
        gp_fit_simulate_move(state, index, state->position[index] + step, levels);
        for (size_t row = 0; row < state->row_count; row++) {
            double *slope = &gp_fit_entry_at(state, row, index)->slope;
            const double secant = fabs((levels[row] - state->rows[row].level) / step);
            *slope = side < 0 ? secant : fmin(*slope, secant);
        }
    }
}

static gp_status count_support(gp_fit_state *state, const size_t *fold_of_row, size_t folds,
                               size_t *support, gp_error *error)
{
    double *levels = calloc(state->row_count, sizeof *levels);
    if (!levels)
        return GP_NO_MEMORY(error);
    gp_fit_forget_slopes(state);
    gp_fit_update_slopes(state);
    for (size_t i = 0; i < state->parameter_count; i++) {
        if (!gp_fit_is_smooth(&state->problem->parameters[i]))
            take_secants(state, i, levels);
        support[i] = 0;
        for (size_t fold = 0; fold < folds; fold++) {
            double information = 0;
            for (size_t row = 0; row < state->row_count; row++)
                if (fold_of_row[row] == fold)
                    information += gp_fit_precision(state, row, state->rows[row].level) *
                                   pow(gp_fit_entry_at(state, row, i)->slope, 2);
            support[i] += information >= LEAST_SUPPORT;
        }
    }
    free(levels);
    return GP_OK;
}

gp_status gp_fit_by_folds(const gp_fit_problem *problem, const size_t *fold_of_row, size_t folds,
                          double *values, size_t *support, gp_error *error)
{
    const size_t count = problem->parameter_count, rows = problem->row_count;
    if (count == 0 || count > GP_FIT_MOST_PARAMETERS || rows == 0)
        return GP_REFUSE(error, "there is nothing to fit");
    gp_fit_state state;
    gp_status status = gp_fit_state_start(&state, problem)
                           ? fit_all(&state, &values[folds * count], error)
                           : GP_NO_MEMORY(error);
    for (size_t fold = 0; fold < folds && status == GP_OK; fold++)
        status = fit_without(&state, fold_of_row, fold, &values[fold * count], error);
    if (status == GP_OK)
        status = count_support(&state, fold_of_row, folds, support, error);
    gp_fit_state_free(&state);
    return status;
}
