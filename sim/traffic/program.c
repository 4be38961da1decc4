#include "sim/traffic/program.h"

gp_traffic *gp_traffic_start(gp_flow *flow, const gp_workload *work)
{
    static void (*const STARTS[])(gp_traffic *) = {
        [GP_STREAM] = gp_stream_start,       [GP_ONE_AT_A_TIME] = gp_stream_start,
        [GP_PING_PONG] = gp_ping_pong_start, [GP_MPI_WINDOW] = gp_mpi_start,
        [GP_MPI_PING_PONG] = gp_mpi_start,   [GP_TCP_STREAM] = gp_tcp_start,
    };
    gp_traffic *traffic =
        flow ? gp_engine_allocate(flow->nodes[GP_NEAR]->engine, sizeof *traffic) : NULL;
    if (!traffic)
        return NULL;
    *traffic = (gp_traffic){.flow = flow, .work = *work, .stop_at = UINT64_MAX};
    STARTS[work->pattern](traffic);
    return traffic;
}

bool gp_traffic_listen(gp_traffic *traffic, void (*completed)(void *, gp_qp *, const gp_request *),
                       size_t state_bytes)
{
    const gp_flow *flow = traffic->flow;
    char *states = gp_engine_allocate(flow->nodes[GP_NEAR]->engine,
                                      (size_t)GP_ENDS * flow->qp_count * state_bytes);
    if (!states)
        return false;
    for (int end = 0; end < GP_ENDS; end++) {
        for (uint32_t i = 0; i < flow->qp_count; i++, states += state_bytes) {
            flow->qps[end][i].listener = (gp_listener){completed, traffic};
            flow->qps[end][i].state = states;
        }
    }
    return true;
}

void gp_traffic_count(gp_traffic *traffic, uint64_t messages)
{
    traffic->messages += messages;
    if (traffic->messages >= traffic->stop_at)
        gp_engine_stop(traffic->flow->nodes[GP_NEAR]->engine);
}
