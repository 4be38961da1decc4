/* Searches one parameter at a time where a gradient is blind: on a staircase, under a limit that
 * does not bind yet, or far from the answer. Closed forms propose; the simulator decides. */
#include <gsl/gsl_linalg.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "calibrate/fit/state.h"

enum { MOST_POSITIONS = 128, START_PASSES = 3, REWEIGHTINGS = 3, FINE_STEPS = 4 };

#define START_NOISE 1.0 /* a start may be wrong by orders of magnitude */
#define SCAN_REACH 3.0      /* in the prior's standard deviations */
#define WORTHWHILE_GAIN 6.0 /* in chi-squared; many positions are tried, so chance gives a few */

typedef struct move {
    size_t parameter;
    double position;
    double cost;
} move;

/* Evenly spaced, outwards from the prior, so that of equal positions the nearest wins. */
static size_t list_positions(const gp_fit_parameter *parameter, double *positions)
{
    const double step = gp_fit_scan_step(parameter);
    size_t count = 0;
    for (int i = 0; count < MOST_POSITIONS && i < 2 * MOST_POSITIONS; i++) {
        const int steps = i % 2 ? -(i + 1) / 2 : i / 2;
        const double position = steps * step;
        if (fabs(position) <= SCAN_REACH && gp_fit_clamp(parameter, position) == position)
            positions[count++] = position;
    }
    return count;
}

static double moved_prior_cost(const gp_fit_state *state, size_t parameter, double position)
{
    return gp_fit_prior_cost(state) + position * position - pow(state->position[parameter], 2);
}

/* One reweighted linear step of the smooth parameters, from `shift` to a better one. */
static void step_linearly(const gp_fit_state *state, size_t fixed, double *levels, double *shift,
                          gsl_matrix *normal)
{
    const size_t count = state->parameter_count;
    double step[GP_FIT_MOST_PARAMETERS];
    gsl_matrix_set_identity(normal);
    for (size_t i = 0; i < count; i++) {
        const bool moves = i != fixed && gp_fit_is_smooth(&state->problem->parameters[i]);
        step[i] = moves ? -(state->position[i] + shift[i]) : 0;
    }
    for (size_t row = 0; row < state->row_count; row++) {
        const gp_fit_entry *entries = gp_fit_entry_at(state, row, 0);
        const double precision = gp_fit_precision(state, row, levels[row]);
        const double miss = log(state->problem->rows[row].measured) - levels[row];
        for (size_t a = 0; a < count && isfinite(miss); a++) {
            if (a == fixed || entries[a].slope == 0)
                continue;
            step[a] += precision * entries[a].slope * miss;
            for (size_t b = 0; b <= a; b++)
                if (b != fixed)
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

/* The smooth parameters may have bent to make up for the one that moves, so judge the move by
 * what the cost would be once they have sprung back. Spoils `levels`. */
static double relaxed_cost(const gp_fit_state *state, size_t parameter, double position,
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

typedef struct scanner {
    gp_fit_state *state;
    double *levels;     /* for each position */
    gsl_matrix *normal; /* NULL while there are no slopes to relax along */
} scanner;

static double cost_of(const scanner *scan, size_t parameter, double position, double *levels)
{
    if (scan->normal)
        return relaxed_cost(scan->state, parameter, position, levels, scan->normal);
    return gp_fit_row_cost(scan->state, levels) +
           moved_prior_cost(scan->state, parameter, position);
}

static void try_positions(const scanner *scan, const double *positions, size_t count, move *best)
{
    gp_fit_estimate_moves(scan->state, best->parameter, positions, count, scan->levels);
    for (size_t i = 0; i < count; i++) {
        double *levels = &scan->levels[i * scan->state->row_count];
        const double cost = cost_of(scan, best->parameter, positions[i], levels);
        if (cost < best->cost)
            *best = (move){best->parameter, positions[i], cost};
    }
}

/* A coarse pass, then a fine one about the best. The move's cost is relative to staying. */
static move best_move(const scanner *scan, size_t index)
{
    gp_fit_state *state = scan->state;
    const gp_fit_parameter *parameter = &state->problem->parameters[index];
    for (size_t row = 0; row < state->row_count; row++)
        scan->levels[row] = state->rows[row].level;
    const double staying = cost_of(scan, index, state->position[index], scan->levels);
    move best = {index, state->position[index], staying};
    double positions[MOST_POSITIONS];
    try_positions(scan, positions, list_positions(parameter, positions), &best);

    size_t count = 0;
    for (int i = 1 - FINE_STEPS; i < FINE_STEPS; i++)
        if (i != 0 && gp_setting_describe(parameter->setting)->kind != GP_KIND_POWER_OF_TWO)
            positions[count++] =
                gp_fit_clamp(parameter, best.position + i * gp_fit_scan_step(parameter) / FINE_STEPS);
    try_positions(scan, positions, count, &best);
    best.cost -= staying;
    return best;
}

static gp_status start_unknowns(const scanner *scan, gp_error *error)
{
    gp_fit_state *state = scan->state;
    bool has_moved = true;
    for (int pass = 0; pass < START_PASSES && has_moved; pass++) {
        has_moved = false;
        for (size_t i = 0; i < state->parameter_count; i++) {
            if (!state->problem->parameters[i].is_unknown)
                continue;
            gp_fit_assume_noise(state, START_NOISE);
            const move best = best_move(scan, i);
            if (best.cost > -0.1)
                continue;
            state->position[i] = best.position;
            has_moved = true;
            GP_TRY(gp_fit_settle(state, error));
        }
    }
    return GP_OK;
}

gp_status gp_fit_find_start(gp_fit_state *state, gp_error *error)
{
    const scanner scan = {state, calloc(MOST_POSITIONS * state->row_count, sizeof(double)), NULL};
    const gp_status status = scan.levels ? start_unknowns(&scan, error) : GP_NO_MEMORY(error);
    free(scan.levels);
    return status;
}

static bool is_blind(const gp_fit_state *state, size_t parameter)
{
    for (size_t row = 0; row < state->row_count; row++)
        if (fabs(gp_fit_entry_at(state, row, parameter)->slope) > 0.05)
            return false;
    return true;
}

/* Takes the move and descends from it, and goes back unless that paid. */
static gp_status try_move(gp_fit_state *state, move proposed, gp_error *error)
{
    double before[GP_FIT_MOST_PARAMETERS];
    const size_t bytes = state->parameter_count * sizeof *before;
    memcpy(before, state->position, bytes);
    const double old_cost = gp_fit_row_cost(state, NULL) + gp_fit_prior_cost(state);
    state->position[proposed.parameter] = proposed.position;
    if (gp_fit_settle(state, NULL) == GP_OK) {
        GP_TRY(gp_fit_descend(state, error));
        if (gp_fit_row_cost(state, NULL) + gp_fit_prior_cost(state) <
            old_cost - WORTHWHILE_GAIN / 2) {
            return GP_OK;
        }
    }
    memcpy(state->position, before, bytes);
    GP_TRY(gp_fit_settle(state, error));
    gp_fit_update_slopes(state);
    return GP_OK;
}

static gp_status scan_each(const scanner *scan, gp_error *error)
{
    gp_fit_state *state = scan->state;
    for (size_t i = 0; i < state->parameter_count; i++) {
        if (!is_blind(state, i))
            continue;
        const move best = best_move(scan, i);
        if (best.cost < -WORTHWHILE_GAIN)
            GP_TRY(try_move(state, best, error));
    }
    return GP_OK;
}

gp_status gp_fit_scan(gp_fit_state *state, gp_error *error)
{
    const scanner scan = {state, calloc(MOST_POSITIONS * state->row_count, sizeof(double)),
                          gsl_matrix_alloc(state->parameter_count, state->parameter_count)};
    const gp_status status =
        scan.levels && scan.normal ? scan_each(&scan, error) : GP_NO_MEMORY(error);
    gsl_matrix_free(scan.normal);
    free(scan.levels);
    return status;
}
