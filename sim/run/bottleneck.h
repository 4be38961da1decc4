/* What held each flow up, and where congestion that has spread began. */
#ifndef GP_SIM_RUN_BOTTLENECK_H
#define GP_SIM_RUN_BOTTLENECK_H

#include "sim/run/network.h"
#include "sim/run/results.h"

#define GP_SATURATED 0.96 /* a resource with less load than this does not limit a steady stream */

/* Sets the flows' causes and the ports' results from the last batch. A flow whose resources all had
 * less than `least_load` was limited by its window. */
gp_status gp_find_bottlenecks(gp_network *network, double least_load, gp_results *results,
                              gp_error *error);

#endif
