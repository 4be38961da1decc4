/* A benchmark between two nodes, as the smallest experiment. */
#ifndef GP_SIM_RUN_PAIR_H
#define GP_SIM_RUN_PAIR_H

#include "sim/run/run_length.h"

/* It gives a bandwidth benchmark the time between its messages as its latency. */
gp_status gp_simulate_pair(const gp_system *system, gp_run_length *length, gp_outcome *outcome,
                           gp_error *error);

#endif
