/* Fits parameters of the simulator to measurements: robust least squares on log errors, with
 * priors. */
#ifndef GP_CALIBRATE_FIT_SOLVER_FITTER_H
#define GP_CALIBRATE_FIT_SOLVER_FITTER_H

#include "calibrate/fit/solver/problem.h"

typedef struct gp_fit {
    gp_fit_estimate estimates[GP_FIT_MOST_PARAMETERS];
    size_t simulations;
} gp_fit;

/* `before` gets each row's prediction from the priors. */
gp_status gp_fit_run(const gp_fit_problem *problem, gp_fit *fit, double *before, gp_error *error);

/* Predicts each row from a whole new fit that leaves out its fold: every `folds`th row. */
gp_status gp_fit_cross_validate(const gp_fit_problem *problem, size_t folds, double *predicted,
                                gp_error *error);

#endif
