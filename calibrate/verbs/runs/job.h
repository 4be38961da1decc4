/* One run, as both ends carry it out. */
#ifndef GP_CALIBRATE_VERBS_RUNS_JOB_H
#define GP_CALIBRATE_VERBS_RUNS_JOB_H

#include "calibrate/verbs/host/node.h"
#include "model/workload/benchmark.h"

/* These bound what a client can make a listener allocate. */
enum {
    GP_VERBS_MOST_BYTES = 1 << 28,
    GP_VERBS_MOST_BUFFER_BYTES = 1 << 30, /* one message for each share */
    GP_VERBS_MOST_QPS = 1024,             /* of all processes */
    GP_VERBS_MOST_REQUESTS = 1 << 18,     /* queue pairs times depth */
};

enum { GP_RETRIES = 6 }; /* Soft-RoCE takes 7 to mean for ever */

/* How queue pairs are connected and driven; the same for every run. */
typedef struct gp_verbs_connection {
    bool uses_cm;
    bool keeps_order[GP_ENDS]; /* no relaxed PCIe ordering */
    bool uses_post_send;       /* even where the adapter has the ibv_wr_* calls */
    uint32_t ack_timeout, service_level, traffic_class;
} gp_verbs_connection;

/* What the verbs' code for a timeout stands for. */
static inline double gp_ack_timeout_s(uint32_t code)
{
    return (double)(UINT64_C(4096) << code) / 1e9;
}

typedef struct gp_verbs_job {
    gp_opcode verb; /* send, write, read or atomic */
    bool is_latency, bidirectional, uses_events;
    uint32_t size_bytes, mtu_bytes, inline_bytes;
    uint32_t processes, qps; /* the latter of each process */
    uint32_t tx_depth, outstanding_reads, cq_mod, post_list;
    uint32_t static_rate; /* an ibv_rate; 0 for the port's or the path's own */
    gp_verbs_connection connection;
} gp_verbs_job;

/* The perftest benchmark that counts in the same way. */
gp_text gp_verbs_job_benchmark(const gp_verbs_job *job);

/* "ib_read_bw 4 KiB, mtu 1024, 2 reads". */
gp_text gp_verbs_job_text(const gp_verbs_job *job);

static inline uint32_t gp_verbs_job_all_qps(const gp_verbs_job *job)
{
    return job->processes * job->qps;
}

/* The queue pairs of one process that join one pair of ports. */
typedef struct gp_verbs_share {
    uint32_t process, qps;
    uint32_t ports[GP_ENDS];
} gp_verbs_share;

/* Each end deals the queue pairs of all processes to its ports in turn. Every process then has this
 * many shares, and those of the run are numbered process by process. */
uint32_t gp_verbs_shares_per_process(const gp_verbs_job *job, const gp_verbs_node nodes[GP_ENDS]);
gp_verbs_share gp_verbs_job_share(const gp_verbs_job *job, const gp_verbs_node nodes[GP_ENDS],
                                  uint32_t index);

static inline bool gp_verbs_job_is_ping_pong(const gp_verbs_job *job)
{
    return job->is_latency && !gp_opcode_fetches(job->verb);
}

/* As in perftest. A ping-pong of writes watches the last byte, and so needs it to arrive last. */
static inline bool gp_verbs_job_relaxes_order(const gp_verbs_job *job, int end)
{
    return !job->connection.keeps_order[end] && !(job->is_latency && job->verb == GP_WRITE);
}

/* Refuses a job that contradicts itself or passes the limits above. */
gp_status gp_verbs_job_check(const gp_verbs_job *job, gp_error *error);

/* Refuses a job that the nodes cannot run. */
gp_status gp_verbs_job_check_nodes(const gp_verbs_job *job, const gp_verbs_node nodes[GP_ENDS],
                                   gp_error *error);

/* Stores the job as the settings of its row, apart from the size. */
void gp_verbs_job_record(const gp_verbs_job *job, uint64_t iterations, gp_settings *settings);

#endif
