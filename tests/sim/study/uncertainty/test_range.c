/* Ranges: how errors and doubts become their two ends, and what they may never pass. */
#include <math.h>

#include "sim/present/text/evidence.h"
#include "sim/study/predict/predict.h"
#include "sim/study/uncertainty/input_sensitivity.h"
#include "sim/study/uncertainty/range.h"
#include "tests/sim/systems.h"

/* Nothing that matters is assumed, and the link alone binds. */
#define KNOWN_EDR IDEAL_NODES "pcie=gen5x16 link=EDR switches=1 mtu=4096 size=1MiB "

static const char ROUND_ERRORS[] = "format = 1\n[measured over predicted]\n"
                                   "link = 90% 102%\nslot = 80% 105%\nknee = 70% 110%\n"
                                   "adapter = 60% 140%\ncore = 50% 200%\nlatency = 75% 150%\n"
                                   "ipoib = 40% 250%\nroot-complex = 55% 180%\n"
                                   "collective = 65% 110%\ncollective-small = 30% 160%\n"
                                   "[large]\nheld-out = 2% 10% 90% 20%\nEDR = 3\nQDR = 5\n";

static gp_prediction predict(const char *flags)
{
    const gp_settings given = test_settings("%s", flags);
    gp_prediction prediction;
    gp_error error;
    REQUIRE_OK(gp_predict(&(gp_parameter_sources){test_catalogue(), NULL, NULL}, &given, 0,
                          &prediction, &error));
    return prediction;
}

static gp_prediction with_round_errors(const char *flags)
{
    const gp_settings given = test_settings("%s", flags);
    gp_prediction prediction = predict(flags);
    gp_range_table table;
    gp_error error;
    REQUIRE_OK(gp_range_table_parse("errors", ROUND_ERRORS, &table, &error));
    gp_range_assess_from(&table, &(gp_parameter_sources){test_catalogue(), NULL, NULL}, &given,
                         &prediction);
    return prediction;
}

static gp_factors factors_of(const char *flags, gp_metric metric)
{
    const gp_estimate estimate = with_round_errors(flags).estimate[metric];
    return (gp_factors){estimate.low / estimate.value, estimate.high / estimate.value};
}

TEST(range, each_kind_of_prediction_takes_its_own_errors)
{
    CHECK_NEAR(factors_of(KNOWN_EDR, GP_GOODPUT).low, 0.9, 0.001);
    CHECK_NEAR(factors_of(KNOWN_EDR "pcie=gen3x4", GP_GOODPUT).low, 0.8, 0.001);
    CHECK_NEAR(factors_of(KNOWN_EDR "bidirectional", GP_GOODPUT).low, 0.9, 0.001);
    CHECK_NEAR(factors_of(KNOWN_EDR "hca-bandwidth=50Gb/s", GP_GOODPUT).low, 0.6, 0.001);
    CHECK_NEAR(factors_of(KNOWN_EDR "benchmark=osu_bw", GP_GOODPUT).low, 0.9, 0.001);
    CHECK_NEAR(factors_of(KNOWN_EDR "size=32KiB", GP_GOODPUT).low, 0.7, 0.001);
    const gp_factors core = factors_of(KNOWN_EDR "size=2 post-cost=10us", GP_MESSAGE_RATE);
    CHECK_NEAR(core.low, 0.5, 0.001);
    CHECK_NEAR(core.high, 2, 0.001);
}

TEST(range, a_collective_takes_the_errors_of_its_size_or_of_what_copies)
{
    const char *const runs[] = {"benchmark=all_gather_perf", "benchmark=all_gather_perf size=1MiB",
                                "benchmark=sendrecv_perf"};
    const double lows[] = {0.65, 0.3, 0.5};
    for (size_t i = 0; i < GP_COUNT(runs); i++) {
        const gp_text flags = gp_text_of("gpu=h100 link=EDR %s", runs[i]);
        CHECK_NEAR(
            factors_of(gp_text_of("%s gpu-peer-channel-rate=2GB/s", flags.text).text, GP_GOODPUT)
                .low,
            lows[i], 0.02);
    }
}

TEST(range, a_core_close_behind_the_link_lowers_the_bottom)
{
    /* 4140 bytes take 331.2 ns, so a core at 276 ns has 1.2 times the link's rate, and at the
     * bottom of its own range 0.6 times. */
    const char *flags = KNOWN_EDR "size=4096 post-cost=276ns poll-cost=0 hca-qp-rate=100Mpps";
    CHECK_NEAR(factors_of(flags, GP_GOODPUT).low, 0.6, 0.003);
}

TEST(range, an_old_mpi_library_may_register_each_message)
{
    /* At 1 us a page, 8 Gb/s takes 1.244 times as long: exp(-hypot(ln 0.9, ln 1.244)) = 0.785. */
#define SLOW_LINK KNOWN_EDR "link-rate=8Gb/s benchmark=osu_bw "
    CHECK_NEAR(factors_of(SLOW_LINK "pcie=gen1x16", GP_GOODPUT).low, 0.785, 0.005);
    CHECK_NEAR(factors_of(SLOW_LINK "pcie=gen2x16", GP_GOODPUT).low, 0.9, 0.005);
}

TEST(range, a_latency_is_as_sure_as_its_largest_part)
{
    const gp_factors small = factors_of(KNOWN_EDR "benchmark=ib_write_lat size=2", GP_LATENCY);
    CHECK_NEAR(small.low, 0.75, 0.01);
    CHECK_NEAR(small.high, 1.5, 0.01);
    CHECK_NEAR(factors_of(KNOWN_EDR "benchmark=ib_write_lat size=1GiB", GP_LATENCY).high, 1 / 0.9,
               0.001);
    /* 1000 km take 5 ms, and light is no faster than that. */
    const gp_estimate far =
        with_round_errors(KNOWN_EDR "benchmark=ib_write_lat size=2 cable=1000km")
            .estimate[GP_LATENCY];
    CHECK_NEAR(far.low, 5e-3, 0.001);
    CHECK_NEAR(far.high, 5.25e-3, 0.001);
}

TEST(range, the_time_of_several_ping_pongs_mirrors_their_rate)
{
    const gp_prediction several = predict("benchmark=ibv_srq_pingpong link=EDR");
    const gp_estimate *rate = &several.estimate[GP_GOODPUT], *time = &several.estimate[GP_LATENCY];
    /* An iteration is two messages of 4096 bytes. */
    CHECK_NEAR(time->high * rate->low, 2 * 4096 * 8, 0.003);
    CHECK_NEAR(time->low * rate->high, 2 * 4096 * 8, 0.003);
}

TEST(range, the_top_stops_at_what_the_specifications_allow)
{
    /* 100 Gb/s × 2^20 / (256 × 4124 + 16). */
    CHECK_NEAR(predict(KNOWN_EDR).estimate[GP_GOODPUT].high, 99.32e9, 0.0002);
    /* Without retransmission FDR reaches its wire ceiling. */
    CHECK_NEAR(predict("link=FDR mtu=2048").estimate[GP_GOODPUT].high, 53.80e9, 0.0002);
    /* This chipset returns 64 bytes behind 20 of overhead, on 15.96 Gb/s. Another may return 128.
     */
    CHECK_NEAR(predict("link=DDR pcie=gen1x8 host=intel-5000").bounds.ceiling_bps,
               15.958e9 * 64 / 84, 0.001);
    CHECK_NEAR(predict("link=DDR pcie=gen1x8").bounds.ceiling_bps, 15.958e9 * 128 / 148, 0.001);
}

TEST(range, an_assumed_input_widens_it_and_a_given_one_does_not)
{
    /* Real QDR nodes give 3.39 GB/s in gen2 slots, and 31.5 Gb/s in gen3. */
    const gp_prediction open = predict("link=QDR");
    CHECK(open.estimate[GP_GOODPUT].low < 3.39e9 * 8 && open.estimate[GP_GOODPUT].high > 31.5e9);
    REQUIRE(open.warnings.count == 1);
    const gp_prediction known = predict("link=QDR pcie=gen3x8");
    CHECK(known.estimate[GP_GOODPUT].low > 3.39e9 * 8);
    CHECK_EQUAL(known.warnings.count, 0);
    /* The wire ceilings of RoCE with and without jumbo frames. */
    CHECK_NEAR(predict("link=100GbE").estimate[GP_GOODPUT].high, 98.01e9, 0.001);
    CHECK_NEAR(predict("link=100GbE mtu=1024").estimate[GP_GOODPUT].high, 92.56e9, 0.001);
}

TEST(range, an_extender_leaves_no_doubt_about_the_long_hops_buffer)
{
    const gp_prediction extended = predict("link=QDR pcie=gen3x8 switch=extender cable=1km");
    CHECK(extended.estimate[GP_GOODPUT].low > 0.65 * extended.estimate[GP_GOODPUT].value);
    CHECK_EQUAL(extended.warnings.count, 0);
}

TEST(range, independent_doubts_add_in_quadrature)
{
    const gp_factors both =
        gp_factors_combine((gp_factors){exp(-0.3), exp(0.05)}, (gp_factors){exp(-0.4), exp(0.12)});
    CHECK_NEAR(both.low, exp(-0.5), 1e-9);
    CHECK_NEAR(both.high, exp(0.13), 1e-9);
}

TEST(range, evidence_counts_runs_or_says_extrapolated)
{
    const gp_prediction known = with_round_errors(KNOWN_EDR);
    const gp_evidence measured = known.evidence;
    CHECK(measured.published_runs == 3 && !measured.is_extrapolated);
    CHECK_CONTAINS(gp_evidence_summary(test_pool(), &known), "and 5 on other links");
    const char *const UNMEASURED[] = {"link=XDR", "link=800GbE",
                                      "link=NDR hca=connectx-8 pcie=gen6x16", "link=EDR cable=100m",
                                      "link-rate=3Gb/s"};
    for (size_t i = 0; i < GP_COUNT(UNMEASURED); i++) {
        const gp_evidence evidence = predict(UNMEASURED[i]).evidence;
        CHECK_THAT(evidence.is_extrapolated && evidence.published_runs == 0, "%s", UNMEASURED[i]);
    }
}

TEST(range, every_range_holds_its_value_and_stays_under_the_link)
{
    uint64_t seed = 5;
    for (int i = 0; i < 100; i++) {
        const gp_text flags = test_random_flags(&seed, false);
        const gp_prediction prediction = predict(flags.text);
        for (gp_metric metric = 0; metric < GP_METRICS; metric++) {
            const gp_estimate *range = &prediction.estimate[metric];
            CHECK_THAT(0 < range->low && range->low <= range->value &&
                           range->value <= range->high && isfinite(range->high),
                       "metric %d: %s", metric, flags.text);
        }
        CHECK_THAT(prediction.estimate[GP_GOODPUT].high <= 1.002 * prediction.bounds.coded_bps,
                   "over the link: %s", flags.text);
    }
}

TEST(range, a_table_that_lacks_a_kind_is_refused)
{
    gp_range_table table;
    gp_error error;
    CHECK(gp_range_table_parse("errors", "[measured over predicted]\nlink = 90% 102%\n", &table,
                               &error) == GP_INVALID);
    CHECK_CONTAINS(error.message, "'slot' needs two factors");
}

TEST(range, a_far_gpu_takes_the_wide_errors_of_a_root_complex)
{
    const gp_prediction far =
        with_round_errors("server=hgx-h100 memory=gpu placement=NODE size=1MiB "
                          "link=EDR p2p-read-rate=20Gb/s");
    CHECK_NEAR(far.estimate[GP_GOODPUT].low, 11e9, 0.01);
    CHECK_NEAR(far.estimate[GP_GOODPUT].high, 36e9, 0.01);
}

TEST(range, an_assumed_switch_beside_a_pcie_card_may_not_be_there)
{
#define CARD "gpu=l40s memory=gpu link=HDR size=1MiB p2p-read-rate=100Gb/s "
    CHECK(with_round_errors(CARD).estimate[GP_GOODPUT].low < 100e9);
    CHECK(with_round_errors(CARD "placement=PXB").estimate[GP_GOODPUT].low > 150e9);
}
