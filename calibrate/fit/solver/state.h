/* A fit in progress, shared by the fitter's stages. A parameter's position is its distance from
 * its prior, in the prior's standard deviations; a row's level is the log of its prediction. */
#ifndef GP_CALIBRATE_FIT_SOLVER_STATE_H
#define GP_CALIBRATE_FIT_SOLVER_STATE_H

#include <gsl/gsl_matrix.h>

#include "calibrate/fit/solver/fitter.h"
#include "sim/run/simulate.h"

/* Rows share their noise by gp_profile_scatter_kind, but those that must hold have their own. */
enum { GP_FIT_MUST_HOLD = GP_METRICS, GP_FIT_NOISE_KINDS };

typedef struct gp_fit_row_state {
    gp_run_length run_length;
    int noise_kind;
    double level;
    bool has_slopes;
    double sloped_level; /* when the slopes were taken */
} gp_fit_row_state;

/* What is known of one parameter's effect on one row. */
typedef struct gp_fit_entry {
    double slope;
    double sloped_position;
    bool is_unrelated; /* the parameter is no part of the row's system */
} gp_fit_entry;

typedef struct gp_fit_state {
    const gp_fit_problem *problem;
    size_t parameter_count, row_count;
    double *position;
    bool *is_held; /* at its prior */
    gp_fit_row_state *rows;
    gp_fit_entry *entries;            /* row by row */
    double noise[GP_FIT_NOISE_KINDS]; /* standard deviation of log errors, by kind of row */
    double
        independence[GP_FIT_NOISE_KINDS]; /* the share of an independent row that each counts as */
    size_t simulations;
} gp_fit_state;

enum { GP_FIT_MOST_PARAMETERS = 256 };

static inline gp_fit_entry *gp_fit_entry_at(const gp_fit_state *state, size_t row, size_t parameter)
{
    return &state->entries[row * state->parameter_count + parameter];
}

/* state.c: every parameter starts at its prior. False when out of memory; free it either way. */
bool gp_fit_state_start(gp_fit_state *state, const gp_fit_problem *problem);
void gp_fit_state_free(gp_fit_state *state);

/* parameter.c */
bool gp_fit_is_smooth(const gp_fit_parameter *parameter);
double gp_fit_value_at(const gp_fit_parameter *parameter, double position);
double gp_fit_position_of(const gp_fit_parameter *parameter, double value);
double gp_fit_clamp(const gp_fit_parameter *parameter, double position);
/* The distance between the positions that a scan tries. */
double gp_fit_scan_step(const gp_fit_parameter *parameter);

/* levels.c: everything that runs the simulator. A level is NAN where a system is impossible. */
gp_status gp_fit_settle(gp_fit_state *state, gp_error *error); /* chooses new packet counts */
void gp_fit_simulate(gp_fit_state *state, const double *position, double *levels);
void gp_fit_update_slopes(gp_fit_state *state);
void gp_fit_forget_slopes(gp_fit_state *state);
/* The fitted rows' levels with one parameter moved: by closed form, or by simulation. */
void gp_fit_estimate_moves(gp_fit_state *state, size_t parameter, const double *positions,
                           size_t count, double *levels);
void gp_fit_simulate_move(gp_fit_state *state, size_t parameter, double position, double *levels);

/* loss.c */
void gp_fit_assume_noise(gp_fit_state *state, double noise);
void gp_fit_estimate_noise(gp_fit_state *state);
/* A residual whose square is the row's robust loss, and its derivative in the level. */
double gp_fit_residual(const gp_fit_state *state, size_t row, double level, double *derivative);
/* The inverse variance of a row at this level, less what the loss discounts. */
double gp_fit_precision(const gp_fit_state *state, size_t row, double level);
/* `levels` may be NULL for the present ones. */
double gp_fit_row_cost(const gp_fit_state *state, const double *levels);
double gp_fit_prior_cost(const gp_fit_state *state);
double gp_fit_cost(const gp_fit_state *state); /* the sum of those two */
/* The rows' information on the positions, from the present slopes, added to `information`. */
void gp_fit_add_information(const gp_fit_state *state, gsl_matrix *information);

/* descent.c: moves the smooth parameters that are not held. */
bool gp_fit_can_descend(const gp_fit_state *state, size_t parameter);
gp_status gp_fit_descend(gp_fit_state *state, gp_error *error);

/* relax.c: the cost after a move that gave `levels`. Spoils those, and the square `normal`. */
double gp_fit_relaxed_cost(const gp_fit_state *state, size_t parameter, double position,
                           double *levels, gsl_matrix *normal);

/* scan.c: moves that no gradient shows. */
gp_status gp_fit_find_start(gp_fit_state *state, gp_error *error);
gp_status gp_fit_scan(gp_fit_state *state, gp_error *error);
/* Looks for another explanation wherever a parameter has gone implausibly far. */
gp_status gp_fit_reconsider(gp_fit_state *state, gp_error *error);

/* uncertainty.c: holds what the rows cannot determine, and fills in the estimates. */
gp_status gp_fit_conclude(gp_fit_state *state, gp_fit *fit, gp_error *error);

#endif
