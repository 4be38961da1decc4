/* A collective's time. Packets give the rate of one node's ports, from a few steps between two
 * nodes. Max-min fair flows give their share of the fat tree. The pipeline extends both to every
 * step and node. */
#ifndef GP_SIM_RUN_COLLECTIVE_H
#define GP_SIM_RUN_COLLECTIVE_H

#include "sim/run/run_length.h"

gp_status gp_simulate_collective(const gp_system *system, gp_run_length *length,
                                 gp_outcome *outcome, gp_error *error);

/* The collective's outcome, from one that has only the network's: its node's rate and its cause. */
gp_outcome gp_collective_outcome(const gp_system *system, gp_outcome of_network);

#endif
