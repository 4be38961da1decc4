/* A fit in progress, and the stages that work on it. Parameters are held as z-scores (problem.h),
 * and a row's log value is the logarithm of its prediction. */
#ifndef GP_CALIBRATE_FIT_SOLVER_STATE_H
#define GP_CALIBRATE_FIT_SOLVER_STATE_H

#include "calibrate/fit/solver/problem.h"
#include "sim/run/simulate.h"

/* Rows share their noise by gp_profile_scatter_kind, but those that must match have their own. */
enum { GP_FIT_MUST_MATCH = GP_METRICS, GP_FIT_NOISE_KINDS };
enum { GP_FIT_MOST_SCANNED = 128 };

typedef struct gp_fit_row_state {
    gp_run_length run_length;
    int noise_kind;
    double fresh_log_value; /* when its run length was chosen */
    size_t repeats;         /* 1 + an earlier row that stands for this one in simulations; or 0 */
    bool has_slopes;
    double log_value_at_slopes;
} gp_fit_row_state;

/* What is known of one parameter's effect on one row. */
typedef struct gp_fit_sensitivity {
    double slope;
    double z_score_at_slope;
    bool is_unrelated; /* the parameter is no part of the row's system */
} gp_fit_sensitivity;

typedef struct gp_fit_state {
    const gp_fit_problem *problem;
    size_t parameter_count, row_count;
    double z_score[GP_FIT_MOST_PARAMETERS];
    bool is_fixed[GP_FIT_MOST_PARAMETERS]; /* at its prior */
    bool has_run_lengths;
    int bounded_sides[GP_FIT_MOST_PARAMETERS];    /* on which the rows bound a staircase */
    double fresh_z_score[GP_FIT_MOST_PARAMETERS]; /* at which they were chosen */
    double *log_values;                           /* of each row, at `z_score` */
    double *trial_log_values, *refit_log_values;  /* working space */
    double *scan_log_values;                      /* and for each z-score of a scan */
    gp_fit_row_state *rows;
    gp_fit_sensitivity *sensitivities;       /* row by row */
    double noise[GP_FIT_NOISE_KINDS];        /* standard deviation of log errors, by kind of row */
    double independence[GP_FIT_NOISE_KINDS]; /* what each counts for, as a share of one row */
    size_t simulations;
} gp_fit_state;

static inline gp_fit_sensitivity *gp_fit_sensitivity_at(const gp_fit_state *state, size_t row,
                                                        size_t parameter)
{
    return &state->sensitivities[row * state->parameter_count + parameter];
}

static inline size_t gp_fit_original_of(const gp_fit_state *state, size_t row)
{
    return state->rows[row].repeats ? state->rows[row].repeats - 1 : row;
}

/* state.c: every parameter starts at its prior. Free it even on failure. */
gp_status gp_fit_state_start(gp_fit_state *state, const gp_fit_problem *problem, gp_error *error);
void gp_fit_values_at(const gp_fit_state *state, const double *z_score, double *values);
void gp_fit_state_free(gp_fit_state *state);

/* evaluate.c runs the simulator. Choosing run lengths simulates every row, and later calls repeat
 * those lengths. A log value is NAN where a system is impossible. */
gp_status gp_fit_choose_run_lengths(gp_fit_state *state, gp_error *error);
gp_status gp_fit_make_system(const gp_fit_state *state, size_t row, const double *values,
                             gp_system *system, gp_error *error);
void gp_fit_simulate(gp_fit_state *state, const double *z_score, double *log_values);
void gp_fit_update_slopes(gp_fit_state *state);
void gp_fit_forget_slopes(gp_fit_state *state);
/* The fitted rows' log values with one parameter moved: by closed form, or by simulation. */
void gp_fit_estimate_moves(gp_fit_state *state, size_t parameter, const double *z_scores,
                           size_t count, double *log_values);
void gp_fit_simulate_move(gp_fit_state *state, size_t parameter, double z_score,
                          double *log_values);
/* A staircase has no slope, so it takes the gentler of the secants to half its value (side -1) and
 * then to twice (1). Gives the z-score tried, and leaves its log values in `trial_log_values`. */
double gp_fit_take_secant(gp_fit_state *state, size_t index, int side);

/* A row of a sample, and how many set-ups of its kind it stands for. */
typedef struct gp_fit_choice {
    size_t row;
    double set_ups;
} gp_fit_choice;

/* sample.c. The first finds the rows that repeat another's set-up. The second lists in `chosen`
 * the rows that the search should use: all, or of many set-ups some of each kind. */
gp_status gp_fit_find_repeats(gp_fit_state *state, gp_error *error);
gp_status gp_fit_choose_sample(const gp_fit_state *state, gp_fit_choice *chosen, size_t *count,
                               gp_error *error);
/* Gives each row the slopes of the most like of the sample's rows, whose fit ended where `state`
 * is. A row of a kind that the sample lacks gets none. */
gp_status gp_fit_borrow_slopes(gp_fit_state *state, const gp_fit_state *sample,
                               const gp_fit_choice *chosen, gp_error *error);

/* loss.c. In estimating the noise, neighbouring rows are taken to be alike, as in a sweep. */
void gp_fit_assume_noise(gp_fit_state *state, double noise);
void gp_fit_estimate_noise(gp_fit_state *state);
/* A residual whose square is the row's robust loss, and its derivative in the log value. */
double gp_fit_residual(const gp_fit_state *state, size_t row, double log_value, double *derivative);
/* The inverse variance of a row at this log value, less what the loss discounts. */
double gp_fit_precision(const gp_fit_state *state, size_t row, double log_value);
double gp_fit_row_cost(const gp_fit_state *state, const double *log_values);
double gp_fit_prior_cost(const gp_fit_state *state);
double gp_fit_cost(const gp_fit_state *state); /* the sum of those two */

/* least_squares.c: moves the smooth parameters that are not fixed. */
bool gp_fit_is_free(const gp_fit_state *state, size_t parameter);
gp_status gp_fit_least_squares(gp_fit_state *state, gp_error *error);

/* refit_estimate.c: the cost after a move that gave `log_values`, and a refit of the other
 * parameters. */
double gp_fit_cost_after_refit(const gp_fit_state *state, size_t parameter, double z_score,
                               const double *log_values);
/* Moves the free parameters as the slopes suggest, unless the simulator finds that worse. */
void gp_fit_refit_by_slopes(gp_fit_state *state);
/* Fills in the problem's `held_out`. */
gp_status gp_fit_estimate_folds(const gp_fit_state *state, gp_error *error);

/* scan.c: moves that no gradient shows. Each stage takes the best z-score of each parameter. */
gp_status gp_fit_scan_unknowns(gp_fit_state *state, gp_error *error);
gp_status gp_fit_scan_credits(gp_fit_state *state, gp_error *error);
gp_status gp_fit_scan(gp_fit_state *state, gp_error *error);
/* Looks for another explanation wherever a parameter has gone implausibly far. */
gp_status gp_fit_try_other_cause(gp_fit_state *state, gp_error *error);

/* Z-scores to go back to, unless leaving them pays. */
typedef struct gp_fit_checkpoint {
    double z_score[GP_FIT_MOST_PARAMETERS];
    double cost;
} gp_fit_checkpoint;

gp_fit_checkpoint gp_fit_checkpoint_of(const gp_fit_state *state);
gp_status gp_fit_go_back(gp_fit_state *state, const gp_fit_checkpoint *saved, gp_error *error);

/* uncertainty.c: fixes what the rows cannot determine at its prior, and fills in the estimates. */
gp_status gp_fit_estimate_errors(gp_fit_state *state, gp_fit_estimate *estimates, gp_error *error);
/* From the present slopes, with no simulation. In the second, whatever has moved is determined. */
void gp_fit_estimate_by_slopes(const gp_fit_state *state, gp_fit_estimate *estimates);
void gp_fit_estimate_so_far(const gp_fit_state *state, gp_fit_estimate *estimates);

#endif
