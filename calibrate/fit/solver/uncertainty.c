/* Decides which parameters the rows determine, returns the others to their priors, and gives
 * each a standard error. */
#include <gsl/gsl_linalg.h>
#include <math.h>
#include <string.h>

#include "calibrate/fit/solver/state.h"

/* A parameter is determined if the rows at least halve its prior's spread, */
#define LEAST_INFORMATION 3.0
/* or if returning it to its prior would cost this much chi-squared. */
#define LEAST_EVIDENCE 6.0
#define UNMOVED_Z_SCORE 0.01
/* Two parameters are inseparable if their effects on the rows are this nearly parallel. */
#define INSEPARABLE_COSINE 0.9
/* In a staircase's log, when the rows bound it on one side and on both: 0.2 is anywhere within a
 * doubling. */
static const double BOUNDED_SPREAD[] = {0.35, 0.2};

typedef struct workspace {
    gp_fit_state *state;
    gsl_matrix *information; /* of the rows alone */
    gsl_matrix *scratch;
    bool is_needed[GP_FIT_MOST_PARAMETERS]; /* the rows rule its prior out */
} workspace;

/* Whether the rows rule out the z-score that gave `trial_log_values`, however the smooth parameters
 * then adjust. */
static bool rules_out(const gp_fit_state *state, size_t index, double z_score)
{
    const double own = state->z_score[index];
    const double staying =
        gp_fit_cost_after_refit(state, index, own, state->log_values) - own * own;
    const double moving =
        gp_fit_cost_after_refit(state, index, z_score, state->trial_log_values) - z_score * z_score;
    return moving > staying + LEAST_EVIDENCE;
}

/* The rows' information on the z-scores, from the present slopes. */
static void sum_information(const gp_fit_state *state, gsl_matrix *information)
{
    gsl_matrix_set_zero(information);
    for (size_t row = 0; row < state->row_count; row++) {
        const double precision = gp_fit_precision(state, row, state->log_values[row]);
        const gp_fit_sensitivity *sensitivities = gp_fit_sensitivity_at(state, row, 0);
        for (size_t a = 0; a < state->parameter_count; a++)
            for (size_t b = 0; sensitivities[a].slope != 0 && b < state->parameter_count; b++)
                *gsl_matrix_ptr(information, a, b) +=
                    precision * sensitivities[a].slope * sensitivities[b].slope;
    }
}

static void gather_information(workspace *work)
{
    gp_fit_state *state = work->state;
    gp_fit_forget_slopes(state);
    gp_fit_update_slopes(state);
    for (size_t i = 0; i < state->parameter_count; i++) {
        state->bounded_sides[i] = 0;
        for (int side = -1; side <= 1 && !gp_fit_is_smooth(&state->problem->parameters[i]);
             side += 2) {
            const double z_score = gp_fit_take_secant(state, i, side);
            state->bounded_sides[i] += z_score == state->z_score[i] || rules_out(state, i, z_score);
        }
    }
    sum_information(state, work->information);
}

static bool is_determinable(const workspace *work, size_t i)
{
    const gp_fit_parameter *parameter = &work->state->problem->parameters[i];
    const double information = gsl_matrix_get(work->scratch, i, i);
    const double z_score = work->state->z_score[i];
    const double spread = parameter->is_unknown ? parameter->spread : 1;
    return gp_fit_is_smooth(parameter) && (information > LEAST_INFORMATION * spread * spread ||
                                           information * z_score * z_score > LEAST_EVIDENCE);
}

/* An unknown's prior is so wide that it comes before any parameter that could mimic it. */
static size_t next_determined(const workspace *work)
{
    const size_t count = work->state->parameter_count;
    size_t best = count;
    for (size_t i = 0; i < count; i++)
        if (work->state->is_fixed[i] && is_determinable(work, i) &&
            (best == count ||
             gsl_matrix_get(work->scratch, i, i) > gsl_matrix_get(work->scratch, best, best)))
            best = i;
    return best;
}

/* Pivoted elimination: each parameter is judged by what those taken before it cannot mimic. */
static void choose_fixed(workspace *work)
{
    gp_fit_state *state = work->state;
    const size_t count = state->parameter_count;
    gsl_matrix_memcpy(work->scratch, work->information);
    memset(state->is_fixed, true, count * sizeof *state->is_fixed);
    for (size_t taken; (taken = next_determined(work)) < count;) {
        state->is_fixed[taken] = false;
        const double pivot = gsl_matrix_get(work->scratch, taken, taken);
        for (size_t a = 0; a < count; a++)
            for (size_t b = 0; b < count && a != taken; b++)
                if (b != taken)
                    *gsl_matrix_ptr(work->scratch, a, b) -=
                        gsl_matrix_get(work->scratch, a, taken) *
                        gsl_matrix_get(work->scratch, taken, b) / pivot;
    }
}

/* Some parameters have no slope, and yet cannot go back: a staircase that found its step, and a
 * limit that was raised until another was tighter. */
static void find_needed(workspace *work)
{
    gp_fit_state *state = work->state;
    for (size_t i = 0; i < state->parameter_count; i++) {
        if (!state->is_fixed[i] || fabs(state->z_score[i]) < UNMOVED_Z_SCORE)
            continue;
        gp_fit_simulate_move(state, i, 0, state->trial_log_values);
        work->is_needed[i] = rules_out(state, i, 0);
    }
}

static gp_status refit_the_rest(gp_fit_state *state, const double *free_z_score, double *cost,
                                gp_error *error)
{
    for (size_t i = 0; i < state->parameter_count; i++)
        state->z_score[i] = state->is_fixed[i] ? 0 : free_z_score[i];
    *cost = INFINITY;
    if (gp_fit_choose_run_lengths(state, NULL) != GP_OK)
        return GP_OK;
    GP_TRY(gp_fit_least_squares(state, error));
    *cost = gp_fit_row_cost(state, state->log_values);
    return GP_OK;
}

/* The fixed parameter to release next: one that was needed, else the one that moved farthest. */
static size_t next_to_release(const workspace *work, const double *free_z_score)
{
    size_t most = work->state->parameter_count;
    double farthest = 0;
    for (size_t i = 0; i < work->state->parameter_count; i++) {
        const double distance = fabs(free_z_score[i]) + (work->is_needed[i] ? 100 : 0);
        if (work->state->is_fixed[i] && distance > farthest) {
            farthest = distance;
            most = i;
        }
    }
    return most;
}

/* The choice was made on slopes. Where the simulator shows it to be wrong, release more. */
static gp_status fix_undetermined(workspace *work, gp_error *error)
{
    gp_fit_state *state = work->state;
    double free_z_score[GP_FIT_MOST_PARAMETERS] = {0};
    memcpy(free_z_score, state->z_score, state->parameter_count * sizeof *free_z_score);
    const double free_cost = gp_fit_row_cost(state, state->log_values);
    choose_fixed(work);
    find_needed(work);
    for (size_t i = 0; i < state->parameter_count; i++)
        if (work->is_needed[i] && !gp_fit_is_smooth(&state->problem->parameters[i]))
            state->is_fixed[i] = false;
    for (;;) {
        double cost = 0;
        GP_TRY(refit_the_rest(state, free_z_score, &cost, error));
        const size_t released = next_to_release(work, free_z_score);
        if (cost <= 1.05 * free_cost + LEAST_EVIDENCE || released == state->parameter_count)
            return gp_fit_choose_run_lengths(state, error);
        state->is_fixed[released] = false;
    }
}

static size_t find_inseparable(const workspace *work, size_t index)
{
    const gp_fit_state *state = work->state;
    const double own = gsl_matrix_get(work->information, index, index);
    size_t found = index;
    double closest = INSEPARABLE_COSINE;
    for (size_t i = 0; i < state->parameter_count && own > LEAST_INFORMATION; i++) {
        const double other = gsl_matrix_get(work->information, i, i);
        const double shared = fabs(gsl_matrix_get(work->information, index, i));
        if (!state->is_fixed[i] && shared > closest * sqrt(own * other)) {
            closest = shared / sqrt(own * other);
            found = i;
        }
    }
    return found;
}

/* The covariance takes in the fixed parameters with their priors: what they might be is part of
 * the uncertainty of the others, and of any prediction. */
static void fill_estimates(const workspace *work, gp_fit_estimate *estimates)
{
    const gp_fit_state *state = work->state;
    const size_t count = state->parameter_count;
    gsl_matrix *covariance = work->scratch;
    gsl_matrix_memcpy(covariance, work->information);
    gsl_matrix_add_diagonal(covariance, 1);
    for (size_t i = 0; i < count; i++)
        if (state->bounded_sides[i])
            *gsl_matrix_ptr(covariance, i, i) += pow(
                state->problem->parameters[i].spread / BOUNDED_SPREAD[state->bounded_sides[i] - 1],
                2);
    gsl_linalg_cholesky_decomp1(covariance);
    gsl_linalg_cholesky_invert(covariance);
    for (size_t i = 0; i < count; i++) {
        const gp_fit_parameter *parameter = &state->problem->parameters[i];
        const double value = gp_fit_value_at(parameter, state->z_score[i]);
        estimates[i] = (gp_fit_estimate){
            .value = value,
            .error = sqrt(gsl_matrix_get(covariance, i, i)) * parameter->spread *
                     (value + parameter->offset),
            .is_determined = !state->is_fixed[i],
            .inseparable_from = state->is_fixed[i] ? find_inseparable(work, i) : i,
        };
        for (size_t other = 0; other < count; other++)
            estimates[i].correlation[other] =
                gsl_matrix_get(covariance, i, other) /
                sqrt(gsl_matrix_get(covariance, i, i) * gsl_matrix_get(covariance, other, other));
    }
}

gp_status gp_fit_estimate_errors(gp_fit_state *state, gp_fit_estimate *estimates, gp_error *error)
{
    const size_t count = state->parameter_count;
    double cells[2][GP_FIT_MOST_PARAMETERS * GP_FIT_MOST_PARAMETERS];
    gsl_matrix_view information = gsl_matrix_view_array(cells[0], count, count);
    gsl_matrix_view scratch = gsl_matrix_view_array(cells[1], count, count);
    workspace work = {state, &information.matrix, .scratch = &scratch.matrix};
    gather_information(&work);
    GP_TRY(fix_undetermined(&work, error));

    /* Fixing some moved the parameters, so take the information again, for all of them. */
    bool is_fixed[GP_FIT_MOST_PARAMETERS];
    memcpy(is_fixed, state->is_fixed, sizeof is_fixed);
    memset(state->is_fixed, false, sizeof is_fixed);
    gather_information(&work);
    memcpy(state->is_fixed, is_fixed, sizeof is_fixed);
    fill_estimates(&work, estimates);
    return GP_OK;
}

void gp_fit_estimate_by_slopes(const gp_fit_state *state, gp_fit_estimate *estimates)
{
    const size_t count = state->parameter_count;
    double cells[2][GP_FIT_MOST_PARAMETERS * GP_FIT_MOST_PARAMETERS];
    gsl_matrix_view information = gsl_matrix_view_array(cells[0], count, count);
    gsl_matrix_view scratch = gsl_matrix_view_array(cells[1], count, count);
    gp_fit_state copy = *state;
    sum_information(state, &information.matrix);
    fill_estimates(&(workspace){&copy, &information.matrix, .scratch = &scratch.matrix}, estimates);
}

void gp_fit_estimate_so_far(const gp_fit_state *state, gp_fit_estimate *estimates)
{
    gp_fit_state now = *state;
    for (size_t i = 0; i < now.parameter_count; i++) {
        now.is_fixed[i] = fabs(now.z_score[i]) < UNMOVED_Z_SCORE;
        now.z_score[i] = now.is_fixed[i] ? 0 : now.z_score[i];
    }
    gp_fit_estimate_by_slopes(&now, estimates);
}
