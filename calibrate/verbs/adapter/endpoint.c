#include "calibrate/verbs/adapter/endpoint.h"

#include <errno.h>
#include <rdma/rdma_cma.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/random.h>
#include <sys/resource.h>

enum {
    RX_DEPTH = 512,         /* perftest's */
    SHARED_BYTES = 1 << 20, /* past this, queue pairs share their parts of a buffer */
    SMALLEST_INLINE = 16,
    PSN_MASK = 0xffffff,
};

void *gp_calloc_apart(size_t count, size_t bytes)
{
    const size_t pair_bytes = 2 * (size_t)GP_CACHE_LINE_BYTES; /* which cores fetch together */
    const size_t whole_bytes = roundup(count * bytes, pair_bytes);
    void *memory = aligned_alloc(pair_bytes, whole_bytes);
    return memory ? memset(memory, 0, whole_bytes) : NULL;
}

static bool is_posting(const gp_endpoint *endpoint)
{
    const gp_verbs_job *job = &endpoint->job;
    return endpoint->end == GP_NEAR || job->bidirectional || gp_verbs_job_is_ping_pong(job);
}

static bool is_target(const gp_endpoint *endpoint)
{
    const gp_verbs_job *job = &endpoint->job;
    return endpoint->end == GP_PEER || job->bidirectional || gp_verbs_job_is_ping_pong(job);
}

unsigned gp_endpoint_remote_access(const gp_endpoint *endpoint)
{
    static const unsigned ACCESS[] = {[GP_SEND] = 0,
                                      [GP_WRITE] = IBV_ACCESS_REMOTE_WRITE,
                                      [GP_READ] = IBV_ACCESS_REMOTE_READ,
                                      [GP_ATOMIC] = IBV_ACCESS_REMOTE_ATOMIC};
    return is_target(endpoint) ? ACCESS[endpoint->job.verb] : 0;
}

/* Queues and buffers are both locked in memory, so any of them may meet the limit. */
static gp_status fail_to_make(const gp_endpoint *endpoint, const char *what, gp_error *error)
{
    const int cause = errno;
    struct rlimit limit;
    if ((cause == ENOMEM || cause == EPERM || cause == EAGAIN) &&
        getrlimit(RLIMIT_MEMLOCK, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY)
        return GP_FAIL(error,
                       "cannot make %s: %s. This run locks %s and its queues for each process and "
                       "port, and the "
                       "memlock limit is %s; raise it with 'ulimit -l unlimited' or in "
                       "/etc/security/limits.conf, or give a smaller --size",
                       what, strerror(cause),
                       gp_bytes_text(2.0 * (double)endpoint->buffer_bytes).text,
                       gp_bytes_text((double)limit.rlim_cur).text);
    return GP_FAIL(error, "%s cannot make %s: %s; try a smaller --size, --qps or --tx-depth",
                   endpoint->adapter->node.device, what, strerror(cause));
}

static gp_status make_buffers(gp_endpoint *endpoint, gp_error *error)
{
    const gp_verbs_job *job = &endpoint->job;
    const uint32_t part_bytes = roundup(job->size_bytes, (uint32_t)GP_CYCLE_BYTES);
    const uint32_t parts = MIN(job->qps, MAX(1, SHARED_BYTES / part_bytes));
    for (uint32_t i = 0; i < job->qps; i++)
        endpoint->queues[i].base = i % parts * part_bytes;
    endpoint->buffer_bytes = (size_t)parts * part_bytes;

    /* Fresh pages are zero, so a peer that reads them learns nothing. */
    void *memory = mmap(NULL, 2 * endpoint->buffer_bytes, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
    if (memory == MAP_FAILED)
        return GP_NO_MEMORY(error);
    endpoint->own = memory;
    endpoint->scratch = endpoint->own + endpoint->buffer_bytes;

    const unsigned access =
        IBV_ACCESS_LOCAL_WRITE |
        (gp_verbs_job_relaxes_order(job, endpoint->end) ? IBV_ACCESS_RELAXED_ORDERING : 0U);
    struct ibv_pd *domain = endpoint->domain;
    if (!(endpoint->own_region =
              ibv_reg_mr(domain, endpoint->own, endpoint->buffer_bytes, access)) ||
        !(endpoint->scratch_region = ibv_reg_mr(domain, endpoint->scratch, endpoint->buffer_bytes,
                                                access | gp_endpoint_remote_access(endpoint))))
        return fail_to_make(endpoint, "a memory region", error);
    return GP_OK;
}

static gp_status make_completion_queue(gp_endpoint *endpoint, uint32_t entries,
                                       struct ibv_cq **queue, gp_error *error)
{
    *queue = ibv_create_cq(endpoint->domain->context, (int)entries, NULL, endpoint->events, 0);
    if (!*queue || (endpoint->events && (errno = ibv_req_notify_cq(*queue, 0))))
        return fail_to_make(endpoint, "a completion queue", error);
    return GP_OK;
}

static gp_status make_completion_queues(gp_endpoint *endpoint, gp_error *error)
{
    const gp_verbs_job *job = &endpoint->job;
    const gp_verbs_adapter *adapter = endpoint->adapter;
    if (job->uses_events &&
        !(endpoint->events = ibv_create_comp_channel(endpoint->domain->context)))
        return fail_to_make(endpoint, "a completion channel", error);
    const uint32_t sends = is_posting(endpoint) ? job->qps * (job->tx_depth / job->cq_mod + 1) : 1;
    GP_TRY(make_completion_queue(endpoint, sends, &endpoint->sends, error));
    if (job->verb != GP_SEND || !is_target(endpoint))
        return GP_OK;
    const uint32_t room = MIN((uint32_t)adapter->device.max_cqe, GP_VERBS_MOST_REQUESTS) / job->qps;
    const uint32_t most = MIN(MAX(room, 1), adapter->node.most_queue_depth);
    endpoint->rx_depth = MIN(MAX(RX_DEPTH, job->tx_depth), most);
    return make_completion_queue(endpoint, job->qps * endpoint->rx_depth, &endpoint->receives,
                                 error);
}

/* A driver may grant less inline data than was asked for, and still succeed. */
static bool try_queue_pair(gp_endpoint *endpoint, gp_verbs_queue *queue, bool has_builder)
{
    static const uint64_t OPERATIONS[] = {[GP_SEND] = IBV_QP_EX_WITH_SEND,
                                          [GP_WRITE] = IBV_QP_EX_WITH_RDMA_WRITE,
                                          [GP_READ] = IBV_QP_EX_WITH_RDMA_READ,
                                          [GP_ATOMIC] = IBV_QP_EX_WITH_ATOMIC_FETCH_AND_ADD};
    gp_verbs_job *job = &endpoint->job;
    struct ibv_qp_init_attr_ex wanted = {
        .send_cq = endpoint->sends,
        .recv_cq = endpoint->receives ? endpoint->receives : endpoint->sends,
        .cap = {.max_send_wr = is_posting(endpoint) ? job->tx_depth : 1,
                .max_recv_wr = MAX(1, endpoint->rx_depth),
                .max_send_sge = 1,
                .max_recv_sge = 1,
                .max_inline_data = job->inline_bytes},
        .qp_type = IBV_QPT_RC,
        .comp_mask = IBV_QP_INIT_ATTR_PD | (has_builder ? IBV_QP_INIT_ATTR_SEND_OPS_FLAGS : 0U),
        .pd = endpoint->domain,
        .send_ops_flags = has_builder ? OPERATIONS[job->verb] : 0,
    };
    if (!(queue->qp = ibv_create_qp_ex(endpoint->domain->context, &wanted)))
        return false;
    queue->builder = has_builder ? ibv_qp_to_qp_ex(queue->qp) : NULL;
    job->inline_bytes = MIN(job->inline_bytes, wanted.cap.max_inline_data);
    return true;
}

/* No query tells whether an adapter has the ibv_wr_* calls, or how much it can inline, so ask for
 * less until it agrees. */
static gp_status make_queue_pair(gp_endpoint *endpoint, gp_verbs_queue *queue, gp_error *error)
{
    uint32_t *inline_bytes = &endpoint->job.inline_bytes;
    for (;; *inline_bytes = *inline_bytes > SMALLEST_INLINE ? *inline_bytes / 2 : 0) {
        if ((!endpoint->job.connection.uses_post_send && try_queue_pair(endpoint, queue, true)) ||
            try_queue_pair(endpoint, queue, false))
            return GP_OK;
        if (*inline_bytes == 0)
            return fail_to_make(endpoint, "a queue pair", error);
    }
}

static gp_status fill_address(gp_endpoint *endpoint, gp_error *error)
{
    uint64_t random[2];
    if (getrandom(random, sizeof random, 0) != sizeof random)
        return GP_FAIL(error, "cannot get random numbers: %s", strerror(errno));
    gp_verbs_address *address = &endpoint->local;
    address->lid = endpoint->adapter->port.lid;
    memcpy(address->gid, endpoint->adapter->gid.gid.raw, sizeof address->gid);
    address->first_psn = random[0] & PSN_MASK;
    address->cm_token = random[1];
    if (gp_endpoint_remote_access(endpoint)) {
        address->rkey = endpoint->scratch_region->rkey;
        address->buffer = (uintptr_t)endpoint->scratch;
    }
    address->inline_bytes = endpoint->job.inline_bytes;
    address->qp_count = endpoint->job.qps;
    for (uint32_t i = 0; i < address->qp_count; i++)
        address->qp_numbers[i] = endpoint->queues[i].qp->qp_num;
    return GP_OK;
}

gp_status gp_endpoint_open(gp_endpoint *endpoint, gp_verbs_adapter *adapter, uint32_t process,
                           const gp_verbs_job *job, int end, gp_error *error)
{
    *endpoint = (gp_endpoint){.adapter = adapter, .job = *job, .end = end};
    GP_TRY(gp_adapter_domain(adapter, process, &endpoint->domain, error));
    if (!(endpoint->queues = gp_calloc_apart(job->qps, sizeof *endpoint->queues)))
        return GP_NO_MEMORY(error);
    GP_TRY(make_buffers(endpoint, error));
    GP_TRY(make_completion_queues(endpoint, error));
    for (uint32_t i = 0; i < job->qps; i++)
        GP_TRY(make_queue_pair(endpoint, &endpoint->queues[i], error));
    return fill_address(endpoint, error);
}

void gp_endpoint_close(gp_endpoint *endpoint)
{
    for (uint32_t i = 0; endpoint->queues && i < endpoint->job.qps; i++) {
        if (endpoint->queues[i].qp)
            ibv_destroy_qp(endpoint->queues[i].qp);
        if (endpoint->queues[i].id)
            rdma_destroy_id(endpoint->queues[i].id);
    }
    free(endpoint->queues);
    if (endpoint->cm_listener)
        rdma_destroy_id(endpoint->cm_listener);
    if (endpoint->cm_events)
        rdma_destroy_event_channel(endpoint->cm_events);
    if (endpoint->receives)
        ibv_destroy_cq(endpoint->receives);
    if (endpoint->sends)
        ibv_destroy_cq(endpoint->sends);
    if (endpoint->events)
        ibv_destroy_comp_channel(endpoint->events);
    if (endpoint->scratch_region)
        ibv_dereg_mr(endpoint->scratch_region);
    if (endpoint->own_region)
        ibv_dereg_mr(endpoint->own_region);
    if (endpoint->own)
        munmap(endpoint->own, 2 * endpoint->buffer_bytes);
    *endpoint = (gp_endpoint){0};
}
