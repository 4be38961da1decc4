/* What a fit is given: parameters with priors, measured rows, and a callback that turns parameter
 * values into each row's system. */
#ifndef GP_CALIBRATE_FIT_SOLVER_PROBLEM_H
#define GP_CALIBRATE_FIT_SOLVER_PROBLEM_H

#include "model/cluster/system.h"

enum { GP_FIT_MOST_PARAMETERS = 64 };

/* The prior is normal in log(value + offset), so the offset lets a value reach zero. */
typedef struct gp_fit_parameter {
    double prior, offset;
    double spread; /* the prior's standard deviation; 0.7 is a factor of two */
    double minimum, maximum;
    gp_setting setting; /* its row gives the kind, smooth or staircase, and the rounding */
    bool is_power_of_two;
    bool is_unknown; /* the prior is only a place to start: search from minimum to maximum */
} gp_fit_parameter;

/* A parameter with the table's bounds, and a spread that suits how well the prior is known. */
gp_fit_parameter gp_fit_parameter_of(gp_setting setting, double prior, gp_mark mark);
gp_fit_parameter gp_fit_unknown_of(gp_setting setting, double start);
bool gp_fit_is_smooth(const gp_fit_parameter *parameter);
/* Whether it is one of the staircases that say how many credits a virtual lane has. */
bool gp_fit_sets_credits(const gp_fit_parameter *parameter);

/* A z-score is a value's distance from the prior, in the prior's standard deviations. */
double gp_fit_value_at(const gp_fit_parameter *parameter, double z_score);
double gp_fit_z_score_of(const gp_fit_parameter *parameter, double value);
double gp_fit_clamp(const gp_fit_parameter *parameter, double z_score);

typedef struct gp_fit_row {
    gp_metric metric;
    bool must_match; /* it is no outlier, however many other rows would gain by missing it */
    double measured;
    double weight; /* 1 for an independent measurement; 0 to predict the row without fitting it */
    double spread; /* the measurement's own relative standard deviation, or 0 */
    const struct gp_node_rate *network; /* a collective's, if it has been simulated; or NULL */
} gp_fit_row;

/* Gives a row's system for one value of each parameter. Several threads call it at once. */
typedef gp_status (*gp_fit_system_maker)(const void *context, size_t row, const double *values,
                                         gp_system *system, gp_error *error);

typedef struct gp_fit_problem {
    const gp_fit_parameter *parameters;
    size_t parameter_count;
    const gp_fit_row *rows;
    size_t row_count;
    gp_fit_system_maker make_system;
    const void *context;
    gp_progress *progress; /* or NULL */
    /* For gp_fit_run, if not 0: `held_out` gets the factor by which each row's prediction would
     * change if its fold, which is every `folds`th row, were left out. The slopes estimate it. */
    size_t folds;
    double *held_out;
} gp_fit_problem;

typedef struct gp_fit_estimate {
    double value;
    double error;            /* one standard error, which allows for the undetermined parameters */
    bool is_determined;      /* if not, the value is the prior */
    size_t inseparable_from; /* a determined parameter that the rows cannot tell it from; else its
                                own index */
    double correlation[GP_FIT_MOST_PARAMETERS];
} gp_fit_estimate;

#endif
