/* A cluster on the engine: its nodes, switches and cables, with a job on each flow. */
#ifndef GP_SIM_RUN_NETWORK_H
#define GP_SIM_RUN_NETWORK_H

#include "model/cluster/system.h"
#include "model/routing/routing.h"
#include "sim/net/switch.h"
#include "sim/traffic/program.h"

/* What is to be simulated. */
typedef struct gp_experiment {
    const gp_cluster *cluster; /* resolved */
    const gp_flows *flows;
    const gp_routes *routes;
    const gp_system *system; /* gives the framing and the workload, and the routing */
    uint32_t seed;           /* of ECMP's hash, and of every draw */
    bool keeps_batches;      /* once cancelled, it gives the rates of the batches that finished */
    bool has_tails;          /* set by the runner: see gp_flow_loss */
} gp_experiment;

/* Only what the flows use is built, and the rest is NULL. A node with several ports has each in a
 * plane of its own, which is a copy of the whole cluster's switches and cables. Queue pairs are
 * dealt from the first plane on, so that one has the most, and stands for all in the results. */
typedef struct gp_network {
    gp_engine engine;
    gp_experiment experiment;
    gp_routes routes;    /* the experiment's; of a flow's several, the one that stands for all */
    gp_node **nodes;     /* by card, among the hosts' components */
    gp_switch *switches; /* by plane, then by device */
    gp_port **ports;     /* by plane, then by port */
    gp_job **jobs;       /* by flow */
    size_t job_count, plane_count;
    unsigned lane_count; /* that carry traffic, CNPs in the last; `vls` has split the buffers */
    const gp_wire *wires;
} gp_network;

/* Starts `work` on each flow that has a route. The network must not move; free it even on failure.
 */
gp_status gp_network_start(gp_network *network, const gp_experiment *experiment,
                           const gp_workload *work, gp_error *error);
void gp_network_free(gp_network *network);

/* As gp_engine_run, but it shows the job's progress on the way, and fails if that is cancelled. */
gp_status gp_network_run(gp_network *network, gp_ps until_ps, uint64_t most_events,
                         gp_error *error);

static inline size_t gp_network_node_count(const gp_network *network)
{
    return network->experiment.cluster->hosts.count;
}

static inline size_t gp_network_port_count(const gp_network *network)
{
    return 2 * network->experiment.cluster->cable_count;
}

/* The ports by which a flow's packets leave one of its ends. Its routes are all as long. */
static inline gp_port_list gp_network_route(const gp_network *network, size_t flow, int from_end)
{
    return gp_route(&network->routes, flow, from_end == GP_PEER);
}

/* Of the queue pairs at the start of a trip, which is numbered as the routes' spans are. */
static inline uint32_t gp_first_label(const gp_workload *work, size_t trip)
{
    return (uint32_t)trip * gp_data_qps(work);
}

/* The first port of a flow's data's way whose cable has the set-up's losses; or GP_NO_INDEX. */
gp_port_id gp_lossy_port(const gp_experiment *experiment, size_t flow);

uint64_t gp_network_data_packets(const gp_network *network);

#endif
