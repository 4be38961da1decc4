#include "tests/calibrate/import/pastes.h"

static gp_text benchmark_of(const char *text)
{
    return row_setting(paste(text), 0, GP_SET_BENCHMARK);
}

TEST(import_benchmarks, reads_several_tools_from_one_paste)
{
    const gp_import *read = paste(fixture("others.txt"));
    CHECK_EQUAL(read->measurements.row_count, 5);
    CHECK_ROW(read, 0, 1024, 18e9);
    CHECK_ROW(read, 1, 65536, 92e9);
    CHECK_TEXT(row_setting(read, 1, GP_SET_BENCHMARK).text, "qperf:rc_bw");
    CHECK_TEXT(row_setting(read, 1, GP_SET_MTU).text, "4096");
    CHECK_ROW(read, 2, 8192, 13107.2e6);
    CHECK_TEXT(row_setting(read, 2, GP_SET_BENCHMARK).text, "ibv_srq_pingpong");
    CHECK_TEXT(row_setting(read, 2, GP_SET_QPS).text, "4");
    CHECK_ROW(read, 3, 16384, 1250.25 * MIB_PER_S);
    CHECK_ROW(read, 4, 32768, 2800.25 * MIB_PER_S);
    CHECK_TEXT(row_setting(read, 4, GP_SET_BIDIRECTIONAL).text, "yes");
    CHECK_EQUAL(read->warnings.count, 0);
}

TEST(import_benchmarks, reads_qperfs_units_and_sizes)
{
    CHECK_ROW(paste("rc_bw:\n bw = 20.5 Gb/sec\n"), 0, 0, 20.5e9);
    CHECK_ROW(paste("rc_bw:\n bw = 1,250,000 bytes/sec\n"), 0, 0, 1e7);
    CHECK_ROW(paste("ud_bw:\n send_bw = 3 GB/sec\n recv_bw = 2 GB/sec\n"), 0, 0, 16e9);
    CHECK_ROW(paste("rc_lat:\n latency = 950 ns\n msg_rate = 1.05 M/sec\n msg_size = 1 bytes\n"), 0,
              1, 950e-9);
    CHECK_ROW(paste("rc_fetch_add_mr:\n msg_rate = 2.5 M/sec\n"), 0, 0, 2.5e6);
    CHECK_ROW(paste("$ qperf b -m 8k rc_bw\nrc_bw:\n bw = 1 GB/sec\n"), 0, 8000, 8e9);
    CHECK_ROW(paste("$ qperf b -m 8K rc_bw\nrc_bw:\n bw = 1 GB/sec\n"), 0, 8192, 8e9);
    CHECK_TEXT(benchmark_of("bw = 1 GB/sec\n").text, "");
    CHECK_TEXT(benchmark_of("$ qperf b uc_bw\nbw = 1 GB/sec\n").text, "qperf:uc_bw");
}

TEST(import_benchmarks, reads_mpi_tables)
{
    const gp_import *read = paste(fixture("mpi.txt"));
    CHECK_ROW(read, 1, 65536, 11250.75 * 8e6);
    CHECK_TEXT(row_setting(read, 1, GP_SET_TX_DEPTH).text, "32");
    CHECK_ROW(read, 2, 0, 1.25e-6);
    CHECK_ROW(read, 3, 1048576, 125e-6);
    CHECK(read->measurements.rows[2].is_empty_message);
    /* A MiB in 125 us is 8000 binary megabytes a second. */
    CHECK_NEAR(read->measurements.rows[3].also[GP_GOODPUT], 8000 * MIB_PER_S, 1e-9);
    read = paste("[1,0]<stdout>:# OSU MPI-CUDA Latency Test v5.8\n"
                 "[1,0]<stdout>:# Send Buffer on DEVICE (D) and Receive Buffer on DEVICE (D)\n"
                 "[1,0]<stdout>:# Size Latency (us) Validation\n[1,0]<stdout>:8 2.50 Pass\n");
    CHECK_ROW(read, 0, 8, 2.5e-6);
    CHECK(row_run(read, 0)->flags == GP_RUN_GPU_MEMORY);
}

TEST(import_benchmarks, tells_osus_tests_apart)
{
    static const char *const TITLES[][2] = {
        {"MPI Bidirectional Bandwidth Test (Version 2.2)", "osu_bibw"},
        {"MPI-ROCM Bandwidth Test v7.0", "osu_bw"},
        {"MPI_Put Bandwidth Test v5.6", "osu_put_bw"},
        {"MPI One Sided MPI_Get latency Test v3.1", "osu_get_latency"},
        {"MPI Multi Latency Test v5.6", "osu_multi_lat"},
        {"MPI Multiple Bandwidth / Message Rate Test v5.6", "osu_mbw_mr"},
        {"MPI Allreduce Latency Test v5.6", "osu_allreduce"},
        {"NCCL Bandwidth Test v5.9", "osu_nccl_bandwidth"},
    };
    for (size_t i = 0; i < GP_COUNT(TITLES); i++)
        CHECK_TEXT(benchmark_of(gp_text_of("# OSU %s\n8 2.50\n", TITLES[i][0]).text).text,
                   TITLES[i][1]);
    CHECK_TEXT(benchmark_of("# Size Bandwidth (MB/s)\n8 2.50\n").text, "");
}

TEST(import_benchmarks, leaves_out_rows_that_have_no_header_of_their_own)
{
    const gp_import *read =
        paste("# OSU MPI Bandwidth Test\n1 2.50\n2 5.00\nand its latency:\n1 1.10\n2 1.20\n");
    CHECK_EQUAL(read->measurements.row_count, 2);
    CHECK(warns(read, "paste:5: these rows have no header"));
}

TEST(import_benchmarks, reads_netperfs_layouts)
{
    CHECK_ROW(paste("bytes bytes bytes secs. 10^6bits/s % S % S us/KB us/KB\n"
                    "87380 16384 32768 10.00 9400.50 3.10 5.20 0.400 0.700\n"),
              0, 32768, 9400.5e6);
    const gp_import *read =
        paste("bytes bytes secs # # 10^6bits/sec\n"
              "212992 1472 10.00 900000 0 1059.84\n212992 10.00 800000 942.08\n");
    CHECK_ROW(read, 0, 1472, 942.08e6);
    CHECK_TEXT(row_setting(read, 0, GP_SET_BENCHMARK).text, "netperf:udp_stream");
    read = paste(
        "bytes Bytes bytes bytes secs. per sec\n16384 87380 1 1 10.00 25000.50\n16384 87380\n");
    CHECK_ROW(read, 0, 1, 25000.5);
    CHECK_EQUAL(read->warnings.count, 0);
}

TEST(import_benchmarks, takes_iperfs_summaries_and_not_its_intervals)
{
    const gp_import *read = paste(fixture("iperf2-server.txt"));
    CHECK_EQUAL(read->measurements.row_count, 3);
    CHECK_ROW(read, 1, 0, 420e6);
    CHECK_CONTAINS(gp_run_label(row_run(read, 1), "unmodelled"), "streams");
    CHECK_ROW(paste(fixture("iperf3-parallel.txt")), 0, 0, 401e6);
    CHECK_ROW(paste(fixture("iperf3-titled.txt")), 0, 0, 200e6);
    read = paste(
        "[ 3] 0.0- 1.0 sec 90 MBytes 90.0 MBytes/sec\n[ 3] 1.0- 2.0 sec 110 MBytes 110 MBytes/sec\n"
        "[ 3] 0.0- 2.0 sec 200 MBytes 100 MBytes/sec\n");
    CHECK_EQUAL(read->measurements.row_count, 1);
    CHECK_ROW(read, 0, 0, 100 * MIB_PER_S);
    CHECK_ROW(paste("[ 5] 0.00-9.00 sec 9 GBytes 8.60 Gbits/sec 0 sender\n"
                    "[ 5] 0.00-9.04 sec 9 GBytes 8.55 Gbits/sec receiver\n"),
              0, 0, 8.55e9);
    CHECK_ROW(
        paste(
            "{\"start\":{\"test_start\":{\"protocol\":\"TCP\",\"num_streams\":1,\"blksize\":8192}},"
            "\"end\":{\"sum_sent\":{\"bits_per_second\":9e9},\"sum_received\":{\"bits_per_second\":"
            "8.5e9}}}"),
        0, 8192, 8.5e9);
    CHECK_CONTAINS(
        paste_refusal(
            "Connecting to host b, port 5201\n[ 5] 0.00-1.00 sec 1 GBytes 8.60 Gbits/sec\n"),
        "before its summary");
}

TEST(import_benchmarks, reads_iperfs_options_with_small_letters)
{
    const gp_import *read = paste("$ iperf3 -c b -w 2m -l 64k\n"
                                  "[ 5] 0.00-9.04 sec 9 GBytes 8.55 Gbits/sec receiver\n"
                                  "$ iperf -c b -w 512K -l 64k\n"
                                  "[ 3] 0.0- 2.0 sec 200 MBytes 800 Mbits/sec\n");
    CHECK_ROW(read, 0, 64 * 1024, 8.55e9);
    CHECK_TEXT(row_setting(read, 0, GP_SET_TCP_WINDOW).text, "2MiB");
    CHECK_ROW(read, 1, 64 * 1000, 800e6);
    CHECK_TEXT(row_setting(read, 1, GP_SET_TCP_WINDOW).text, "512KiB");
}

#define IPERF_START "\t\"start\": {\n\t\t\"test_start\": {\n\t\t\t\"blksize\": 8192\n\t\t}\n\t}"
#define IPERF_END(bps)                                                                             \
    "\t\"end\": {\n\t\t\"sum_received\": {\n\t\t\t\"bits_per_second\": " bps "\n\t\t}\n\t}"
#define IPERF_JSON(bps) "{\n" IPERF_START ",\n...\n" IPERF_END(bps) "\n}\n"

TEST(import_benchmarks, reads_iperfs_json_in_any_order_among_prose)
{
    const gp_import *read = paste("We get:\n" IPERF_JSON("8e9") "and then\n" IPERF_JSON("7e9"));
    CHECK_ROW(read, 0, 8192, 8e9);
    CHECK_ROW(read, 1, 8192, 7e9);
    read = paste(IPERF_END("8e9") "\n}\n" IPERF_JSON("7e9"));
    CHECK_ROW(read, 0, 0, 8e9);
    CHECK_ROW(read, 1, 8192, 7e9);
    CHECK_ROW(paste("{\n" IPERF_END("8e9") ",\n" IPERF_START "\n}\n"), 0, 8192, 8e9);
    read = paste("{\n" IPERF_START
                 ",\n" IPERF_END("8e9") ",\n\t\"server_output_json\": {\n"
                                        "\t\t\"start\": {\n\t\t},\n\t\t\"end\": {\"sum_received\": "
                                        "{\"bits_per_second\": 0}}\n"
                                        "\t}\n}\n" IPERF_JSON("7e9"));
    CHECK_ROW(read, 1, 8192, 7e9);
    CHECK_EQUAL(read->warnings.count, 0);
}

TEST(import_benchmarks, takes_only_whole_figures_from_iperfs_cut_json)
{
    CHECK_ROW(paste("\"sum_received\": {\n\"bytes\": 1,\n\"bits_per_second\": 9400,\n"), 0, 0,
              9400);
    CHECK_CONTAINS(paste_refusal("\"sum_received\": {\n\"bytes\": 1,\n\"bits_per_second\": 94"),
                   "cut off");
}

TEST(import_benchmarks, records_each_run_that_gave_no_result)
{
    static const char *const FAILED[] = {
        "{\n\"start\": {\n},\n\"error\": \"unable to connect to server\"\n}\n",
        "Connecting to host b, port 5201\niperf3: error - control socket has closed\n",
        " TX depth : 128\nCompletion with error at client\n",
        "rc_bw:\n",
        "# OSU MPI Bandwidth Test v5.6\n# Size Bandwidth (MB/s)\nKilled\n",
    };
    for (size_t i = 0; i < GP_COUNT(FAILED); i++) {
        const gp_import *read = paste(
            gp_text_of("tcp_bw:\nbw = 1 GB/sec\n%s$ date\n%s", FAILED[i], IPERF_JSON("8e9")).text);
        CHECK_THAT(gp_findings_count(&read->findings, GP_FAILED_RUN) == 1, "%s", FAILED[i]);
        CHECK_EQUAL(row_run(read, 1)->flags, 0);
    }
    CHECK_EQUAL(
        gp_findings_count(&paste("Server listening on 5201\n^C\n" IPERF_JSON("8e9"))->findings,
                          GP_FAILED_RUN),
        0);
}
