#include "calibrate/verbs/adapter/traffic.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "calibrate/verbs/runs/timing.h"

/* A send's identifier is its queue, and above that how many the queue had posted with it. */
enum { POLL_BATCH = 16, QUEUE_BITS = 16, QUEUE_MASK = (1 << QUEUE_BITS) - 1 };

_Static_assert(offsetof(struct ibv_send_wr, wr.rdma.remote_addr) ==
                   offsetof(struct ibv_send_wr, wr.atomic.remote_addr),
               "one store must serve both");

static inline uint32_t next_offset(const gp_verbs_traffic *traffic, const gp_verbs_queue *queue,
                                   uint32_t *at)
{
    const uint32_t offset = queue->base + *at;
    *at += traffic->step_bytes;
    if (*at == traffic->cycle_bytes)
        *at = 0;
    return offset;
}

static inline gp_status post_receive(const gp_verbs_traffic *traffic, uint64_t index,
                                     gp_error *error)
{
    const gp_endpoint *endpoint = traffic->endpoint;
    gp_verbs_queue *queue = &endpoint->queues[index];
    struct ibv_sge piece = {.addr = (uintptr_t)endpoint->scratch +
                                    next_offset(traffic, queue, &queue->receive_at),
                            .length = endpoint->job.size_bytes,
                            .lkey = endpoint->scratch_region->lkey};
    struct ibv_recv_wr request = {.wr_id = index, .sg_list = &piece, .num_sge = 1}, *bad;
    const int cause = ibv_post_recv(queue->qp, &request, &bad);
    return cause ? GP_FAIL(error, "cannot post a receive: %s", strerror(cause)) : GP_OK;
}

static void build_request(gp_verbs_traffic *traffic, uint32_t index)
{
    static const enum ibv_wr_opcode OPCODES[] = {[GP_SEND] = IBV_WR_SEND,
                                                 [GP_WRITE] = IBV_WR_RDMA_WRITE,
                                                 [GP_READ] = IBV_WR_RDMA_READ,
                                                 [GP_ATOMIC] = IBV_WR_ATOMIC_FETCH_AND_ADD};
    const gp_endpoint *endpoint = traffic->endpoint;
    const gp_verbs_job *job = &endpoint->job;
    struct ibv_send_wr *request = &traffic->requests[index];
    traffic->pieces[index] =
        (struct ibv_sge){.length = job->size_bytes, .lkey = endpoint->own_region->lkey};
    request->next = index + 1 < job->post_list ? request + 1 : NULL;
    request->sg_list = &traffic->pieces[index];
    request->num_sge = 1;
    request->opcode = OPCODES[job->verb];
    request->send_flags = job->size_bytes <= job->inline_bytes ? IBV_SEND_INLINE : 0;
    if (job->verb == GP_ATOMIC) {
        request->wr.atomic.compare_add = 1;
        request->wr.atomic.rkey = endpoint->remote.rkey;
    } else {
        request->wr.rdma.rkey = endpoint->remote.rkey;
    }
}

gp_status gp_verbs_traffic_open(gp_verbs_traffic *traffic, gp_endpoint *endpoint, gp_error *error)
{
    const gp_verbs_job *job = &endpoint->job;
    const uint32_t step_bytes = roundup(job->size_bytes, (uint32_t)GP_CACHE_LINE_BYTES);
    const uint32_t steps = job->is_latency ? 1 : MAX(1, GP_CYCLE_BYTES / step_bytes);
    *traffic =
        (gp_verbs_traffic){.endpoint = endpoint,
                           .requests = gp_calloc_apart(job->post_list, sizeof *traffic->requests),
                           .pieces = gp_calloc_apart(job->post_list, sizeof *traffic->pieces),
                           .step_bytes = step_bytes,
                           .cycle_bytes = steps * step_bytes};
    if (!traffic->requests || !traffic->pieces)
        return GP_NO_MEMORY(error);
    for (uint32_t i = 0; i < job->post_list; i++)
        build_request(traffic, i);
    for (uint32_t i = 0; i < job->qps * endpoint->rx_depth; i++)
        GP_TRY(post_receive(traffic, i % job->qps, error));
    return GP_OK;
}

void gp_verbs_traffic_close(gp_verbs_traffic *traffic)
{
    free(traffic->requests);
    free(traffic->pieces);
    *traffic = (gp_verbs_traffic){0};
}

/* What ibv_post_send does, by the calls that write straight into the send queue. */
static inline int post_by_builder(struct ibv_qp_ex *builder, const struct ibv_send_wr *request,
                                  uint8_t *own)
{
    ibv_wr_start(builder);
    for (; request; request = request->next) {
        const struct ibv_sge *piece = request->sg_list;
        builder->wr_id = request->wr_id;
        builder->wr_flags = request->send_flags;
        if (request->opcode == IBV_WR_RDMA_WRITE)
            ibv_wr_rdma_write(builder, request->wr.rdma.rkey, request->wr.rdma.remote_addr);
        else if (request->opcode == IBV_WR_RDMA_READ)
            ibv_wr_rdma_read(builder, request->wr.rdma.rkey, request->wr.rdma.remote_addr);
        else if (request->opcode == IBV_WR_SEND)
            ibv_wr_send(builder);
        else
            ibv_wr_atomic_fetch_add(builder, request->wr.atomic.rkey,
                                    request->wr.atomic.remote_addr, request->wr.atomic.compare_add);
        if (request->send_flags & IBV_SEND_INLINE)
            ibv_wr_set_inline_data(builder, own + (piece->addr - (uintptr_t)own), piece->length);
        else
            ibv_wr_set_sge(builder, piece->lkey, piece->addr, piece->length);
    }
    return ibv_wr_complete(builder);
}

/* Posts one list. Its last request is signalled at every cq-mod, and at the end of the batch. */
static inline gp_status post_list(const gp_verbs_traffic *traffic, uint32_t index,
                                  uint64_t iterations, gp_error *error)
{
    const gp_endpoint *endpoint = traffic->endpoint;
    const uint32_t length = endpoint->job.post_list;
    gp_verbs_queue *queue = &endpoint->queues[index];
    for (uint32_t i = 0; i < length; i++) {
        const uint32_t offset = next_offset(traffic, queue, &queue->send_at);
        traffic->pieces[i].addr = (uintptr_t)endpoint->own + offset;
        traffic->requests[i].wr.rdma.remote_addr = endpoint->remote.buffer + offset;
    }
    struct ibv_send_wr *last = &traffic->requests[length - 1], *bad;
    queue->posted += length;
    queue->unsignalled += length;
    last->send_flags &= ~(unsigned)IBV_SEND_SIGNALED;
    if (queue->unsignalled == endpoint->job.cq_mod || queue->posted == iterations) {
        queue->unsignalled = 0;
        last->send_flags |= IBV_SEND_SIGNALED;
    }
    last->wr_id = queue->posted << QUEUE_BITS | index;
    const int cause = queue->builder
                          ? post_by_builder(queue->builder, traffic->requests, endpoint->own)
                          : ibv_post_send(queue->qp, traffic->requests, &bad);
    return cause ? GP_FAIL(error, "cannot post a work request: %s", strerror(cause)) : GP_OK;
}

static inline gp_status poll_queue(struct ibv_cq *queue, struct ibv_wc completions[POLL_BATCH],
                                   int *count, gp_error *error)
{
    *count = ibv_poll_cq(queue, POLL_BATCH, completions);
    for (int i = 0; i < *count; i++)
        if (completions[i].status != IBV_WC_SUCCESS)
            return gp_fail_completion(completions[i].status, error);
    return *count < 0 ? gp_fail_completion(IBV_WC_GENERAL_ERR, error) : GP_OK;
}

/* These two add the messages that have finished to `total`. */
static inline gp_status take_sends(const gp_verbs_traffic *traffic, uint64_t *total,
                                   gp_error *error)
{
    struct ibv_wc completions[POLL_BATCH];
    int count;
    GP_TRY(poll_queue(traffic->endpoint->sends, completions, &count, error));
    for (int i = 0; i < count; i++) {
        gp_verbs_queue *queue = &traffic->endpoint->queues[completions[i].wr_id & QUEUE_MASK];
        const uint64_t completed = completions[i].wr_id >> QUEUE_BITS;
        *total += completed - queue->completed;
        queue->completed = completed;
    }
    return GP_OK;
}

static inline gp_status take_receives(const gp_verbs_traffic *traffic, uint64_t *total,
                                      gp_error *error)
{
    struct ibv_wc completions[POLL_BATCH];
    int count;
    GP_TRY(poll_queue(traffic->endpoint->receives, completions, &count, error));
    for (int i = 0; i < count; i++)
        GP_TRY(post_receive(traffic, completions[i].wr_id, error));
    *total += (uint64_t)count;
    return GP_OK;
}

static inline gp_status fill_queues(const gp_verbs_traffic *traffic, uint64_t iterations,
                                    gp_error *error)
{
    const gp_verbs_job *job = &traffic->endpoint->job;
    for (uint32_t i = 0; i < job->qps; i++) {
        const gp_verbs_queue *queue = &traffic->endpoint->queues[i];
        const uint64_t most = MIN(iterations, queue->completed + job->tx_depth);
        while (queue->posted + job->post_list <= most)
            GP_TRY(post_list(traffic, i, iterations, error));
    }
    return GP_OK;
}

/* Returns how many messages the batch has. */
static uint64_t start_batch(const gp_verbs_traffic *shares, size_t count, uint64_t iterations)
{
    uint64_t messages = 0;
    for (const gp_verbs_traffic *share = shares; share < shares + count; share++) {
        const gp_endpoint *endpoint = share->endpoint;
        for (uint32_t i = 0; i < endpoint->job.qps; i++)
            endpoint->queues[i].posted = endpoint->queues[i].completed = 0;
        messages += iterations * endpoint->job.qps;
    }
    return messages;
}

gp_status gp_verbs_traffic_stream(const gp_verbs_traffic *shares, size_t count, uint64_t iterations,
                                  gp_watchdog *watchdog, gp_span *span, gp_error *error)
{
    const uint64_t to_send = start_batch(shares, count, iterations);
    const uint64_t to_receive = shares->endpoint->receives ? to_send : 0;
    uint64_t sent = 0, received = 0;

    span->start_s = gp_now_s();
    while (sent < to_send || received < to_receive) {
        const uint64_t before = sent + received;
        for (const gp_verbs_traffic *share = shares; share < shares + count; share++) {
            if (sent < to_send) {
                GP_TRY(fill_queues(share, iterations, error));
                GP_TRY(take_sends(share, &sent, error));
                if (sent == to_send)
                    span->end_s = gp_now_s();
            }
            if (to_receive)
                GP_TRY(take_receives(share, &received, error));
        }
        GP_TRY(gp_watchdog_tick(watchdog, sent + received != before, error));
    }
    return GP_OK;
}

/* A listener stops waiting when the client speaks, which ends the run. */
static inline bool has_client_spoken(const gp_watchdog *watchdog)
{
    return watchdog->is_serving && watchdog->tends_channel && watchdog->channel->has_next;
}

static inline gp_status await_completion(const gp_verbs_traffic *traffic, gp_watchdog *watchdog,
                                         gp_error *error)
{
    for (uint64_t sent = 0; !sent && !has_client_spoken(watchdog);) {
        GP_TRY(take_sends(traffic, &sent, error));
        GP_TRY(gp_watchdog_tick(watchdog, sent, error));
    }
    return GP_OK;
}

/* Leaves the used receive for the caller to replace once its own message is on the way. */
static inline gp_status await_message(const gp_verbs_traffic *traffic, gp_watchdog *watchdog,
                                      gp_error *error)
{
    const gp_endpoint *endpoint = traffic->endpoint;
    const volatile uint8_t *last_byte = endpoint->scratch + endpoint->job.size_bytes - 1;
    for (int count = 0; !count && !has_client_spoken(watchdog);) {
        struct ibv_wc completions[POLL_BATCH];
        if (endpoint->receives)
            GP_TRY(poll_queue(endpoint->receives, completions, &count, error));
        else
            count = *last_byte == traffic->turn;
        GP_TRY(gp_watchdog_tick(watchdog, count, error));
    }
    return GP_OK;
}

static inline gp_status post_turn(const gp_verbs_traffic *traffic, gp_error *error)
{
    const gp_endpoint *endpoint = traffic->endpoint;
    if (endpoint->job.verb == GP_WRITE)
        endpoint->own[endpoint->job.size_bytes - 1] = traffic->turn;
    return post_list(traffic, 0, 0, error);
}

gp_status gp_verbs_traffic_ping(gp_verbs_traffic *traffic, uint64_t iterations,
                                gp_watchdog *watchdog, double *round_trips_s, gp_error *error)
{
    const gp_endpoint *endpoint = traffic->endpoint;
    const bool is_answered = gp_verbs_job_is_ping_pong(&endpoint->job);
    double last_s = gp_now_s();
    for (uint64_t i = 0; i < iterations; i++) {
        traffic->turn++;
        GP_TRY(post_turn(traffic, error));
        /* The clock is read while the message travels, so it adds nothing to the round trip. */
        if (i > 0) {
            const double now_s = gp_now_s();
            round_trips_s[i - 1] = now_s - last_s;
            last_s = now_s;
        }
        if (i > 0 && endpoint->receives)
            GP_TRY(post_receive(traffic, 0, error));
        GP_TRY(await_completion(traffic, watchdog, error));
        if (is_answered)
            GP_TRY(await_message(traffic, watchdog, error));
    }
    round_trips_s[iterations - 1] = gp_now_s() - last_s;
    return endpoint->receives ? post_receive(traffic, 0, error) : GP_OK;
}

static gp_status answer_ping(gp_verbs_traffic *traffic, gp_watchdog *watchdog, gp_error *error)
{
    traffic->turn++;
    GP_TRY(await_message(traffic, watchdog, error));
    if (has_client_spoken(watchdog))
        return GP_OK;
    GP_TRY(post_turn(traffic, error));
    if (traffic->endpoint->receives)
        GP_TRY(post_receive(traffic, 0, error));
    return await_completion(traffic, watchdog, error);
}

gp_status gp_verbs_traffic_serve(gp_verbs_traffic *shares, size_t count, gp_watchdog *watchdog,
                                 gp_error *error)
{
    const gp_endpoint *endpoint = shares->endpoint;
    const bool answers = gp_verbs_job_is_ping_pong(&endpoint->job);
    while (answers && !has_client_spoken(watchdog))
        GP_TRY(answer_ping(shares, watchdog, error));
    while (endpoint->receives && !has_client_spoken(watchdog)) {
        uint64_t received = 0;
        for (size_t i = 0; i < count; i++)
            GP_TRY(take_receives(&shares[i], &received, error));
        GP_TRY(gp_watchdog_tick(watchdog, received, error));
    }
    return GP_OK;
}
