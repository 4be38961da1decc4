#include "calibrate/fit/solver/fitter.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "calibrate/fit/solver/state.h"

/* Before the rows are matched their errors say nothing of their noise, so the search assumes one
 * for all: first wide, or the robust loss would discount rows that are merely far from the prior.
 */
#define WIDE_NOISE 0.15
#define NARROW_NOISE 0.03

static gp_status improve(gp_fit_state *state, bool scans, gp_error *error)
{
    GP_TRY(gp_fit_least_squares(state, error));
    GP_TRY(gp_fit_choose_run_lengths(state, error));
    return scans ? gp_fit_scan(state, error) : GP_OK;
}

static gp_status descend(gp_fit_state *state, gp_error *error)
{
    gp_fit_assume_noise(state, WIDE_NOISE);
    GP_TRY(improve(state, false, error));
    gp_fit_assume_noise(state, NARROW_NOISE);
    return improve(state, true, error);
}

/* A delay or an overhead can mimic a lane's credits well enough to trap the search. So it is made
 * again with the credits settled first, and the better end is kept. */
static gp_status try_credits_first(gp_fit_state *state, const gp_fit_checkpoint *start,
                                   gp_error *error)
{
    bool has_credits = false;
    for (size_t i = 0; i < state->parameter_count; i++)
        has_credits |= gp_fit_sets_credits(&state->problem->parameters[i]);
    if (!has_credits)
        return GP_OK;
    const gp_fit_checkpoint first_end = gp_fit_checkpoint_of(state);
    memcpy(state->z_score, start->z_score, sizeof start->z_score);
    gp_fit_forget_slopes(state);
    if (gp_fit_scan_credits(state, NULL) == GP_OK)
        GP_TRY(descend(state, error));
    gp_fit_assume_noise(state, NARROW_NOISE);
    if (state->has_run_lengths && gp_fit_cost(state) < first_end.cost)
        return GP_OK;
    return gp_fit_go_back(state, &first_end, error);
}

static gp_status search(gp_fit_state *state, gp_error *error)
{
    GP_TRY(gp_fit_scan_unknowns(state, error));
    const gp_fit_checkpoint start = gp_fit_checkpoint_of(state);
    GP_TRY(descend(state, error));
    GP_TRY(try_credits_first(state, &start, error));
    GP_TRY(gp_fit_try_other_cause(state, error));
    gp_fit_estimate_noise(state);
    GP_TRY(improve(state, true, error));
    gp_fit_estimate_noise(state);
    return improve(state, false, error);
}

static gp_status run_stages(gp_fit_state *state, gp_fit *fit, double *before, gp_error *error)
{
    GP_TRY(gp_fit_choose_run_lengths(state, error));
    for (size_t row = 0; before && row < state->row_count; row++)
        before[row] = exp(state->log_values[row]);
    GP_TRY(search(state, error));
    return gp_fit_estimate_errors(state, fit->estimates, error);
}

gp_status gp_fit_run(const gp_fit_problem *problem, gp_fit *fit, double *before, gp_error *error)
{
    gp_fit_state state;
    gp_status status = gp_fit_state_start(&state, problem, error);
    if (status == GP_OK)
        status = run_stages(&state, fit, before, error);
    fit->simulations = state.simulations;
    gp_fit_state_free(&state);
    return status;
}

/* Fits the rows that have weight, and predicts the others. */
static gp_status predict_left_out(const gp_fit_problem *problem, double *predicted, gp_error *error)
{
    gp_fit_state state;
    gp_status status = gp_fit_state_start(&state, problem, error);
    if (status == GP_OK)
        status = run_stages(&state, &(gp_fit){0}, NULL, error);
    for (size_t row = 0; status == GP_OK && row < state.row_count; row++)
        if (problem->rows[row].weight == 0)
            predicted[row] = exp(state.log_values[row]);
    gp_fit_state_free(&state);
    return status;
}

gp_status gp_fit_cross_validate(const gp_fit_problem *problem, size_t folds, double *predicted,
                                gp_error *error)
{
    if (folds < 2 || folds > problem->row_count)
        return GP_REFUSE(error, "cross-validation needs from two folds to one for each row");
    gp_fit_row *rows = calloc(problem->row_count, sizeof *rows);
    gp_fit_problem part = *problem;
    part.rows = rows;
    gp_status status = rows ? GP_OK : GP_NO_MEMORY(error);
    for (size_t fold = 0; fold < folds && status == GP_OK; fold++) {
        memcpy(rows, problem->rows, problem->row_count * sizeof *rows);
        for (size_t row = fold; row < problem->row_count; row += folds)
            rows[row].weight = 0;
        status = predict_left_out(&part, predicted, error);
    }
    free(rows);
    return status;
}
