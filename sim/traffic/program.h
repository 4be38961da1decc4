/* The benchmarks' programs: what each end posts, and what it does on a completion. */
#ifndef GP_SIM_TRAFFIC_PROGRAM_H
#define GP_SIM_TRAFFIC_PROGRAM_H

#include "sim/run/network.h"

typedef struct gp_traffic {
    gp_flow *flow;
    gp_workload work;  /* its `iterations` end a stream; 0 is for ever */
    uint64_t messages; /* that have completed, counted as the benchmark counts them */
    uint64_t stop_at;  /* stops the engine when `messages` reaches it */
} gp_traffic;

/* Starts `work` on a flow. Returns NULL if the flow is NULL or memory has run out. */
gp_traffic *gp_traffic_start(gp_flow *flow, const gp_workload *work);

/* --- For the patterns --- */

void gp_stream_start(gp_traffic *traffic);
void gp_ping_pong_start(gp_traffic *traffic);
void gp_mpi_start(gp_traffic *traffic);
void gp_tcp_start(gp_traffic *traffic);

/* Gives every queue pair of the flow a listener, and `state_bytes` of zeroed state. Returns false
 * when memory has run out. */
bool gp_traffic_listen(gp_traffic *traffic, void (*completed)(void *, gp_qp *, const gp_request *),
                       size_t state_bytes);
void gp_traffic_count(gp_traffic *traffic, uint64_t messages);

static inline int gp_traffic_end_of(const gp_traffic *traffic, const gp_qp *qp)
{
    return qp->route == traffic->flow->routes[GP_NEAR] ? GP_NEAR : GP_PEER;
}

#endif
