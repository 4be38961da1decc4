/* Who sends to whom on one rail of a collective. */
#ifndef GP_MODEL_COLLECTIVE_TRAFFIC_H
#define GP_MODEL_COLLECTIVE_TRAFFIC_H

#include "model/cluster/flows.h"
#include "model/cluster/system.h"

/* Whether data must pass from one rail to another through the spines, for want of PXN. */
bool gp_collective_crosses_rails(const gp_system *system);

/* Whether any of it passes between the leaves of the system's tree. */
bool gp_collective_crosses_leaves(const gp_system *system);

/* Adds a flow for each connection, all of which carry as much. `ports` are those of the nodes, in
 * the order of their ranks. Alltoall has only the peers that it serves at one time. Returns in
 * `most_flows` how many leave the busiest node. */
gp_status gp_collective_flows(const gp_collective_spec *spec, gp_collective kind,
                              const gp_cluster *cluster, gp_port_list ports, uint32_t copies,
                              gp_flows *flows, uint32_t *most_flows, gp_error *error);

#endif
