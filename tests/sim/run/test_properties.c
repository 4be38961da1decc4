/* What must hold on any set-up. The seeds are fixed, and a failure prints the set-up. */
#include <math.h>

#include "model/routing/pair.h"
#include "sim/run/network.h"
#include "tests/sim/systems.h"

enum { SET_UPS = 400 };

static double second_tightest_bps(const gp_bounds *bounds)
{
    double second_bps = INFINITY;
    for (gp_limit limit = 0; limit < GP_LIMITS; limit++)
        if (limit != bounds->tightest)
            second_bps = fmin(second_bps, bounds->limit_bps[limit]);
    return second_bps;
}

TEST(properties, the_simulator_never_beats_a_bound)
{
    uint64_t seed = 1;
    for (int i = 0; i < SET_UPS; i++) {
        const gp_text flags = test_random_flags(&seed, false);
        const gp_system system = test_system(flags.text);
        const gp_bounds bounds = gp_bounds_of(&system);
        const gp_outcome outcome = test_outcome(flags.text);
        const double share = outcome.value[GP_GOODPUT] / bounds.limit_bps[bounds.tightest];
        /* 0.2% is the meter's ripple. */
        CHECK_THAT(share > 0 && share < 1.002, "%.4f of limit %d: %s", share, bounds.tightest,
                   flags.text);
        CHECK_THAT(outcome.value[GP_GOODPUT] < 1.002 * bounds.ceiling_bps, "over the ceiling: %s",
                   flags.text);
        /* Several ping-pongs at once share their time among them. */
        gp_system lone = system;
        lone.work.post_list = 1;
        CHECK_THAT(outcome.value[GP_LATENCY] * system.work.qps > gp_bounds_of(&lone).one_way_s / 2,
                   "too quick: %s", flags.text);
        CHECK_THAT(outcome.is_settled, "unsettled: %s", flags.text);
    }
}

/* "Clearly": every other limit is half as high again. The window's bound leaves out the time that a
 * message spends in PCIe and the queues, so it is clear only where the round trip dwarfs that. */
static bool one_limit_clearly_binds(const gp_system *system, const gp_bounds *bounds)
{
    const double tightest_bps = bounds->limit_bps[bounds->tightest];
    /* Packets of unlike sizes leave a part of the buffer unused, which the bound does not know. */
    if (bounds->tightest == GP_LIMIT_CREDITS &&
        bounds->credits.packets_held != floor(bounds->credits.packets_held))
        return false;
    if (bounds->tightest == GP_LIMIT_WINDOW)
        return second_tightest_bps(bounds) > 100 * tightest_bps;
    return second_tightest_bps(bounds) > 1.5 * tightest_bps &&
           bounds->limit_bps[GP_LIMIT_WINDOW] > 5 * tightest_bps &&
           system->work.tx_depth > system->work.cq_mod && !system->work.bidirectional;
}

TEST(properties, a_limit_that_clearly_binds_is_reached_and_named)
{
    uint64_t seed = 2;
    int seen[GP_BOTTLENECKS] = {0};
    for (int i = 0; i < 2 * SET_UPS; i++) {
        const gp_text flags = test_random_flags(&seed, true);
        const gp_system system = test_system(flags.text);
        const gp_bounds bounds = gp_bounds_of(&system);
        if (!one_limit_clearly_binds(&system, &bounds))
            continue;
        const gp_outcome outcome = test_outcome(flags.text);
        const double share = outcome.value[GP_GOODPUT] / bounds.limit_bps[bounds.tightest];
        CHECK_THAT(share > 0.98, "%.4f of limit %d: %s", share, bounds.tightest, flags.text);
        CHECK_THAT(gp_limit_bottleneck(outcome.cause.limit) == gp_limit_bottleneck(bounds.tightest),
                   "blamed %d, not %d: %s", outcome.cause.limit, bounds.tightest, flags.text);
        seen[gp_limit_bottleneck(bounds.tightest)]++;
    }
    for (gp_bottleneck kind = 0; kind < GP_BY_LOSS; kind++)
        CHECK_THAT(seen[kind] > 0, "no set-up was bound by %s", gp_bottleneck_name(kind));
}

static void check_port_at_rest(const gp_port *port, const gp_hop_end *end, const char *flags)
{
    const gp_lane *lane = &port->lanes[0];
    CHECK_THAT(lane->held == 0, "a buffer still holds data: %s", flags);
    if (end->lane_blocks == 0) {
        CHECK_THAT(!lane->is_pausing, "a pause was never lifted: %s", flags);
        return;
    }
    CHECK_THAT((double)lane->most_held <= end->lane_blocks, "overflow: %s", flags);
    CHECK_THAT((double)(port->far->lanes[0].credit_blocks +
                        gp_port_returning_blocks(port->far, 0)) == end->lane_blocks,
               "credits were lost or made: %s", flags);
}

/* Runs a finite stream until nothing is left to do. A deadlock would leave messages undone. */
static void check_run_to_rest(gp_system *system, const char *flags, const gp_pair *pair,
                              gp_network *network)
{
    gp_workload *work = &system->work;
    const gp_bounds bounds = gp_bounds_of(system);
    work->iterations = ceil(1500 / bounds.message.packets / gp_data_qps(work));
    gp_error error;
    REQUIRE_OK(gp_network_start(
        network, &(gp_experiment){&pair->cluster, &pair->flows, &pair->routes, system, .seed = 0},
        work, &error));
    const gp_job *job = network->jobs[0];
    REQUIRE_OK(gp_engine_run(&network->engine, GP_END_OF_TIME_PS, UINT64_MAX, &error));

    const double messages = work->iterations * gp_data_qps(work) * (work->bidirectional ? 2 : 1);
    CHECK_THAT((double)job->messages == messages, "messages are undone: %s", flags);
    CHECK_THAT((double)(job->received[GP_NEAR].bytes + job->received[GP_PEER].bytes) ==
                   messages * work->size_bytes,
               "bytes were lost or made: %s", flags);
    const bool has_headroom = bounds.credits.at_hand_bytes >= bounds.credits.needed_bytes;
    for (size_t hop = 0; hop < system->hop_count; hop++) {
        for (int side = 0; side < GP_ENDS; side++) {
            const gp_port *port = network->ports[2 * hop + (size_t)side];
            const gp_hop_end *end = &system->hops[hop].ends[side];
            check_port_at_rest(port, end, flags);
            if (end->lane_blocks == 0 && has_headroom)
                CHECK_THAT((double)port->lanes[0].most_held <=
                               end->buffer_bytes + end->headroom_bytes,
                           "the headroom overflowed: %s", flags);
        }
    }
}

TEST(properties, bytes_and_credits_are_conserved_and_nothing_overflows_or_deadlocks)
{
    uint64_t seed = 3;
    for (int i = 0; i < SET_UPS; i++) {
        const gp_text flags = test_random_flags(&seed, true);
        gp_system system = test_system(flags.text);
        if (system.work.size_bytes > 1 << 20)
            continue;
        gp_network network;
        gp_pair pair;
        gp_error error;
        REQUIRE_OK(gp_pair_create(&pair, &system, &error));
        check_run_to_rest(&system, flags.text, &pair, &network);
        gp_network_free(&network);
        gp_pair_free(&pair);
    }
}

TEST(properties, far_past_the_knee_twice_the_cable_halves_the_rate)
{
    uint64_t seed = 4;
    for (int i = 0; i < 30; i++) {
        const char *link = PICK(&seed, "QDR", "FDR", "EDR", "HDR", "NDR");
        const char *benchmark = PICK(&seed, "ib_write_bw", "ib_send_bw", "ib_read_bw");
        const char *mtu = PICK(&seed, "1024", "2048", "4096");
        const gp_text common =
            gp_text_of("link=%s benchmark=%s mtu=%s switches=2", link, benchmark, mtu);
        const double length_km = 20 + 200 * test_random(&seed);
        const double near_gbps =
            test_gbps(gp_text_of("%s cable=%.1fkm", common.text, length_km).text);
        const gp_outcome far =
            test_outcome(gp_text_of("%s cable=%.1fkm", common.text, 2 * length_km).text);
        CHECK_NEAR(far.value[GP_GOODPUT] / 1e9, near_gbps / 2, 0.02);
        CHECK_EQUAL(far.cause.limit, GP_LIMIT_CREDITS);
    }
}

TEST(properties, behind_an_extender_reads_fall_off_before_writes)
{
    uint64_t seed = 5;
    for (int i = 0; i < 10; i++) {
        const gp_text common = gp_text_of("link=%s switch=extender iterations=1e9",
                                          PICK(&seed, "QDR", "FDR", "EDR", "HDR"));
        const double full_gbps = test_gbps(common.text);
        /* Four times what 16 reads of 64 KiB fill, and half of what 128 writes do. */
        const double length_km = 4 * 16 * 65536 * 8 / (full_gbps * 1e9) / 2 / 5e-6;
        const gp_text far = gp_text_of("%s cable=%.1fkm", common.text, length_km);
        const gp_outcome reads = test_outcome(gp_text_of("%s benchmark=ib_read_bw", far.text).text);
        CHECK_NEAR(test_gbps(far.text), full_gbps, 0.005);
        /* A read's own 64 KiB lengthen its round trip by a 64th, and the nodes and switches by 5
         * us. */
        CHECK_NEAR(reads.value[GP_GOODPUT], 16 * 65536 * 8 / (length_km * 1e-5 * 65 / 64 + 5e-6),
                   0.02);
        CHECK_EQUAL(reads.cause.limit, GP_LIMIT_WINDOW);
    }
}

TEST(properties, stopping_early_gives_the_rate_of_a_long_run)
{
    uint64_t seed = 6;
    for (int i = 0; i < 150; i++) {
        const gp_text flags = test_random_flags(&seed, true);
        const gp_system system = test_system(flags.text);
        gp_outcome thorough;
        gp_error error;
        REQUIRE_OK(
            gp_simulate(&system, &(gp_run_length){.least_packets = 40000}, &thorough, &error));
        const double share =
            test_outcome(flags.text).value[GP_GOODPUT] / thorough.value[GP_GOODPUT];
        CHECK(thorough.simulated_packets >= 40000);
        CHECK_THAT(fabs(share - 1) < 0.01, "%.4f of the long run: %s", share, flags.text);
    }
}

/* Asked for a round's packets or more, the runner simulates each message whole. */
TEST(properties, a_long_message_takes_the_time_that_shorter_ones_extrapolate_to)
{
    uint64_t seed = 8;
    int extrapolations = 0;
    for (int i = 0; i < 40; i++) {
        const gp_text flags = gp_text_of(
            "link=%s pcie=%s cable=%s post-cost=%s benchmark=%s",
            PICK(&seed, "QDR", "EDR", "NDR", "100GbE"), PICK(&seed, "gen2x8", "gen3x16", "gen5x16"),
            PICK(&seed, "3m", "3m", "2km"), PICK(&seed, "200ns", "200ns", "20us"),
            PICK(&seed, "osu_bw tx-depth=8 size=2M", "osu_bibw tx-depth=4 size=2M",
                 "osu_latency size=16M", "ib_read_lat size=16M", "ib_write_lat size=16M",
                 "ib_write_bw tx-depth=1 size=16M"));
        const gp_system system = test_system(flags.text);
        const gp_bounds bounds = gp_bounds_of(&system);
        gp_run_length shortened = {0},
                      whole = {.least_packets =
                                   (uint64_t)(bounds.round_messages * bounds.message.packets)};
        double extrapolated_bps = 0, whole_bps = 0;
        gp_error error;
        REQUIRE_OK(gp_simulate_metric(&system, GP_GOODPUT, &shortened, &extrapolated_bps, &error));
        REQUIRE_OK(gp_simulate_metric(&system, GP_GOODPUT, &whole, &whole_bps, &error));
        CHECK_EQUAL(whole.short_bytes, 0);
        CHECK_THAT(fabs(extrapolated_bps / whole_bps - 1) < 0.01, "%.4f of the whole: %s",
                   extrapolated_bps / whole_bps, flags.text);
        extrapolations += shortened.short_bytes > 0;
    }
    CHECK(extrapolations > 20);
}

TEST(properties, messages_that_fit_no_line_are_timed_at_their_true_size)
{
    const char *flags = "benchmark=osu_bibw link=400GbE mtu=4096 peer-pcie=gen3x4";
    const gp_system system = test_system(flags);
    gp_outcome whole;
    gp_error error;
    REQUIRE_OK(gp_simulate(&system, &(gp_run_length){.least_packets = 200000}, &whole, &error));
    CHECK_NEAR(test_outcome(flags).value[GP_GOODPUT], whole.value[GP_GOODPUT], 0.01);
}

TEST(properties, unacknowledged_data_counts_only_once_it_has_crossed_the_slot)
{
    const char *flags =
        "link=400GbE size=4096 peer-pcie=gen1x8 rate-limit=4xSDR transport=uc qps=2";
    /* The slot carries 16 Gb/s, in writes of 128 bytes with 24 of header: 13.5 Gb/s at most. */
    CHECK(test_outcome(flags).value[GP_GOODPUT] < 16e9 * 128 / 152);
}

TEST(properties, two_way_mpi_rounds_are_timed_once_they_have_drifted_apart)
{
    const char *flags = "benchmark=osu_bibw link=HDR size=256 tx-depth=300";
    const gp_system system = test_system(flags);
    gp_outcome thorough;
    gp_error error;
    REQUIRE_OK(gp_simulate(&system, &(gp_run_length){.least_packets = 100000}, &thorough, &error));
    CHECK_NEAR(test_outcome(flags).value[GP_GOODPUT], thorough.value[GP_GOODPUT], 0.01);
}

TEST(properties, a_run_repeats_exactly_and_so_does_its_recorded_effort)
{
    uint64_t seed = 7;
    for (int i = 0; i < 40; i++) {
        const gp_system system = test_system(test_random_flags(&seed, false).text);
        gp_run_length run_length = {0};
        double first = 0, again = 0, replayed = 0;
        gp_error error;
        REQUIRE_OK(gp_simulate_metric(&system, GP_GOODPUT, &run_length, &first, &error));
        REQUIRE_OK(gp_simulate_metric(&system, GP_GOODPUT, NULL, &again, &error));
        REQUIRE_OK(gp_simulate_metric(&system, GP_GOODPUT, &run_length, &replayed, &error));
        CHECK_EQUAL(again, first);
        CHECK_NEAR(replayed, first, 1e-4);
    }
}

/* A link of 100 Gb/s with a round trip of a few microseconds has a few dozen packets under way. */
TEST(properties, like_requests_that_wait_take_no_memory_of_their_own)
{
    const gp_system system = test_system("link=EDR tx-depth=4000 cq-mod=1000 size=64KiB");
    gp_network network;
    gp_pair pair;
    gp_error error;
    gp_workload work = system.work;
    work.iterations = 4000;
    REQUIRE_OK(gp_pair_create(&pair, &system, &error));
    REQUIRE_OK(gp_network_start(
        &network, &(gp_experiment){&pair.cluster, &pair.flows, &pair.routes, &system, .seed = 0},
        &work, &error));
    REQUIRE_OK(gp_engine_run(&network.engine, GP_END_OF_TIME_PS, UINT64_MAX, &error));
    CHECK_EQUAL(network.jobs[0]->received[GP_PEER].bytes, 4000 * 65536);
    CHECK(network.engine.items < 200);
    gp_network_free(&network);
    gp_pair_free(&pair);
}
