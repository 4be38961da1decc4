/* Runs a network until its flows' rates are known well enough. */
#ifndef GP_SIM_RUN_CONVERGE_H
#define GP_SIM_RUN_CONVERGE_H

#include "sim/run/network.h"
#include "sim/run/results.h"
#include "sim/run/run_length.h"

/* Sets each flow's goodput, and the convergence, and adds to the packets. `path` is that of the
 * flow with the longest route. `batches` is how many to run, or else 0, and then becomes the fewest
 * that give this rate. The resources are left with their loads in the last batch. */
gp_status gp_converge(gp_network *network, const gp_system *path, const gp_run_length *length,
                      unsigned *batches, gp_results *results, gp_error *error);

#endif
