/* Searches one parameter at a time where the gradient is no guide: on a staircase, for a limit that
 * is not the tightest yet, or far from the answer. Closed forms find candidates, which are then
 * simulated. */
#include <math.h>
#include <string.h>

#include "calibrate/fit/solver/state.h"

enum { START_PASSES = 3, FINE_STEPS = 4 };

#define START_NOISE 1.0 /* a start may be wrong by orders of magnitude */
#define CREDITS_NOISE 0.03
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
    return (parameter->is_power_of_two ? M_LN2 : M_LN2 / 2) / parameter->spread;
}

/* Evenly spaced, outwards from the prior, so that of equal z-scores the nearest wins. */
static size_t list_z_scores(const gp_fit_parameter *parameter, double reach, double *z_scores)
{
    const double step = scan_step(parameter);
    size_t count = 0;
    for (int i = 0; count < GP_FIT_MOST_SCANNED && i < 2 * GP_FIT_MOST_SCANNED; i++) {
        const int steps = i % 2 ? -(i + 1) / 2 : i / 2;
        const double z_score = steps * step;
        if (fabs(z_score) <= reach && gp_fit_clamp(parameter, z_score) == z_score)
            z_scores[count++] = z_score;
    }
    return count;
}

typedef struct scanner {
    gp_fit_state *state;
    double reach;
    int refinements;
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
    gp_fit_estimate_moves(scan->state, best->parameter, z_scores, count,
                          scan->state->scan_log_values);
    for (size_t i = 0; i < count; i++) {
        const double *log_values = &scan->state->scan_log_values[i * scan->state->row_count];
        const double cost = cost_of(scan, best->parameter, z_scores[i], log_values);
        if (cost < best->cost)
            *best = (move){best->parameter, z_scores[i], cost};
    }
}

/* A coarse pass, then ever finer ones about the best. The move's cost is relative to staying. */
static move best_move(const scanner *scan, size_t index)
{
    gp_fit_state *state = scan->state;
    const gp_fit_parameter *parameter = &state->problem->parameters[index];
    const double staying = cost_of(scan, index, state->z_score[index], state->log_values);
    move best = {index, state->z_score[index], staying};
    double z_scores[GP_FIT_MOST_SCANNED];
    try_z_scores(scan, z_scores, list_z_scores(parameter, scan->reach, z_scores), &best);

    double step = scan_step(parameter);
    for (int pass = 0; pass < scan->refinements && !parameter->is_power_of_two; pass++) {
        size_t count = 0;
        step /= FINE_STEPS;
        for (int i = 1 - FINE_STEPS; i < FINE_STEPS; i++)
            if (i != 0)
                z_scores[count++] = gp_fit_clamp(parameter, best.z_score + i * step);
        try_z_scores(scan, z_scores, count, &best);
    }
    best.cost -= staying;
    return best;
}

/* Moves each chosen parameter in turn to its best z-score, until none moves. */
static gp_status settle(const scanner *scan, bool (*is_chosen)(const gp_fit_parameter *),
                        gp_error *error)
{
    gp_fit_state *state = scan->state;
    bool has_moved = true;
    for (int pass = 0; pass < START_PASSES && has_moved; pass++) {
        has_moved = false;
        for (size_t i = 0; i < state->parameter_count; i++) {
            if (!is_chosen(&state->problem->parameters[i]))
                continue;
            GP_TRY(gp_fit_choose_run_lengths(state, error));
            const move best = best_move(scan, i);
            if (best.cost > -0.1)
                continue;
            state->z_score[i] = best.z_score;
            has_moved = true;
        }
    }
    return gp_fit_choose_run_lengths(state, error);
}

static bool is_unknown(const gp_fit_parameter *parameter)
{
    return parameter->is_unknown;
}

gp_status gp_fit_scan_unknowns(gp_fit_state *state, gp_error *error)
{
    gp_fit_assume_noise(state, START_NOISE);
    return settle(&(scanner){state, SCAN_REACH, .refinements = 1}, is_unknown, error);
}

/* A lane holds the lesser of its share of the buffer and the credit limit, so raising either alone
 * may gain nothing. The limit therefore starts out of the way. */
gp_status gp_fit_scan_credits(gp_fit_state *state, gp_error *error)
{
    for (size_t i = 0; i < state->parameter_count; i++)
        if (state->problem->parameters[i].setting == GP_SET_CREDIT_LIMIT)
            state->z_score[i] = gp_fit_clamp(&state->problem->parameters[i], INFINITY);
    gp_fit_assume_noise(state, CREDITS_NOISE);
    return settle(&(scanner){state, INFINITY, .refinements = 3}, gp_fit_sets_credits, error);
}

static bool is_flat(const gp_fit_state *state, size_t parameter)
{
    for (size_t row = 0; row < state->row_count; row++)
        if (fabs(gp_fit_sensitivity_at(state, row, parameter)->slope) > 0.05)
            return false;
    return true;
}

gp_fit_checkpoint gp_fit_checkpoint_of(const gp_fit_state *state)
{
    gp_fit_checkpoint saved = {.cost = gp_fit_cost(state)};
    memcpy(saved.z_score, state->z_score, sizeof saved.z_score);
    return saved;
}

gp_status gp_fit_go_back(gp_fit_state *state, const gp_fit_checkpoint *saved, gp_error *error)
{
    memcpy(state->z_score, saved->z_score, sizeof saved->z_score);
    GP_TRY(gp_fit_choose_run_lengths(state, error));
    gp_fit_update_slopes(state);
    return GP_OK;
}

static gp_status refit_or_go_back(gp_fit_state *state, const gp_fit_checkpoint *saved,
                                  gp_error *error)
{
    if (gp_fit_choose_run_lengths(state, NULL) == GP_OK) {
        GP_TRY(gp_fit_least_squares(state, error));
        if (gp_fit_cost(state) < saved->cost - WORTHWHILE_GAIN / 2)
            return GP_OK;
    }
    return gp_fit_go_back(state, saved, error);
}

gp_status gp_fit_scan(gp_fit_state *state, gp_error *error)
{
    for (size_t i = 0; i < state->parameter_count; i++) {
        if (state->is_fixed[i] || !is_flat(state, i))
            continue;
        const move best =
            best_move(&(scanner){state, SCAN_REACH, .refinements = 1, .has_slopes = true}, i);
        if (best.cost > -WORTHWHILE_GAIN)
            continue;
        const gp_fit_checkpoint saved = gp_fit_checkpoint_of(state);
        state->z_score[i] = best.z_score;
        GP_TRY(refit_or_go_back(state, &saved, error));
    }
    return GP_OK;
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
    const gp_fit_checkpoint saved = gp_fit_checkpoint_of(state);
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
