/* Connecting two endpoints, by hand or through rdma_cm. */
#ifndef GP_VERBS_CONNECT_H
#define GP_VERBS_CONNECT_H

#include "calibrate/verbs/adapter/endpoint.h"
#include "calibrate/verbs/side_channel/channel.h"

/* 7 means for ever when a receiver is not ready. */
enum { GP_RNR_RETRIES = 7 };

/* Both ends call this once the listener has the job. They swap addresses over the channel, and
 * then every queue pair is ready to send. `peer` is the other end, whichever this is. */
gp_status gp_connect(gp_endpoint *endpoint, const gp_verbs_node *peer, gp_channel *channel,
                     gp_error *error);

/* connect_cm.c. Before addresses are swapped: the listener starts to listen, and adds its port to
 * its address. After: each queue pair is connected, and the job's MTU is lowered to the path's. */
gp_status gp_cm_prepare(gp_endpoint *endpoint, const gp_channel *channel, gp_error *error);
gp_status gp_cm_connect(gp_endpoint *endpoint, gp_channel *channel, gp_error *error);

/* queue_state.c: to INIT, RTR or RTS. `path` says where the peer is, and the job gives the rest. */
gp_status gp_verbs_queue_advance(const gp_endpoint *endpoint, const gp_verbs_queue *queue,
                                 enum ibv_qp_state state, struct ibv_qp_attr path, gp_error *error);

#endif
