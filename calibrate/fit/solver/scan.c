/* Searches one parameter at a time where a gradient is blind: on a staircase, under a limit that
 * does not bind yet, or far from the answer. Closed forms propose; the simulator decides. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "calibrate/fit/solver/state.h"

enum { MOST_POSITIONS = 128, START_PASSES = 3, FINE_STEPS = 4 };

#define START_NOISE 1.0 /* a start may be wrong by orders of magnitude */
#define IMPLAUSIBLE_POSITION 3.0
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

typedef struct scanner {
    gp_fit_state *state;
    double *levels;     /* for each position */
    gsl_matrix *normal; /* NULL while there are no slopes to relax along */
} scanner;

static double cost_of(const scanner *scan, size_t parameter, double position, double *levels)
{
    if (scan->normal)
        return gp_fit_relaxed_cost(scan->state, parameter, position, levels, scan->normal);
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
            positions[count++] = gp_fit_clamp(
                parameter, best.position + i * gp_fit_scan_step(parameter) / FINE_STEPS);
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

/* A position to go back to, unless leaving it pays. */
typedef struct checkpoint {
    double position[GP_FIT_MOST_PARAMETERS];
    double cost;
} checkpoint;

static checkpoint checkpoint_of(const gp_fit_state *state)
{
    checkpoint saved = {.cost = gp_fit_cost(state)};
    memcpy(saved.position, state->position, state->parameter_count * sizeof *saved.position);
    return saved;
}

static gp_status descend_or_go_back(gp_fit_state *state, const checkpoint *saved, gp_error *error)
{
    if (gp_fit_settle(state, NULL) == GP_OK) {
        GP_TRY(gp_fit_descend(state, error));
        if (gp_fit_cost(state) < saved->cost - WORTHWHILE_GAIN / 2)
            return GP_OK;
    }
    memcpy(state->position, saved->position, state->parameter_count * sizeof *saved->position);
    GP_TRY(gp_fit_settle(state, error));
    gp_fit_update_slopes(state);
    return GP_OK;
}

static gp_status scan_each(const scanner *scan, gp_error *error)
{
    gp_fit_state *state = scan->state;
    for (size_t i = 0; i < state->parameter_count; i++) {
        if (state->is_held[i] || !is_blind(state, i))
            continue;
        const move best = best_move(scan, i);
        if (best.cost > -WORTHWHILE_GAIN)
            continue;
        const checkpoint saved = checkpoint_of(state);
        state->position[i] = best.position;
        GP_TRY(descend_or_go_back(state, &saved, error));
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

/* The limit that happens to bind at the priors takes the blame for any shortfall, since only it
 * has a slope. Keep it at its prior, and another may explain the rows at a smaller stretch. */
gp_status gp_fit_reconsider(gp_fit_state *state, gp_error *error)
{
    size_t farthest = 0;
    for (size_t i = 0; i < state->parameter_count; i++)
        if (fabs(state->position[i]) > fabs(state->position[farthest]))
            farthest = i;
    if (fabs(state->position[farthest]) < IMPLAUSIBLE_POSITION)
        return GP_OK;
    const checkpoint saved = checkpoint_of(state);
    state->position[farthest] = 0;
    state->is_held[farthest] = true;
    if (gp_fit_settle(state, NULL) == GP_OK) {
        gp_fit_update_slopes(state);
        GP_TRY(gp_fit_scan(state, error));
    }
    state->is_held[farthest] = false;
    gp_fit_forget_slopes(state);
    return descend_or_go_back(state, &saved, error);
}
