/* Fits parameters of the simulator to measurements: robust least squares on log errors, with
 * priors. It knows nothing of what the parameters mean; a callback turns them into systems. */
#ifndef GP_CALIBRATE_FIT_SOLVER_FITTER_H
#define GP_CALIBRATE_FIT_SOLVER_FITTER_H

#include "model/cluster/system.h"

/* The prior is normal in log(value + offset), so the offset lets a value reach zero. */
typedef struct gp_fit_parameter {
    gp_setting setting; /* its row gives the kind, smooth or staircase, and the rounding */
    double prior, offset;
    double spread; /* the prior's standard deviation; 0.7 is a factor of two */
    double minimum, maximum;
    bool is_unknown; /* the prior is only a place to start: search from minimum to maximum */
} gp_fit_parameter;

/* A parameter with the table's bounds, and a spread that suits how well the prior is known. */
gp_fit_parameter gp_fit_parameter_of(gp_setting setting, double prior, gp_mark mark);
gp_fit_parameter gp_fit_unknown_of(gp_setting setting, double start);

typedef struct gp_fit_row {
    gp_metric metric;
    bool must_hold; /* it is no outlier, however many other rows would gain by missing it */
    double measured;
    double weight; /* 1 for an independent measurement; 0 to predict the row without fitting it */
    double spread; /* the measurement's own relative standard deviation, or 0 */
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
    bool rows_are_ordered; /* neighbours are alike, so errors that they share count as fewer rows */
} gp_fit_problem;

typedef struct gp_fit_estimate {
    double value;
    double error;       /* one standard error, which allows for the undetermined parameters */
    bool is_determined; /* if not, the value is the prior */
    size_t rival; /* a determined parameter that the rows cannot tell it from; else its own index */
} gp_fit_estimate;

typedef struct gp_fit {
    gp_fit_estimate *estimates;
    double *correlation;    /* parameter_count squared */
    double *before, *after; /* each row's prediction from the priors, and from the estimates */
    size_t simulations;
} gp_fit;

/* On success, release the result with gp_fit_free. */
gp_status gp_fit_run(const gp_fit_problem *problem, gp_fit *fit, gp_error *error);
void gp_fit_free(gp_fit *fit);

/* Predicts each row from a whole new fit that leaves out its fold: every `folds`th row. */
gp_status gp_fit_cross_validate(const gp_fit_problem *problem, size_t folds, double *predicted,
                                gp_error *error);

#endif
