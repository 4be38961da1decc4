/* Runs a system's benchmark on the simulator, for no longer than the answer needs. */
#ifndef GP_SIM_RUN_SIMULATE_H
#define GP_SIM_RUN_SIMULATE_H

#include "model/resolve/resolve.h"
#include "sim/run/run_length.h"

/* All three metrics. A bandwidth benchmark's latency is one message on an idle path. */
gp_status gp_simulate(const gp_system *system, gp_run_length *length, gp_outcome *outcome,
                      gp_error *error);

/* One metric, which costs less. `length` may be NULL, and is marked as for the rate only. */
gp_status gp_simulate_metric(const gp_system *system, gp_metric metric, gp_run_length *length,
                             double *value, gp_error *error);

#endif
