/* A collective with every packet between its nodes. The pipeline's arithmetic is held to this. */
#ifndef GP_SIM_RUN_WHOLE_COLLECTIVE_H
#define GP_SIM_RUN_WHOLE_COLLECTIVE_H

#include "model/cluster/system.h"

/* Adds the data packets that it simulated to `packets`. */
gp_status gp_run_whole_collective(const gp_system *system, double *time_s, uint64_t *packets,
                                  gp_error *error);

#endif
