/* nccl-tests' tables and NCCL's log. Most rows move 10^9 bytes in 10 ms, so algbw is 100 GB/s. */
#include "calibrate/import/result/ranks.h"
#include "tests/calibrate/import/pastes.h"

#define OPTIONS "# nThread 1 nGpus 1 minBytes 8 maxBytes 8 step: 2(factor)\n"
#define HEADINGS "# size count type redop root time algbw busbw #wrong time algbw busbw #wrong\n"
#define RESULTS(bus, first, second)                                                                \
    " 10000 100.00 " bus " " first " 10000 100.00 " bus " " second "\n"
#define WHOLE "1000000000 250000000 float "
#define QUARTER "1000000000 62500000 float "
#define ALL_REDUCE_4 WHOLE "sum -1" RESULTS("150.00", "0", "0")
#define ALL_REDUCE_16 WHOLE "sum -1" RESULTS("187.50", "0", "0")
#define RANK(rank, host)                                                                           \
    "#  Rank " #rank " Group 0 Pid 7 on " host " device 0 [0x07] NVIDIA A100-SXM4-80GB\n"
#define TWO_BY_TWO RANK(0, "a") RANK(1, "a") RANK(2, "b") RANK(3, "b")
#define LOG(gpu, message) "a1:7:8 [" #gpu "] NCCL INFO " message "\n"
#define VIA(gpu, way, net) LOG(gpu, "Channel 00/0 : 2[0] -> 0[0] [" way "] via NET/" net)
#define FOUR_DEVICES                                                                               \
    LOG(0,                                                                                         \
        "NET/IB : Using [0]mlx5_0:1/RoCE [1]mlx5_1:1/RoCE [2]mlx5_2:1/RoCE [3]mlx5_3:1/RoCE [RO]")
#define SOCKETS LOG(0, "NET/IB : No device found.") LOG(0, "Using network Socket")
#define FOOTER "# Avg bus bandwidth : 150\n"

static const char *label(const gp_import *read, size_t row, const char *name)
{
    return gp_run_label(row_run(read, row), name);
}

/* The first row's benchmark, or those that it could be, and its ranks. */
static gp_text identity(const char *text)
{
    const gp_import *read = paste(text);
    CHECK_ROW(read, 0, 1e9, 0.01);
    return gp_text_of("%s%s on %s", row_setting(read, 0, GP_SET_BENCHMARK).text,
                      label(read, 0, "could-be"), label(read, 0, "ranks"));
}

static gp_text shape(const char *text)
{
    const gp_import *read = paste(text);
    return gp_text_of("%sx%s%s", row_setting(read, 0, GP_SET_NODES).text,
                      row_setting(read, 0, GP_SET_GPUS).text, label(read, 0, "unmodelled"));
}

static gp_text setting(const char *text, gp_setting which)
{
    return row_setting(paste(text), 0, which);
}

TEST(import_nccl, a_whole_run_with_its_command_and_log)
{
    const gp_import *read = paste(fixture("nccl-tests.txt"));
    CHECK_EQUAL(read->measurements.row_count, 3);
    CHECK_ROW(read, 0, 1048576, 80e-6); /* which the log broke into twice */
    CHECK_NEAR(read->measurements.rows[2].also[GP_GOODPUT], 95.87 * 8e9, 1e-12);
    static const struct {
        gp_setting setting;
        const char *value;
    } EXPECTED[] = {{GP_SET_BENCHMARK, "all_reduce_perf"},
                    {GP_SET_NODES, "2"},
                    {GP_SET_GPUS, "2"},
                    {GP_SET_GPU, "h100"},
                    {GP_SET_ADAPTERS, "2"},
                    {GP_SET_LINK, "4xNDR"},
                    {GP_SET_GPUDIRECT, "yes"},
                    {GP_SET_ALGORITHM, "ring"},
                    {GP_SET_PXN, "no"}};
    for (size_t i = 0; i < GP_COUNT(EXPECTED); i++)
        CHECK_TEXT(row_setting(read, 0, EXPECTED[i].setting).text, EXPECTED[i].value);
    CHECK_TEXT(label(read, 0, "device"), "mlx5_0,mlx5_1");
    CHECK_EQUAL(row_run(read, 0)->flags + read->warnings.count, 0);
}

TEST(import_nccl, the_columns_tell_the_collective)
{
    static const char *const CASES[][2] = {
        {ALL_REDUCE_16, "all_reduce_perf on 16"},
        {WHOLE "sum -1" RESULTS("100.00", "0", "0"), "all_reduce_perf on 2"},
        {WHOLE "sum -1" RESULTS("100.00", "0", "N/A"), "sendrecv_perf on 2 or more"},
        {WHOLE "sum -1" RESULTS("100.00", "N/A", "N/A"),
         "all_reduce_perf or sendrecv_perf on 2 or more"},
        {TWO_BY_TWO WHOLE "sum -1" RESULTS("100.00", "N/A", "N/A"), "sendrecv_perf on 4"},
        {QUARTER "sum -1" RESULTS("75.00", "0", "0"), "reduce_scatter_perf on 4"},
        {QUARTER "none -1" RESULTS("75.00", "0", "0"), "all_gather_perf on 4"},
        {QUARTER "none -1" RESULTS("75.00", "0", "N/A"), "alltoall_perf on 4"},
        {QUARTER "none -1" RESULTS("75.00", "N/A", "N/A"), "all_gather_perf or alltoall_perf on 4"},
        {"$ srun alltoall_perf_mpi -c 0\n" QUARTER "none -1" RESULTS("75.00", "N/A", "N/A"),
         "alltoall_perf on 4"},
        {"$ srun all_gather_perf\n" ALL_REDUCE_4, "all_reduce_perf on 4"},
        {WHOLE "none 0" RESULTS("100.00", "0", "0"), "broadcast_perf on 2 or more"},
        {WHOLE "sum 3" RESULTS("100.00", "0", "0"), "reduce_perf on 2 or more"},
        {QUARTER "none 0" RESULTS("75.00", "0", "0"), "gather_or_scatter on 4"},
        /* 2 / (2 - f), for f from 199.795 / 100.005 to 199.805 / 99.995 */
        {WHOLE "sum -1" RESULTS("199.80", "0", "0"), "all_reduce_perf on 931 to 1081"},
    };
    for (size_t i = 0; i < GP_COUNT(CASES); i++)
        CHECK_TEXT(identity(CASES[i][0]).text, CASES[i][1]);
}

TEST(import_nccl, layouts_of_other_releases)
{
    static const char *const CASES[][2] = {
        {WHOLE "sum" RESULTS("150.00", "5e-07", "5e-07"), "all_reduce_perf on 4"},
        {WHOLE "sum 10.000 100.00 150.00 5e-07 10.000 100.00 150.00 5e-07\n",
         "all_reduce_perf on 4"},
        {WHOLE RESULTS("100.00", "0e+00", "1e+00"), "sendrecv_perf on 2 or more"},
        {WHOLE "0" RESULTS("100.00", "0e+00", "0e+00"), "broadcast_perf on 2 or more"},
        {"# size count type time algbw busbw error\n" QUARTER RESULTS("75.00", "0e+00", "0e+00"),
         "all_gather_perf on 4"},
        {"# size count type redop time algbw busbw error\n" QUARTER RESULTS("75.00", "0e+00",
                                                                            "1e+00"),
         "alltoall_perf on 4"},
        {WHOLE "sum -1 10000 100.00 150.00 0\n", "all_reduce_perf on 4"},
        {QUARTER "none -1 10000 100.00 75.00 0 10000 100.00 75.00 N/A 2026-01-02 03:04:05\n",
         "alltoall_perf on 4"},
        {QUARTER "none -1 10000 100.00 75.00 0 9990 10010 10009 0.10 10000 100.00 75.00 N/A 9990 "
                 "10010 10009 0.10\n",
         "alltoall_perf on 4"},
        {"# size count type redop root cputime algbw busbw #wrong\n" WHOLE
         "sum -1 7.50 100.00 150.00 0\n",
         "all_reduce_perf on 4"},
        {"| 1000000000 | 250000000 | float | sum | -1 | 10000 | 100.00 | 150.00 | 0 |\n",
         "all_reduce_perf on 4"},
        {"> " QUARTER "none -1 10000 100.00\n> 75.00 0 10000 100.00 75.00\n> N/A\n",
         "alltoall_perf on 4"},
    };
    for (size_t i = 0; i < GP_COUNT(CASES); i++) {
        CHECK_TEXT(identity(CASES[i][0]).text, CASES[i][1]);
        CHECK_EQUAL(row_run(paste(CASES[i][0]), 0)->flags, 0);
    }
    CHECK_ROW(paste("16000000000 4000000000 float sum -1 1.3e+07 1.25 1.25 0\n"), 0, 16e9, 12.8);
}

TEST(import_nccl, nodes_come_from_the_list_the_log_or_srun)
{
    CHECK_TEXT(shape(TWO_BY_TWO ALL_REDUCE_4).text, "2x2");
    CHECK_TEXT(shape(RANK(0, "a") RANK(1, "b") RANK(2, "a") RANK(3, "b") ALL_REDUCE_4).text, "2x2");
    CHECK_TEXT(shape(RANK(0, "a") RANK(3, "a") RANK(4, "b") ALL_REDUCE_16).text, "4x4");
    CHECK_TEXT(shape(RANK(0, "a") RANK(1, "a") ALL_REDUCE_16).text, "x");
    CHECK_TEXT(shape(RANK(0, "a") RANK(1, "b") ALL_REDUCE_16).text, "x");
    CHECK_TEXT(
        shape(RANK(0, "a") RANK(1, "a") "...\n" WHOLE "sum -1" RESULTS("100.00", "0", "N/A")).text,
        "x");
    CHECK_TEXT(
        shape(LOG(0, "comm 0x1 rank 0 nRanks 16 nNodes 2 localRanks 8 localRank 0") ALL_REDUCE_16)
            .text,
        "2x8");
    CHECK_TEXT(shape("$ srun -N 4 all_reduce_perf -N 2\n" ALL_REDUCE_16).text, "4x4");
    CHECK_TEXT(shape("$ mpirun -N 4 all_reduce_perf\n" ALL_REDUCE_16).text, "x");
    CHECK_CONTAINS(shape(RANK(0, "a") RANK(1, "a") RANK(2, "a") RANK(3, "b") ALL_REDUCE_4).text,
                   "unequal");
    CHECK_CONTAINS(shape("# Rank 0 Group 1 Pid 7 on a device 0\n" ALL_REDUCE_4).text, "groups");
}

TEST(import_nccl, a_range_of_ranks_settles_only_if_one_count_fits)
{
    gp_settings settings = {0};
    gp_settings_put(&settings, GP_SET_GPUS, 8, GP_FROM_FLAG);
    gp_ranks_settle((gp_rank_range){120, 136}, &settings);
    CHECK(!gp_settings_has(&settings, GP_SET_NODES));
    gp_ranks_settle((gp_rank_range){121, 135}, &settings);
    CHECK_EQUAL(settings.number[GP_SET_NODES], 16);
}

TEST(import_nccl, faulty_runs_are_flagged_and_keep_their_whole_rows)
{
    CHECK_EQUAL(row_run(paste(HEADINGS WHOLE "sum -1" RESULTS("150.00", "0", "1.2e+06")), 0)->flags,
                GP_RUN_WRONG_RESULTS);
    CHECK_EQUAL(row_run(paste(ALL_REDUCE_4 "# Out of bounds values : 2 FAILED\n"), 0)->flags,
                GP_RUN_WRONG_RESULTS);
    const gp_import *read =
        paste("0 0 float sum -1 0.10 0.00 0.00 0\n" ALL_REDUCE_4 "2000000000 500000000 float sum -1"
              "a1: Test NCCL failure common.cu:9 'remote process exited'\n");
    CHECK_EQUAL(read->measurements.row_count, 1);
    CHECK(warns(read, "size 0") && warns(read, "cut off"));
    CHECK_EQUAL(row_run(read, 0)->flags, GP_RUN_ABORTED);
    CHECK_EQUAL(row_run(paste(ALL_REDUCE_4 FOOTER "Killed\n"), 0)->flags, 0);
    CHECK_CONTAINS(paste_refusal(OPTIONS WHOLE "sum -1 10000 100.00 15"), "no whole row");
    CHECK_CONTAINS(paste_refusal(OPTIONS WHOLE "sum -1 1000 100.00 150.00 0\n"), "no whole row");
}

TEST(import_nccl, sockets_are_a_fault_only_between_nodes)
{
    const gp_import *read = paste(
        OPTIONS TWO_BY_TWO SOCKETS ALL_REDUCE_4 FOOTER OPTIONS TWO_BY_TWO LOG(0, "Using network IB")
            ALL_REDUCE_4);
    CHECK_EQUAL(row_run(read, 0)->flags, GP_RUN_SOCKETS);
    CHECK_EQUAL(row_run(read, 1)->flags, 0);
    REQUIRE(read->findings.count == 1);
    CHECK_CONTAINS(read->findings.items[0].text, "found no RDMA device");
    read = paste(LOG(0, "Using network IB") HEADINGS ALL_REDUCE_4 SOCKETS HEADINGS ALL_REDUCE_4);
    CHECK(!row_run(read, 0)->flags && row_run(read, 1)->flags == GP_RUN_SOCKETS);
    read = paste("$ NCCL_IB_DISABLE=1 srun all_reduce_perf\n" ALL_REDUCE_4
                 "$ srun all_reduce_perf\n" ALL_REDUCE_4);
    CHECK(row_run(read, 0)->flags == GP_RUN_SOCKETS && !row_run(read, 1)->flags);
    read = paste(RANK(0, "a") RANK(1, "a") RANK(2, "a") RANK(3, "a") SOCKETS ALL_REDUCE_4);
    CHECK_EQUAL(row_run(read, 0)->flags + read->findings.count, 0);
    CHECK_TEXT(label(read, 0, "node"), "a");
    CHECK_CONTAINS(shape(LOG(0, "Using network AWS Libfabric") ALL_REDUCE_4).text,
                   "other than InfiniBand");
}

TEST(import_nccl, the_log_gives_adapters_and_gpudirect)
{
#define RUN(log) TWO_BY_TWO FOUR_DEVICES log ALL_REDUCE_4
    const char *shared = RUN(VIA(0, "receive", "IB/1") VIA(1, "send", "IB/1(0)/GDRDMA"));
    CHECK_TEXT(setting(shared, GP_SET_ADAPTERS).text, "1");
    CHECK_TEXT(setting(shared, GP_SET_GPUDIRECT).text, "no");
    CHECK_TEXT(label(paste(shared), 0, "link-layer"), "Ethernet");
    const char *abridged = RUN(VIA(0, "receive", "IB/1/GDRDMA") VIA(0, "send", "IB/1"));
    CHECK_TEXT(setting(abridged, GP_SET_ADAPTERS).text, "2");
    CHECK_TEXT(setting(abridged, GP_SET_GPUDIRECT).text, "yes");
    CHECK_TEXT(setting(RUN(VIA(0, "receive", "IB/5/GDRDMA")), GP_SET_ADAPTERS).text, "");
    CHECK_TEXT(
        setting(RUN(VIA(0, "receive", "IB/1/GDb1:7:8 [0] NCCL INFO Trees")), GP_SET_GPUDIRECT).text,
        "");
    CHECK_TEXT(
        setting(RUN(VIA(0, "receive", "IB/1b1:7:8 [0] NCCL INFO Trees")), GP_SET_GPUDIRECT).text,
        "");
}

TEST(import_nccl, wrapped_lines_of_the_list_and_the_log_are_joined)
{
    const gp_import *read = paste(
        "# Rank 0 Pid 7 on a device 0 [0x07] NVIDIA\nH100 80GB HBM3\n" RANK(1, "a") RANK(2, "b")
            RANK(3, "b") LOG(0, "NET/IB : Using [0]mlx5_0:1/RoCE\n[1]mlx5_1:1/IB\n[2]mlx5_2:1/IB")
                LOG(0, "Channel 00/0 : 2[0] ->\n0[0] [receive] via\nNET/IB/1/GDRDMA") ALL_REDUCE_4);
    CHECK_TEXT(row_setting(read, 0, GP_SET_GPU).text, "h100");
    CHECK_TEXT(row_setting(read, 0, GP_SET_GPUDIRECT).text, "yes");
    CHECK_TEXT(label(read, 0, "device"), "mlx5_1,mlx5_2");
    CHECK_EQUAL(row_run(paste(LOG(0, "Using network\nSocket") ALL_REDUCE_4), 0)->flags,
                GP_RUN_SOCKETS);
}

TEST(import_nccl, variables_become_settings)
{
    CHECK_TEXT(
        setting(LOG(0, "NCCL_ALGO set by environment to NVLSTree") ALL_REDUCE_4, GP_SET_ALGORITHM)
            .text,
        "nvls-tree");
    CHECK_TEXT(setting(LOG(0, "NCCL_NVLS_ENABLE set by environment to 0.") ALL_REDUCE_4,
                       GP_SET_GPU_NVLS_RATE)
                   .text,
               "0b/s");
    CHECK_TEXT(setting("export NCCL_PROTO=\"LL128\"\n$ ls\n$ all_reduce_perf\n" ALL_REDUCE_4,
                       GP_SET_NCCL_PROTOCOL)
                   .text,
               "ll128");
    CHECK_TEXT(
        setting("export NCCL_PROTO=LL\nunset NCCL_PROTO\n" ALL_REDUCE_4, GP_SET_NCCL_PROTOCOL).text,
        "");
    CHECK_TEXT(setting("Should I try NCCL_ALGO=Tree here?\n" ALL_REDUCE_4, GP_SET_ALGORITHM).text,
               "");
    CHECK(warns(paste("NCCL_ALGO=Ring,Tree all_reduce_perf\n" ALL_REDUCE_4),
                "no setting says NCCL_ALGO=Ring,Tree"));
    CHECK_TEXT(setting("$ NCCL_MIN_NCHANNELS=8 NCCL_MAX_NCHANNELS=8 all_reduce_perf\n" ALL_REDUCE_4,
                       GP_SET_NCCL_CHANNELS)
                   .text,
               "8");
#define SHARP "$ srun --export=ALL,NCCL_COLLNET_ENABLE=1,NCCL_ALGO=Tree all_reduce_perf\n"
    CHECK_TEXT(setting(SHARP ALL_REDUCE_4, GP_SET_SHARP).text, "yes");
    CHECK_TEXT(setting(SHARP ALL_REDUCE_4, GP_SET_ALGORITHM).text, "tree");
    CHECK_TEXT(
        setting(SHARP LOG(0, "8 coll channels, 0 collnet channels") ALL_REDUCE_4, GP_SET_SHARP)
            .text,
        "no");
}

TEST(import_nccl, other_ranks_logs_reach_the_test_of_their_time)
{
    const gp_import *read = paste("0: " OPTIONS "1: " VIA(
        1, "receive", "IB/0/GDRDMA") "0: " ALL_REDUCE_4 "0: " OPTIONS
                                     "1: " VIA(1, "receive", "Socket/0") "0: " ALL_REDUCE_16);
    CHECK_TEXT(row_setting(read, 0, GP_SET_GPUDIRECT).text, "yes");
    CHECK(!row_run(read, 0)->flags && row_run(read, 1)->flags == GP_RUN_SOCKETS);
}

TEST(import_nccl, a_failure_or_a_row_belongs_to_its_own_run)
{
    const gp_import *read =
        paste("1: " LOG(1, "Trees") "0: " ALL_REDUCE_4 "1: a1: Test NCCL failure common.cu:9\n");
    CHECK_EQUAL(row_run(read, 0)->flags, GP_RUN_ABORTED);
    read = paste(ALL_REDUCE_4 "# Size Bandwidth (MB/s)\n8 10.00\nKilled\n");
    CHECK_ROW(read, 0, 8, 80e6);
    CHECK_EQUAL(row_run(read, 1)->flags, 0);
}

TEST(import_nccl, a_log_alone_is_an_inventory)
{
#define JOB                                                                                        \
    FOUR_DEVICES LOG(0, "comm 0x1 rank 0 nRanks 32 nNodes 8 localRanks 4 localRank 0")             \
        VIA(0, "receive", "IB/0/GDRDMA")
    const gp_import *read = paste(JOB);
    CHECK_EQUAL(read->inventory.number[GP_SET_NODES], 8);
    CHECK_EQUAL(read->inventory.number[GP_SET_ADAPTERS], 4);
    CHECK_EQUAL(read->inventory.number[GP_SET_GPUDIRECT], 1);
    read = paste(JOB "$ osu_bw\n# Size Bandwidth (MB/s)\n8 10.00\n");
    CHECK(!gp_settings_has(&read->inventory, GP_SET_ADAPTERS));
    CHECK_EQUAL(row_run(paste(SOCKETS "$ cat run.out\n" ALL_REDUCE_4), 0)->flags, GP_RUN_SOCKETS);
}
