/* MPI point-to-point, under OSU's window or a ping-pong. A small message is copied, sent and copied
 * again. For a large one the sender announces its buffer, the receiver reads it and says so. */
#include "sim/traffic/program.h"

#include "model/bounds/posting.h"

enum { EAGER, READY_TO_SEND, FINISHED, WINDOW_REPLY };
enum { WINDOW_REPLY_BYTES = 4 };

typedef struct rank_state {
    uint32_t sent, received; /* in the current window */
} rank_state;

static void send_control(gp_qp *qp, uint8_t tag, uint32_t bytes)
{
    gp_core_post(qp, &(gp_post){GP_SEND, bytes, tag, .first_signal = 0});
}

static void work_in_library(gp_qp *qp, uint32_t copied_bytes)
{
    const gp_host_spec *host = &qp->node->spec.host;
    gp_core_work(qp->node, host->mpi_cost_s + 8.0 * copied_bytes / host->copy_rate_bps);
}

static void send_window(const gp_workload *work, gp_qp *qp)
{
    rank_state *state = qp->state;
    const bool is_eager = work->size_bytes <= work->eager_limit_bytes;
    state->sent = is_eager ? work->tx_depth : 0;
    for (uint32_t i = 0; i < work->tx_depth; i++) {
        work_in_library(qp, is_eager ? work->size_bytes : 0);
        if (is_eager)
            send_control(qp, EAGER, work->size_bytes + GP_MPI_HEADER_BYTES);
        else
            send_control(qp, READY_TO_SEND, GP_MPI_RENDEZVOUS_BYTES);
    }
}

static void continue_benchmark(gp_job *job, gp_qp *qp)
{
    const gp_workload *work = &job->work;
    rank_state *state = qp->state;
    if (state->received < work->tx_depth || (work->bidirectional && state->sent < work->tx_depth))
        return;
    state->received -= work->tx_depth;
    if (work->pattern == GP_MPI_WINDOW && !work->bidirectional) {
        work_in_library(qp, WINDOW_REPLY_BYTES);
        send_control(qp, WINDOW_REPLY, WINDOW_REPLY_BYTES + GP_MPI_HEADER_BYTES);
        return;
    }
    gp_job_count(job, work->tx_depth);
    send_window(work, qp);
}

static void on_completion(void *rank, gp_qp *qp, const gp_request *completion)
{
    gp_job *job = ((gp_rank *)rank)->job;
    const gp_workload *work = &job->work;
    rank_state *state = qp->state;
    if (!completion->is_received) { /* only the rendezvous read is signalled */
        send_control(qp, FINISHED, GP_MPI_HEADER_BYTES);
        state->received++;
    } else if (completion->tag == EAGER) {
        work_in_library(qp, work->size_bytes);
        state->received++;
    } else if (completion->tag == READY_TO_SEND) {
        work_in_library(qp, 0);
        gp_core_post(qp,
                     &(gp_post){GP_READ, work->size_bytes, .first_signal = 1, .signal_every = 1});
    } else if (completion->tag == FINISHED) {
        state->sent++;
    } else {
        gp_job_count(job, work->tx_depth);
        send_window(work, qp);
    }
    continue_benchmark(job, qp);
}

static void start(gp_rank *rank)
{
    if (rank->sends)
        send_window(&rank->job->work, rank->qps);
}

const gp_program GP_MPI_PROGRAM = {start, on_completion, sizeof(rank_state)};
