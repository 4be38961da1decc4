#include "calibrate/fit/solver/fitter.h"

#include <math.h>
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

static void list_predictions(const gp_fit_state *state, double *predicted)
{
    for (size_t row = 0; row < state->row_count; row++)
        predicted[row] = exp(state->log_values[row]);
}

static gp_status run_stages(gp_fit_state *state, gp_fit *fit, double *before, double *after,
                            gp_error *error)
{
    GP_TRY(gp_fit_choose_run_lengths(state, error));
    list_predictions(state, before);
    GP_TRY(search(state, error));
    GP_TRY(gp_fit_estimate_errors(state, fit->estimates, error));
    list_predictions(state, after);
    fit->simulations = state->simulations;
    return GP_OK;
}

gp_status gp_fit_run(const gp_fit_problem *problem, gp_fit *fit, double *before, double *after,
                     gp_error *error)
{
    gp_fit_state state;
    gp_status status = gp_fit_state_start(&state, problem, error);
    if (status == GP_OK)
        status = run_stages(&state, fit, before, after, error);
    gp_fit_state_free(&state);
    return status;
}
