/* Predicts the rows, and spends as few simulations on it as it can. */
#include <math.h>
#include <string.h>

#include "calibrate/fit/solver/state.h"
#include "model/profile/profile.h"

/* In the log of a value. Packets are discrete, so a much smaller step would measure only that. */
#define SLOPE_STEP 0.04
/* A change of level that is within the simulator's own graininess. */
#define GRAIN 1e-4
/* A limit this many times above a stream's rate does not touch it. */
#define SLACK 1.5

/* A row at one position, before any simulation. */
typedef struct sketch {
    gp_system system;
    gp_bounds bounds;
} sketch;

static void values_at(const gp_fit_state *state, const double *position, double *values)
{
    for (size_t i = 0; i < state->parameter_count; i++)
        values[i] = gp_fit_value_at(&state->problem->parameters[i], position[i]);
}

static gp_status make_system(const gp_fit_state *state, size_t row, const double *values,
                             gp_system *system, gp_error *error)
{
    memset(system, 0, sizeof *system);
    return state->problem->make_system(state->problem->context, row, values, system, error);
}

static bool draw(const gp_fit_state *state, size_t row, const double *values, sketch *drawn)
{
    if (make_system(state, row, values, &drawn->system, NULL) != GP_OK)
        return false;
    drawn->bounds = gp_bounds_of(&drawn->system);
    return true;
}

static bool draw_moved(const gp_fit_state *state, size_t row, size_t parameter, double position,
                       sketch *drawn)
{
    double values[GP_FIT_MOST_PARAMETERS];
    values_at(state, state->position, values);
    values[parameter] = gp_fit_value_at(&state->problem->parameters[parameter], position);
    return draw(state, row, values, drawn);
}

static gp_status simulate(gp_fit_state *state, size_t row, const gp_system *system,
                          gp_run_length *run_length, double *level, gp_error *error)
{
    double value = 0;
#pragma omp atomic
    state->simulations++;
    GP_TRY(gp_simulate_metric(system, state->problem->rows[row].metric, run_length, &value, error));
    if (!(value > 0 && isfinite(value)))
        return GP_FAIL(error, "the simulation of a measured run gave no result");
    *level = log(value);
    return GP_OK;
}

static double level_of(gp_fit_state *state, size_t row, const gp_system *system,
                       gp_run_length run_length)
{
    double level = NAN;
    simulate(state, row, system, &run_length, &level, NULL);
    return level;
}

static gp_status settle_row(gp_fit_state *state, size_t row, const double *values, gp_error *error)
{
    gp_fit_row_state *own = &state->rows[row];
    gp_system system;
    GP_TRY(make_system(state, row, values, &system, error));
    const gp_fit_row *measured = &state->problem->rows[row];
    own->noise_kind = measured->must_hold
                          ? GP_FIT_MUST_HOLD
                          : (int)gp_profile_scatter_kind(measured->metric, system.work.size_bytes);
    own->run_length = (gp_run_length){0};
    return simulate(state, row, &system, &own->run_length, &own->level, error);
}

gp_status gp_fit_settle(gp_fit_state *state, gp_error *error)
{
    double values[GP_FIT_MOST_PARAMETERS];
    values_at(state, state->position, values);
    size_t first_failure = state->row_count;
#pragma omp parallel for schedule(dynamic) reduction(min : first_failure)
    for (size_t row = 0; row < state->row_count; row++)
        if (settle_row(state, row, values, NULL) != GP_OK && row < first_failure)
            first_failure = row;
    return first_failure < state->row_count ? settle_row(state, first_failure, values, error)
                                            : GP_OK;
}

static bool is_fitted(const gp_fit_state *state, size_t row)
{
    return state->problem->rows[row].weight > 0;
}

void gp_fit_simulate(gp_fit_state *state, const double *position, double *levels)
{
    double values[GP_FIT_MOST_PARAMETERS];
    values_at(state, position, values);
#pragma omp parallel for schedule(dynamic)
    for (size_t row = 0; row < state->row_count; row++) {
        gp_system system;
        if (!is_fitted(state, row))
            levels[row] = state->rows[row].level;
        else if (make_system(state, row, values, &system, NULL) == GP_OK)
            levels[row] = level_of(state, row, &system, state->rows[row].run_length);
        else
            levels[row] = NAN;
    }
}

/* Padding that differs can only cost a simulation that was not needed. */
static bool same_system(const gp_system *a, const gp_system *b)
{
    const size_t start = offsetof(gp_system, work);
    return memcmp((const char *)a + start, (const char *)b + start, sizeof *a - start) == 0;
}

static bool is_eager(const gp_system *system)
{
    return system->work.size_bytes <= system->work.eager_limit_bytes;
}

/* Whether a move shifts only limits that are far above a stream's rate, before it and after. */
static bool moves_only_slack(const sketch *from, const sketch *to, gp_metric metric)
{
    if (from->system.work.pattern != GP_STREAM || metric == GP_LATENCY)
        return false;
    const double reach_bps = SLACK * from->bounds.limit_bps[from->bounds.tightest];
    for (gp_limit limit = 0; limit < GP_LIMITS; limit++) {
        const double old_bps = from->bounds.limit_bps[limit], new_bps = to->bounds.limit_bps[limit];
        if (old_bps != new_bps && fmin(old_bps, new_bps) < reach_bps)
            return false;
    }
    return true;
}

static bool leaves_level(const gp_fit_state *state, size_t row, size_t parameter,
                         const sketch *from, const sketch *to)
{
    if (state->problem->parameters[parameter].setting == GP_SET_EAGER_LIMIT)
        return is_eager(&from->system) == is_eager(&to->system);
    return same_system(&from->system, &to->system) ||
           moves_only_slack(from, to, state->problem->rows[row].metric);
}

static void take_slope(gp_fit_state *state, size_t row, size_t index, const sketch *here)
{
    const gp_fit_parameter *parameter = &state->problem->parameters[index];
    gp_fit_entry *entry = gp_fit_entry_at(state, row, index);
    const double position = state->position[index];
    entry->sloped_position = position;
    if (entry->is_unrelated || state->is_held[index] || !gp_fit_is_smooth(parameter))
        return;
    entry->slope = 0;
    double step = SLOPE_STEP / parameter->spread;
    if (gp_fit_clamp(parameter, position + step) < position + step)
        step = -step;
    sketch moved;
    if (!draw_moved(state, row, index, position + step, &moved))
        return;
    entry->is_unrelated = same_system(&here->system, &moved.system);
    if (leaves_level(state, row, index, here, &moved))
        return;
    const gp_fit_row_state *own = &state->rows[row];
    const double change = level_of(state, row, &moved.system, own->run_length) - own->level;
    if (fabs(change) > GRAIN)
        entry->slope = change / step;
}

/* Slopes last while they foretell the row's level and the parameters that matter stay near. */
static bool slopes_still_hold(const gp_fit_state *state, size_t row)
{
    const gp_fit_row_state *own = &state->rows[row];
    double foretold = 0, travelled = 0;
    for (size_t i = 0; i < state->parameter_count; i++) {
        const gp_fit_entry *entry = gp_fit_entry_at(state, row, i);
        const double distance = state->position[i] - entry->sloped_position;
        if (entry->slope != 0 && fabs(distance) * state->problem->parameters[i].spread > 0.25)
            return false;
        foretold += entry->slope * distance;
        travelled += fabs(entry->slope * distance);
    }
    const double miss = fabs(own->level - own->sloped_level - foretold);
    return own->has_slopes && miss <= 0.15 * travelled + 10 * GRAIN;
}

void gp_fit_update_slopes(gp_fit_state *state)
{
    double values[GP_FIT_MOST_PARAMETERS];
    values_at(state, state->position, values);
#pragma omp parallel for schedule(dynamic)
    for (size_t row = 0; row < state->row_count; row++) {
        sketch here;
        if (!is_fitted(state, row) || slopes_still_hold(state, row) ||
            !draw(state, row, values, &here))
            continue;
        for (size_t i = 0; i < state->parameter_count; i++)
            take_slope(state, row, i, &here);
        state->rows[row].has_slopes = true;
        state->rows[row].sloped_level = state->rows[row].level;
    }
}

void gp_fit_forget_slopes(gp_fit_state *state)
{
    for (size_t row = 0; row < state->row_count; row++)
        state->rows[row].has_slopes = false;
}

/* The level by closed form, but for a constant that the simulator supplies. */
static double rough_level(const sketch *drawn, gp_metric metric)
{
    const double tightest_bps = drawn->bounds.limit_bps[drawn->bounds.tightest];
    if (metric != GP_LATENCY)
        return log(tightest_bps);
    const double sending_s = 8.0 * drawn->system.work.size_bytes / tightest_bps;
    return log(drawn->system.work.pattern == GP_STREAM ? drawn->bounds.one_way_s + sending_s
                                                       : sending_s);
}

static double moved_level(gp_fit_state *state, size_t row, size_t parameter, double position,
                          const sketch *here, bool simulates)
{
    const gp_fit_row_state *own = &state->rows[row];
    const gp_metric metric = state->problem->rows[row].metric;
    sketch moved;
    if (!draw_moved(state, row, parameter, position, &moved))
        return NAN;
    if (leaves_level(state, row, parameter, here, &moved))
        return own->level;
    if (simulates || is_eager(&here->system) != is_eager(&moved.system))
        return level_of(state, row, &moved.system, (gp_run_length){0});
    return own->level + rough_level(&moved, metric) - rough_level(here, metric);
}

static void fill_moves(gp_fit_state *state, size_t parameter, const double *positions, size_t count,
                       bool simulates, double *levels)
{
    double values[GP_FIT_MOST_PARAMETERS];
    values_at(state, state->position, values);
#pragma omp parallel for schedule(dynamic)
    for (size_t row = 0; row < state->row_count; row++) {
        sketch here;
        const bool moves = is_fitted(state, row) &&
                           !gp_fit_entry_at(state, row, parameter)->is_unrelated &&
                           draw(state, row, values, &here);
        for (size_t i = 0; i < count; i++)
            levels[i * state->row_count + row] =
                moves ? moved_level(state, row, parameter, positions[i], &here, simulates)
                      : state->rows[row].level;
    }
}

void gp_fit_estimate_moves(gp_fit_state *state, size_t parameter, const double *positions,
                           size_t count, double *levels)
{
    fill_moves(state, parameter, positions, count, false, levels);
}

void gp_fit_simulate_move(gp_fit_state *state, size_t parameter, double position, double *levels)
{
    fill_moves(state, parameter, &position, 1, true, levels);
}
