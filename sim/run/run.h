/* The one runner: any flows on any cluster, for no longer than the answer needs. */
#ifndef GP_SIM_RUN_RUN_H
#define GP_SIM_RUN_RUN_H

#include "sim/run/network.h"
#include "sim/run/results.h"
#include "sim/run/run_length.h"

/* Free the results even on failure. */
gp_status gp_run_experiment(const gp_experiment *experiment, gp_run_length *length,
                            gp_results *results, gp_error *error);

/* All zeros. Free them even on failure. */
gp_status gp_results_create(gp_results *results, const gp_experiment *experiment, gp_error *error);
void gp_results_free(gp_results *results);

#endif
