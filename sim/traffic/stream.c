/* perftest's and qperf's bandwidth loop: keep each send queue full. At depth 1 it is also the read
 * and atomic latency test. */
#include "sim/traffic/program.h"

typedef struct queue_state {
    uint64_t posted, completed;
} queue_state;

/* Posts one list if it fits. A run's last message is always signalled, so its tail goes singly. */
static bool post_list(const gp_rank *rank, gp_qp *qp)
{
    const gp_workload *work = &rank->job->work;
    queue_state *state = qp->state;
    const uint64_t left =
        work->iterations > 0 ? (uint64_t)work->iterations - state->posted : UINT64_MAX;
    const uint32_t length = left < work->post_list ? 1 : work->post_list;
    if (left == 0 || state->posted - state->completed + length > work->tx_depth)
        return false;

    const uint32_t unsignalled = (uint32_t)(state->posted % work->cq_mod);
    gp_post post = {work->verb, gp_message_bytes(work), .list_length = length,
                    .first_signal = work->cq_mod - unsignalled, .signal_every = work->cq_mod};
    if (left == length && post.first_signal > length) {
        post.first_signal = length;
        post.signal_every = unsignalled + length;
    }
    gp_rank_stage(rank, length);
    gp_core_post(qp, &post);
    state->posted += length;
    return true;
}

static void on_completion(void *rank, gp_qp *qp, const gp_request *completion)
{
    gp_job *job = ((gp_rank *)rank)->job;
    if (completion->is_received)
        return;
    ((queue_state *)qp->state)->completed += completion->completes;
    gp_job_count(job, completion->completes);
    while (post_list(rank, qp))
        continue;
}

static void start(gp_rank *rank)
{
    const gp_workload *work = &rank->job->work;
    for (bool posted = rank->sends; posted;)
        for (uint32_t i = 0; i < work->qps; i++)
            posted = post_list(rank, &rank->qps[i]);
}

const gp_program GP_STREAM_PROGRAM = {start, on_completion, sizeof(queue_state)};
