/* Moving a queue pair through its states. */
#ifndef GP_VERBS_QUEUE_STATE_H
#define GP_VERBS_QUEUE_STATE_H

#include "calibrate/verbs/adapter/endpoint.h"

/* 7 means for ever when a receiver is not ready, and Soft-RoCE takes it so for lost packets too. */
enum { GP_RETRIES = 6, GP_RNR_RETRIES = 7 };

/* Moves to INIT, RTR or RTS. `path` says where the peer is, and the job supplies the rest. */
gp_status gp_verbs_queue_advance(const gp_endpoint *endpoint, const gp_verbs_queue *queue,
                                 enum ibv_qp_state state, struct ibv_qp_attr path, gp_error *error);

#endif
