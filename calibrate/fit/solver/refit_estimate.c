/* The smooth parameters may be making up for one that is wrong. So a move of that one is judged by
 * the cost after they are refitted, which their present slopes estimate without a simulation. */
#include <gsl/gsl_linalg.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "calibrate/fit/solver/state.h"

enum { REWEIGHTINGS = 3 };

/* A change of log value beyond which another limit may well take over from the slopes. */
#define LINEAR_REACH 0.03
/* And one so small that simulating it would show only the simulator's own scatter. */
#define UNSEEN_CHANGE 0.005

/* One reweighted linear step of the smooth parameters, from `shift` to a better one. */
static void step_linearly(const gp_fit_state *state, size_t fixed, double *log_values,
                          double *shift)
{
    const size_t count = state->parameter_count;
    double step[GP_FIT_MOST_PARAMETERS], cells[GP_FIT_MOST_PARAMETERS * GP_FIT_MOST_PARAMETERS];
    gsl_matrix_view view = gsl_matrix_view_array(cells, count, count);
    gsl_matrix *normal = &view.matrix;
    gsl_matrix_set_identity(normal);
    bool moves[GP_FIT_MOST_PARAMETERS];
    for (size_t i = 0; i < count; i++) {
        moves[i] = i != fixed && gp_fit_is_free(state, i);
        step[i] = moves[i] ? -(state->z_score[i] + shift[i]) : 0;
    }
    for (size_t row = 0; row < state->row_count; row++) {
        const gp_fit_sensitivity *sensitivities = gp_fit_sensitivity_at(state, row, 0);
        const double precision = gp_fit_precision(state, row, log_values[row]);
        const double miss = log(state->problem->rows[row].measured) - log_values[row];
        for (size_t a = 0; a < count && isfinite(miss); a++) {
            if (!moves[a] || sensitivities[a].slope == 0)
                continue;
            step[a] += precision * sensitivities[a].slope * miss;
            for (size_t b = 0; b <= a; b++)
                if (moves[b])
                    *gsl_matrix_ptr(normal, a, b) +=
                        precision * sensitivities[a].slope * sensitivities[b].slope;
        }
    }
    gsl_vector_view solution = gsl_vector_view_array(step, count);
    gsl_linalg_cholesky_decomp1(normal);
    gsl_linalg_cholesky_svx(normal, &solution.vector);
    for (size_t i = 0; i < count; i++) {
        const double from = state->z_score[i] + shift[i];
        const double taken = gp_fit_clamp(&state->problem->parameters[i], from + step[i]) - from;
        shift[i] += taken;
        for (size_t row = 0; row < state->row_count; row++)
            log_values[row] += gp_fit_sensitivity_at(state, row, i)->slope * taken;
    }
}

/* Returns the rows' log values after it. `shift` starts as zeros. */
static const double *refit(const gp_fit_state *state, size_t fixed, const double *start,
                           double *shift)
{
    double *log_values =
        memcpy(state->refit_log_values, start, state->row_count * sizeof *log_values);
    for (int i = 0; i < REWEIGHTINGS; i++)
        step_linearly(state, fixed, log_values, shift);
    return log_values;
}

double gp_fit_cost_after_refit(const gp_fit_state *state, size_t parameter, double z_score,
                               const double *moved_log_values)
{
    double shift[GP_FIT_MOST_PARAMETERS] = {0};
    const double *log_values = refit(state, parameter, moved_log_values, shift);
    shift[parameter] = z_score - state->z_score[parameter];
    double cost = gp_fit_row_cost(state, log_values);
    for (size_t i = 0; i < state->parameter_count; i++)
        cost += pow(state->z_score[i] + shift[i], 2);
    return cost;
}

void gp_fit_refit_by_slopes(gp_fit_state *state)
{
    const gp_fit_checkpoint saved = gp_fit_checkpoint_of(state);
    const size_t bytes = state->row_count * sizeof *state->log_values;
    double shift[GP_FIT_MOST_PARAMETERS] = {0};
    const double *expected = refit(state, state->parameter_count, state->log_values, shift);
    double most_change = 0;
    for (size_t row = 0; row < state->row_count; row++)
        most_change = fmax(most_change, fabs(expected[row] - state->log_values[row]));
    memcpy(state->trial_log_values, state->log_values, bytes);
    memcpy(state->log_values, expected, bytes);
    for (size_t i = 0; i < state->parameter_count; i++)
        state->z_score[i] += gp_fit_is_free(state, i) ? shift[i] : 0;
    if (most_change < UNSEEN_CHANGE ||
        (gp_fit_choose_run_lengths(state, NULL) == GP_OK && gp_fit_cost(state) < saved.cost))
        return;
    memcpy(state->z_score, saved.z_score, sizeof saved.z_score);
    memcpy(state->log_values, state->trial_log_values, bytes);
}

/* `trial` is a copy of the fit, whose `rows` this may change. A fold counts only by how far it
 * moves the parameters beyond `whole_shift`, which the slopes give even with all the rows. */
static void estimate_fold(gp_fit_state *trial, gp_fit_row *rows, size_t fold,
                          const double *whole_shift)
{
    const gp_fit_problem *problem = trial->problem;
    double shift[GP_FIT_MOST_PARAMETERS] = {0}, z_score[GP_FIT_MOST_PARAMETERS] = {0};
    for (size_t row = fold; row < trial->row_count; row += problem->folds)
        rows[row].weight = 0;
    refit(trial, trial->parameter_count, trial->log_values, shift);
    for (size_t i = 0; i < trial->parameter_count; i++)
        z_score[i] = gp_fit_is_free(trial, i)
                         ? gp_fit_clamp(&problem->parameters[i],
                                        trial->z_score[i] + shift[i] - whole_shift[i])
                         : trial->z_score[i];
    for (size_t row = 0; row < trial->row_count; row++)
        rows[row].weight = 0;
    for (size_t row = fold; row < trial->row_count; row += problem->folds) {
        double change = 0;
        for (size_t i = 0; i < trial->parameter_count; i++)
            change +=
                gp_fit_sensitivity_at(trial, row, i)->slope * (z_score[i] - trial->z_score[i]);
        problem->held_out[row] = exp(change);
        rows[gp_fit_original_of(trial, row)].weight += fabs(change) > LINEAR_REACH;
    }
    gp_fit_simulate(trial, z_score, trial->trial_log_values); /* only those that now have weight */
    for (size_t row = fold; row < trial->row_count; row += problem->folds)
        if (rows[gp_fit_original_of(trial, row)].weight > 0 &&
            isfinite(trial->trial_log_values[row]))
            problem->held_out[row] = exp(trial->trial_log_values[row] - trial->log_values[row]);
}

gp_status gp_fit_estimate_folds(const gp_fit_state *state, gp_error *error)
{
    if (!state->problem->folds)
        return GP_OK;
    gp_fit_row *rows = calloc(state->row_count, sizeof *rows);
    if (!rows)
        return GP_NO_MEMORY(error);
    gp_fit_problem problem = *state->problem;
    gp_fit_state trial = *state;
    problem.rows = rows;
    problem.progress = NULL; /* these few simulations finish the fit, cancelled or not */
    trial.problem = &problem;
    double whole_shift[GP_FIT_MOST_PARAMETERS] = {0};
    refit(state, state->parameter_count, state->log_values, whole_shift);
    for (size_t fold = 0; fold < problem.folds; fold++) {
        memcpy(rows, state->problem->rows, state->row_count * sizeof *rows);
        estimate_fold(&trial, rows, fold, whole_shift);
    }
    free(rows);
    return GP_OK;
}
