/* Searches one parameter at a time where the gradient is no guide: on a staircase, for a limit that
 * is not the tightest yet, or far from the answer. Closed forms find candidates, which are then
 * simulated. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "calibrate/fit/solver/state.h"

enum { MOST_Z_SCORES = 128, START_PASSES = 3, FINE_STEPS = 4 };

#define START_NOISE 1.0 /* a start may be wrong by orders of magnitude */
#define IMPLAUSIBLE_Z_SCORE 3.0
#define SCAN_REACH 3.0      /* in the prior's standard deviations */
#define WORTHWHILE_GAIN 6.0 /* in chi-squared; many z-scores are tried, so chance gives a few */

typedef struct move {
    size_t parameter;
    double z_score;
    double cost;
} move;

static double scan_step(const gp_fit_parameter *parameter)
{
    const bool doubles = gp_setting_describe(parameter->setting)->kind == GP_KIND_POWER_OF_TWO;
    return (doubles ? M_LN2 : M_LN2 / 2) / parameter->spread;
}

/* Evenly spaced, outwards from the prior, so that of equal z-scores the nearest wins. */
static size_t list_z_scores(const gp_fit_parameter *parameter, double *z_scores)
{
    const double step = scan_step(parameter);
    size_t count = 0;
    for (int i = 0; count < MOST_Z_SCORES && i < 2 * MOST_Z_SCORES; i++) {
        const int steps = i % 2 ? -(i + 1) / 2 : i / 2;
        const double z_score = steps * step;
        if (fabs(z_score) <= SCAN_REACH && gp_fit_clamp(parameter, z_score) == z_score)
            z_scores[count++] = z_score;
    }
    return count;
}

typedef struct scanner {
    gp_fit_state *state;
    double *log_values; /* for each z-score */
    bool has_slopes;
} scanner;

static double cost_of(const scanner *scan, size_t parameter, double z_score,
                      const double *log_values)
{
    if (scan->has_slopes)
        return gp_fit_cost_after_refit(scan->state, parameter, z_score, log_values);
    return gp_fit_row_cost(scan->state, log_values) +
           (gp_fit_prior_cost(scan->state) + z_score * z_score -
            pow(scan->state->z_score[parameter], 2));
}

static void try_z_scores(const scanner *scan, const double *z_scores, size_t count, move *best)
{
    gp_fit_estimate_moves(scan->state, best->parameter, z_scores, count, scan->log_values);
    for (size_t i = 0; i < count; i++) {
        const double *log_values = &scan->log_values[i * scan->state->row_count];
        const double cost = cost_of(scan, best->parameter, z_scores[i], log_values);
        if (cost < best->cost)
            *best = (move){best->parameter, z_scores[i], cost};
    }
}

/* A coarse pass, then a fine one about the best. The move's cost is relative to staying. */
static move best_move(const scanner *scan, size_t index)
{
    gp_fit_state *state = scan->state;
    const gp_fit_parameter *parameter = &state->problem->parameters[index];
    const double staying = cost_of(scan, index, state->z_score[index], state->log_values);
    move best = {index, state->z_score[index], staying};
    double z_scores[MOST_Z_SCORES];
    try_z_scores(scan, z_scores, list_z_scores(parameter, z_scores), &best);

    size_t count = 0;
    for (int i = 1 - FINE_STEPS; i < FINE_STEPS; i++)
        if (i != 0 && gp_setting_describe(parameter->setting)->kind != GP_KIND_POWER_OF_TWO)
            z_scores[count++] =
                gp_fit_clamp(parameter, best.z_score + i * scan_step(parameter) / FINE_STEPS);
    try_z_scores(scan, z_scores, count, &best);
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
            state->z_score[i] = best.z_score;
            has_moved = true;
            GP_TRY(gp_fit_choose_run_lengths(state, error));
        }
    }
    return GP_OK;
}

gp_status gp_fit_find_start(gp_fit_state *state, gp_error *error)
{
    const scanner scan = {state, calloc(MOST_Z_SCORES * state->row_count, sizeof(double)), false};
    const gp_status status = scan.log_values ? start_unknowns(&scan, error) : GP_NO_MEMORY(error);
    free(scan.log_values);
    return status;
}

static bool is_flat(const gp_fit_state *state, size_t parameter)
{
    for (size_t row = 0; row < state->row_count; row++)
        if (fabs(gp_fit_sensitivity_at(state, row, parameter)->slope) > 0.05)
            return false;
    return true;
}

/* A z-score to go back to, unless leaving it pays. */
typedef struct checkpoint {
    double z_score[GP_FIT_MOST_PARAMETERS];
    double cost;
} checkpoint;

static checkpoint checkpoint_of(const gp_fit_state *state)
{
    checkpoint saved = {.cost = gp_fit_cost(state)};
    memcpy(saved.z_score, state->z_score, state->parameter_count * sizeof *saved.z_score);
    return saved;
}

static gp_status refit_or_go_back(gp_fit_state *state, const checkpoint *saved, gp_error *error)
{
    if (gp_fit_choose_run_lengths(state, NULL) == GP_OK) {
        GP_TRY(gp_fit_least_squares(state, error));
        if (gp_fit_cost(state) < saved->cost - WORTHWHILE_GAIN / 2)
            return GP_OK;
    }
    memcpy(state->z_score, saved->z_score, state->parameter_count * sizeof *saved->z_score);
    GP_TRY(gp_fit_choose_run_lengths(state, error));
    gp_fit_update_slopes(state);
    return GP_OK;
}

static gp_status scan_each(const scanner *scan, gp_error *error)
{
    gp_fit_state *state = scan->state;
    for (size_t i = 0; i < state->parameter_count; i++) {
        if (state->is_fixed[i] || !is_flat(state, i))
            continue;
        const move best = best_move(scan, i);
        if (best.cost > -WORTHWHILE_GAIN)
            continue;
        const checkpoint saved = checkpoint_of(state);
        state->z_score[i] = best.z_score;
        GP_TRY(refit_or_go_back(state, &saved, error));
    }
    return GP_OK;
}

gp_status gp_fit_scan(gp_fit_state *state, gp_error *error)
{
    const scanner scan = {state, calloc(MOST_Z_SCORES * state->row_count, sizeof(double)), true};
    const gp_status status = scan.log_values ? scan_each(&scan, error) : GP_NO_MEMORY(error);
    free(scan.log_values);
    return status;
}

/* The limit that is tightest at the priors absorbs any shortfall, since only it has a slope. With
 * that one kept at its prior, another may explain the rows by a smaller change. */
gp_status gp_fit_try_other_cause(gp_fit_state *state, gp_error *error)
{
    size_t farthest = 0;
    for (size_t i = 0; i < state->parameter_count; i++)
        if (fabs(state->z_score[i]) > fabs(state->z_score[farthest]))
            farthest = i;
    if (fabs(state->z_score[farthest]) < IMPLAUSIBLE_Z_SCORE)
        return GP_OK;
    const checkpoint saved = checkpoint_of(state);
    state->z_score[farthest] = 0;
    state->is_fixed[farthest] = true;
    if (gp_fit_choose_run_lengths(state, NULL) == GP_OK) {
        gp_fit_update_slopes(state);
        GP_TRY(gp_fit_scan(state, error));
    }
    state->is_fixed[farthest] = false;
    gp_fit_forget_slopes(state);
    return refit_or_go_back(state, &saved, error);
}
