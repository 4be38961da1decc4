/* The order of a fit's stages, and cross-validation. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "calibrate/fit/solver/state.h"

/* Before the rows are matched their errors say nothing of their noise, so the search assumes one
 * for all: first wide, or the robust loss would write off rows that are merely far from the prior.
 */
#define WIDE_NOISE 0.15
#define NARROW_NOISE 0.03

static gp_status improve(gp_fit_state *state, bool scans, gp_error *error)
{
    GP_TRY(gp_fit_descend(state, error));
    GP_TRY(gp_fit_settle(state, error));
    return scans ? gp_fit_scan(state, error) : GP_OK;
}

static gp_status search(gp_fit_state *state, gp_error *error)
{
    GP_TRY(gp_fit_find_start(state, error));
    gp_fit_assume_noise(state, WIDE_NOISE);
    GP_TRY(improve(state, false, error));
    gp_fit_assume_noise(state, NARROW_NOISE);
    GP_TRY(improve(state, true, error));
    GP_TRY(gp_fit_reconsider(state, error));
    gp_fit_estimate_noise(state);
    GP_TRY(improve(state, true, error));
    gp_fit_estimate_noise(state);
    return improve(state, false, error);
}

static void copy_predictions(const gp_fit_state *state, double *predicted)
{
    for (size_t row = 0; row < state->row_count; row++)
        predicted[row] = exp(state->rows[row].level);
}

static gp_status run_stages(gp_fit_state *state, gp_fit *fit, gp_error *error)
{
    GP_TRY(gp_fit_settle(state, error));
    copy_predictions(state, fit->before);
    GP_TRY(search(state, error));
    GP_TRY(gp_fit_conclude(state, fit, error));
    copy_predictions(state, fit->after);
    fit->simulations = state->simulations;
    return GP_OK;
}

gp_status gp_fit_run(const gp_fit_problem *problem, gp_fit *fit, gp_error *error)
{
    const size_t count = problem->parameter_count, rows = problem->row_count;
    if (count == 0 || count > GP_FIT_MOST_PARAMETERS || rows == 0)
        return GP_REFUSE(error, "a fit needs a measurement, and from 1 to %d parameters",
                         GP_FIT_MOST_PARAMETERS);
    gp_fit_state state;
    gp_fit made = {.estimates = calloc(count, sizeof *made.estimates),
                   .correlation = calloc(count * count, sizeof *made.correlation),
                   .before = calloc(rows, sizeof *made.before),
                   .after = calloc(rows, sizeof *made.after)};
    const bool has_memory = gp_fit_state_start(&state, problem) && made.estimates &&
                            made.correlation && made.before && made.after;
    const gp_status status = has_memory ? run_stages(&state, &made, error) : GP_NO_MEMORY(error);
    gp_fit_state_free(&state);
    if (status == GP_OK)
        *fit = made;
    else
        gp_fit_free(&made);
    return status;
}

void gp_fit_free(gp_fit *fit)
{
    free(fit->after);
    free(fit->before);
    free(fit->correlation);
    free(fit->estimates);
    *fit = (gp_fit){0};
}

static gp_status predict_folds(const gp_fit_problem *problem, size_t folds, gp_fit_row *rows,
                               double *predicted, gp_error *error)
{
    gp_fit_problem part = *problem;
    part.rows = rows;
    for (size_t fold = 0; fold < folds; fold++) {
        memcpy(rows, problem->rows, problem->row_count * sizeof *rows);
        for (size_t row = fold; row < problem->row_count; row += folds)
            rows[row].weight = 0;
        gp_fit fit;
        GP_TRY(gp_fit_run(&part, &fit, error));
        for (size_t row = fold; row < problem->row_count; row += folds)
            predicted[row] = fit.after[row];
        gp_fit_free(&fit);
    }
    return GP_OK;
}

gp_status gp_fit_cross_validate(const gp_fit_problem *problem, size_t folds, double *predicted,
                                gp_error *error)
{
    if (folds < 2 || folds > problem->row_count)
        return GP_REFUSE(error, "cross-validation needs from two folds to one for each row");
    gp_fit_row *rows = calloc(problem->row_count, sizeof *rows);
    const gp_status status =
        rows ? predict_folds(problem, folds, rows, predicted, error) : GP_NO_MEMORY(error);
    free(rows);
    return status;
}
