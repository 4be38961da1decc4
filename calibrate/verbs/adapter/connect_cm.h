/* Connecting through rdma_cm, which asks the fabric for the path. The queue pairs stay our own, so
 * that a run differs from a plain one only in what the path record says. */
#ifndef GP_VERBS_CONNECT_CM_H
#define GP_VERBS_CONNECT_CM_H

#include "calibrate/verbs/adapter/endpoint.h"
#include "calibrate/verbs/side_channel/channel.h"

/* Before addresses are swapped: the listener starts to listen, and adds its port to its address. */
gp_status gp_cm_prepare(gp_endpoint *endpoint, const gp_channel *channel, gp_error *error);

/* After: connects each queue pair, and lowers the job's MTU to the path's. */
gp_status gp_cm_connect(gp_endpoint *endpoint, gp_channel *channel, gp_error *error);

#endif
