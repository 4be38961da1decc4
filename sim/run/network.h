/* Nodes, cables and flows on one engine. Two nodes on a path are its smallest case.
 *
 * Whatever is added lives until gp_network_free. When memory runs out an addition returns NULL,
 * later ones accept that NULL, and gp_engine_run reports it; so check once, by running. */
#ifndef GP_SIM_RUN_NETWORK_H
#define GP_SIM_RUN_NETWORK_H

#include "sim/node/node.h"

/* Queue pairs between two nodes, over one route each way. */
typedef struct gp_flow {
    gp_node *nodes[GP_ENDS];
    gp_qp *qps[GP_ENDS]; /* `qp_count` at each end */
    uint32_t qp_count;
    gp_port **routes[GP_ENDS]; /* the output ports from that end to the other */
    size_t hop_count, return_hop_count;
    gp_meter delivered[GP_ENDS]; /* to that end */
} gp_flow;

static inline size_t gp_flow_hops(const gp_flow *flow, int from_end)
{
    return from_end == GP_NEAR ? flow->hop_count : flow->return_hop_count;
}

typedef struct gp_network {
    gp_engine engine;
    const gp_system *system; /* gives the framing and the workload */
    unsigned lane_count;     /* the lanes that carry traffic; `vls` has already split the buffers */
    struct gp_member *nodes, *cables, *flows;
    const gp_wire *wires;
} gp_network;

/* The network must not move afterwards. */
void gp_network_init(gp_network *network, const gp_system *system, unsigned lane_count);
void gp_network_free(gp_network *network);

gp_node *gp_network_add_node(gp_network *network, const gp_node_spec *spec);

/* Returns the port at the hop's near end; its `far` is the other. A NULL node stands for a switch.
 * A node may have several ports, which then share its adapter and slot. */
gp_port *gp_network_connect(gp_network *network, const gp_hop *hop, gp_node *near, gp_node *peer);

/* `route` lists the output port of each hop, from a node's port to one whose `far` is a node's. */
gp_flow *gp_network_add_flow(gp_network *network, gp_port *const *route, size_t hop_count,
                             unsigned lane);

/* The same where the way back is not the way there reversed. */
gp_flow *gp_network_add_routed_flow(gp_network *network, gp_port *const *route, size_t hop_count,
                                    gp_port *const *return_route, size_t return_hop_count,
                                    unsigned lane);

/* Gives each of the flow's queue pairs a static rate in place of the workload's. */
void gp_flow_limit_rate(gp_flow *flow, double rate_bps);

/* The system's own two nodes and path, with one flow. */
gp_flow *gp_network_add_path(gp_network *network);

/* Starts a stretch: every flow's meters, and every part's record of its load. */
void gp_network_measure(gp_network *network, gp_ps span_ps);

uint64_t gp_network_data_packets(const gp_network *network);

#endif
