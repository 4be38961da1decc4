/* One rail of a collective as a cluster, with its flows. Rails are alike, so one stands for all. So
 * do two levels for three, since only the leaves are oversubscribed, and a part of a very large
 * tree for the whole. */
#ifndef GP_SIM_RUN_RAIL_H
#define GP_SIM_RUN_RAIL_H

#include "model/routing/pair.h"

typedef struct gp_rail {
    gp_pair parts;       /* the cluster and the collective's flows; the caller finds their routes */
    gp_port_id *ports;   /* by rank */
    uint32_t most_flows; /* that leave one port */
} gp_rail;

/* Each connection is `copies` flows, between nodes of `node`, which must outlast the rail. Free it
 * even on failure. */
gp_status gp_rail_create(gp_rail *rail, const gp_system *system, const gp_node_spec *node,
                         uint32_t copies, gp_error *error);
void gp_rail_free(gp_rail *rail);

#endif
