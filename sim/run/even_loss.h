/* Even losses, in a run of ordinary length. Losses too rare for that are simulated more often, and
 * the time that they add to each byte is scaled back, from a second run without them. */
#ifndef GP_SIM_RUN_EVEN_LOSS_H
#define GP_SIM_RUN_EVEN_LOSS_H

#include "sim/run/run_length.h"

/* How many times more often than the path says its losses are simulated. */
double gp_loss_boost(const gp_system *path, const gp_bounds *bounds, bool is_only_flow);

/* The chance that a queue pair runs out of retries before the benchmark ends. */
double gp_run_failure_chance(const gp_system *path, const gp_bounds *bounds);

gp_status gp_refuse_retries(const gp_system *path, gp_error *error);

/* Refuses a loss with which the benchmark would most likely give no result. */
gp_status gp_check_loss(const gp_system *path, const gp_bounds *bounds, gp_error *error);

/* Gives a flow of the lossless run its rate with losses, and makes them its bottleneck if they cost
 * enough. `lossy` is its result at `boost` times the losses. */
void gp_take_losses(gp_flow_result *flow, const gp_flow_result *lossy, double boost,
                    gp_port_id lossy_port);

#endif
