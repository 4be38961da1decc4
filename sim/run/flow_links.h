/* The links that one way of a flow uses in the first plane: those of its route, or of all its
 * routes where switches choose. */
#ifndef GP_SIM_RUN_FLOW_LINKS_H
#define GP_SIM_RUN_FLOW_LINKS_H

#include "sim/run/network.h"

typedef struct gp_flow_links {
    gp_port_id *ports; /* each once, and after one that leads to it */
    size_t count;
    uint8_t *hop;     /* by port: its place in a route, from 1; 0 if it is not among them */
    bool *has_device; /* all false between calls */
} gp_flow_links;

/* Its memory is the engine's. Returns false when that has run out. */
bool gp_flow_links_create(gp_flow_links *links, gp_network *network);

/* Replaces what `links` held. */
void gp_flow_links_find(gp_flow_links *links, const gp_network *network, size_t flow, int from_end);

/* Leaves only those through which a queue at `port`, one of them, backs up. Adaptive routing
 * spreads it over every route. */
void gp_flow_links_keep_before(gp_flow_links *links, const gp_network *network, gp_port_id port);

#endif
