/* The smooth parameters may have bent to make up for one that is wrong. So a move of that one is
 * judged by what the cost would be once they have sprung back, along their present slopes. */
#include <gsl/gsl_linalg.h>
#include <math.h>

#include "calibrate/fit/solver/state.h"

enum { REWEIGHTINGS = 3 };

/* One reweighted linear step of the smooth parameters, from `shift` to a better one. */
static void step_linearly(const gp_fit_state *state, size_t fixed, double *levels, double *shift,
                          gsl_matrix *normal)
{
    const size_t count = state->parameter_count;
    double step[GP_FIT_MOST_PARAMETERS];
    gsl_matrix_set_identity(normal);
    bool moves[GP_FIT_MOST_PARAMETERS];
    for (size_t i = 0; i < count; i++) {
        moves[i] = i != fixed && gp_fit_can_descend(state, i);
        step[i] = moves[i] ? -(state->position[i] + shift[i]) : 0;
    }
    for (size_t row = 0; row < state->row_count; row++) {
        const gp_fit_entry *entries = gp_fit_entry_at(state, row, 0);
        const double precision = gp_fit_precision(state, row, levels[row]);
        const double miss = log(state->problem->rows[row].measured) - levels[row];
        for (size_t a = 0; a < count && isfinite(miss); a++) {
            if (!moves[a] || entries[a].slope == 0)
                continue;
            step[a] += precision * entries[a].slope * miss;
            for (size_t b = 0; b <= a; b++)
                if (moves[b])
                    *gsl_matrix_ptr(normal, a, b) +=
                        precision * entries[a].slope * entries[b].slope;
        }
    }
    gsl_vector_view solution = gsl_vector_view_array(step, count);
    gsl_linalg_cholesky_decomp1(normal);
    gsl_linalg_cholesky_svx(normal, &solution.vector);
    for (size_t i = 0; i < count; i++) {
        const double from = state->position[i] + shift[i];
        const double taken = gp_fit_clamp(&state->problem->parameters[i], from + step[i]) - from;
        shift[i] += taken;
        for (size_t row = 0; row < state->row_count; row++)
            levels[row] += gp_fit_entry_at(state, row, i)->slope * taken;
    }
}

double gp_fit_relaxed_cost(const gp_fit_state *state, size_t parameter, double position,
                           double *levels, gsl_matrix *normal)
{
    double shift[GP_FIT_MOST_PARAMETERS] = {0};
    for (int i = 0; i < REWEIGHTINGS; i++)
        step_linearly(state, parameter, levels, shift, normal);
    shift[parameter] = position - state->position[parameter];
    double cost = gp_fit_row_cost(state, levels);
    for (size_t i = 0; i < state->parameter_count; i++)
        cost += pow(state->position[i] + shift[i], 2);
    return cost;
}
