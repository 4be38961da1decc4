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

typedef enum gp_flow_pattern {
    GP_FLOWS_PAIR,
    GP_FLOWS_PERMUTATION, /* each sends to one other and receives from one other */
    GP_FLOWS_INCAST,      /* all send to one */
    GP_FLOWS_BISECTION,   /* each of the first half sends to its twin in the second */
    GP_FLOWS_NONE,
    GP_FLOW_PATTERNS,
} gp_flow_pattern;

typedef struct gp_flow_recipe {
    gp_flow_pattern pattern;
    const char *from, *to; /* NULL for the first adapter and the last */
    uint64_t seed;
    size_t most_senders; /* or 0 */
    bool uses_all_ports; /* and not only each adapter's first */
} gp_flow_recipe;

const char *gp_flow_pattern_name(gp_flow_pattern pattern);

gp_status gp_flows_add(gp_flows *flows, const gp_cluster *cluster, gp_flow flow, gp_error *error);

/* Adds nothing where fewer than two adapters have links. */
gp_status gp_flows_generate(gp_flows *flows, const gp_cluster *cluster,
                            const gp_flow_recipe *recipe, gp_error *error);
void gp_flows_free(gp_flows *flows);

/* How many lanes, from the first, the flows use. */
unsigned gp_flows_lanes(const gp_flows *flows);

/* SHARP's engine in a switch is listed as an adapter. It is no host, so patterns leave it out. */
bool gp_is_aggregation_node(const gp_device *device);

#endif
