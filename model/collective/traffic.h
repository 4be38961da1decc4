/* Who sends to whom on one rail of a collective. */
#ifndef GP_MODEL_COLLECTIVE_TRAFFIC_H
#define GP_MODEL_COLLECTIVE_TRAFFIC_H

#include "model/cluster/flows.h"
#include "model/cluster/system.h"

/* Whether data must pass from one rail to another through the spines, for want of PXN. */
bool gp_collective_crosses_rails(const gp_system *system);

/* Whether any of it passes between the leaves of the system's tree. */
bool gp_collective_crosses_leaves(const gp_system *system);

/* Whether the path's cables are the tree's tiers, up and down. Otherwise a long one joins two
 * halls. */
bool gp_collective_has_tiers(const gp_system *system);

/* How many links between the halls it is taken to have: one for each rail, or for alltoall one for
 * each port of a hall. It is 0 without halls. */
uint32_t gp_collective_hall_links(const gp_system *system);

/* How many links between switches can carry what leaves one port, and so lend it their credits. */
double gp_collective_links_per_port(const gp_system *system);

/* Of the busiest node in NCCL's two binary trees together. It sends half the data to each. */
double gp_tree_neighbours(double nodes);

/* A node's parent in one of NCCL's two binary trees, or GP_NO_INDEX for the root. */
uint32_t gp_tree_parent(uint32_t node, uint32_t nodes, int tree);

/* Adds a flow for each connection, all of which carry as much. `ports` are those of the nodes, in
 * the order of their ranks. Alltoall has only the peers that it serves at one time. Returns in
 * `most_flows` how many leave the busiest node. */
gp_status gp_collective_flows(const gp_collective_spec *spec, gp_collective kind,
                              const gp_cluster *cluster, gp_port_list ports, uint32_t copies,
                              gp_flows *flows, uint32_t *most_flows, gp_error *error);

#endif
