/* A collective's time. Packets give the rate of one node's ports, from a few steps between two
 * nodes. Max-min fair flows give their share of the fat tree. The pipeline extends both to every
 * step and node. */
#ifndef GP_SIM_RUN_COLLECTIVE_H
#define GP_SIM_RUN_COLLECTIVE_H

#include "sim/run/run_length.h"

gp_status gp_simulate_collective(const gp_system *system, gp_run_length *length,
                                 gp_outcome *outcome, gp_error *error);

#endif
