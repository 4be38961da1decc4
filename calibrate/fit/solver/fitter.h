/* Fits parameters of the simulator to measurements: robust least squares on log errors, with
 * priors. */
#ifndef GP_CALIBRATE_FIT_SOLVER_FITTER_H
#define GP_CALIBRATE_FIT_SOLVER_FITTER_H

#include "calibrate/fit/solver/problem.h"

/* Each fit adds so many to its job's progress. */
enum { GP_FIT_STEPS = 8 };

typedef struct gp_fit {
    gp_fit_estimate estimates[GP_FIT_MOST_PARAMETERS];
    size_t simulations;
    bool is_sampled; /* only some of many set-ups were searched */
    bool is_partial; /* the job was cancelled, and these are the estimates of the last whole step */
} gp_fit;

/* `before` gets each row's prediction from the priors, unless the fit is sampled; and `after` that
 * from the fit, unless that is partial. */
gp_status gp_fit_run(const gp_fit_problem *problem, gp_fit *fit, double *before, double *after,
                     gp_error *error);

#endif
