#include <string.h>

#include "tests/calibrate/import/pastes.h"

#define PORT                                                                                       \
    "hca_id: a\nactive_mtu: 4096 (5)\nlink_layer: IB\nactive_width: 4X\nactive_speed: 25.0 Gbps\n"
#define ROW "65536 5000 98.00 97.50 0.185966\n"

static gp_import applied(const char *text, const gp_settings *given)
{
    gp_error error;
    gp_import import;
    REQUIRE_OK(
        gp_import_memory("paste", text, strlen(text), &(gp_import_options){0}, &import, &error));
    gp_import_apply(&import, given);
    return import;
}

TEST(import_apply, lays_settings_by_precedence)
{
    gp_settings given = test_settings("qps=8");
    gp_settings_put(&given, GP_SET_TX_DEPTH, 16, GP_FROM_FILE);
    gp_settings_put(&given, GP_SET_VLS, 2, GP_FROM_FILE);
    gp_import import =
        applied(PORT "Send BW Test\nNumber of qps : 2\nTX depth : 64\nMtu : 1024[B]\n" ROW, &given);
    CHECK_TEXT(row_setting(&import, 0, GP_SET_QPS).text, "8");
    CHECK_TEXT(row_setting(&import, 0, GP_SET_TX_DEPTH).text, "64");
    CHECK_TEXT(row_setting(&import, 0, GP_SET_VLS).text, "2");
    CHECK_TEXT(row_setting(&import, 0, GP_SET_MTU).text, "1024");
    CHECK_TEXT(row_setting(&import, 0, GP_SET_LINK).text, "4xEDR");
    CHECK(warns(&import, "--qps 8 replaces the 2"));
    gp_import_free(&import);
}

TEST(import_apply, fills_only_the_benchmarks_and_sizes_that_are_missing)
{
    const gp_settings given = test_settings("benchmark=ib_read_bw size=1024");
    gp_import import = applied(PORT ROW "rc_bw:\nbw = 9 GB/sec\n", &given);
    CHECK_TEXT(row_setting(&import, 0, GP_SET_BENCHMARK).text, "ib_read_bw");
    CHECK_TEXT(row_setting(&import, 1, GP_SET_BENCHMARK).text, "qperf:rc_bw");
    CHECK_ROW(&import, 0, 65536, 97.5e9);
    CHECK_ROW(&import, 1, 1024, 72e9);
    /* perftest uses the port's MTU, and qperf its own 2048. */
    CHECK_TEXT(row_setting(&import, 0, GP_SET_MTU).text, "4096");
    CHECK_TEXT(row_setting(&import, 1, GP_SET_MTU).text, "");
    gp_import_free(&import);
}

TEST(import_apply, gives_a_roce_run_no_infiniband_link)
{
    gp_import import = applied(PORT "Send BW Test\nLink type : Ethernet\n" ROW, &(gp_settings){0});
    CHECK_TEXT(row_setting(&import, 0, GP_SET_LINK).text, "");
    CHECK(warns(&import, "over Ethernet"));
    gp_import_free(&import);
}
