/* What benchmarks print of GPU memory, ports and processes. */
#include "tests/calibrate/import/pastes.h"

#define TABLE(mpps)                                                                                \
    " #bytes #iterations BW peak[Gb/sec] BW average[Gb/sec] MsgRate[Mpps]\n 65536 5000 98.00 "     \
    "97.50 " mpps "\n"
#define RUN(own, other)                                                                            \
    "RDMA_Write BW Test\n local address: LID 0x01 QPN 0x1 PSN " own                                \
    "\n remote address: LID 0x02 QPN 0x1 PSN " other "\n" TABLE("0.185966")
#define CUDA(name)                                                                                 \
    "initializing CUDA\nCUDA device 0: PCIe address is 1B:00\nCUDA device 1: PCIe address is "     \
    "9A:00\nPicking device No. 1\n[pid = 7, dev = 1] device name = [" name "]\n"
#define WAITING "* Waiting for client to connect... *\n"

static gp_text buffers(const gp_import *read, size_t row)
{
    return gp_text_of("%s %s/%s %s", row_setting(read, row, GP_SET_MEMORY).text,
                      row_setting(read, row, GP_SET_GPU).text,
                      row_setting(read, row, gp_setting_at(GP_SET_MEMORY, GP_PEER)).text,
                      row_setting(read, row, gp_setting_at(GP_SET_GPU, GP_PEER)).text);
}

TEST(import_nodes, one_side_shows_its_gpu_and_the_other_is_assumed)
{
    const gp_import *read = paste(CUDA("NVIDIA A100-SXM4-80GB") RUN("0xa", "0xb"));
    CHECK_TEXT(buffers(read, 0).text, "gpu a100/ ");
    CHECK_TEXT(gp_run_label(row_run(read, 0), "gpu-index"), "1");
    CHECK_TEXT(gp_run_label(row_run(read, 0), "gpu-bus"), "9A:00");
    CHECK(warns(read, "the other end's is taken to be the same"));
    CHECK_EQUAL(gp_run_unmodelled_flags(row_run(read, 0)), 0);
    read = paste("Using ROCm Device with ID: 2, Name: AMD Instinct MI300X, PCI Bus ID: 0x46, GCN "
                 "Arch: gfx942\n" RUN("0xa", "0xb"));
    CHECK_TEXT(buffers(read, 0).text, "gpu mi300x/ ");
    CHECK_TEXT(gp_run_label(row_run(read, 0), "gpu-bus"), "46");
    CHECK_TEXT(buffers(paste(CUDA("NVIDIA RTX A1000") RUN("0xa", "0xb")), 0).text, "gpu / ");
    read = paste("$ ib_write_bw --use_rocm 3 b\n" RUN("0xa", "0xb"));
    CHECK_TEXT(gp_run_label(row_run(read, 0), "gpu-index"), "3");
    read = paste(
        CUDA("A30") "allocated GPU buffer of a 8 address at 0x1 for type CUDA_MEM_MALLOC\n" RUN(
            "0xa", "0xb"));
    CHECK_TEXT(buffers(read, 0).text, " / ");
}

TEST(import_nodes, the_stored_flag_alone_is_not_modelled)
{
    const gp_import *read = paste("size,measured,flags\n8,2 us,gpu-memory\n");
    CHECK_EQUAL(gp_run_unmodelled_flags(row_run(read, 0)), GP_RUN_GPU_MEMORY);
}

TEST(import_nodes, the_client_is_the_near_end_of_two_sides)
{
    static const char *const PASTES[][2] = {
        {WAITING CUDA("H100") RUN("0xa", "0xb") RUN("0xb", "0xa"), "host h100/gpu h100"},
        {CUDA("H100") RUN("0xa", "0xb") WAITING RUN("0xb", "0xa"), "gpu h100/host "},
        {WAITING CUDA("A30") RUN("0xa", "0xb") CUDA("H100") RUN("0xb", "0xa"), "gpu h100/gpu a30"},
        {"b$ ib_write_bw\n" TABLE("0.185966") "a$ ib_write_bw --use_cuda=0 b\n" TABLE("0.185966"),
         "gpu /host "}};
    for (size_t i = 0; i < GP_COUNT(PASTES); i++) {
        const gp_import *read = paste(PASTES[i][0]);
        CHECK_TEXT(buffers(read, 0).text, PASTES[i][1]);
        CHECK_TEXT(buffers(read, 1).text, PASTES[i][1]);
        CHECK(!warns(read, "taken to be the same"));
    }
    const gp_import *read =
        paste("b$ ib_write_bw --use_cuda=0\na$ ib_write_bw b\n" RUN("0xa", "0xb"));
    CHECK_TEXT(buffers(read, 0).text, "host /gpu ");
}

TEST(import_nodes, other_runs_keep_their_own_buffers)
{
    const gp_import *read =
        paste(WAITING RUN("0x1", "0x2") RUN("0x2", "0x1") WAITING RUN("0x3", "0x4") CUDA("H100")
                  RUN("0x4", "0x3") WAITING CUDA("H100") RUN("0x5", "0x6") RUN("0x7", "0x8")
                      RUN("0x9", "0xa"));
    static const char *const EXPECTED[] = {
        " / ", " / ", "gpu h100/host ", "gpu h100/host ", "gpu h100/ ", " / ", " / "};
    for (size_t i = 0; i < GP_COUNT(EXPECTED); i++)
        CHECK_TEXT(buffers(read, i).text, EXPECTED[i]);
    CHECK_EQUAL(read->measurements.run_count, 5);
}

TEST(import_nodes, dual_port_counts_the_queue_pairs_of_both)
{
    const gp_import *read = paste("$ ib_write_bw -O -q 3 b\n" TABLE("0.185966"));
    CHECK_TEXT(row_setting(read, 0, GP_SET_PORTS).text, "2");
    CHECK_TEXT(row_setting(read, 0, GP_SET_QPS).text, "6");
    read = paste("$ ib_write_bw -O -q 2 -D 5 --report-per-port b\n Dual-port : ON Device : "
                 "mlx5_0\n Number of qps : 4\n PCIe relax order: OFF\n"
                 " #bytes #iterations BW peak[Gb/sec] BW average[Gb/sec] MsgRate[Mpps] BW "
                 "Port1[Gb/sec] MsgRate Port1[Mpps] BW Port2[Gb/sec] MsgRate Port2[Mpps]\n"
                 " 65536 8000 0.00 104.86 0.200000 52.43 0.100000 52.43 0.100000\n");
    CHECK_ROW(read, 0, 65536, 104.86e9);
    CHECK_TEXT(row_setting(read, 0, GP_SET_QPS).text, "4");
    CHECK_TEXT(row_setting(read, 0, GP_SET_PORTS).text, "2");
    CHECK_TEXT(row_setting(read, 0, GP_SET_RELAXED_ORDERING).text, "no");
    CHECK_TEXT(gp_run_label(row_run(read, 0), "unmodelled"), "");
}

#define OSU "# OSU MPI-CUDA Bandwidth Test v7.2\n"
#define OSU_ROWS "# Size Bandwidth (MB/s)\n8 20.50\n"

TEST(import_nodes, osu_names_both_buffers_and_its_pairs)
{
    static const char *const PASTES[][2] = {
        {OSU "# Send Buffer on DEVICE (D) and Receive Buffer on HOST (H)\n" OSU_ROWS, "gpu /host "},
        {OSU "# Send Buffer on HOST (H) and Receive Buffer on HOST (H)\n" OSU_ROWS, " / "},
        {"$ mpirun -np 2 osu_bw -d cuda H D\n" OSU OSU_ROWS, "host /gpu "},
        {"$ mpirun -np 2 osu_bw D D\n" OSU OSU_ROWS, "gpu / "},
        {"$ mpirun -np 2 osu_bw -M 8 H H\n" OSU OSU_ROWS, " / "}};
    for (size_t i = 0; i < GP_COUNT(PASTES); i++)
        CHECK_TEXT(buffers(paste(PASTES[i][0]), 0).text, PASTES[i][1]);
    const gp_import *read =
        paste("# OSU MPI Multiple Bandwidth / Message Rate Test v7.2\n# [ pairs: 4 ] [ window "
              "size: 128 ]\n# Size MB/s Messages/s\n8 80.00 10000000.00\n");
    CHECK_ROW(read, 0, 8, 640e6);
    CHECK_TEXT(row_setting(read, 0, GP_SET_PROCESSES).text, "4");
    CHECK_TEXT(row_setting(read, 0, GP_SET_TX_DEPTH).text, "128");
}

#define UCX_HEAD(times)                                                                            \
    "+------+------+\n| | | " times " (usec) | bandwidth (MB/s) | message rate (msg/s) |\n"        \
    "| Stage | # iterations | 50.0%ile | average | overall | average | overall | average | "       \
    "overall |\n+------+------+\n"
/* 64 KiB each 6.25 us are 10000 MiB/s. */
#define UCX_EARLY "[thread 0] 100000 0.300 7.000 7.000 8928.57 8928.57 142857 142857\n"
#define UCX_FINAL "Final: 1000000 0.300 6.000 6.250 10416.67 10000.00 166667 160000\n"
#define UCX_SERVER                                                                                 \
    "| API: protocol layer |\n| Test: put bandwidth |\n| Send memory: host |\n| Recv memory: "     \
    "cuda |\n| Message size: 65536 |\n| Window size: 16 |\n"

TEST(import_nodes, ucx_gives_the_whole_runs_figure_in_every_layout)
{
    static const char *const PASTES[] = {
        UCX_HEAD("overhead") UCX_EARLY UCX_FINAL,
        UCX_FINAL,
        UCX_HEAD(
            "overhead") "Final: 1,000,000 0.300 6.000 6.250 10416.67 10000.00 166,667 160,000\n",
        UCX_HEAD("overhead") "Final: 1000000 0.300 6.000 6.250 10416.67\n10000.00 166667 160000\n",
        "| | latency (usec) | bandwidth (MB/s) | message rate (msg/s) |\n| # iterations | typical "
        "| average | overall |\n"
        "100000 0.300 7.000 7.000 8928.57 8928.57 142857 142857\n1000000 0.300 6.000 6.250 "
        "10416.67 10000.00 166667 160000\n",
        "iterations,typical_lat,avg_lat,overall_lat,avg_bw,overall_bw,avg_mr,overall_mr\n1000000,0."
        "300,6.000,6.250,10416.67,10000.00,166667,160000\n",
        "iterations,50.0_percentile_lat,avg_lat,overall_lat,avg_bw,overall_bw,avg_mr,overall_mr\n["
        "thread "
        "0]100000,0.300,7.000,7.000,8928.57,8928.57,142857,142857\n1000000,0.300,6.000,6.250,10416."
        "67,10000.00,166667,160000\n"};
    for (size_t i = 0; i < GP_COUNT(PASTES); i++) {
        const gp_import *read = paste(PASTES[i]);
        CHECK_THAT(read->measurements.row_count == 1 && !read->warnings.count, "paste %zu", i);
        CHECK_ROW(read, 0, 65536, 10000 * MIB_PER_S);
    }
}

TEST(import_nodes, ucx_is_described_by_its_server_or_its_command)
{
    static const char *const PASTES[] = {
        UCX_SERVER UCX_HEAD("overhead") UCX_FINAL, UCX_HEAD("overhead") UCX_FINAL UCX_SERVER,
        "$ ucx_perftest b -t ucp_put_bw -s\n65536 -O 16\n-m host,cuda\n" UCX_FINAL,
        "$ ucx_perftest b -t ucp_put_bw -s 65536 -O 16 -m host,cuda\n" UCX_HEAD("overhead")
            UCX_FINAL};
    for (size_t i = 0; i < GP_COUNT(PASTES); i++) {
        const gp_import *read = paste(PASTES[i]);
        CHECK_TEXT(row_setting(read, 0, GP_SET_BENCHMARK).text, "ucx_perftest:ucp_put_bw");
        CHECK_TEXT(row_setting(read, 0, GP_SET_TX_DEPTH).text, "16");
        CHECK_TEXT(buffers(read, 0).text, "host /gpu ");
    }
    CHECK_CONTAINS(paste_refusal(UCX_SERVER), "in the client's output");
    const gp_import *read = paste("$ ucx_perftest b -t tag_bw -s 4096\n" UCX_FINAL);
    CHECK_ROW(read, 0, 65536, 10000 * MIB_PER_S);
    CHECK(warns(read, "states another"));
    read = paste("$ ucx_perftest b -t tag_lat\n" UCX_HEAD(
        "latency") "Final: 1000000 1.200 1.250 1.250 6.10 6.10 800000 800000\n");
    CHECK_ROW(read, 0, 8, 1.2e-6);
}

TEST(import_nodes, ucx_threads_batches_and_unfinished_runs)
{
    const gp_import *read =
        paste(UCX_HEAD("overhead") UCX_EARLY "Final: 1000000 25.000 10000.00 160000\n");
    CHECK_ROW(read, 0, 65536, 10000 * MIB_PER_S);
    CHECK_TEXT(row_setting(read, 0, GP_SET_PROCESSES).text, "4"); /* each does 40000 a second */
    read = paste(UCX_HEAD("overhead") "+big-----+\n" UCX_EARLY UCX_FINAL
                                      "+small-----+\nFinal: 1000 0.500 0.500 0.500 1953.12 1953.12 "
                                      "2000000 2000000\n");
    CHECK_EQUAL(read->measurements.row_count, 2);
    CHECK_ROW(read, 1, 1024, 1953.12 * MIB_PER_S);
    read = paste(UCX_HEAD("overhead") UCX_EARLY "Final: 1000000 0.300 6.000 6.250 10416.67 100");
    CHECK_ROW(read, 0, 65536, 8928.57 * MIB_PER_S);
    CHECK(gp_findings_count(&read->findings, GP_FAILED_RUN) > 0);
    CHECK_CONTAINS(
        paste_refusal("$ ucx_perftest b -t tag_bw -T 2\n" UCX_HEAD("overhead") UCX_EARLY),
        "no final result");
}
