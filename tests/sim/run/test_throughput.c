/* Rates and times that follow from the specifications by hand. */
#include "tests/sim/systems.h"

static void check_bound_by(const char *flags, gp_limit limit, double gbps, double share)
{
    const gp_outcome outcome = test_outcome(flags);
    CHECK_NEAR(outcome.value[GP_GOODPUT] / 1e9, gbps, share);
    CHECK_THAT(outcome.cause.limit == limit, "blamed %d: %s", outcome.cause.limit, flags);
}

TEST(throughput, wire_ceilings)
{
    check_bound_by(IDEAL_NODES "link=DDR mtu=2048", GP_LIMIT_WIRE, 15.78, 0.002);
    check_bound_by(IDEAL_NODES "link=QDR mtu=2048", GP_LIMIT_WIRE, 31.56, 0.002);
    check_bound_by(IDEAL_NODES "link=FDR mtu=2048", GP_LIMIT_WIRE, 53.80, 0.002);
    check_bound_by(IDEAL_NODES "link=EDR mtu=4096", GP_LIMIT_WIRE, 99.30, 0.002);
    check_bound_by(IDEAL_NODES "link=HDR mtu=4096", GP_LIMIT_WIRE, 198.59, 0.002);
    check_bound_by(IDEAL_NODES "link=NDR mtu=4096", GP_LIMIT_WIRE, 397.19, 0.002);
    check_bound_by(IDEAL_NODES "link=100GbE", GP_LIMIT_WIRE, 92.56, 0.002);
    check_bound_by(IDEAL_NODES "link=100GbE mtu=4096", GP_LIMIT_WIRE, 98.01, 0.002);
    /* 100 × 65536 / (64 × (1024 + 94) + 16) */
    check_bound_by(IDEAL_NODES "link=100GbE roce=v1", GP_LIMIT_WIRE, 91.57, 0.002);
    /* RS(271,257) leaves 97.42 of 100. */
    check_bound_by(IDEAL_NODES "link=EDR fec=rs271", GP_LIMIT_WIRE, 99.30 * 0.9742, 0.002);
}

TEST(throughput, each_links_own_default_hardware_reaches_its_ceiling)
{
    CHECK_NEAR(test_gbps("link=DDR mtu=2048 link-overhead=0"), 15.78, 0.002);
    CHECK_NEAR(test_gbps("link=FDR mtu=2048 link-overhead=0"), 53.80, 0.002);
    CHECK_NEAR(test_gbps("link=EDR link-overhead=0"), 99.30, 0.002);
    CHECK_NEAR(test_gbps("link=HDR link-overhead=0"), 198.59, 0.002);
    CHECK_NEAR(test_gbps("link=NDR link-overhead=0"), 397.19, 0.002);
    CHECK_NEAR(test_gbps("link=100GbE mtu=4096"), 98.01, 0.002);
}

TEST(throughput, small_packets_pay_for_padding_and_headers)
{
    /* One byte, padded to 4, with a RETH and 28: 48 bytes at 2 Gb/s. */
    check_bound_by(IDEAL_NODES "link=1xSDR size=1 post-list=32 transport=uc", GP_LIMIT_WIRE,
                   2.0 / 48, 0.003);
    /* A datagram has a DETH: 1024 + 8 + 28. */
    check_bound_by(IDEAL_NODES
                   "link=SDR benchmark=ib_send_bw transport=ud size=1024 iterations=1e6",
                   GP_LIMIT_WIRE, 8.0 * 1024 / 1060, 0.002);
}

TEST(throughput, both_directions_pay_for_acknowledgements_and_credit_updates)
{
    /* Beside each 1024 + 44 bytes of data go a credit update of 8 and an ACK of 32, or half of one
     * when two are merged. */
    const double bytes =
        2 * 8.0 * 1024 / test_gbps(IDEAL_NODES "link=SDR size=1024 bidirectional iterations=1e6");
    CHECK_THAT(bytes > 1068 + 8 + 15 && bytes < 1068 + 8 + 33, "%.1f bytes a message", bytes);
    /* Without ACKs only the update is left. */
    check_bound_by(IDEAL_NODES "link=SDR size=1024 bidirectional transport=uc", GP_LIMIT_WIRE,
                   2 * 8.0 * 1024 / (1068 + 8), 0.002);
}

TEST(throughput, a_static_rate_holds_each_queue_pair)
{
    check_bound_by(IDEAL_NODES "link=EDR mtu=2048 rate-limit=4xSDR", GP_LIMIT_STATIC_RATE,
                   15.78 / 2, 0.002);
    check_bound_by(IDEAL_NODES "link=EDR mtu=2048 rate-limit=4xSDR qps=4", GP_LIMIT_STATIC_RATE,
                   15.78 * 2, 0.002);
}

TEST(throughput, each_end_has_its_own_slot)
{
    const char *common = IDEAL_NODES "link=NDR size=1M tlp-gap=0 mps=128 completion-size=64";
    /* Gen1 x8 is 16 Gb/s less 4 symbols in 1538. Completions: 64 + 20 bytes, and 4 a request. */
    check_bound_by(gp_text_of("%s pcie=gen1x8 peer-pcie=gen6x16", common).text,
                   GP_LIMIT_SOURCE_PCIE, 15.958 * 512 / (8 * 84 + 4), 0.002);
    /* Writes: 128 + 24 bytes. */
    check_bound_by(gp_text_of("%s peer-pcie=gen1x8", common).text, GP_LIMIT_SINK_PCIE,
                   15.958 * 128 / 152, 0.002);
    /* A read's data goes the other way, so the peer's slot returns completions. */
    check_bound_by(gp_text_of("%s peer-pcie=gen1x8 benchmark=ib_read_bw", common).text,
                   GP_LIMIT_SOURCE_PCIE, 15.958 * 512 / (8 * 84 + 4), 0.002);
}

TEST(throughput, few_tags_limit_reads_from_memory)
{
    /* Four reads of 128 bytes each microsecond. */
    check_bound_by(IDEAL_NODES "link=EDR size=1M hca-tags=4 mrrs=128 memory-latency=1us",
                   GP_LIMIT_READ_TAGS, 4 * 128 * 8 / 1e3, 0.005);
}

TEST(throughput, credits_allow_one_buffer_for_each_round_trip)
{
    /* 1000 blocks in 8 lanes hold 3 packets of 33 blocks. The loop is 2 µs of cable, 519 ns for
     * the packet to leave, 100 ns of switch and 2 ns of update. */
    const char *sites =
        IDEAL_NODES "link=QDR switch=infiniscale-iv cable=5m,5m,200m,5m mtu=2048 credit-delay=0";
    check_bound_by(gp_text_of("%s vls=8", sites).text, GP_LIMIT_CREDITS, 3 * 2048 * 8 / 2621.0,
                   0.002);
    CHECK_EQUAL(test_outcome(gp_text_of("%s vls=8", sites).text).cause.hop, 2);
    check_bound_by(gp_text_of("%s vls=1", sites).text, GP_LIMIT_WIRE, 31.56, 0.002);
    /* However large the buffer, 2048 blocks are 31 packets in each 100 µs. */
    const char *far = IDEAL_NODES "link=EDR switches=2 cable=10km buffer=64MiB vls=1";
    check_bound_by(far, GP_LIMIT_CREDITS, 31 * 4096 * 8 / 100.45e3, 0.002);
    check_bound_by(gp_text_of("%s credit-limit=1e6", far).text, GP_LIMIT_WIRE, 99.30, 0.005);
}

TEST(throughput, a_late_resume_starves_a_slow_receiver)
{
    const char *common =
        IDEAL_NODES "link=100GbE mtu=4096 switches=0 peer-pcie=gen3x8 tlp-gap=0 size=1M";
    const double slot_gbps = 62.85 * 512 / 536;
    check_bound_by(common, GP_LIMIT_SINK_PCIE, slot_gbps, 0.003);
    /* At 10 km the 64 KiB below the threshold last 9 µs of the 100 µs that a resume takes. What
     * the headroom caught, (98 - 60) Gb/s for 100 µs, takes 63 µs more; so data flows for about
     * 14 + 100 µs in each 14 + 100 + 63 + 100. */
    check_bound_by(gp_text_of("%s cable=10km buffer=64KiB pfc-headroom=2MiB", common).text,
                   GP_LIMIT_CREDITS, 98.0 * 114 / 277, 0.05);
}

TEST(throughput, windows_allow_their_depth_for_each_round_trip)
{
    const char *far = IDEAL_NODES "link=NDR switch=extender cable=1000km iterations=1e9";
    check_bound_by(far, GP_LIMIT_WINDOW, 128 * 65536 * 8 / 1e7, 0.002);
    check_bound_by(gp_text_of("%s qps=3 tx-depth=10", far).text, GP_LIMIT_WINDOW,
                   30 * 65536 * 8 / 1e7, 0.002);
    check_bound_by(gp_text_of("%s benchmark=ib_read_bw outstanding-reads=4", far).text,
                   GP_LIMIT_WINDOW, 4 * 65536 * 8 / 1e7, 0.002);
    /* Only each 100th message is signalled, so 28 of the 128 places stay unused. */
    check_bound_by(gp_text_of("%s size=4096", far).text, GP_LIMIT_WINDOW, 100 * 4096 * 8 / 1e7,
                   0.005);
    /* Nothing acknowledges an unreliable write. */
    check_bound_by(gp_text_of("%s transport=uc", far).text, GP_LIMIT_WIRE, 397.19, 0.002);
    /* 2 GiB take 43.25 ms, and then the sender waits 10 ms. */
    CHECK_NEAR(test_gbps(gp_text_of("%s size=2GiB tx-depth=1", far).text), 397.28 * 43.24 / 53.25,
               0.002);
}

TEST(throughput, a_short_run_averages_in_its_round_trip)
{
    /* 100 MiB take 8.446 ms at 99.32 Gb/s, and the last acknowledgement 1 ms more. */
    CHECK_NEAR(test_gbps(IDEAL_NODES "link=EDR switch=extender cable=100km size=1M iterations=100"),
               99.32 * 8.446 / 9.451, 0.002);
}

static double mpps(const char *flags, gp_limit limit)
{
    const gp_outcome outcome = test_outcome(
        gp_text_of(
            IDEAL_NODES
            "link=NDR size=8 iterations=1e9 post-cost=200ns poll-cost=100ns mmio-cost=20ns %s",
            flags)
            .text);
    CHECK_THAT(outcome.cause.limit == limit, "blamed %d: %s", outcome.cause.limit, flags);
    return outcome.value[GP_MESSAGE_RATE] / 1e6;
}

TEST(throughput, small_messages_are_bound_by_the_core_or_the_adapter)
{
    CHECK_NEAR(mpps("hca-qp-rate=100Mpps", GP_LIMIT_CORE), 1000.0 / 201, 0.002);
    CHECK_NEAR(mpps("hca-qp-rate=100Mpps cq-mod=1", GP_LIMIT_CORE), 1000.0 / 300, 0.002);
    /* A list of ten costs one call, nine more lines and one completion. */
    CHECK_NEAR(mpps("hca-qp-rate=100Mpps post-list=10 tx-depth=500", GP_LIMIT_CORE), 10000.0 / 480,
               0.002);
    CHECK_NEAR(mpps("hca-qp-rate=1Mpps", GP_LIMIT_MESSAGE_RATE), 1, 0.002);
    CHECK_NEAR(mpps("hca-qp-rate=1Mpps qps=3", GP_LIMIT_MESSAGE_RATE), 3, 0.002);
    CHECK_NEAR(mpps("hca-message-rate=2Mpps qps=3", GP_LIMIT_MESSAGE_RATE), 2, 0.002);
    CHECK_NEAR(mpps("benchmark=ib_atomic_bw hca-atomic-rate=1.5Mpps", GP_LIMIT_MESSAGE_RATE), 1.5,
               0.002);
}

TEST(throughput, one_queue_pair_reads_no_faster_than_the_slower_adapter_allows)
{
#define READS IDEAL_NODES "link=NDR benchmark=ib_read_bw size=1MiB "
    check_bound_by(READS "hca-qp-read-rate=100Gb/s", GP_LIMIT_QP_READS, 100, 0.005);
    check_bound_by(READS "peer-hca-qp-read-rate=100Gb/s", GP_LIMIT_QP_READS, 100, 0.005);
    check_bound_by(READS "hca-qp-read-rate=100Gb/s qps=3", GP_LIMIT_QP_READS, 300, 0.005);
    /* 400 × 4096 / (4096 + 28), less a credit update now and then. */
    check_bound_by(READS "hca-qp-read-rate=100Gb/s qps=8", GP_LIMIT_WIRE, 397.2, 0.005);
    CHECK_NEAR(test_gbps(IDEAL_NODES "link=NDR hca-qp-read-rate=100Gb/s"), 397.2, 0.005);
    CHECK(test_gbps(IDEAL_NODES "link=NDR benchmark=osu_bw hca-qp-read-rate=100Gb/s") > 380);
}
