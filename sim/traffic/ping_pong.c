/* The verbs ping-pong: on every queue pair, each side answers the other's message. */
#include "sim/traffic/program.h"

static void ping(const gp_rank *rank, gp_qp *qp)
{
    const gp_workload *work = &rank->job->work;
    gp_rank_stage(rank, 1);
    gp_core_post(qp, &(gp_post){work->verb, gp_message_bytes(work), .first_signal = 0});
}

static void on_message(void *rank, gp_qp *qp, const gp_request *completion)
{
    gp_job *job = ((gp_rank *)rank)->job;
    (void)completion;
    gp_job_count(job, 1);
    gp_rank_stage(rank, 1);
    ping(rank, qp);
}

static void start(gp_rank *rank)
{
    for (uint32_t i = 0; i < rank->job->work.qps; i++) {
        rank->qps[i].watches_memory = true;
        if (rank->sends)
            ping(rank, &rank->qps[i]);
    }
}

const gp_program GP_PING_PONG_PROGRAM = {start, on_message, 0};
