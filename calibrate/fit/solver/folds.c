#include "calibrate/fit/solver/folds.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "calibrate/fit/solver/state.h"

/* A row's noise is its own spread, or this if it is more. As in gp_fit_run the loss starts wide, so
 * that it discounts no row that is merely far from the prior. */
static const double LEAST_NOISE[] = {0.1, 0.02, 0.005, 0.005};

/* A fold supports a parameter if its rows carry this share of the prior's information. */
#define LEAST_SUPPORT 0.1

/* A staircase is tried at its prior and at two doublings either way. */
static double best_step(gp_fit_state *state, size_t index)
{
    const gp_fit_parameter *parameter = &state->problem->parameters[index];
    double best = 0, least_cost = INFINITY;
    for (int doublings = -2; doublings <= 2; doublings++) {
        const double z_score = gp_fit_clamp(parameter, doublings * M_LN2 / parameter->spread);
        gp_fit_simulate_move(state, index, z_score, state->trial_log_values);
        const double cost = gp_fit_row_cost(state, state->trial_log_values) + z_score * z_score;
        if (cost < least_cost) {
            least_cost = cost;
            best = z_score;
        }
    }
    return best;
}

static gp_status fit_at_noise(gp_fit_state *state, double least_noise, double *values,
                              gp_error *error)
{
    gp_fit_assume_noise(state, least_noise);
    for (size_t i = 0; i < state->parameter_count; i++) {
        if (gp_fit_is_smooth(&state->problem->parameters[i]))
            continue;
        const double z_score = best_step(state, i);
        if (z_score == state->z_score[i])
            continue;
        state->z_score[i] = z_score;
        GP_TRY(gp_fit_choose_run_lengths(state, error));
    }
    GP_TRY(gp_fit_least_squares(state, error));
    gp_fit_values_at(state, state->z_score, values);
    return GP_OK;
}

static gp_status fit_all(gp_fit_state *state, double *values, gp_error *error)
{
    for (size_t round = 0; round < GP_COUNT(LEAST_NOISE); round++) {
        GP_TRY(gp_fit_choose_run_lengths(state, error));
        gp_fit_forget_slopes(state);
        GP_TRY(fit_at_noise(state, LEAST_NOISE[round], values, error));
    }
    return GP_OK;
}

static void *copy_of(const void *items, size_t count, size_t item_bytes)
{
    void *copy = calloc(count, item_bytes);
    return copy ? memcpy(copy, items, count * item_bytes) : NULL;
}

/* Starts where the whole fit ended, with its slopes. A parameter that only this fold moved then
 * returns to its prior. */
static gp_status fit_without(const gp_fit_state *whole, const size_t *fold_of_row, size_t fold,
                             double *values, gp_error *error)
{
    const size_t count = whole->parameter_count, row_count = whole->row_count;
    bool is_empty = true;
    for (size_t row = 0; row < row_count; row++)
        is_empty &= fold_of_row[row] != fold;
    if (is_empty) {
        gp_fit_values_at(whole, whole->z_score, values);
        return GP_OK;
    }
    gp_fit_problem problem = *whole->problem;
    gp_fit_row *rows = copy_of(problem.rows, row_count, sizeof *rows);
    problem.rows = rows;
    gp_fit_state state = *whole;
    state.problem = &problem;
    state.log_values = copy_of(whole->log_values, row_count, sizeof *state.log_values);
    state.rows = copy_of(whole->rows, row_count, sizeof *state.rows);
    state.sensitivities =
        copy_of(whole->sensitivities, row_count * count, sizeof *state.sensitivities);
    gp_status status = GP_OK;
    if (rows && state.log_values && state.rows && state.sensitivities) {
        for (size_t row = 0; row < row_count; row++)
            if (fold_of_row[row] == fold)
                rows[row].weight = 0;
        status = fit_at_noise(&state, LEAST_NOISE[GP_COUNT(LEAST_NOISE) - 1], values, error);
    } else {
        status = GP_NO_MEMORY(error);
    }
    gp_fit_state_free(&state);
    free(rows);
    return status;
}

static void count_support(gp_fit_state *state, const size_t *fold_of_row, size_t folds,
                          size_t *support)
{
    gp_fit_forget_slopes(state);
    gp_fit_update_slopes(state);
    for (size_t i = 0; i < state->parameter_count; i++) {
        for (int side = -1; side <= 1 && !gp_fit_is_smooth(&state->problem->parameters[i]);
             side += 2)
            gp_fit_take_secant(state, i, side);
        support[i] = 0;
        for (size_t fold = 0; fold < folds; fold++) {
            double information = 0;
            for (size_t row = 0; row < state->row_count; row++)
                if (fold_of_row[row] == fold)
                    information += gp_fit_precision(state, row, state->log_values[row]) *
                                   pow(gp_fit_sensitivity_at(state, row, i)->slope, 2);
            support[i] += information >= LEAST_SUPPORT;
        }
    }
}

gp_status gp_fit_by_folds(const gp_fit_problem *problem, const size_t *fold_of_row, size_t folds,
                          double *values, size_t *support, gp_error *error)
{
    const size_t count = problem->parameter_count;
    gp_fit_state state;
    gp_progress_start(problem->progress, "fits", 1 + folds);
    gp_status status = gp_fit_state_start(&state, problem, error);
    if (status == GP_OK)
        status = fit_all(&state, &values[folds * count], error);
    for (size_t fold = 0; fold < folds && status == GP_OK; fold++)
        if ((status = gp_progress_add(problem->progress, 1, error)) == GP_OK)
            status = fit_without(&state, fold_of_row, fold, &values[fold * count], error);
    if (status == GP_OK)
        count_support(&state, fold_of_row, folds, support);
    gp_fit_state_free(&state);
    return status == GP_OK ? gp_progress_add(problem->progress, 1, error) : status;
}
