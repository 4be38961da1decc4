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

/* Ends one of GP_FIT_STEPS, with what the fit would give if it were cancelled in the next. */
static gp_status end_step(const gp_fit_state *state, gp_fit *fit, gp_error *error)
{
    GP_TRY(gp_progress_add(state->problem->progress, 1, error));
    gp_fit_estimate_so_far(state, fit->estimates);
    fit->is_partial = true;
    return GP_OK;
}

static gp_status descend(gp_fit_state *state, double noise, gp_error *error)
{
    gp_fit_assume_noise(state, noise);
    return improve(state, noise == NARROW_NOISE, error);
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
    if (gp_fit_scan_credits(state, NULL) == GP_OK) {
        GP_TRY(descend(state, WIDE_NOISE, error));
        GP_TRY(descend(state, NARROW_NOISE, error));
    }
    gp_fit_assume_noise(state, NARROW_NOISE);
    if (state->has_run_lengths && gp_fit_cost(state) < first_end.cost)
        return GP_OK;
    return gp_fit_go_back(state, &first_end, error);
}

static gp_status search(gp_fit_state *state, gp_fit *fit, gp_error *error)
{
    GP_TRY(gp_progress_add(state->problem->progress, 1, error));
    GP_TRY(gp_fit_scan_unknowns(state, error));
    const gp_fit_checkpoint start = gp_fit_checkpoint_of(state);
    GP_TRY(descend(state, WIDE_NOISE, error));
    GP_TRY(end_step(state, fit, error));
    GP_TRY(descend(state, NARROW_NOISE, error));
    GP_TRY(end_step(state, fit, error));
    GP_TRY(try_credits_first(state, &start, error));
    GP_TRY(end_step(state, fit, error));
    GP_TRY(gp_fit_try_other_cause(state, error));
    GP_TRY(end_step(state, fit, error));
    gp_fit_estimate_noise(state);
    GP_TRY(improve(state, true, error));
    GP_TRY(end_step(state, fit, error));
    gp_fit_estimate_noise(state);
    GP_TRY(improve(state, false, error));
    GP_TRY(end_step(state, fit, error));
    gp_fit_estimate estimates[GP_FIT_MOST_PARAMETERS] = {0};
    GP_TRY(gp_fit_estimate_errors(state, estimates, error));
    GP_TRY(gp_progress_add(state->problem->progress, 1, error));
    memcpy(fit->estimates, estimates, sizeof estimates);
    return GP_OK;
}

typedef struct sample {
    const gp_fit_problem *whole;
    gp_fit_choice *rows;
    size_t count;
} sample;

static gp_status make_sampled_system(const void *context, size_t row, const double *values,
                                     gp_system *system, gp_error *error)
{
    const sample *some = context;
    return some->whole->make_system(some->whole->context, some->rows[row].row, values, system,
                                    error);
}

static gp_status start_fit(gp_fit_state *state, const gp_fit_problem *problem, gp_error *error)
{
    GP_TRY(gp_fit_state_start(state, problem, error));
    return gp_fit_find_repeats(state, error);
}

/* Corrects the sample's fit by what all the rows miss, which takes at most two simulations of each.
 */
static gp_status extend_to_all(gp_fit_state *whole, const gp_fit_state *searched,
                               const sample *some, gp_fit *fit, gp_error *error)
{
    memcpy(whole->z_score, searched->z_score, sizeof whole->z_score);
    memcpy(whole->is_fixed, searched->is_fixed, sizeof whole->is_fixed);
    memcpy(whole->bounded_sides, searched->bounded_sides, sizeof whole->bounded_sides);
    GP_TRY(gp_fit_choose_run_lengths(whole, error));
    GP_TRY(gp_fit_borrow_slopes(whole, searched, some->rows, error));
    gp_fit_update_slopes(whole);
    gp_fit_estimate_noise(whole);
    gp_fit_refit_by_slopes(whole);
    gp_fit_estimate_noise(whole);
    GP_TRY(gp_progress_check(whole->problem->progress, error));
    gp_fit_estimate_by_slopes(whole, fit->estimates);
    return GP_OK;
}

static gp_status search_sample(gp_fit_state *whole, const sample *some, gp_fit *fit,
                               gp_error *error)
{
    gp_fit_row *rows = calloc(whole->row_count, sizeof *rows);
    if (!rows)
        return GP_NO_MEMORY(error);
    for (size_t i = 0; i < some->count; i++) {
        rows[i] = some->whole->rows[some->rows[i].row];
        rows[i].weight *= some->rows[i].set_ups; /* so that the priors count as in the whole */
    }
    const gp_fit_problem problem = {some->whole->parameters,
                                    whole->parameter_count,
                                    rows,
                                    some->count,
                                    make_sampled_system,
                                    some,
                                    .progress = some->whole->progress};
    gp_fit_state state;
    gp_status status = start_fit(&state, &problem, error);
    if (status == GP_OK)
        status = gp_fit_choose_run_lengths(&state, error);
    if (status == GP_OK)
        status = search(&state, fit, error);
    if (status == GP_OK)
        status = extend_to_all(whole, &state, some, fit, error);
    whole->simulations += state.simulations;
    gp_fit_state_free(&state);
    free(rows);
    return status;
}

static void list_predictions(const gp_fit_state *state, double *predicted)
{
    for (size_t row = 0; row < state->row_count; row++)
        predicted[row] = exp(state->log_values[row]);
}

static gp_status run_steps(gp_fit_state *state, sample *some, gp_fit *fit, double *before,
                           double *after, gp_error *error)
{
    GP_TRY(gp_fit_choose_sample(state, some->rows, &some->count, error));
    fit->is_sampled = some->count < state->row_count;
    if (fit->is_sampled) {
        GP_TRY(search_sample(state, some, fit, error));
    } else {
        GP_TRY(gp_fit_choose_run_lengths(state, error));
        list_predictions(state, before);
        GP_TRY(search(state, fit, error));
    }
    fit->is_partial = false;
    list_predictions(state, after);
    return gp_fit_estimate_folds(state, error);
}

gp_status gp_fit_run(const gp_fit_problem *problem, gp_fit *fit, double *before, double *after,
                     gp_error *error)
{
    gp_fit_state state;
    sample some = {problem, calloc(problem->row_count + 1, sizeof *some.rows), 0};
    fit->is_partial = false;
    gp_status status = start_fit(&state, problem, error);
    if (status == GP_OK)
        status =
            some.rows ? run_steps(&state, &some, fit, before, after, error) : GP_NO_MEMORY(error);
    fit->simulations = state.simulations;
    gp_fit_state_free(&state);
    free(some.rows);
    return fit->is_partial && gp_is_cancelled(problem->progress) ? GP_OK : status;
}
