/* What the closed-form bounds allow each link, each node and each flow alone. All are goodput as
 * the benchmark counts it, in one direction. */
#ifndef GP_SIM_RUN_CAPACITIES_H
#define GP_SIM_RUN_CAPACITIES_H

#include "model/bounds/bounds.h"
#include "sim/run/network.h"

typedef struct gp_link_capacity {
    double wire_bps;
    double lane_bps; /* no more than that: what one lane's credits allow */
} gp_link_capacity;

typedef struct gp_flow_capacity {
    gp_tightest own;       /* of what no other flow shares, over all its queue pairs */
    double whole_share;    /* of an unreliable transport's messages, which loss leaves; else 1 */
    double most_repeated;  /* for each packet, if go-back-N finds the buffers on its way full */
    gp_port_id lossy_port; /* or GP_NO_INDEX */
} gp_flow_capacity;

typedef struct gp_capacities {
    gp_link_capacity *links; /* by port */
    gp_node_bounds *nodes;   /* by card; only of those that have flows */
    gp_flow_capacity *flows; /* by flow; only of those that have routes */
} gp_capacities;

/* Refuses a loss that would end a flow's run. Free them even on failure. */
gp_status gp_capacities_find(gp_capacities *capacities, const gp_experiment *experiment,
                             gp_error *error);
void gp_capacities_free(gp_capacities *capacities);

#endif
