/* The flow-level counterpart of the runner: max-min fair rates over the same links, credits, slots
 * and windows, and over the same routes. It has no queues, so a flow waits only behind those of its
 * own port, nothing overflows, and a link is shared equally by flows, not by inputs. */
#ifndef GP_SIM_RUN_FLOW_RATES_H
#define GP_SIM_RUN_FLOW_RATES_H

#include "sim/run/run.h"

/* Free the results even on failure. */
gp_status gp_solve_experiment(const gp_experiment *experiment, gp_results *results,
                              gp_error *error);

#endif
