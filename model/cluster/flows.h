/* Who sends to whom in a fabric. */
#ifndef GP_MODEL_CLUSTER_FLOWS_H
#define GP_MODEL_CLUSTER_FLOWS_H

#include "model/cluster/cluster.h"

enum { GP_MAX_FLOWS = 65536, GP_MAX_DATA_LANES = 15 };

typedef struct gp_flow {
    gp_port_id from, to; /* adapters' ports */
    uint32_t lane;
    double rate_limit_bps; /* 0 for the run's */
} gp_flow;

/* Zero it to start. */
typedef struct gp_flows {
    gp_flow *items;
    size_t count, capacity;
} gp_flows;

gp_status gp_flows_add(gp_flows *flows, const gp_cluster *cluster, gp_flow flow, gp_error *error);
void gp_flows_free(gp_flows *flows);

/* How many lanes, from the first, the flows use. */
unsigned gp_flows_lanes(const gp_flows *flows);

#endif
