/* Traffic patterns: the flows of a pair, a permutation, an incast and the like. */
#ifndef GP_MODEL_CLUSTER_PATTERNS_H
#define GP_MODEL_CLUSTER_PATTERNS_H

#include "model/cluster/flows.h"

typedef enum gp_flow_pattern {
    GP_FLOWS_PAIR,
    GP_FLOWS_PERMUTATION, /* each sends to one other and receives from one other */
    GP_FLOWS_INCAST,      /* all send to one */
    GP_FLOWS_BISECTION,   /* each of the first half sends to its twin in the second */
    GP_FLOWS_ALL_TO_ALL,  /* each sends to every adapter of every other host */
    GP_FLOWS_SHIFT,       /* each sends to its twin in the host that is `shift` further on */
    GP_FLOWS_RING,        /* a shift by one */
    GP_FLOWS_NONE,
    GP_FLOW_PATTERNS,
} gp_flow_pattern;

typedef struct gp_flow_recipe {
    gp_flow_pattern pattern;
    const char *from, *to; /* NULL for the first adapter and the last */
    uint64_t seed;
    size_t shift;        /* in hosts; 0 for as many as the first leaf has */
    size_t most_senders; /* or 0 */
    bool uses_all_ports; /* and not only each adapter's first */
} gp_flow_recipe;

const char *gp_flow_pattern_name(gp_flow_pattern pattern);

/* Adds nothing where fewer than two adapters have links. */
gp_status gp_flows_generate(gp_flows *flows, const gp_cluster *cluster,
                            const gp_flow_recipe *recipe, gp_error *error);

/* SHARP's engine in a switch is listed as an adapter. It is no host, so patterns leave it out. */
bool gp_is_aggregation_node(const gp_device *device);

#endif
