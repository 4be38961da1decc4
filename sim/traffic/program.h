/* Benchmarks as programs. A job runs one on each of its ranks, and a rank is a process on a node.
 */
#ifndef GP_SIM_TRAFFIC_PROGRAM_H
#define GP_SIM_TRAFFIC_PROGRAM_H

#include "model/workload/benchmark.h"
#include "sim/node/recovery.h"

typedef struct gp_rank {
    struct gp_job *job;
    const gp_node_spec *node;
    gp_core *core;
    gp_qp *qps; /* the workload's, or one on each of its rails */
    bool sends; /* first, without waiting for a message */
} gp_rank;

/* Each process at one end talks to one at the other. */
typedef struct gp_job {
    gp_workload work;           /* its `iterations` end a stream; 0 is for ever */
    gp_rank *ranks[GP_ENDS];    /* by process */
    gp_meter received[GP_ENDS]; /* by all of them */
    uint64_t messages;          /* that have completed, counted as the benchmark counts them */
    uint64_t stop_at;           /* stops the engine when `messages` reaches it */
    gp_flow_loss loss;
} gp_job;

/* Where one end's ranks run and send from. */
typedef struct gp_job_place {
    gp_node *node;
    gp_port *ports[GP_MAX_NODE_ADAPTERS * GP_MAX_ADAPTER_PORTS]; /* all that it has in use */
    uint32_t address;     /* of each of those, as the switches of its plane know it */
    uint32_t first_label; /* its queue pairs take flow labels from this one on */
    unsigned lane;
} gp_job_place;

/* What the job's queue pairs need besides, where packets can be lost or marked. */
typedef struct gp_job_transport {
    gp_flow_loss loss;
    unsigned cnp_lane; /* 0 without DCQCN */
} gp_job_transport;

/* Connects the clients and the servers, and starts them. Returns NULL when memory has run out. */
gp_job *gp_job_start(const gp_workload *work, const gp_job_place places[GP_ENDS],
                     const gp_job_transport *transport);

typedef struct gp_program {
    void (*start)(gp_rank *rank);
    void (*completed)(void *rank, gp_qp *qp, const gp_request *completion);
    size_t qp_state_bytes; /* each queue pair's `state`, which starts as zeros */
} gp_program;

extern const gp_program GP_STREAM_PROGRAM, GP_PING_PONG_PROGRAM, GP_MPI_PROGRAM, GP_TCP_PROGRAM,
    GP_COLLECTIVE_PROGRAM;

/* At each end. They lie in one array, from the first rank's on. */
static inline uint32_t gp_job_qps(const gp_job *job)
{
    return job->work.processes * job->work.qps * job->work.rails;
}

static inline void gp_job_count(gp_job *job, uint64_t messages)
{
    job->messages += messages;
    if (job->messages >= job->stop_at)
        gp_engine_stop(job->ranks[0]->core->engine);
}

/* Without GPUDirect, the core copies each message between the GPU and host memory. */
static inline void gp_rank_stage(const gp_rank *rank, uint32_t messages)
{
    if (rank->node->buffer.is_staged)
        gp_core_work(rank->core, messages * rank->node->buffer.copy_cost_s);
}

#endif
