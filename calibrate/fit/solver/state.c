#include "calibrate/fit/solver/state.h"

#include <stdlib.h>

bool gp_fit_state_start(gp_fit_state *state, const gp_fit_problem *problem)
{
    const size_t count = problem->parameter_count, rows = problem->row_count;
    *state = (gp_fit_state){.problem = problem,
                            .parameter_count = count,
                            .row_count = rows,
                            .position = calloc(count, sizeof *state->position),
                            .is_held = calloc(count, sizeof *state->is_held),
                            .rows = calloc(rows, sizeof *state->rows),
                            .entries = calloc(rows * count, sizeof *state->entries)};
    return state->position && state->is_held && state->rows && state->entries;
}

void gp_fit_state_free(gp_fit_state *state)
{
    free(state->entries);
    free(state->rows);
    free(state->is_held);
    free(state->position);
}
