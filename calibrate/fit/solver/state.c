#include "calibrate/fit/solver/state.h"

#include <stdlib.h>

gp_status gp_fit_state_start(gp_fit_state *state, const gp_fit_problem *problem, gp_error *error)
{
    const size_t count = problem->parameter_count, rows = problem->row_count;
    *state = (gp_fit_state){.problem = problem, .parameter_count = count, .row_count = rows};
    if (count == 0 || count > GP_FIT_MOST_PARAMETERS || rows == 0)
        return GP_REFUSE(error, "a fit needs a measurement, and from 1 to %d parameters",
                         GP_FIT_MOST_PARAMETERS);
    state->log_values = calloc((3 + GP_FIT_MOST_SCANNED) * rows, sizeof *state->log_values);
    state->rows = calloc(rows, sizeof *state->rows);
    state->sensitivities = calloc(rows * count, sizeof *state->sensitivities);
    if (!state->log_values || !state->rows || !state->sensitivities)
        return GP_NO_MEMORY(error);
    state->trial_log_values = state->log_values + rows;
    state->refit_log_values = state->log_values + 2 * rows;
    state->scan_log_values = state->log_values + 3 * rows;
    return GP_OK;
}

void gp_fit_values_at(const gp_fit_state *state, const double *z_score, double *values)
{
    for (size_t i = 0; i < state->parameter_count; i++)
        values[i] = gp_fit_value_at(&state->problem->parameters[i], z_score[i]);
}

void gp_fit_state_free(gp_fit_state *state)
{
    free(state->sensitivities);
    free(state->rows);
    free(state->log_values);
}
