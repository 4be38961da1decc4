/* Levenberg-Marquardt on the smooth parameters. The residuals are the rows', then the priors'. */
#include <gsl/gsl_multifit_nlinear.h>
#include <math.h>
#include <string.h>

#include "calibrate/fit/solver/state.h"

enum { MOST_STEPS = 12, MOST_REJECTIONS = 7 };

/* A gain in chi-squared that says nothing: a tenth of one standard error's worth, or 0.2%. */
#define NEGLIGIBLE_GAIN 0.1
#define NEGLIGIBLE_SHARE 0.002

typedef struct solver {
    gp_fit_state *state;
    double trial[GP_FIT_MOST_PARAMETERS]; /* the last z-score tried */
    int tries;
} solver;

bool gp_fit_is_free(const gp_fit_state *state, size_t parameter)
{
    return !state->is_fixed[parameter] && gp_fit_is_smooth(&state->problem->parameters[parameter]);
}

static int residuals_at(const gsl_vector *z_score, void *context, gsl_vector *residuals)
{
    solver *run = context;
    gp_fit_state *state = run->state;
    if (run->tries++ > MOST_REJECTIONS)
        return GSL_ENOPROG;
    bool is_new = false;
    for (size_t i = 0; i < state->parameter_count; i++) {
        const double wanted = gsl_vector_get(z_score, i);
        const double trial = gp_fit_is_free(state, i) && isfinite(wanted)
                                 ? gp_fit_clamp(&state->problem->parameters[i], wanted)
                                 : state->z_score[i];
        is_new |= trial != run->trial[i];
        run->trial[i] = trial;
        gsl_vector_set(residuals, state->row_count + i, trial);
    }
    if (is_new)
        gp_fit_simulate(state, run->trial, state->trial_log_values);
    for (size_t row = 0; row < state->row_count; row++)
        gsl_vector_set(residuals, row,
                       gp_fit_residual(state, row, state->trial_log_values[row], NULL));
    return GSL_SUCCESS;
}

/* A parameter that is pressed against its bound gets no column, or it would stall the others. */
static void fill_column(const gp_fit_state *state, size_t i, gsl_vector *column)
{
    const double z_score = state->z_score[i];
    double gradient = z_score;
    gsl_vector_set(column, state->row_count + i, 1);
    for (size_t row = 0; row < state->row_count; row++) {
        double derivative;
        const double residual = gp_fit_residual(state, row, state->log_values[row], &derivative);
        derivative *= gp_fit_sensitivity_at(state, row, i)->slope;
        gsl_vector_set(column, row, derivative);
        gradient += residual * derivative;
    }
    const double downhill = z_score - copysign(1e-6, gradient);
    if (gp_fit_clamp(&state->problem->parameters[i], downhill) == z_score)
        gsl_vector_set_zero(column);
}

/* GSL asks for the Jacobian only at the z-score that it has just tried and accepted. */
static int jacobian_at(const gsl_vector *z_score, void *context, gsl_matrix *jacobian)
{
    (void)z_score;
    solver *run = context;
    gp_fit_state *state = run->state;
    memcpy(state->z_score, run->trial, state->parameter_count * sizeof *run->trial);
    memcpy(state->log_values, state->trial_log_values,
           state->row_count * sizeof *state->log_values);
    run->tries = 0;
    gp_fit_update_slopes(state);
    gsl_matrix_set_zero(jacobian);
    for (size_t i = 0; i < state->parameter_count; i++) {
        gsl_vector_view column = gsl_matrix_column(jacobian, i);
        if (gp_fit_is_free(state, i))
            fill_column(state, i, &column.vector);
    }
    return GSL_SUCCESS;
}

static void iterate(solver *run, gsl_multifit_nlinear_workspace *workspace)
{
    gp_fit_state *state = run->state;
    gsl_multifit_nlinear_fdf functions = {.f = residuals_at,
                                          .df = jacobian_at,
                                          .n = state->row_count + state->parameter_count,
                                          .p = state->parameter_count,
                                          .params = run};
    memcpy(run->trial, state->z_score, state->parameter_count * sizeof *run->trial);
    memcpy(state->trial_log_values, state->log_values,
           state->row_count * sizeof *state->log_values);
    gsl_vector_const_view start = gsl_vector_const_view_array(run->trial, functions.p);
    gsl_multifit_nlinear_init(&start.vector, &functions, workspace);
    if (gsl_matrix_isnull(gsl_multifit_nlinear_jac(workspace)))
        return; /* nothing can move, which GSL would take for an error */
    double cost = gp_fit_cost(state);
    for (int step = 0; step < MOST_STEPS; step++) {
        if (gsl_multifit_nlinear_iterate(workspace) != GSL_SUCCESS)
            return;
        const double last_cost = cost;
        cost = gp_fit_cost(state);
        if (last_cost - cost < NEGLIGIBLE_GAIN + NEGLIGIBLE_SHARE * cost)
            return;
    }
}

gp_status gp_fit_least_squares(gp_fit_state *state, gp_error *error)
{
    const gsl_multifit_nlinear_parameters method = gsl_multifit_nlinear_default_parameters();
    gsl_multifit_nlinear_workspace *workspace = gsl_multifit_nlinear_alloc(
        gsl_multifit_nlinear_trust, &method, state->row_count + state->parameter_count,
        state->parameter_count);
    if (!workspace)
        return GP_NO_MEMORY(error);
    iterate(&(solver){.state = state}, workspace);
    gsl_multifit_nlinear_free(workspace);
    return GP_OK;
}
