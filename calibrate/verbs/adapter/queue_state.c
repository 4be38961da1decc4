/* Moving a queue pair through its states. */
#include "calibrate/verbs/adapter/connect.h"

#include <string.h>

enum { RNR_TIMER = 12 }; /* 0.64 ms, as perftest has it */

gp_status gp_verbs_queue_advance(const gp_endpoint *endpoint, const gp_verbs_queue *queue,
                                 enum ibv_qp_state state, struct ibv_qp_attr path, gp_error *error)
{
    static const int MASKS[] = {
        [IBV_QPS_INIT] = IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_ACCESS_FLAGS,
        [IBV_QPS_RTR] = IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN |
                        IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER,
        [IBV_QPS_RTS] = IBV_QP_SQ_PSN | IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY |
                        IBV_QP_MAX_QP_RD_ATOMIC,
    };
    const gp_verbs_job *job = &endpoint->job;
    path.qp_state = state;
    path.qp_access_flags = gp_endpoint_remote_access(endpoint);
    path.path_mtu = gp_mtu_code(job->mtu_bytes);
    path.max_rd_atomic = (uint8_t)job->outstanding_reads;
    /* The most, so that it is enough however the peer's driver rounds its own depth. */
    path.max_dest_rd_atomic = (uint8_t)endpoint->adapter->node.most_reads;
    path.min_rnr_timer = RNR_TIMER;
    path.timeout = (uint8_t)job->connection.ack_timeout;
    path.retry_cnt = GP_RETRIES;
    path.rnr_retry = GP_RNR_RETRIES;
    if (job->static_rate)
        path.ah_attr.static_rate = (uint8_t)job->static_rate;

    const int cause = ibv_modify_qp(queue->qp, &path, IBV_QP_STATE | MASKS[state]);
    if (!cause)
        return GP_OK;
    return GP_FAIL(error, "%s cannot connect a queue pair: %s%s", endpoint->adapter->node.device,
                   strerror(cause),
                   state == IBV_QPS_RTR ? ". The peer's RDMA address may be out of its reach; "
                                          "check --device and --gid-index at both ends"
                                        : "");
}
