/* Connecting through rdma_cm, which asks the fabric for the path. The queue pairs stay our own, so
 * that a run differs from a plain one only in what the path record says. */
#include "calibrate/verbs/adapter/connect.h"

#include <endian.h>
#include <errno.h>
#include <math.h>
#include <poll.h>
#include <rdma/rdma_cma.h>
#include <string.h>
#include <sys/param.h>

#include "calibrate/verbs/runs/timing.h"
#include "calibrate/verbs/side_channel/sockets.h"

enum { RESOLVE_MS = 5000 };

static gp_status fail_call(const char *what, gp_error *error)
{
    return GP_FAIL(error, "rdma_cm cannot %s: %s", what, strerror(errno));
}

/* Makes an identifier on the TCP connection's own address, which must be the adapter's. */
static gp_status bind_id(const gp_endpoint *endpoint, const gp_channel *channel,
                         struct rdma_cm_id **id, gp_error *error)
{
    const gp_verbs_node *node = &endpoint->adapter->node;
    struct sockaddr_storage local = gp_channel_address(channel, GP_NEAR);
    if (rdma_create_id(endpoint->cm_events, id, NULL, RDMA_PS_TCP) != 0)
        return fail_call("make an identifier", error);
    if (rdma_bind_addr(*id, (struct sockaddr *)&local) != 0 || !(*id)->verbs ||
        (*id)->port_num != node->port ||
        strcmp(ibv_get_device_name((*id)->verbs->device), node->device) != 0)
        return GP_FAIL(error,
                       "%s is not an address of %s; with --rdma-cm, name the listener by "
                       "the IP address of its IPoIB or RoCE interface",
                       gp_address_text(&local).text, gp_verbs_node_text(node).text);
    return GP_OK;
}

gp_status gp_cm_prepare(gp_endpoint *endpoint, const gp_channel *channel, gp_error *error)
{
    if (!(endpoint->cm_events = rdma_create_event_channel()))
        return fail_call("start (is the module rdma_ucm loaded?)", error);
    if (endpoint->end == GP_NEAR)
        return GP_OK;
    GP_TRY(bind_id(endpoint, channel, &endpoint->cm_listener, error));
    if (rdma_listen(endpoint->cm_listener, 1) != 0)
        return fail_call("listen", error);
    endpoint->local.cm_port = be16toh(rdma_get_src_port(endpoint->cm_listener));
    return GP_OK;
}

/* Only the client of the TCP connection has been told the token. */
static bool is_stranger(const gp_endpoint *endpoint, const struct rdma_cm_event *event,
                        enum rdma_cm_event_type wanted)
{
    const uint64_t token = htobe64(endpoint->local.cm_token);
    return event->event == RDMA_CM_EVENT_CONNECT_REQUEST &&
           (wanted != event->event || event->param.conn.private_data_len < sizeof token ||
            memcmp(event->param.conn.private_data, &token, sizeof token) != 0);
}

/* A connection request brings a new identifier, which goes to `queue`. */
static gp_status await_event(const gp_endpoint *endpoint, gp_verbs_queue *queue,
                             gp_channel *channel, enum rdma_cm_event_type wanted, gp_error *error)
{
    for (const double end_s = gp_now_s() + channel->timeouts.timeout_s; gp_now_s() < end_s;) {
        bool is_ready;
        GP_TRY(gp_channel_keep_alive(channel, error));
        GP_TRY(gp_wait_for(endpoint->cm_events->fd, POLLIN, INFINITY, &channel->timeouts, &is_ready,
                           error));
        struct rdma_cm_event *event;
        if (!is_ready || rdma_get_cm_event(endpoint->cm_events, &event) != 0)
            continue;
        const struct rdma_cm_event got = *event;
        const bool is_unwanted = is_stranger(endpoint, event, wanted);
        rdma_ack_cm_event(event);
        if (is_unwanted) {
            rdma_reject(got.id, NULL, 0);
            rdma_destroy_id(got.id);
            continue;
        }
        if (got.event != wanted)
            return GP_FAIL(error,
                           "rdma_cm gave %s (status %d) in place of %s; check that the two "
                           "ports can ping each other, and the subnet manager",
                           rdma_event_str(got.event), got.status, rdma_event_str(wanted));
        if (wanted == RDMA_CM_EVENT_CONNECT_REQUEST)
            queue->id = got.id;
        return GP_OK;
    }
    return GP_FAIL(error, "rdma_cm did not give %s within the time-out", rdma_event_str(wanted));
}

static void adopt_path(gp_endpoint *endpoint, struct ibv_qp_attr *path)
{
    /* RoCE has no subnet manager to ask. Older kernels make a rate up, and 40 Gb/s at most. */
    if (gp_verbs_node_is_ethernet(&endpoint->adapter->node))
        path->ah_attr.static_rate = IBV_RATE_MAX;
    endpoint->path_rate = path->ah_attr.static_rate;
    endpoint->path_mtu_bytes = gp_mtu_bytes(path->path_mtu);
    endpoint->path_addressing = gp_adapter_addressing(endpoint->adapter, &path->ah_attr);
    endpoint->job.mtu_bytes = MIN(endpoint->job.mtu_bytes, endpoint->path_mtu_bytes);
}

static gp_status follow_path(gp_endpoint *endpoint, const gp_verbs_queue *queue, gp_error *error)
{
    for (enum ibv_qp_state state = IBV_QPS_INIT; state <= IBV_QPS_RTS; state++) {
        struct ibv_qp_attr path = {.qp_state = state};
        int mask;
        if (rdma_init_qp_attr(queue->id, &path, &mask) != 0)
            return fail_call("give the path", error);
        if (state == IBV_QPS_RTR)
            adopt_path(endpoint, &path);
        GP_TRY(gp_verbs_queue_advance(endpoint, queue, state, path, error));
    }
    return GP_OK;
}

static struct rdma_conn_param terms_of(const gp_endpoint *endpoint, const gp_verbs_queue *queue)
{
    const uint8_t reads = (uint8_t)endpoint->job.outstanding_reads;
    return (struct rdma_conn_param){.responder_resources = reads,
                                    .initiator_depth = reads,
                                    .retry_count = GP_RETRIES,
                                    .rnr_retry_count = GP_RNR_RETRIES,
                                    .qp_num = queue->qp->qp_num};
}

static gp_status request(gp_endpoint *endpoint, gp_verbs_queue *queue, gp_channel *channel,
                         gp_error *error)
{
    struct sockaddr_storage far = gp_channel_address(channel, GP_PEER);
    gp_address_set_port(&far, endpoint->remote.cm_port);
    uint8_t class = (uint8_t)endpoint->job.connection.traffic_class;
    GP_TRY(bind_id(endpoint, channel, &queue->id, error));
    if ((class &&
         rdma_set_option(queue->id, RDMA_OPTION_ID, RDMA_OPTION_ID_TOS, &class, sizeof class)) ||
        rdma_resolve_addr(queue->id, NULL, (struct sockaddr *)&far, RESOLVE_MS) != 0)
        return fail_call("resolve the address", error);
    GP_TRY(await_event(endpoint, queue, channel, RDMA_CM_EVENT_ADDR_RESOLVED, error));
    if (rdma_resolve_route(queue->id, RESOLVE_MS) != 0)
        return fail_call("resolve the route", error);
    GP_TRY(await_event(endpoint, queue, channel, RDMA_CM_EVENT_ROUTE_RESOLVED, error));

    const uint64_t token = htobe64(endpoint->remote.cm_token);
    struct rdma_conn_param terms = terms_of(endpoint, queue);
    terms.private_data = &token;
    terms.private_data_len = sizeof token;
    if (rdma_connect(queue->id, &terms) != 0)
        return fail_call("connect", error);
    GP_TRY(await_event(endpoint, queue, channel, RDMA_CM_EVENT_CONNECT_RESPONSE, error));
    GP_TRY(follow_path(endpoint, queue, error));
    return rdma_establish(queue->id) == 0 ? GP_OK : fail_call("establish the connection", error);
}

static gp_status answer(gp_endpoint *endpoint, gp_verbs_queue *queue, gp_channel *channel,
                        gp_error *error)
{
    GP_TRY(await_event(endpoint, queue, channel, RDMA_CM_EVENT_CONNECT_REQUEST, error));
    GP_TRY(follow_path(endpoint, queue, error));
    struct rdma_conn_param terms = terms_of(endpoint, queue);
    if (rdma_accept(queue->id, &terms) != 0)
        return fail_call("accept", error);
    GP_TRY(await_event(endpoint, queue, channel, RDMA_CM_EVENT_ESTABLISHED, error));
    return gp_channel_send_empty(channel, GP_MESSAGE_READY, error);
}

gp_status gp_cm_connect(gp_endpoint *endpoint, gp_channel *channel, gp_error *error)
{
    for (uint32_t i = 0; i < endpoint->job.qps; i++) {
        if (endpoint->end == GP_PEER) {
            GP_TRY(answer(endpoint, &endpoint->queues[i], channel, error));
            continue;
        }
        /* One at a time, so that the next request cannot overtake the end of this one. */
        gp_message ready;
        GP_TRY(request(endpoint, &endpoint->queues[i], channel, error));
        GP_TRY(gp_channel_expect(channel, GP_MESSAGE_READY, &ready, error));
    }
    return GP_OK;
}
