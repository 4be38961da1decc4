/* The links over which adaptive routing spreads a flow. All those that can be one step of its route
 * are a stage. Links that are in just the same stages are a pool, and carry equal shares of their
 * rates. In a regular tree each stage is one pool, so a flow has as many pools as steps. */
#ifndef GP_SIM_RUN_LINK_POOLS_H
#define GP_SIM_RUN_LINK_POOLS_H

#include "model/routing/routing.h"

typedef struct gp_stage {
    gp_route_span pools, far_switches; /* among `lists` */
    uint32_t link_count;
    uint64_t far_key; /* the same for stages that lead to the same switches */
} gp_stage;

/* A pool is named by its lowest port. */
typedef struct gp_link_pools {
    gp_port_id *pool_of; /* by port */
    uint32_t *stage_of;  /* by place among the routes' ports, for steps between switches */
    gp_stage *stages;
    uint32_t *lists;
    size_t stage_count, stage_capacity;
    size_t list_count, list_capacity;
} gp_link_pools;

/* Unless flows spread, each port is a pool and `stage_of` is NULL. Free them even on failure. */
gp_status gp_link_pools_find(gp_link_pools *pools, const gp_cluster *cluster, const gp_flows *flows,
                             const gp_routes *routes, bool spreads, gp_error *error);
void gp_link_pools_free(gp_link_pools *pools);

#endif
