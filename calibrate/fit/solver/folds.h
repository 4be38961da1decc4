/* One fit to every row, and one more without each fold of the rows. */
#ifndef GP_CALIBRATE_FIT_SOLVER_FOLDS_H
#define GP_CALIBRATE_FIT_SOLVER_FOLDS_H

#include "calibrate/fit/solver/problem.h"

/* `values` gets folds + 1 sets of parameter values: set f leaves out the rows whose `fold_of_row`
 * is f, and the last leaves out none. Unlike gp_fit_run it fixes no parameter at its prior, since
 * for predicting other systems a weak hint beats none. `support` gets, for each parameter, the
 * number of folds whose rows say something of it. */
gp_status gp_fit_by_folds(const gp_fit_problem *problem, const size_t *fold_of_row, size_t folds,
                          double *values, size_t *support, gp_error *error);

#endif
