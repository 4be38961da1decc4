/* Connecting two endpoints, by hand or through rdma_cm. */
#ifndef GP_VERBS_CONNECT_H
#define GP_VERBS_CONNECT_H

#include "calibrate/verbs/adapter/endpoint.h"
#include "calibrate/verbs/side_channel/channel.h"

/* Both ends call this once the listener has the job. They swap addresses over the channel, and
 * then every queue pair is ready to send. `peer` is the other end, whichever this is. */
gp_status gp_connect(gp_endpoint *endpoint, const gp_verbs_node *peer, gp_channel *channel,
                     gp_error *error);

#endif
