/* MPI and UCX point-to-point: OSU's window, a stream or a ping-pong. A small message is copied,
 * sent and copied again. For a large one the sender announces its buffer, and the receiver reads a
 * piece on each rail and says when it has them all. All but those reads go on the first rail. */
#include "sim/traffic/program.h"

#include "model/bounds/posting.h"

enum { EAGER, READY_TO_SEND, FINISHED, WINDOW_REPLY };
enum { WINDOW_REPLY_BYTES = 4 };

typedef struct rail_state {
    uint64_t pieces; /* that it has read */
    /* The first rail's are the rank's. */
    uint64_t posted;
    uint32_t sent, received; /* in the current window */
} rail_state;

static void send_control(const gp_rank *rank, uint8_t tag, uint32_t bytes)
{
    gp_core_post(rank->qps, &(gp_post){GP_SEND, bytes, tag, .first_signal = 0});
}

static double library_s(const gp_rank *rank, uint32_t copied_bytes)
{
    return rank->node->host.mpi_cost_s + 8.0 * copied_bytes / rank->node->host.copy_rate_bps;
}

static bool is_eager(const gp_workload *work)
{
    return work->size_bytes <= work->eager_limit_bytes;
}

/* In a stream, only completions tell that eager messages have gone. */
static void send_messages(const gp_rank *rank, uint32_t count)
{
    const gp_workload *work = &rank->job->work;
    rail_state *state = rank->qps->state;
    for (uint32_t i = 0; i < count; i++) {
        gp_rank_stage(rank, 1);
        gp_core_work(rank->core, library_s(rank, is_eager(work) ? gp_message_bytes(work) : 0));
        const bool signals = work->pattern == GP_MPI_STREAM && ++state->posted % work->cq_mod == 0;
        if (is_eager(work))
            gp_core_post(rank->qps,
                         &(gp_post){GP_SEND, gp_message_bytes(work) + GP_MPI_HEADER_BYTES, EAGER,
                                    .first_signal = signals, .signal_every = work->cq_mod});
        else
            send_control(rank, READY_TO_SEND, GP_MPI_RENDEZVOUS_BYTES);
    }
}

static void send_window(const gp_rank *rank)
{
    const gp_workload *work = &rank->job->work;
    ((rail_state *)rank->qps->state)->sent = is_eager(work) ? work->tx_depth : 0;
    send_messages(rank, work->tx_depth);
}

static void read_pieces(const gp_rank *rank)
{
    const gp_workload *work = &rank->job->work;
    gp_core_work(rank->core, library_s(rank, 0));
    for (uint32_t i = 0; i < work->rails; i++) {
        const uint32_t bytes =
            gp_message_bytes(work) / work->rails + (i < gp_message_bytes(work) % work->rails);
        gp_core_post(&rank->qps[i],
                     &(gp_post){GP_READ, bytes, .first_signal = 1, .signal_every = 1});
    }
}

/* Each rail's reads end in order, so a message is whole when the last rail catches up. */
static bool completes_message(const gp_rank *rank, const gp_qp *qp)
{
    const uint64_t pieces = ++((rail_state *)qp->state)->pieces;
    for (uint32_t i = 0; i < rank->job->work.rails; i++)
        if (((const rail_state *)rank->qps[i].state)->pieces < pieces)
            return false;
    return true;
}

static void continue_window(const gp_rank *rank)
{
    const gp_workload *work = &rank->job->work;
    rail_state *state = rank->qps->state;
    if (state->received < work->tx_depth || (work->bidirectional && state->sent < work->tx_depth))
        return;
    state->received -= work->tx_depth;
    if (work->pattern == GP_MPI_WINDOW && !work->bidirectional) {
        gp_core_work(rank->core, library_s(rank, WINDOW_REPLY_BYTES));
        send_control(rank, WINDOW_REPLY, WINDOW_REPLY_BYTES + GP_MPI_HEADER_BYTES);
        return;
    }
    gp_job_count(rank->job, work->tx_depth);
    send_window(rank);
}

static void on_received(const gp_rank *rank)
{
    gp_rank_stage(rank, 1);
    if (rank->job->work.pattern == GP_MPI_STREAM)
        return;
    ((rail_state *)rank->qps->state)->received++;
    continue_window(rank);
}

static void on_sent(const gp_rank *rank, uint32_t messages)
{
    if (rank->job->work.pattern == GP_MPI_STREAM) {
        send_messages(rank, messages);
        return;
    }
    ((rail_state *)rank->qps->state)->sent += messages;
    continue_window(rank);
}

static void on_completion(void *context, gp_qp *qp, const gp_request *completion)
{
    const gp_rank *rank = context;
    const gp_workload *work = &rank->job->work;
    if (completion->opcode == GP_READ) {
        if (!completes_message(rank, qp))
            return;
        send_control(rank, FINISHED, GP_MPI_HEADER_BYTES);
        on_received(rank);
    } else if (!completion->is_received || completion->tag == FINISHED) {
        on_sent(rank, completion->completes);
    } else if (completion->tag == EAGER) {
        gp_core_work(rank->core, library_s(rank, gp_message_bytes(work)));
        on_received(rank);
    } else if (completion->tag == READY_TO_SEND) {
        read_pieces(rank);
    } else {
        gp_job_count(rank->job, work->tx_depth);
        send_window(rank);
    }
}

static void start(gp_rank *rank)
{
    const gp_workload *work = &rank->job->work;
    gp_core *core = rank->core;
    /* Nothing else holds an eager stream to its receiver's pace. */
    if (work->pattern == GP_MPI_STREAM && is_eager(work))
        core->turnover_ps =
            core->poll_ps + core->repost_ps +
            gp_ps_of(library_s(rank, gp_message_bytes(work)) + rank->node->buffer.copy_cost_s);
    if (rank->sends)
        send_window(rank);
}

const gp_program GP_MPI_PROGRAM = {start, on_completion, sizeof(rail_state)};
