/* The ports that one end uses, opened through libibverbs. */
#ifndef GP_VERBS_ADAPTER_H
#define GP_VERBS_ADAPTER_H

#include <sys/socket.h>

#include "calibrate/verbs/adapter/describe.h"
#include "calibrate/verbs/probe.h"
#include "calibrate/verbs/runs/job.h"

/* One port of an adapter. */
typedef struct gp_verbs_adapter {
    struct ibv_context *context;
    struct ibv_pd *domains[GP_VERBS_MOST_QPS]; /* of each process that has used it */
    struct ibv_device_attr device;
    struct ibv_port_attr port;
    struct ibv_gid_entry gid;
    uint16_t pkey_index;
    gp_verbs_node node;
} gp_verbs_adapter;

typedef struct gp_adapters {
    gp_machine machine;
    gp_verbs_adapter *items; /* in the order in which queue pairs are dealt to them */
    size_t count;
    gp_port_counts counts;
    gp_verbs_node node; /* of them all */
} gp_adapters;

/* Fails unless each name of the choice leaves some port that is up. */
gp_status gp_adapters_check(const gp_port_choice *choice, gp_error *error);

/* `local`, which may be NULL, is the address of the TCP connection: its port and GID are preferred.
 * Without one this is a probe, which describes the whole server. Close the adapters even after a
 * failure. */
gp_status gp_adapters_open(gp_adapters *adapters, const gp_catalogue *catalogue,
                           const gp_port_choice *choice, const struct sockaddr_storage *local,
                           gp_warnings *warnings, gp_error *error);
void gp_adapters_close(gp_adapters *adapters);

/* Each process opens the device for itself, so that it shares no doorbell or lock with another. */
gp_status gp_adapter_domain(gp_verbs_adapter *adapter, uint32_t process, struct ibv_pd **domain,
                            gp_error *error);

/* How packets are addressed on a path that rdma_cm chose, whose GID need not be the adapter's. */
gp_addressing gp_adapter_addressing(const gp_verbs_adapter *adapter,
                                    const struct ibv_ah_attr *path);

bool gp_adapter_is_up(const gp_verbs_adapter *adapter);

#endif
