/* Predicts the rows, and spends as few simulations on it as it can. */
#include <math.h>
#include <string.h>

#include "calibrate/fit/solver/state.h"
#include "model/profile/profile.h"

/* In the log of a value. Packets are discrete, so a much smaller step would measure only that. */
#define SLOPE_STEP 0.04
/* A change of log value that is within the simulator's own resolution. */
#define RESOLUTION 1e-4
/* A limit this many times above a stream's rate does not touch it. */
#define HEADROOM 1.5

/* A row at one z-score, before any simulation. */
typedef struct resolved_row {
    gp_system system;
    gp_bounds bounds;
} resolved_row;

gp_status gp_fit_make_system(const gp_fit_state *state, size_t row, const double *values,
                             gp_system *system, gp_error *error)
{
    const gp_fit_problem *problem = state->problem;
    GP_TRY(gp_progress_check(problem->progress, error));
    memset(system, 0, sizeof *system);
    GP_TRY(problem->make_system(problem->context, row, values, system, error));
    system->progress = problem->progress;
    return GP_OK;
}

static void copy_to_repeats(const gp_fit_state *state, double *log_values)
{
    for (size_t row = 0; row < state->row_count; row++)
        log_values[row] = log_values[gp_fit_original_of(state, row)];
}

static void copy_states_to_repeats(gp_fit_state *state)
{
    for (size_t row = 0; row < state->row_count; row++) {
        const size_t repeats = state->rows[row].repeats;
        if (!repeats)
            continue;
        state->rows[row] = state->rows[repeats - 1];
        state->rows[row].repeats = repeats;
        memcpy(gp_fit_sensitivity_at(state, row, 0), gp_fit_sensitivity_at(state, repeats - 1, 0),
               state->parameter_count * sizeof *state->sensitivities);
    }
}

static bool resolve(const gp_fit_state *state, size_t row, const double *values,
                    resolved_row *resolved)
{
    if (gp_fit_make_system(state, row, values, &resolved->system, NULL) != GP_OK)
        return false;
    resolved->bounds = gp_bounds_of(&resolved->system);
    return true;
}

static bool resolve_moved(const gp_fit_state *state, size_t row, size_t parameter, double z_score,
                          resolved_row *resolved)
{
    double values[GP_FIT_MOST_PARAMETERS];
    gp_fit_values_at(state, state->z_score, values);
    values[parameter] = gp_fit_value_at(&state->problem->parameters[parameter], z_score);
    return resolve(state, row, values, resolved);
}

static gp_status simulate(gp_fit_state *state, size_t row, const gp_system *system,
                          gp_run_length *run_length, double *log_value, gp_error *error)
{
    double value = 0;
#pragma omp atomic
    state->simulations++;
    GP_TRY(gp_simulate_metric(system, state->problem->rows[row].metric, run_length, &value, error));
    if (!(value > 0 && isfinite(value)))
        return GP_FAIL(error, "the simulation of a measured run gave no result");
    *log_value = log(value);
    return GP_OK;
}

static double simulate_log_value(gp_fit_state *state, size_t row, const gp_system *system,
                                 gp_run_length run_length)
{
    double log_value = NAN;
    simulate(state, row, system, &run_length, &log_value, NULL);
    return log_value;
}

/* A collective's network is simulated only once, unless a parameter of it moves. */
static gp_run_length fresh_length(const gp_fit_state *state, size_t row)
{
    const gp_node_rate *own = &state->rows[row].run_length.node_rate,
                       *given = state->problem->rows[row].network;
    return (gp_run_length){.node_rate = *(given && !own->key ? given : own)};
}

static gp_status simulate_row_afresh(gp_fit_state *state, size_t row, const double *values,
                                     gp_error *error)
{
    gp_fit_row_state *own = &state->rows[row];
    gp_system system;
    GP_TRY(gp_fit_make_system(state, row, values, &system, error));
    const gp_fit_row *measured = &state->problem->rows[row];
    own->noise_kind = measured->must_match
                          ? GP_FIT_MUST_MATCH
                          : (int)gp_profile_scatter_kind(measured->metric, system.work.size_bytes);
    own->run_length = fresh_length(state, row);
    return simulate(state, row, &system, &own->run_length, &own->fresh_log_value, error);
}

static gp_status simulate_rows_afresh(gp_fit_state *state, gp_error *error)
{
    double values[GP_FIT_MOST_PARAMETERS];
    gp_fit_values_at(state, state->z_score, values);
    size_t first_failure = state->row_count;
    state->has_run_lengths = false;
#pragma omp parallel for schedule(dynamic) reduction(min : first_failure)
    for (size_t row = 0; row < state->row_count; row++)
        if (!state->rows[row].repeats && simulate_row_afresh(state, row, values, NULL) != GP_OK &&
            row < first_failure)
            first_failure = row;
    if (first_failure < state->row_count)
        return simulate_row_afresh(state, first_failure, values, error);
    copy_states_to_repeats(state);
    state->has_run_lengths = true;
    memcpy(state->fresh_z_score, state->z_score, sizeof state->z_score);
    return GP_OK;
}

gp_status gp_fit_choose_run_lengths(gp_fit_state *state, gp_error *error)
{
    bool is_current = state->has_run_lengths;
    for (size_t i = 0; i < state->parameter_count; i++)
        is_current &= state->z_score[i] == state->fresh_z_score[i];
    if (!is_current)
        GP_TRY(simulate_rows_afresh(state, error));
    for (size_t row = 0; row < state->row_count; row++)
        state->log_values[row] = state->rows[row].fresh_log_value;
    return GP_OK;
}

static bool needs_simulating(const gp_fit_state *state, size_t row)
{
    return state->problem->rows[row].weight > 0 && !state->rows[row].repeats;
}

void gp_fit_simulate(gp_fit_state *state, const double *z_score, double *log_values)
{
    double values[GP_FIT_MOST_PARAMETERS];
    gp_fit_values_at(state, z_score, values);
#pragma omp parallel for schedule(dynamic)
    for (size_t row = 0; row < state->row_count; row++) {
        gp_system system;
        if (!needs_simulating(state, row))
            log_values[row] = state->log_values[row];
        else if (gp_fit_make_system(state, row, values, &system, NULL) == GP_OK)
            log_values[row] = simulate_log_value(state, row, &system, state->rows[row].run_length);
        else
            log_values[row] = NAN;
    }
    copy_to_repeats(state, log_values);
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

/* Whether a move shifts only limits that are far above a stream's rate, before it and after.
 * Several MPI processes make a stream too, since each fills the others' pauses. */
static bool moves_only_distant_limits(const resolved_row *from, const resolved_row *to,
                                      gp_metric metric)
{
    const gp_workload *work = &from->system.work;
    const bool streams =
        work->pattern == GP_STREAM || (work->pattern == GP_MPI_WINDOW && work->processes > 1);
    if (!streams || metric == GP_LATENCY)
        return false;
    const double reach_bps = HEADROOM * from->bounds.limit_bps[from->bounds.tightest];
    for (gp_limit limit = 0; limit < GP_LIMITS; limit++) {
        const double old_bps = from->bounds.limit_bps[limit], new_bps = to->bounds.limit_bps[limit];
        if (old_bps != new_bps && fmin(old_bps, new_bps) < reach_bps)
            return false;
    }
    return true;
}

static bool has_no_effect(const gp_fit_state *state, size_t row, size_t parameter,
                          const resolved_row *from, const resolved_row *to)
{
    if (state->problem->parameters[parameter].setting == GP_SET_EAGER_LIMIT)
        return is_eager(&from->system) == is_eager(&to->system);
    /* Both ways between unlike ends, such a rate can bind far below its bound. */
    const bool is_bound_loose = from->system.work.bidirectional &&
                                gp_is_path_rate(state->problem->parameters[parameter].setting);
    return same_system(&from->system, &to->system) ||
           (!is_bound_loose &&
            moves_only_distant_limits(from, to, state->problem->rows[row].metric));
}

static void take_slope(gp_fit_state *state, size_t row, size_t index, const resolved_row *here)
{
    const gp_fit_parameter *parameter = &state->problem->parameters[index];
    gp_fit_sensitivity *sensitivity = gp_fit_sensitivity_at(state, row, index);
    const double z_score = state->z_score[index];
    sensitivity->z_score_at_slope = z_score;
    if (sensitivity->is_unrelated || state->is_fixed[index] || !gp_fit_is_smooth(parameter))
        return;
    sensitivity->slope = 0;
    double step = SLOPE_STEP / parameter->spread;
    if (gp_fit_clamp(parameter, z_score + step) < z_score + step)
        step = -step;
    resolved_row moved;
    if (!resolve_moved(state, row, index, z_score + step, &moved))
        return;
    sensitivity->is_unrelated = same_system(&here->system, &moved.system);
    if (has_no_effect(state, row, index, here, &moved))
        return;
    const double change =
        simulate_log_value(state, row, &moved.system, state->rows[row].run_length) -
        state->log_values[row];
    if (fabs(change) > RESOLUTION)
        sensitivity->slope = change / step;
}

/* Slopes last while they predict the row's log value and the parameters that matter stay near. */
static bool slopes_still_hold(const gp_fit_state *state, size_t row)
{
    const gp_fit_row_state *own = &state->rows[row];
    double expected = 0, total_change = 0;
    for (size_t i = 0; i < state->parameter_count; i++) {
        const gp_fit_sensitivity *sensitivity = gp_fit_sensitivity_at(state, row, i);
        const double distance = state->z_score[i] - sensitivity->z_score_at_slope;
        if (sensitivity->slope != 0 && fabs(distance) * state->problem->parameters[i].spread > 0.25)
            return false;
        expected += sensitivity->slope * distance;
        total_change += fabs(sensitivity->slope * distance);
    }
    const double miss = fabs(state->log_values[row] - own->log_value_at_slopes - expected);
    return own->has_slopes && miss <= 0.15 * total_change + 10 * RESOLUTION;
}

void gp_fit_update_slopes(gp_fit_state *state)
{
    double values[GP_FIT_MOST_PARAMETERS];
    gp_fit_values_at(state, state->z_score, values);
#pragma omp parallel for schedule(dynamic)
    for (size_t row = 0; row < state->row_count; row++) {
        resolved_row here;
        if (!needs_simulating(state, row) || slopes_still_hold(state, row) ||
            !resolve(state, row, values, &here))
            continue;
        for (size_t i = 0; i < state->parameter_count; i++)
            take_slope(state, row, i, &here);
        state->rows[row].has_slopes = true;
        state->rows[row].log_value_at_slopes = state->log_values[row];
    }
    copy_states_to_repeats(state);
}

void gp_fit_forget_slopes(gp_fit_state *state)
{
    for (size_t row = 0; row < state->row_count; row++)
        state->rows[row].has_slopes = false;
}

/* The log value by closed form, but for a constant that the simulator supplies. */
static double closed_form_log_value(const resolved_row *resolved, gp_metric metric)
{
    const double tightest_bps = resolved->bounds.limit_bps[resolved->bounds.tightest];
    if (metric != GP_LATENCY)
        return log(tightest_bps);
    const double sending_s = 8.0 * resolved->system.work.size_bytes / tightest_bps;
    return log(resolved->system.work.pattern == GP_STREAM ? resolved->bounds.one_way_s + sending_s
                                                          : sending_s);
}

static double moved_log_value(gp_fit_state *state, size_t row, size_t parameter, double z_score,
                              const resolved_row *here, bool simulates)
{
    const gp_metric metric = state->problem->rows[row].metric;
    resolved_row moved;
    if (!resolve_moved(state, row, parameter, z_score, &moved))
        return NAN;
    if (has_no_effect(state, row, parameter, here, &moved))
        return state->log_values[row];
    if (simulates || is_eager(&here->system) != is_eager(&moved.system))
        return simulate_log_value(state, row, &moved.system, fresh_length(state, row));
    return state->log_values[row] + closed_form_log_value(&moved, metric) -
           closed_form_log_value(here, metric);
}

static void fill_moves(gp_fit_state *state, size_t parameter, const double *z_scores, size_t count,
                       bool simulates, double *log_values)
{
    double values[GP_FIT_MOST_PARAMETERS];
    gp_fit_values_at(state, state->z_score, values);
#pragma omp parallel for schedule(dynamic)
    for (size_t row = 0; row < state->row_count; row++) {
        resolved_row here;
        const bool moves = needs_simulating(state, row) &&
                           !gp_fit_sensitivity_at(state, row, parameter)->is_unrelated &&
                           resolve(state, row, values, &here);
        for (size_t i = 0; i < count; i++)
            log_values[i * state->row_count + row] =
                moves ? moved_log_value(state, row, parameter, z_scores[i], &here, simulates)
                      : state->log_values[row];
    }
    for (size_t i = 0; i < count; i++)
        copy_to_repeats(state, &log_values[i * state->row_count]);
}

void gp_fit_estimate_moves(gp_fit_state *state, size_t parameter, const double *z_scores,
                           size_t count, double *log_values)
{
    fill_moves(state, parameter, z_scores, count, false, log_values);
}

void gp_fit_simulate_move(gp_fit_state *state, size_t parameter, double z_score, double *log_values)
{
    fill_moves(state, parameter, &z_score, 1, true, log_values);
}

double gp_fit_take_secant(gp_fit_state *state, size_t index, int side)
{
    const gp_fit_parameter *parameter = &state->problem->parameters[index];
    const double own = state->z_score[index];
    const double z_score = gp_fit_clamp(parameter, own + side * M_LN2 / parameter->spread);
    gp_fit_simulate_move(state, index, z_score, state->trial_log_values);
    for (size_t row = 0; row < state->row_count; row++) {
        double *slope = &gp_fit_sensitivity_at(state, row, index)->slope;
        const double secant =
            (state->trial_log_values[row] - state->log_values[row]) / (z_score - own);
        if (side < 0)
            *slope = isfinite(secant) ? secant : 0;
        else if (!(secant * *slope > 0))
            *slope = 0;
        else if (fabs(secant) < fabs(*slope))
            *slope = secant;
    }
    return z_score;
}
