/* Levenberg-Marquardt on the smooth parameters. The residuals are the rows', then the priors'. */
#include <gsl/gsl_multifit_nlinear.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "calibrate/fit/solver/state.h"

enum { MOST_STEPS = 12, MOST_REJECTIONS = 7 };

/* A gain in chi-squared that says nothing: a tenth of one standard error's worth, or 0.2%. */
#define IDLE_GAIN 0.1
#define IDLE_SHARE 0.002

typedef struct descent {
    gp_fit_state *state;
    double trial[GP_FIT_MOST_PARAMETERS]; /* the last position tried, */
    double *levels;                       /* and its levels */
    int tries;
} descent;

bool gp_fit_can_descend(const gp_fit_state *state, size_t parameter)
{
    return !state->is_held[parameter] && gp_fit_is_smooth(&state->problem->parameters[parameter]);
}

static int residuals_at(const gsl_vector *position, void *context, gsl_vector *residuals)
{
    descent *run = context;
    gp_fit_state *state = run->state;
    if (run->tries++ > MOST_REJECTIONS)
        return GSL_ENOPROG;
    bool is_new = false;
    for (size_t i = 0; i < state->parameter_count; i++) {
        const double wanted = gsl_vector_get(position, i);
        const double trial = gp_fit_can_descend(state, i) && isfinite(wanted)
                                 ? gp_fit_clamp(&state->problem->parameters[i], wanted)
                                 : state->position[i];
        is_new |= trial != run->trial[i];
        run->trial[i] = trial;
        gsl_vector_set(residuals, state->row_count + i, trial);
    }
    if (is_new)
        gp_fit_simulate(state, run->trial, run->levels);
    for (size_t row = 0; row < state->row_count; row++)
        gsl_vector_set(residuals, row, gp_fit_residual(state, row, run->levels[row], NULL));
    return GSL_SUCCESS;
}

/* A parameter that is pressed against its bound gets no column, or it would stall the others. */
static void fill_column(const gp_fit_state *state, size_t i, gsl_vector *column)
{
    const double position = state->position[i];
    double gradient = position;
    gsl_vector_set(column, state->row_count + i, 1);
    for (size_t row = 0; row < state->row_count; row++) {
        double derivative;
        const double residual = gp_fit_residual(state, row, state->rows[row].level, &derivative);
        derivative *= gp_fit_entry_at(state, row, i)->slope;
        gsl_vector_set(column, row, derivative);
        gradient += residual * derivative;
    }
    const double downhill = position - copysign(1e-6, gradient);
    if (gp_fit_clamp(&state->problem->parameters[i], downhill) == position)
        gsl_vector_set_zero(column);
}

/* GSL asks for the Jacobian only at the position that it has just tried and accepted. */
static int jacobian_at(const gsl_vector *position, void *context, gsl_matrix *jacobian)
{
    (void)position;
    descent *run = context;
    gp_fit_state *state = run->state;
    memcpy(state->position, run->trial, state->parameter_count * sizeof *run->trial);
    for (size_t row = 0; row < state->row_count; row++)
        state->rows[row].level = run->levels[row];
    run->tries = 0;
    gp_fit_update_slopes(state);
    gsl_matrix_set_zero(jacobian);
    for (size_t i = 0; i < state->parameter_count; i++) {
        gsl_vector_view column = gsl_matrix_column(jacobian, i);
        if (gp_fit_can_descend(state, i))
            fill_column(state, i, &column.vector);
    }
    return GSL_SUCCESS;
}

static void iterate(descent *run, gsl_multifit_nlinear_workspace *workspace)
{
    gp_fit_state *state = run->state;
    gsl_multifit_nlinear_fdf functions = {.f = residuals_at,
                                          .df = jacobian_at,
                                          .n = state->row_count + state->parameter_count,
                                          .p = state->parameter_count,
                                          .params = run};
    memcpy(run->trial, state->position, state->parameter_count * sizeof *run->trial);
    for (size_t row = 0; row < state->row_count; row++)
        run->levels[row] = state->rows[row].level;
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
        if (last_cost - cost < IDLE_GAIN + IDLE_SHARE * cost)
            return;
    }
}

gp_status gp_fit_descend(gp_fit_state *state, gp_error *error)
{
    const gsl_multifit_nlinear_parameters method = gsl_multifit_nlinear_default_parameters();
    gsl_multifit_nlinear_workspace *workspace = gsl_multifit_nlinear_alloc(
        gsl_multifit_nlinear_trust, &method, state->row_count + state->parameter_count,
        state->parameter_count);
    descent run = {.state = state, .levels = calloc(state->row_count, sizeof *run.levels)};
    const bool has_memory = workspace && run.levels;
    if (has_memory)
        iterate(&run, workspace);
    free(run.levels);
    gsl_multifit_nlinear_free(workspace);
    return has_memory ? GP_OK : GP_NO_MEMORY(error);
}
