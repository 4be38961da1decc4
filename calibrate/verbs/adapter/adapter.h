/* One port of an adapter, opened through libibverbs. */
#ifndef GP_VERBS_ADAPTER_H
#define GP_VERBS_ADAPTER_H

#include <sys/socket.h>

#include "calibrate/verbs/adapter/describe.h"
#include "calibrate/verbs/probe.h"

typedef struct gp_adapter {
    struct ibv_context *context;
    struct ibv_pd *domain;
    struct ibv_device_attr device;
    struct ibv_port_attr port;
    struct ibv_gid_entry gid;
    uint16_t pkey_index;
    gp_verbs_node node;
} gp_adapter;

/* Fails unless the choice leaves some port that is up. */
gp_status gp_adapter_check(const gp_port_choice *choice, gp_error *error);

/* `local`, which may be NULL, is the address of the TCP connection: its port and GID are preferred.
 * Close the adapter even after a failure. */
gp_status gp_adapter_open(gp_adapter *adapter, const gp_catalogue *catalogue,
                          const gp_port_choice *choice, const struct sockaddr_storage *local,
                          gp_warnings *warnings, gp_error *error);
void gp_adapter_close(gp_adapter *adapter);

/* How packets are addressed on a path that rdma_cm chose, whose GID need not be the adapter's. */
gp_addressing gp_adapter_addressing(const gp_adapter *adapter, const struct ibv_ah_attr *path);

bool gp_adapter_is_up(const gp_adapter *adapter);

#endif
