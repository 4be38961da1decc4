/* Reads the bottleneck from the parts' own records of how they spent a stretch of time. */
#ifndef GP_SIM_BLAME_H
#define GP_SIM_BLAME_H

#include "model/bounds.h"
#include "sim/run/network.h"

typedef struct gp_blame {
    gp_limit limit;
    int end;     /* the node, for limits of a node */
    size_t hop;  /* counted from the near end, for the wire and credits */
    double load; /* the share of the stretch for which the part was busy, or stalled on credits */
} gp_blame;

/* The most loaded part on the way of the data that leaves `source_end`. A full part backs the
 * traffic up behind it, so of those within `tie` of each other the furthest along is blamed.
 * If even this one has time to spare, the window is what binds. */
gp_blame gp_flow_blame(const gp_flow *flow, int source_end, double tie);

/* The same, of the parts that come before the first cable. */
gp_blame gp_flow_blame_source(const gp_flow *flow, int source_end, double tie);

#endif
