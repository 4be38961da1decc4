/* The resources' own records of how they spent a batch: resetting them, and finding the busiest. */
#ifndef GP_SIM_RUN_LOADS_H
#define GP_SIM_RUN_LOADS_H

#include "sim/run/network.h"
#include "sim/run/results.h"

#define GP_EQUAL_LOAD 0.002    /* loads that differ by less are taken to be the same */
#define GP_NOTABLE_STALL 0.005 /* of the time */

typedef struct gp_load {
    gp_flow_cause where;
    double share; /* of the batch for which the resource was busy, or stalled by flow control */
} gp_load;

/* Starts a batch: every rank's meter, and every resource's record. */
void gp_loads_reset(gp_network *network, gp_ps span_ps);

/* The most loaded resource on the way of the data that leaves `source_end`. A full one backs the
 * traffic up behind it, so of equals this is the furthest along. */
gp_load gp_highest_load(const gp_network *network, size_t flow, int source_end);

/* The same, of those that come before the first cable. */
gp_load gp_highest_source_load(const gp_network *network, size_t flow, int source_end);

/* Every link of one end of a lone flow, from the last batch. */
void gp_loads_of_node(const gp_network *network, int end, const gp_results *results,
                      gp_node_loads *loads);

#endif
