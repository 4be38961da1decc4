/* Benchmarks as programs. A job runs one on each of its ranks, and a rank is a process on a node.
 */
#ifndef GP_SIM_TRAFFIC_PROGRAM_H
#define GP_SIM_TRAFFIC_PROGRAM_H

#include "model/workload/benchmark.h"
#include "sim/node/node.h"

typedef struct gp_rank {
    struct gp_job *job;
    gp_qp *qps; /* as many as the workload has */
    bool sends; /* first, without waiting for a message */
    gp_meter received;
} gp_rank;

typedef struct gp_job {
    gp_workload work; /* its `iterations` end a stream; 0 is for ever */
    gp_rank ranks[GP_ENDS];
    uint64_t messages; /* that have completed, counted as the benchmark counts them */
    uint64_t stop_at;  /* stops the engine when `messages` reaches it */
} gp_job;

/* Where a rank sends from. */
typedef struct gp_rank_place {
    gp_sender *sender;
    uint32_t address; /* of the sender's port, as switches know it */
} gp_rank_place;

/* Connects the client and the server, and starts them. Returns NULL when memory has run out. */
gp_job *gp_job_start(const gp_workload *work, const gp_rank_place places[GP_ENDS]);

typedef struct gp_program {
    void (*start)(gp_rank *rank);
    void (*completed)(void *rank, gp_qp *qp, const gp_request *completion);
    size_t qp_state_bytes; /* each queue pair's `state`, which starts as zeros */
} gp_program;

extern const gp_program GP_STREAM_PROGRAM, GP_PING_PONG_PROGRAM, GP_MPI_PROGRAM, GP_TCP_PROGRAM;

static inline void gp_job_count(gp_job *job, uint64_t messages)
{
    job->messages += messages;
    if (job->messages >= job->stop_at)
        gp_engine_stop(job->ranks[0].qps->node->engine);
}

#endif
