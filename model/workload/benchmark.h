/* Benchmarks as data: the traffic, the defaults, the unit and the way of counting. */
#ifndef GP_MODEL_WORKLOAD_BENCHMARK_H
#define GP_MODEL_WORKLOAD_BENCHMARK_H

#include "model/evidence/measurements.h"
#include "model/hardware/packet.h"

typedef enum gp_pattern {
    GP_STREAM,        /* keep the send queue full */
    GP_ONE_AT_A_TIME, /* post, and wait for the completion */
    GP_PING_PONG,     /* each side answers the other's message, on every queue pair */
    GP_MPI_WINDOW,    /* a window of messages, then a short reply */
    GP_MPI_STREAM,    /* a new message for each that has gone */
    GP_MPI_PING_PONG,
    GP_TCP_STREAM,
    GP_COLLECTIVE, /* nccl-tests */
} gp_pattern;

static inline bool gp_pattern_is_mpi(gp_pattern pattern)
{
    return pattern == GP_MPI_WINDOW || pattern == GP_MPI_STREAM || pattern == GP_MPI_PING_PONG;
}

static inline bool gp_pattern_takes_turns(gp_pattern pattern)
{
    return pattern == GP_PING_PONG || pattern == GP_MPI_PING_PONG;
}

static inline bool gp_pattern_measures_latency(gp_pattern pattern)
{
    return pattern == GP_ONE_AT_A_TIME || gp_pattern_takes_turns(pattern);
}

typedef enum gp_collective {
    GP_NO_COLLECTIVE,
    GP_ALL_REDUCE,
    GP_ALL_GATHER,
    GP_REDUCE_SCATTER,
    GP_ALL_TO_ALL,
    GP_SEND_RECEIVE,
} gp_collective;

/* nccl-tests' bus bandwidth over its algorithm bandwidth, which is the size over the time. */
double gp_bus_factor(gp_collective collective, double ranks);

typedef struct gp_benchmark {
    const char *name;
    gp_pattern pattern;
    gp_opcode verb;
    gp_metric metric; /* what the tool chiefly prints */
    gp_collective collective;
    bool fixed_transport;
    bool reports_round_trip; /* a ping-pong whose time is not halved */
    bool adapts_to_size;     /* perftest's completion moderation and UD inlining */
    bool inlines_unasked;    /* whatever the queue pair grants */
    bool uses_ucx;           /* or another library that writes work requests itself */
    bool counts_pairs;       /* a result means nothing without its number of processes */
    bool waits_if_uncopied;  /* its tx-depth holds back only the messages that are not copied */
    const char *unit;        /* of `metric`, as gp_unit_scale reads it */
    const char *unit_note;   /* how the tool labels it, where that differs; else NULL */
    const char *defaults;    /* settings, as "name=value name=value" */
} gp_benchmark;

#define GP_LARGEST_MESSAGE_BYTES 2147483648.0 /* specified for InfiniBand */

enum { GP_LEAST_PIECE_BYTES = 16384 }; /* specified: UCX's MIN_RNDV_CHUNK_SIZE */

/* A benchmark with all its settings. */
typedef struct gp_workload {
    const gp_benchmark *benchmark;
    gp_pattern pattern;
    gp_opcode verb;
    double size_bytes;  /* whole; only a collective's passes GP_LARGEST_MESSAGE_BYTES */
    uint32_t processes; /* at each end */
    uint32_t rails;     /* the queue pairs over which a process splits each MPI message */
    uint32_t qps, tx_depth, outstanding_reads, inline_bytes, cq_mod, post_list;
    double iterations;     /* per queue pair; 0 for a run that is timed, and so long */
    double rate_limit_bps; /* per queue pair; 0 for none */
    bool bidirectional, uses_events;
    uint32_t eager_limit_bytes, ip_mtu_bytes, tcp_window_bytes;
    uint32_t nodes, gpus; /* of a collective; the second on each node */
} gp_workload;

static inline uint32_t gp_message_bytes(const gp_workload *work)
{
    return (uint32_t)work->size_bytes;
}

/* What the tool counts for one message. A collective's goodput is its bus bandwidth. */
static inline double gp_counted_bits(const gp_workload *work)
{
    return 8 * work->size_bytes *
           gp_bus_factor(work->benchmark->collective, (double)work->nodes * work->gpus);
}

/* The queue pairs that carry data, over all the processes of one end. */
static inline uint32_t gp_data_qps(const gp_workload *work)
{
    return work->processes * work->qps * work->rails;
}

/* Ends with a null name. */
extern const gp_benchmark gp_benchmarks[];

/* A refusal suggests the nearest name. */
gp_status gp_benchmark_find(const char *name, const gp_benchmark **benchmark, gp_error *error);

/* That of the settings' benchmark. */
gp_collective gp_collective_of(const gp_settings *settings);
bool gp_names_collective(const gp_settings *settings);

/* Gives `settings` the benchmark's defaults that it lacks. */
void gp_benchmark_fill(const gp_benchmark *benchmark, gp_settings *settings);

#endif
