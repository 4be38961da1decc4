/* Two hosts on a path: the smallest cluster, and the way back from any route to a path. */
#ifndef GP_MODEL_ROUTING_PAIR_H
#define GP_MODEL_ROUTING_PAIR_H

#include "model/cluster/system.h"
#include "model/routing/routing.h"

/* The client's port is the first, and cable `i` is the path's hop `i`. */
typedef struct gp_pair {
    gp_cluster cluster;
    gp_flows flows;
    gp_routes routes;
} gp_pair;

/* The cards point to the nodes of `system`. Free the pair even on failure. */
gp_status gp_pair_create(gp_pair *pair, const gp_system *system, gp_error *error);
void gp_pair_free(gp_pair *pair);

/* `system` with the nodes and hops of a route, as the closed-form bounds need them. Hops past the
 * most that a path holds add their delay to its last. */
gp_system gp_route_path(const gp_cluster *cluster, gp_port_list route, const gp_system *system);

/* Makes the path's hops the port's cable and, if that ends at a switch, another like it. The first
 * then has the credit loop of that port. */
void gp_path_from_port(gp_system *path, const gp_cluster *cluster, gp_port_id port);

#endif
