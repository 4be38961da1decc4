#include "model/workload/benchmark.h"

#include <string.h>

#include "model/base/names.h"

/* Defaults are specified: each is from the tool's own source. */
#define BINARY_MB .unit = "MiB/s", "perftest's old \"MB/sec\""
#define PERFTEST_BW(name, verb, defaults)                                                          \
    {                                                                                              \
        name, GP_STREAM, verb, GP_GOODPUT, BINARY_MB, "tx-depth=128 cq-mod=100 " defaults,         \
            .adapts_to_size = true                                                                 \
    }
#define PERFTEST_LAT(name, pattern, verb, defaults)                                                \
    {                                                                                              \
        name, pattern, verb, GP_LATENCY, .unit = "us", NULL, "iterations=1000 " defaults,          \
                                         .adapts_to_size = true                                    \
    }
#define QPERF "events=yes mtu=2048 "
#define QPERF_BW(name, verb, defaults)                                                             \
    {                                                                                              \
        "qperf:" name, GP_STREAM, verb, GP_GOODPUT,                                                \
            .unit = "GB/s", NULL, QPERF "tx-depth=1024 " defaults, .fixed_transport = true,        \
            .inlines_unasked = true                                                                \
    }
#define QPERF_RATE(name)                                                                           \
    {                                                                                              \
        "qperf:" name, GP_STREAM, GP_ATOMIC, GP_MESSAGE_RATE,                                      \
            .unit = "kpps", NULL, QPERF "tx-depth=1024 size=8 transport=rc",                       \
            .fixed_transport = true                                                                \
    }
#define QPERF_LAT(name, pattern, verb, defaults)                                                   \
    {                                                                                              \
        "qperf:" name, pattern, verb, GP_LATENCY, .unit = "us", NULL, defaults " " QPERF "size=1", \
                                                  .fixed_transport = true, .inlines_unasked = true \
    }
#define PINGPONG(name, defaults)                                                                   \
    {                                                                                              \
        name, GP_PING_PONG, GP_SEND, GP_GOODPUT,                                                   \
            .unit = "Mb/s", NULL, defaults " size=4096 mtu=1024 iterations=1000",                  \
            .fixed_transport = true, .reports_round_trip = true, .inlines_unasked = true           \
    }
#define MPI(name, pattern, metric, printed, defaults)                                              \
    {                                                                                              \
        name, pattern, GP_SEND, metric,                                                            \
            .unit = (printed), NULL, "transport=rc inline=220 " defaults, .fixed_transport = true, \
            .uses_ucx = true                                                                       \
    }
/* The depth is ucx_perftest's window (-O), from the table of tests in its perftest.c. */
#define UCX_BW(name, pattern, verb, window, more)                                                  \
    {                                                                                              \
        "ucx_perftest:" name, pattern, verb, GP_GOODPUT,                                           \
            .unit = "MiB/s", "ucx_perftest's \"MB/s\"",                                            \
            "size=8 inline=220 tx-depth=" #window more, .fixed_transport = true, .uses_ucx = true, \
            .waits_if_uncopied = (verb) != GP_READ                                                 \
    }
#define UCX_LAT(name, pattern, verb)                                                               \
    {                                                                                              \
        "ucx_perftest:" name, pattern, verb, GP_LATENCY, .unit = "us", NULL, "size=8 inline=220",  \
                                                         .fixed_transport = true, .uses_ucx = true \
    }
#define TCP(name, printed, defaults)                                                               \
    {                                                                                              \
        name, GP_TCP_STREAM, GP_SEND, GP_GOODPUT, .unit = (printed), NULL, defaults,               \
                                                  .fixed_transport = true                          \
    }

/* NCCL takes the port's MTU, and RoCE clusters for GPUs run jumbo frames. */
#define NCCL(name, kind)                                                                           \
    {                                                                                              \
        name, GP_COLLECTIVE, GP_WRITE, GP_GOODPUT, .unit = "GB/s", "nccl-tests' busbw",            \
                                                   "size=8GiB mtu=4096", .collective = (kind),     \
                                                   .fixed_transport = true                         \
    }

/* clang-format off */
const gp_benchmark gp_benchmarks[] = {
    PERFTEST_BW("ib_write_bw", GP_WRITE, "iterations=5000"),
    PERFTEST_BW("ib_read_bw", GP_READ, "iterations=1000"),
    PERFTEST_BW("ib_send_bw", GP_SEND, "iterations=1000"),
    PERFTEST_BW("ib_atomic_bw", GP_ATOMIC, "iterations=1000 size=8"),
    PERFTEST_LAT("ib_write_lat", GP_PING_PONG, GP_WRITE, "size=2 inline=220"),
    PERFTEST_LAT("ib_read_lat", GP_ONE_AT_A_TIME, GP_READ, "size=2"),
    PERFTEST_LAT("ib_send_lat", GP_PING_PONG, GP_SEND, "size=2 inline=236"),
    PERFTEST_LAT("ib_atomic_lat", GP_ONE_AT_A_TIME, GP_ATOMIC, "size=8"),
    {"ib_rdma_bw", GP_STREAM, GP_WRITE, GP_GOODPUT, BINARY_MB,
        "transport=rc tx-depth=100 iterations=1000 mtu=2048", .fixed_transport = true},
    {"ib_rdma_lat", GP_PING_PONG, GP_WRITE, GP_LATENCY, .unit = "us", NULL,
        "transport=rc size=1 inline=400 iterations=1000", .fixed_transport = true},

    QPERF_BW("rc_bw", GP_SEND, "transport=rc"),
    QPERF_BW("rc_bi_bw", GP_SEND, "transport=rc bidirectional=yes"),
    QPERF_BW("xrc_bw", GP_SEND, "transport=rc"),
    QPERF_BW("xrc_bi_bw", GP_SEND, "transport=rc bidirectional=yes"),
    QPERF_BW("uc_bw", GP_SEND, "transport=uc"),
    QPERF_BW("uc_bi_bw", GP_SEND, "transport=uc bidirectional=yes"),
    QPERF_BW("ud_bw", GP_SEND, "transport=ud size=2048"),
    QPERF_BW("ud_bi_bw", GP_SEND, "transport=ud size=2048 bidirectional=yes"),
    QPERF_BW("rc_rdma_read_bw", GP_READ, "transport=rc"),
    QPERF_BW("rc_rdma_write_bw", GP_WRITE_IMMEDIATE, "transport=rc"),
    QPERF_BW("uc_rdma_write_bw", GP_WRITE_IMMEDIATE, "transport=uc"),
    QPERF_RATE("rc_compare_swap_mr"),
    QPERF_RATE("rc_fetch_add_mr"),
    QPERF_RATE("ver_rc_compare_swap"),
    QPERF_RATE("ver_rc_fetch_add"),
    QPERF_LAT("rc_lat", GP_PING_PONG, GP_SEND, "transport=rc"),
    QPERF_LAT("xrc_lat", GP_PING_PONG, GP_SEND, "transport=rc"),
    QPERF_LAT("uc_lat", GP_PING_PONG, GP_SEND, "transport=uc"),
    QPERF_LAT("ud_lat", GP_PING_PONG, GP_SEND, "transport=ud"),
    QPERF_LAT("rc_rdma_read_lat", GP_ONE_AT_A_TIME, GP_READ, "transport=rc"),
    QPERF_LAT("rc_rdma_write_lat", GP_PING_PONG, GP_WRITE_IMMEDIATE, "transport=rc"),
    QPERF_LAT("uc_rdma_write_lat", GP_PING_PONG, GP_WRITE_IMMEDIATE, "transport=uc"),
    QPERF_LAT("rc_rdma_write_poll_lat", GP_PING_PONG, GP_WRITE, "transport=rc events=no"),
    QPERF_LAT("uc_rdma_write_poll_lat", GP_PING_PONG, GP_WRITE, "transport=uc events=no"),

    PINGPONG("ibv_rc_pingpong", "transport=rc"),
    PINGPONG("ibv_uc_pingpong", "transport=uc"),
    PINGPONG("ibv_ud_pingpong", "transport=ud size=1024"),
    PINGPONG("ibv_srq_pingpong", "transport=rc qps=16"),

    MPI("osu_bw", GP_MPI_WINDOW, GP_GOODPUT, "MB/s", "tx-depth=64 size=4MiB"),
    MPI("osu_bibw", GP_MPI_WINDOW, GP_GOODPUT, "MB/s", "tx-depth=64 size=4MiB bidirectional=yes"),
    {"osu_mbw_mr", GP_MPI_WINDOW, GP_SEND, GP_GOODPUT, .unit = "MB/s", NULL,
        "transport=rc inline=220 tx-depth=64 size=4MiB", .fixed_transport = true, .uses_ucx = true,
        .counts_pairs = true},
    MPI("osu_latency", GP_MPI_PING_PONG, GP_LATENCY, "us", "size=1"),
    MPI("imb_pingpong", GP_MPI_PING_PONG, GP_LATENCY, "us", "size=1"),

    UCX_BW("tag_bw", GP_MPI_STREAM, GP_SEND, 32, ""),
    UCX_BW("stream_bw", GP_MPI_STREAM, GP_SEND, 1, " eager-limit=1MiB"), /* streams are always copied */
    UCX_BW("ucp_am_bw", GP_MPI_STREAM, GP_SEND, 32, ""),
    UCX_BW("ucp_put_bw", GP_STREAM, GP_WRITE, 32, ""),
    UCX_BW("ucp_get", GP_STREAM, GP_READ, 1, ""),
    UCX_BW("put_bw", GP_STREAM, GP_WRITE, 32, ""),
    UCX_BW("get_bw", GP_STREAM, GP_READ, 32, ""),
    UCX_BW("am_bw", GP_STREAM, GP_SEND, 1, ""),
    UCX_LAT("tag_lat", GP_MPI_PING_PONG, GP_SEND),
    UCX_LAT("stream_lat", GP_MPI_PING_PONG, GP_SEND),
    UCX_LAT("ucp_am_lat", GP_MPI_PING_PONG, GP_SEND),
    UCX_LAT("ucp_put_lat", GP_PING_PONG, GP_WRITE),
    UCX_LAT("put_lat", GP_PING_PONG, GP_WRITE),
    UCX_LAT("am_lat", GP_PING_PONG, GP_SEND),
    UCX_LAT("get", GP_ONE_AT_A_TIME, GP_READ),

    NCCL("all_reduce_perf", GP_ALL_REDUCE),
    NCCL("all_gather_perf", GP_ALL_GATHER),
    NCCL("reduce_scatter_perf", GP_REDUCE_SCATTER),
    NCCL("alltoall_perf", GP_ALL_TO_ALL),
    NCCL("sendrecv_perf", GP_SEND_RECEIVE),

    TCP("netperf", "Mb/s", "size=16KiB"),
    TCP("iperf", "Gb/s", "size=128KiB"),
    {0},
};
/* clang-format on */

/* What a benchmark has unless it says otherwise. */
static const char COMMON_DEFAULTS[] = "size=64KiB transport=rc tx-depth=1 cq-mod=1 inline=0";

double gp_bus_factor(gp_collective collective, double ranks)
{
    if (collective == GP_NO_COLLECTIVE || collective == GP_SEND_RECEIVE)
        return 1;
    return (collective == GP_ALL_REDUCE ? 2 : 1) * (ranks - 1) / ranks;
}

gp_status gp_benchmark_find(const char *name, const gp_benchmark **benchmark, gp_error *error)
{
    for (const gp_benchmark *known = gp_benchmarks; known->name; known++) {
        const char *test = strchr(known->name, ':'); /* its tool's name may be left out */
        if (gp_same_name(known->name, name) || (test && gp_same_name(test + 1, name))) {
            *benchmark = known;
            return GP_OK;
        }
    }
    gp_nearest nearest = gp_nearest_start(name);
    for (const gp_benchmark *known = gp_benchmarks; error && known->name; known++)
        gp_nearest_offer(&nearest, known->name);
    return GP_REFUSE(error,
                     "unknown benchmark '%s'; the nearest is %s, and 'goodput list benchmarks' "
                     "shows them all",
                     name, nearest.name);
}

gp_collective gp_collective_of(const gp_settings *settings)
{
    const gp_benchmark *benchmark = NULL;
    gp_benchmark_find(gp_settings_name(settings, GP_SET_BENCHMARK), &benchmark, NULL);
    return benchmark ? benchmark->collective : GP_NO_COLLECTIVE;
}

bool gp_names_collective(const gp_settings *settings)
{
    return gp_collective_of(settings) != GP_NO_COLLECTIVE;
}

/* The first value of a name wins. */
static void fill_from(const char *defaults, gp_settings *settings)
{
    gp_text copy = gp_text_of("%s", defaults);
    char *rest = copy.text;
    for (char *value; (value = strsep(&rest, " "));) {
        gp_setting setting;
        if (gp_setting_find(strsep(&value, "="), &setting, NULL) == GP_OK &&
            !gp_settings_has(settings, setting))
            gp_settings_parse(settings, setting, value, GP_FROM_DEFAULT, NULL);
    }
}

void gp_benchmark_fill(const gp_benchmark *benchmark, gp_settings *settings)
{
    fill_from(benchmark->defaults, settings);
    fill_from(COMMON_DEFAULTS, settings);
}
