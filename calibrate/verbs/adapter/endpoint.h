/* One end's resources for one share of a run: scratch memory, completion queues and queue pairs. */
#ifndef GP_VERBS_ENDPOINT_H
#define GP_VERBS_ENDPOINT_H

#include "calibrate/verbs/adapter/adapter.h"
#include "calibrate/verbs/side_channel/message.h"

/* Small messages step through a page, a cache line at a time, as perftest's do. */
enum { GP_CYCLE_BYTES = 4096, GP_CACHE_LINE_BYTES = 64 };

typedef struct gp_verbs_queue {
    struct ibv_qp *qp;
    struct ibv_qp_ex *builder; /* for the ibv_wr_* calls; NULL if they are not used */
    struct rdma_cm_id *id;
    uint64_t posted, completed; /* in this batch */
    uint32_t unsignalled;
    uint32_t base;                /* of its part of each buffer */
    uint32_t send_at, receive_at; /* within that part */
} gp_verbs_queue;

typedef struct gp_endpoint {
    const gp_verbs_adapter *adapter;
    struct ibv_pd *domain;
    gp_verbs_job job; /* of its own queue pairs, with the MTU, inline size and reads as granted */
    int end;

    /* `own` is what this end posts from, or reads into. The peer can reach only `scratch`. */
    uint8_t *own, *scratch;
    size_t buffer_bytes;
    struct ibv_mr *own_region, *scratch_region;

    struct ibv_comp_channel *events;
    struct ibv_cq *sends, *receives; /* the latter only where this end receives */
    gp_verbs_queue *queues;
    uint32_t rx_depth;
    gp_verbs_address local, remote;

    struct rdma_event_channel *cm_events;
    struct rdma_cm_id *cm_listener;
    uint32_t path_mtu_bytes, path_rate; /* from the path record, under rdma_cm */
    gp_addressing path_addressing;
} gp_endpoint;

/* Close the endpoint even after a failure. */
gp_status gp_endpoint_open(gp_endpoint *endpoint, gp_verbs_adapter *adapter, uint32_t process,
                           const gp_verbs_job *job, int end, gp_error *error);
void gp_endpoint_close(gp_endpoint *endpoint);

/* As calloc, but on cache lines of its own, so that no two cores write to one. */
void *gp_calloc_apart(size_t count, size_t bytes);

/* What the peer may do to the scratch buffer: only what the job needs. */
unsigned gp_endpoint_remote_access(const gp_endpoint *endpoint);

#endif
