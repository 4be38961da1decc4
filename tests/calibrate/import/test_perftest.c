#include "tests/calibrate/import/pastes.h"

#define GB_HEADINGS " #bytes #iterations BW peak[Gb/sec] BW average[Gb/sec] MsgRate[Mpps]\n"
#define GB_ROW " 65536 5000 98.00 97.50 0.185966\n"
#define GB_TABLE GB_HEADINGS GB_ROW

TEST(import_perftest, reads_the_header_and_binary_megabytes)
{
    const gp_import *read = paste(fixture("perftest-sweep.txt"));
    CHECK_EQUAL(read->measurements.row_count, 3);
    CHECK_ROW(read, 0, 1024, 4000.25 * MIB_PER_S);
    CHECK_ROW(read, 2, 8388608, 11500.75 * MIB_PER_S);
    CHECK_NEAR(read->measurements.rows[0].also[GP_MESSAGE_RATE], 4096256, 1e-9);
    CHECK_TEXT(row_setting(read, 0, GP_SET_BENCHMARK).text, "ib_write_bw");
    CHECK_TEXT(row_setting(read, 0, GP_SET_MTU).text, "2048");
    CHECK_TEXT(row_setting(read, 0, GP_SET_TX_DEPTH).text, "64");
    CHECK_TEXT(row_setting(read, 0, GP_SET_POST_LIST).text, "4");
    CHECK_TEXT(row_setting(read, 0, GP_SET_ITERATIONS).text, "5000"); /* 10000 over two QPs */
    CHECK_TEXT(row_setting(read, 0, GP_SET_LINK).text, "");
    CHECK_EQUAL(read->warnings.count, 0);
}

TEST(import_perftest, finds_the_result_in_every_layout)
{
    static const struct {
        const char *text;
        double bytes, value;
    } LAYOUTS[] = {
        {"#bytes #iterations BW peak[MB/sec] BW average[MB/sec]\n64 5000 9.00 8.00\n", 64,
         8 * MIB_PER_S},
        {"#bytes #iterations BW peak[MiB/sec] BW average[MiB/sec] MsgRate[Mpps] CPU_Util[%]\n"
         "64 5000 0.00 8.00 0.131072 99.50\n",
         64, 8 * MIB_PER_S},
        {"#bytes #iterations BW peak[Gb/sec] BW average[Gb/sec] MsgRate[Mpps] BW Port1[Gb/sec] "
         "MsgRate Port1[Mpps] BW Port2[Gb/sec] MsgRate Port2[Mpps]\n"
         "1000 5000 0.00 8.00 1.000000 3.00 0.375000 5.00 0.625000\n",
         1000, 8e9},
        {"#bytes #sl #iterations BW peak[Gb/sec] BW average[Gb/sec] MsgRate[Mpps]\n"
         "1000 3 5000 9.00 8.00 1.000000\n",
         1000, 8e9},
        {"#bytes #iterations BW peak[MB/sec] BW average[MB/sec] Packets Loss\n64 5000 9.00 8.00 "
         "0\n",
         64, 8 * MIB_PER_S},
        {"#bytes #iterations t_min[usec] t_max[usec] t_typical[usec]\n2 1000 1.00 9.00 1.50\n", 2,
         1.5e-6},
        {"#bytes #iterations t_avg[usec] tps average\n2 3000000 1.50 333333.33\n", 2, 1.5e-6},
        {"| #bytes | #iterations | BW peak[Gb/sec] | BW average[Gb/sec] |\n|---|---|---|---|\n"
         "| 64 | 5000 | 9.00 | **8.00** |\n",
         64, 8e9},
        {"#bytes #iterations BW peak[Gb/sec] BW\naverage[Gb/sec] MsgRate[Mpps]\n"
         "1000 5000 9.00\n8.00 1.000000\n",
         1000, 8e9},
        {GB_HEADINGS "1000 5000 9,00 8,00 1,000000\n", 1000, 8e9},
        {GB_ROW, 65536, 97.5e9},
    };
    for (size_t i = 0; i < GP_COUNT(LAYOUTS); i++) {
        const gp_import *read = paste(LAYOUTS[i].text);
        CHECK_EQUAL(read->measurements.row_count, 1);
        CHECK_ROW(read, 0, LAYOUTS[i].bytes, LAYOUTS[i].value);
        CHECK_TEXT(row_setting(read, 0, GP_SET_BENCHMARK).text, "");
    }
    CHECK_ROW(paste(fixture("perftest-latency.txt")), 0, 2, 1.95e-6);
}

TEST(import_perftest, trusts_the_message_rate_over_a_wrong_heading)
{
    const gp_import *read =
        paste("#bytes #iterations BW peak[MB/sec] BW average[MB/sec] MsgRate[Mpps]\n" GB_ROW);
    CHECK_ROW(read, 0, 65536, 97.5e9);
    CHECK(warns(read, "--report_gbits"));
    read = paste(GB_HEADINGS "2 1000 0.00 0.00 0.100000\n");
    CHECK_ROW(read, 0, 2, 1e5);
    CHECK(read->measurements.rows[0].metric == GP_MESSAGE_RATE);
    CHECK_CONTAINS(
        paste_refusal("#bytes #iterations t_min[cycles] t_max[cycles] t_typical[cycles]\n"
                      "2 1000 3000.00 9000.00 3100.00\n"),
        "cycles");
}

TEST(import_perftest, takes_settings_from_the_command_line)
{
    const gp_import *read = paste(
        "me@a:~$ sudo ./ib_send_bw -Fbe -q4 --mtu=1024 \\\n -c UC b 2>&1 | tee -m 256\n" GB_TABLE);
    CHECK_TEXT(row_setting(read, 0, GP_SET_BENCHMARK).text, "ib_send_bw");
    CHECK_TEXT(row_setting(read, 0, GP_SET_QPS).text, "4");
    CHECK_TEXT(row_setting(read, 0, GP_SET_MTU).text, "1024");
    CHECK_TEXT(row_setting(read, 0, GP_SET_TRANSPORT).text, "uc");
    CHECK_TEXT(row_setting(read, 0, GP_SET_BIDIRECTIONAL).text, "yes");
    CHECK_TEXT(row_setting(read, 0, GP_SET_EVENTS).text, "yes");
}

TEST(import_perftest, names_no_benchmark_that_the_text_does_not)
{
    static const char *const TEXTS[] = {
        "ib_read_bw is slower than this:\n" GB_TABLE,
        "$ ib_write_lat b\n" GB_TABLE,
        "$ ib_read_bw b\n$ cat old.log\n" GB_TABLE,
        "ib_read_bw -a b\nib_send_bw -a b\n" GB_TABLE,
        "RDMA_Read BW Test\n" GB_TABLE "and another:\n" GB_TABLE,
    };
    for (size_t i = 0; i < GP_COUNT(TEXTS); i++) {
        const gp_import *read = paste(TEXTS[i]);
        CHECK_TEXT(row_setting(read, read->measurements.row_count - 1, GP_SET_BENCHMARK).text, "");
    }
}

TEST(import_perftest, flags_runs_that_say_nothing_of_the_network)
{
#define ENDS(near, far) "local address: LID " near "\nremote address: LID " far "\n"
    static const struct {
        const char *text;
        unsigned flags;
    } RUNS[] = {
        {ENDS("0x05 QPN 1", "0x05 QPN 2") GB_TABLE, GP_RUN_LOOPBACK},
        {ENDS("0000 QPN 1\nGID: 00:255:10:01", "0000 QPN 2\nGID: 00:255:10:01") GB_TABLE,
         GP_RUN_LOOPBACK},
        {ENDS("0x01 QPN 1\nGID: 00:255:10:01", "0x01 QPN 2\nGID: 00:255:10:02") GB_TABLE, 0},
        {ENDS("0000 QPN 1\nGID: 00:255:xx:xx", "0000 QPN 2\nGID: 00:255:xx:xx") GB_TABLE, 0},
        {"$ ib_write_bw localhost\n" ENDS("0x05 QPN 1", "0x06 QPN 2") GB_TABLE, 0},
        {"$ ib_write_bw -d mlx5_0 localhost\n" GB_TABLE, GP_RUN_LOOPBACK},
        {"Dual-port : OFF Device : rxe_eth0\n" GB_TABLE, GP_RUN_SOFTWARE_ROCE},
        {"$ ib_write_bw --use_cuda=0 b\n" GB_TABLE, GP_RUN_GPU_MEMORY},
        {"Send BW Test\nUse ROCm memory : OFF\n" GB_TABLE, 0},
        {GB_TABLE " Completion with error at client\n", GP_RUN_ABORTED},
        {GB_TABLE "^C[root@a ~]# \n", GP_RUN_ABORTED},
        {GB_TABLE GB_ROW "^C\n", 0},
        {GB_TABLE "--------\n^C\n", 0},
    };
    for (size_t i = 0; i < GP_COUNT(RUNS); i++)
        CHECK_THAT(row_run(paste(RUNS[i].text), 0)->flags == RUNS[i].flags, "run %zu", i);
}

TEST(import_perftest, keeps_only_the_sum_of_both_directions)
{
    const gp_import *read = paste(GB_TABLE "------\n Local results:\n------\n" GB_HEADINGS
                                           "65536 5000 49.00 48.75 0.092983\n------\n");
    CHECK_EQUAL(read->measurements.row_count, 1);
    read = paste("Send BW Multicast Test\n" GB_TABLE);
    CHECK_TEXT(gp_run_label(row_run(read, 0), "unmodelled"), "multicast");
}

TEST(import_perftest, reads_json_old_and_new)
{
    const gp_import *read = paste(fixture("perftest-old.json"));
    CHECK_ROW(read, 0, 65536, 180.25e9);
    CHECK_TEXT(row_setting(read, 0, GP_SET_BENCHMARK).text, "ib_send_bw");
    CHECK_TEXT(row_setting(read, 0, GP_SET_BIDIRECTIONAL).text, "yes");
    CHECK_TEXT(row_setting(read, 0, GP_SET_POST_LIST).text, "");
    read = paste("{\"test_info\":{\"test\":\"RDMA_Read_Latency_Test\",\"Mtu\":1024},\"results\":"
                 "{\"MsgSize\":2,\"t_typical\":2.5,\"t_avg\":2.75}}");
    CHECK_ROW(read, 0, 2, 2.5e-6);
    CHECK_TEXT(row_setting(read, 0, GP_SET_MTU).text, "1024");
    CHECK_CONTAINS(paste_refusal("MsgSize: 64,\nBW_average: 9.50,\n"), "names no unit");
}

/* 1000 bytes at 1 Mpps are 8 Gb/s. */
#define SORTED_JSON(end, mtu)                                                                      \
    "{" end "\"results\": {" end "\"BW_average\": 8.00," end "\"MsgRate\": 1.000000," end          \
    "\"MsgSize\": 1000," end "\"n_iterations\": 700" end "}," end "\"test_info\": {" end           \
    "\"Mtu\": " mtu "," end "\"Number_of_qps\": 1," end "\"test\": \"RDMA_Read_BW_Test\"" end      \
    "}" end "}\n"

TEST(import_perftest, json_keys_may_come_in_any_order)
{
    static const char *const TEXTS[] = {SORTED_JSON("\n", "1024") SORTED_JSON("\n", "2048"),
                                        SORTED_JSON("", "1024") SORTED_JSON("", "2048")};
    for (size_t i = 0; i < GP_COUNT(TEXTS); i++) {
        const gp_import *read = paste(TEXTS[i]);
        CHECK_EQUAL(read->warnings.count, 0);
        for (size_t row = 0; row < 2; row++) {
            CHECK_ROW(read, row, 1000, 8e9);
            CHECK_TEXT(row_setting(read, row, GP_SET_BENCHMARK).text, "ib_read_bw");
            CHECK_TEXT(row_setting(read, row, GP_SET_MTU).text, row ? "2048" : "1024");
            CHECK_TEXT(row_setting(read, row, GP_SET_ITERATIONS).text, "700");
        }
    }
    CHECK_EQUAL(
        gp_findings_count(&paste("{\"n_iterations\": 5}\n" GB_TABLE)->findings, GP_FAILED_RUN), 0);
}

TEST(import_perftest, a_peak_that_is_no_number_loses_no_row)
{
    const gp_import *read = paste(GB_HEADINGS " 1000 5000 inf 8.00 1.000000\n"
                                              " 2000 5000 -nan 16.00 1.000000\n"
                                              " 4000 5000 32.00 #VALUE! 1.000000\n-----\n");
    CHECK_EQUAL(read->measurements.row_count, 2);
    CHECK_ROW(read, 0, 1000, 8e9);
    CHECK_ROW(read, 1, 2000, 16e9);
    CHECK_CONTAINS(read->warnings.text[0], ":4: the row's result is no number");
}

#define JSON_RUN(fields)                                                                           \
    "{\n\"test_info\": {\n\"test\": \"Send_Latency_Test\",\n" fields "\"Mtu\": 1024\n},\n"         \
    "\"results\": {\n\"MsgSize\": 2,\n\"t_typical\": 5.2\n}\n}\n"

TEST(import_perftest, json_tells_of_events_and_of_gpu_memory)
{
    const gp_import *read = paste(JSON_RUN("\"Test with events\": \"Using_mlx5_0_comp0\",\n"));
    CHECK_TEXT(row_setting(read, 0, GP_SET_EVENTS).text, "yes");
    CHECK_EQUAL(row_run(read, 0)->flags, 0);
    read = paste(JSON_RUN("\"cuda_device\": 0,\n\"Use_ROCm_memory\": \"OFF\",\n"));
    CHECK_TEXT(row_setting(read, 0, GP_SET_EVENTS).text, "");
    CHECK_EQUAL(row_run(read, 0)->flags, GP_RUN_GPU_MEMORY);
}

TEST(import_perftest, the_header_tells_of_events_rdma_cm_and_immediate_data)
{
    const gp_import *read = paste("RDMA_Write_imm BW Test\n Test with events. Using mlx5_0_comp0\n"
                                  " rdma_cm QPs\t : OFF\n Data ex. method : rdma_cm\n" GB_TABLE);
    CHECK_TEXT(row_setting(read, 0, GP_SET_BENCHMARK).text, "ib_write_bw");
    CHECK_TEXT(row_setting(read, 0, GP_SET_EVENTS).text, "yes");
    CHECK_TEXT(gp_run_label(row_run(read, 0), "rdma-cm"), "no");
    CHECK_CONTAINS(read->warnings.text[0], ":1: the run carries immediate data");
    read = paste(JSON_RUN("\"rdma_cm_QPs\": \"ON\",\n"));
    CHECK_TEXT(gp_run_label(row_run(read, 0), "rdma-cm"), "yes");
    CHECK_TEXT(gp_run_label(row_run(paste(GB_TABLE), 0), "rdma-cm"), "");
}

#define CLOCK_FAILS "Correlation coefficient r^2: 0.743422 < 0.9\n"
#define ONE_WAY "RDMA_Write BW Test\n"
#define TWO_WAY "RDMA_Write Bidirectional BW Test\n"
#define ZERO_ROW " 131072 5000 0.00 0.00 0.000000\n"
#define HALF_ROW " 32768 5000 49.00 48.75 0.185966\n"
#define RULE "-----\n"

/* Each text has one true row. The complaint goes to standard error, so a pipe puts it before the
 * buffered header, and a script may put it after the table. */
TEST(import_perftest, only_the_rows_whose_clock_was_not_calibrated_are_left_out)
{
    static const struct {
        const char *text;
        size_t failed_runs;
    } CASES[] = {
        {GB_TABLE CLOCK_FAILS ZERO_ROW RULE, 0},
        {CLOCK_FAILS ONE_WAY GB_TABLE ZERO_ROW RULE, 0},
        {GB_TABLE ZERO_ROW RULE CLOCK_FAILS, 0},
        {TWO_WAY GB_HEADINGS CLOCK_FAILS HALF_ROW GB_ROW RULE, 0},
        {CLOCK_FAILS TWO_WAY GB_HEADINGS HALF_ROW RULE TWO_WAY GB_TABLE, 1},
        {TWO_WAY GB_TABLE RULE CLOCK_FAILS TWO_WAY GB_HEADINGS HALF_ROW RULE, 1},
        {ONE_WAY GB_TABLE RULE TWO_WAY GB_HEADINGS HALF_ROW RULE CLOCK_FAILS, 1},
        {ONE_WAY GB_HEADINGS ZERO_ROW RULE CLOCK_FAILS TWO_WAY GB_TABLE, 1},
        {TWO_WAY GB_HEADINGS CLOCK_FAILS "Can't produce a report\n" TWO_WAY GB_TABLE, 1},
    };
    for (size_t i = 0; i < GP_COUNT(CASES); i++) {
        const gp_import *read = paste(CASES[i].text);
        CHECK_EQUAL(read->measurements.row_count, 1);
        CHECK_ROW(read, 0, 65536, 97.5e9);
        CHECK_EQUAL(read->warnings.count, 1);
        CHECK_CONTAINS(read->warnings.text[0], "could not calibrate its clock");
        CHECK_EQUAL(gp_findings_count(&read->findings, GP_FAILED_RUN), CASES[i].failed_runs);
    }
    CHECK_EQUAL(gp_findings_count(&paste(GB_TABLE ZERO_ROW RULE)->findings, GP_FAILED_RUN), 1);
}

TEST(import_perftest, a_latency_whose_clock_was_not_calibrated_is_infinite)
{
    const gp_import *read =
        paste(CLOCK_FAILS " #bytes #iterations t_min[usec] t_max[usec] t_typical[usec]\n"
                          " 2 1000 1.00 2.00 1.50\n 4 1000 inf inf inf\n" RULE);
    CHECK_EQUAL(read->measurements.row_count, 1);
    CHECK_ROW(read, 0, 2, 1.5e-6);
    CHECK_EQUAL(gp_findings_count(&read->findings, GP_FAILED_RUN), 0);
}
