/* Fits parameters of the simulator to measurements: robust least squares on log errors, with
 * priors. */
#ifndef GP_CALIBRATE_FIT_SOLVER_FITTER_H
#define GP_CALIBRATE_FIT_SOLVER_FITTER_H

#include "calibrate/fit/solver/problem.h"

typedef struct gp_fit {
    gp_fit_estimate estimates[GP_FIT_MOST_PARAMETERS];
    size_t simulations;
} gp_fit;

/* `before` gets each row's prediction from the priors, and `after` that from the fit. */
gp_status gp_fit_run(const gp_fit_problem *problem, gp_fit *fit, double *before, double *after,
                     gp_error *error);

#endif
