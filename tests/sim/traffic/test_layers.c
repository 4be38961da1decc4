/* Latency, and the layers above verbs, against sums made by hand. */
#include "sim/study/predict/credit_timeline.h"
#include "tests/sim/systems.h"

/* Round figures, and a link and slot so fast that small packets take only nanoseconds. */
#define ROUND_NODES                                                                                \
    IDEAL_NODES "link=XDR fec=none switches=0 cable=0m hca-latency=1us memory-latency=10us "       \
                "post-cost=3us poll-cost=2us mmio-cost=0 mpi-cost=4us hca-blueflame=always "

static double latency_us(const char *flags)
{
    return test_outcome(gp_text_of(ROUND_NODES "%s", flags).text).value[GP_LATENCY] * 1e6;
}

TEST(layers, a_small_message_crosses_each_part_once)
{
    /* Post 3, doorbell 5, two adapters 2, memory write 5, poll 2. */
    CHECK_NEAR(latency_us("benchmark=ib_write_lat"), 17, 0.002);
    CHECK_NEAR(latency_us("benchmark=ib_send_lat"), 17, 0.002);
    /* Without inlining the payload is read; without BlueFlame, the work request too. */
    CHECK_NEAR(latency_us("benchmark=ib_write_lat inline=0"), 27, 0.002);
    CHECK_NEAR(latency_us("benchmark=ib_write_lat inline=0 hca-blueflame=inline"), 37, 0.002);
    CHECK_NEAR(latency_us("benchmark=qperf:rc_lat inline=0 wakeup-latency=20us"), 47, 0.002);
    /* A read crosses four adapters and waits for the far memory. */
    CHECK_NEAR(latency_us("benchmark=ib_read_lat"), 29, 0.002);
    /* This tool prints the round trip. */
    CHECK_NEAR(latency_us("benchmark=ibv_rc_pingpong size=1 inline=0"), 54, 0.002);
}

TEST(layers, cables_and_switches_add_their_delay)
{
    CHECK_NEAR(latency_us("benchmark=ib_write_lat cable=10km"), 17 + 50, 0.002);
    /* No catalogue cable is 10 km of copper, so this is a line with a rate of its own. */
    CHECK_NEAR(latency_us("benchmark=ib_write_lat cable=10km medium=copper link-rate=800Gb/s"),
               17 + 45, 0.002);
    CHECK_NEAR(latency_us("benchmark=ib_read_lat cable=10km"), 29 + 100, 0.002);
    CHECK_NEAR(latency_us("benchmark=ib_write_lat switches=3 switch-latency=2us"), 17 + 6, 0.002);
}

TEST(layers, switches_cut_through)
{
    /* 4140 bytes take 16.56 µs at 2 Gb/s, once, however many switches they pass. */
    CHECK_NEAR(
        latency_us("benchmark=ib_write_lat link=1xSDR size=4096 switches=5 switch-latency=0"),
        27 + 16.56, 0.005);
}

TEST(layers, a_huge_message_takes_its_time_on_the_wire)
{
    /* 2^19 packets of 4124 bytes at 100 Gb/s. */
    CHECK_NEAR(latency_us("benchmark=ib_write_lat link=EDR size=2GiB"), 172973 + 27, 0.001);
}

TEST(layers, mpi_copies_small_messages_and_reads_large_ones)
{
    /* The library at each end, and 1000 bytes copied twice at 1 GB/s. It posts in 1.6 µs, not 3. */
    CHECK_NEAR(latency_us("benchmark=osu_latency size=1000 copy-rate=1GB/s"), 25.6 + 8 + 2, 0.003);
    /* The announcement 17, the library 8, the read 29, and posting the word that it is done 3. */
    CHECK_NEAR(latency_us("benchmark=osu_latency size=1000 eager-limit=500 "
                          "hca-mpi-post-share=100%"),
               57, 0.003);
    CHECK_NEAR(test_gbps(IDEAL_NODES "link=EDR benchmark=osu_bw"), 99.32, 0.002);
    CHECK_NEAR(test_gbps(IDEAL_NODES "link=SDR benchmark=osu_bibw"), 2 * 8.0 * 4096 / 4132, 0.003);
}

TEST(layers, several_ping_pongs_fill_both_directions)
{
    const char *common = IDEAL_NODES "link=SDR benchmark=ibv_srq_pingpong size=64K mtu=4096";
    CHECK_NEAR(test_gbps(gp_text_of("%s qps=1", common).text), 7.946, 0.04);
    CHECK_NEAR(test_gbps(common), 2 * 7.93, 0.01);
}

TEST(layers, tcp_is_bound_by_the_receiving_core)
{
    const char *common = IDEAL_NODES "link=EDR benchmark=netperf ip-packet-cost=10us "
                                     "ip-copy-rate=1GB/s poll-cost=0 mmio-cost=0 post-cost=1ns";
    const gp_outcome datagram = test_outcome(gp_text_of("%s ipoib=datagram", common).text);
    CHECK_NEAR(datagram.value[GP_GOODPUT], 1992 * 8 / 11.992e-6, 0.002);
    CHECK(datagram.cause.limit == GP_LIMIT_CORE && datagram.cause.end == GP_PEER);
    CHECK_NEAR(test_gbps(gp_text_of("%s ipoib=connected", common).text), 65468 * 8 / 75.468e3,
               0.002);
    /* On a slow link the headers show: TCP and IP 52, IPoIB 4, DETH 8, and 28. */
    CHECK_NEAR(test_gbps(gp_text_of("%s link-rate=100Mb/s", common).text), 0.1 * 1992 / 2084,
               0.002);
}

TEST(layers, small_tcp_writes_are_bound_by_the_sending_core)
{
    const gp_outcome small = test_outcome(
        IDEAL_NODES "link=EDR benchmark=netperf size=100 ip-write-cost=1us copy-rate=1GB/s "
                    "poll-cost=0 mmio-cost=0 post-cost=1ns");
    CHECK_NEAR(small.value[GP_GOODPUT], 100 * 8 / 1.1e-6, 0.005);
    CHECK(small.cause.limit == GP_LIMIT_CORE && small.cause.end == GP_NEAR);
}

TEST(layers, an_onload_adapter_pays_on_a_core_for_both_directions)
{
    const gp_outcome both = test_outcome(IDEAL_NODES "link=EDR hca-onload-cost=2us bidirectional");
    CHECK_NEAR(both.value[GP_GOODPUT], 4096 * 8 / 2e-6, 0.003);
    CHECK_EQUAL(both.cause.limit, GP_LIMIT_ONLOAD);
}

TEST(layers, verbs_on_an_onload_adapter_take_an_interrupt_and_mpi_does_not)
{
    /* The driver 5 at each end, and half of a wake-up of 8. */
    CHECK_NEAR(latency_us("benchmark=ib_send_lat hca-onload-cost=5us wakeup-latency=8us"),
               17 + 10 + 4, 0.002);
    /* A direct post saves 1.4, and the library takes 4 at each end. */
    CHECK_NEAR(latency_us("benchmark=osu_latency hca-onload-cost=5us wakeup-latency=8us"),
               17 - 1.4 + 8, 0.002);
}

TEST(layers, the_timeline_shows_three_packets_and_a_wait)
{
    const gp_system system = test_system(
        IDEAL_NODES
        "link=QDR switch=infiniscale-iv vls=8 cable=5m,5m,200m,5m mtu=2048 credit-delay=0");
    gp_timeline timeline;
    gp_error error;
    REQUIRE_OK(gp_timeline_record(&system, &timeline, &error));
    REQUIRE(timeline.count > 5);
    CHECK_EQUAL(timeline.steps[2].credit_bytes, (125 - 3 * 33) * 64);
    CHECK_EQUAL(timeline.steps[3].sending_s, 0);
    CHECK_NEAR(timeline.steps[3].time_s, 2.625e-6, 0.002);
    CHECK_NEAR(timeline.steps[4].sending_s, 519e-9, 0.002);
}
