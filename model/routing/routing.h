/* Balanced up/down routes. As in a subnet manager's tables, a switch has one output for each
 * destination, chosen without knowing the traffic or the links' speeds. ECMP and adaptive
 * routing choose among all the next hops that are as short. */
#ifndef GP_MODEL_ROUTING_ROUTING_H
#define GP_MODEL_ROUTING_ROUTING_H

#include "model/cluster/flows.h"
#include "model/routing/next_hops.h"

/* A subnet manager cannot discover a node that is further away. */
enum { GP_MAX_ROUTE_LINKS = 64 };

typedef struct gp_route_span {
    uint32_t first, count;
} gp_route_span;

typedef struct gp_routes {
    gp_route_span *spans; /* two to a flow: there, and back */
    gp_port_id *ports;
    size_t port_count, port_capacity;
    /* By device. NULL if the routing is static or no flow has a choice of routes. */
    gp_next_hops *next_hops;
    size_t device_count;
} gp_routes;

/* Free them even on failure. */
gp_status gp_routes_find(const gp_cluster *cluster, const gp_flows *flows, gp_routing routing,
                         gp_routes *routes, gp_error *error);
void gp_routes_free(gp_routes *routes);

/* The ports of a flow's static route, the adapter's first; none if it is disconnected. */
static inline gp_port_list gp_route(const gp_routes *routes, size_t flow, bool is_back)
{
    const gp_route_span span = routes->spans[2 * flow + is_back];
    return (gp_port_list){routes->ports + span.first, span.count};
}

#endif
