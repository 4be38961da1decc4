/* A fabric on the simulator: building it (fabric_rig.c), running it until its rates settle
 * (fabric_settle.c), and reading what held each flow up (fabric_blame.c). */
#ifndef GP_SIM_STUDY_FABRIC_RIG_H
#define GP_SIM_STUDY_FABRIC_RIG_H

#include "sim/study/fabric_parts.h"
#include "sim/traffic/program.h"

/* Only what the flows use is built. The rest is NULL. */
typedef struct gp_fabric_rig {
    gp_fabric *fabric;
    const gp_fabric_parts *parts;
    const gp_routes *routes;
    bool runs_whole; /* flows end after the benchmark's iterations, and otherwise never */
    gp_network network;
    gp_node **nodes; /* by device */
    bool *is_client; /* by device */
    gp_port **ports; /* by port */
    gp_flow **flows;
    gp_traffic *last_traffic;
    size_t running_flows;
    double longest_round_trip_ps; /* of an empty path's cables and switches */
} gp_fabric_rig;

/* Free the rig even on failure. It must not move. */
gp_status gp_fabric_rig_build(gp_fabric_rig *rig, const gp_fabric_parts *parts,
                              const gp_routes *routes, bool runs_whole, gp_error *error);
void gp_fabric_rig_free(gp_fabric_rig *rig);

/* The time that the head of a packet takes from one end of an idle flow to the other. */
double gp_flow_flight_ps(const gp_flow *flow, int from_end);

/* The hop that a cable is, or would be, built from. */
gp_status gp_fabric_rig_hop(const gp_fabric_rig *rig, size_t cable, gp_hop *hop, gp_error *error);

/* Sets each flow's goodput, and the fabric's totals. */
gp_status gp_fabric_settle(gp_fabric_rig *rig, gp_error *error);

/* Fails if a ring of links waited on one another all through the last stretch. */
gp_status gp_fabric_check_deadlock(const gp_fabric_rig *rig, gp_error *error);

/* For each of the routes' ports, whether that flow's input got less of it than another did in the
 * last stretch. The caller frees the array, which is NULL when memory has run out. */
bool *gp_fabric_find_lesser_shares(const gp_fabric_rig *rig);

/* Sets the flows' causes and the ports' results from the last stretch. */
gp_status gp_fabric_blame(const gp_fabric_rig *rig, gp_error *error);

#endif
