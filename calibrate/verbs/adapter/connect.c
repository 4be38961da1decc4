#include "calibrate/verbs/adapter/connect.h"

#include <string.h>
#include <sys/param.h>

enum { HOP_LIMIT = 64 };

static struct ibv_ah_attr path_to(const gp_endpoint *endpoint, const gp_verbs_node *peer)
{
    const gp_verbs_adapter *adapter = endpoint->adapter;
    struct ibv_ah_attr path = {
        .grh = {.sgid_index = (uint8_t)adapter->gid.gid_index,
                .hop_limit = HOP_LIMIT,
                .traffic_class = (uint8_t)endpoint->job.connection.traffic_class},
        .dlid = (uint16_t)endpoint->remote.lid,
        .sl = (uint8_t)endpoint->job.connection.service_level,
        .is_global = adapter->node.addressing != GP_BY_LID || peer->addressing != GP_BY_LID,
        .port_num = (uint8_t)adapter->node.port,
    };
    memcpy(path.grh.dgid.raw, endpoint->remote.gid, GP_GID_BYTES);
    return path;
}

static gp_status connect_by_hand(gp_endpoint *endpoint, const gp_verbs_node *peer, gp_error *error)
{
    struct ibv_qp_attr path = {
        .port_num = (uint8_t)endpoint->adapter->node.port,
        .pkey_index = endpoint->adapter->pkey_index,
        .ah_attr = path_to(endpoint, peer),
        .rq_psn = endpoint->remote.first_psn,
        .sq_psn = endpoint->local.first_psn,
    };
    for (uint32_t i = 0; i < endpoint->job.qps; i++) {
        path.dest_qp_num = endpoint->remote.qp_numbers[i];
        for (enum ibv_qp_state state = IBV_QPS_INIT; state <= IBV_QPS_RTS; state++)
            GP_TRY(gp_verbs_queue_advance(endpoint, &endpoint->queues[i], state, path, error));
    }
    return GP_OK;
}

/* Most adapters keep the read depth as a power of two, and their drivers round it either way. */
static uint32_t granted_reads(const gp_endpoint *endpoint)
{
    struct ibv_qp_attr granted = {0};
    struct ibv_qp_init_attr unused;
    const int cause =
        ibv_query_qp(endpoint->queues[0].qp, &granted, IBV_QP_MAX_QP_RD_ATOMIC, &unused);
    return cause || !granted.max_rd_atomic ? endpoint->job.outstanding_reads
                                           : granted.max_rd_atomic;
}

gp_status gp_connect(gp_endpoint *endpoint, const gp_verbs_node *peer, gp_channel *channel,
                     gp_error *error)
{
    gp_verbs_job *job = &endpoint->job;
    if (job->connection.uses_cm)
        GP_TRY(gp_cm_prepare(endpoint, channel, error));
    gp_message message = {.kind = GP_MESSAGE_ADDRESS, .address = endpoint->local};
    GP_TRY(gp_channel_send(channel, &message, error));
    GP_TRY(gp_channel_expect(channel, GP_MESSAGE_ADDRESS, &message, error));
    if (message.address.qp_count != job->qps)
        return GP_FAIL(error, "%s named %u queue pairs for a run of %u", channel->peer.text,
                       message.address.qp_count, job->qps);
    endpoint->remote = message.address;
    job->inline_bytes = MIN(job->inline_bytes, endpoint->remote.inline_bytes);
    GP_TRY(job->connection.uses_cm ? gp_cm_connect(endpoint, channel, error)
                                   : connect_by_hand(endpoint, peer, error));
    if (gp_opcode_fetches(job->verb))
        job->outstanding_reads = granted_reads(endpoint);
    return GP_OK;
}
