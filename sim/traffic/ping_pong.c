/* The verbs ping-pong: on every queue pair, each side answers the other's message. */
#include "sim/traffic/program.h"

static void ping(const gp_workload *work, gp_qp *qp)
{
    gp_core_post(qp, &(gp_post){work->verb, work->size_bytes, .first_signal = 0});
}

static void on_message(void *context, gp_qp *qp, const gp_request *completion)
{
    gp_traffic *traffic = context;
    (void)completion;
    gp_traffic_count(traffic, 1);
    ping(&traffic->work, qp);
}

void gp_ping_pong_start(gp_traffic *traffic)
{
    if (!gp_traffic_listen(traffic, on_message, 1))
        return;
    const gp_flow *flow = traffic->flow;
    for (uint32_t i = 0; i < flow->qp_count; i++) {
        flow->qps[GP_NEAR][i].watches_memory = flow->qps[GP_PEER][i].watches_memory = true;
        ping(&traffic->work, &flow->qps[GP_NEAR][i]);
    }
}
