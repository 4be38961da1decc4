/* Loss and recovery against the textbook's closed forms, worked out here. */
#include <math.h>

#include "tests/sim/systems.h"

/* Back to back, with a window that never limits. A packet is 4,096 bytes and 82 of headers. */
#define PAIR                                                                                       \
    IDEAL_NODES "link=100GbE mtu=4096 fec=none switches=0 medium=fibre iterations=1e9 "            \
                "tx-depth=512 pfc-headroom=8MiB hca-nak-time=2us hca-resend-time=4us "
#define PACKET_S (8 * (4096 + 82) / 100e9)
#define LINE_GBPS (100 * 4096.0 / (4096 + 82))

static const double LOSSES[] = {1e-5, 1e-4, 1e-3, 1e-2};
static const double LENGTHS_M[] = {100, 1e3, 1e4, 1e5};

static double gbps_with(const char *flags, double loss, double length_m)
{
    return test_gbps(gp_text_of(PAIR "loss=%g cable=%gm %s", loss, length_m, flags).text);
}

static gp_status try_outcome(const char *flags, uint64_t packets, gp_outcome *outcome,
                             gp_error *error)
{
    const gp_settings given = test_settings("%s", flags);
    gp_system system;
    GP_TRY(gp_system_resolve(&(gp_parameter_sources){test_catalogue(), NULL, NULL}, &given, &system,
                             NULL, error));
    return gp_simulate(&system, &(gp_run_length){.least_packets = packets}, outcome, error);
}

/* Each loss costs the N packets of a round trip and the adapters' 6 us: 1 / (1 + p N). Twice in
 * 1 / p, the NAK or the repeat is lost too, which costs a timeout. */
TEST(recovery, go_back_n_follows_its_closed_form_over_three_decades_of_loss_and_distance)
{
    for (size_t i = 0; i < GP_COUNT(LOSSES); i++) {
        for (size_t j = 0; j < GP_COUNT(LENGTHS_M); j++) {
            const double p = LOSSES[i], stall_s = 2 * 5e-9 * LENGTHS_M[j] + 6e-6 + 2 * PACKET_S;
            CHECK_NEAR(gbps_with("hca-first-timeout=5ms", p, LENGTHS_M[j]),
                       LINE_GBPS / (1 + p * (stall_s + 2 * p * 5e-3) / PACKET_S), 0.03);
        }
    }
}

TEST(recovery, selective_repeat_costs_only_the_lost_packets)
{
    const double losses[] = {3e-5, 3e-4, 3e-3, 3e-2};
    for (size_t i = 0; i < GP_COUNT(losses); i++)
        for (size_t j = 0; j < GP_COUNT(LENGTHS_M); j++)
            CHECK_NEAR(gbps_with("recovery=selective", losses[i], LENGTHS_M[j]),
                       LINE_GBPS * (1 - losses[i]), 0.005);
}

/* At 100 km, 64 messages of 64 KiB take 1 ms, and 2 ms if a loss among them has to be mended. Even
 * losses come less near to random ones here than anywhere else. */
TEST(recovery, a_window_that_is_full_waits_for_the_repeat)
{
    const double expected_gbps = 64 * 65536 * 8 / 2e-3 / 1e9;
    CHECK_NEAR(gbps_with("recovery=selective tx-depth=64 loss-spacing=random", 1e-2, 1e5),
               expected_gbps, 0.05);
    CHECK_NEAR(gbps_with("recovery=selective tx-depth=64", 1e-2, 1e5), expected_gbps, 0.15);
}

TEST(recovery, queue_pairs_fill_one_anothers_stalls)
{
    const double packets = (1e-4 + 6e-6 + 2e-3 * 5e-3) / PACKET_S;
    CHECK_NEAR(gbps_with("qps=4 hca-first-timeout=5ms", 1e-3, 1e4),
               LINE_GBPS / (1 + 1e-3 * packets / 4), 0.02);
}

TEST(recovery, a_bit_error_loses_its_packet)
{
    CHECK_NEAR(gbps_with("bit-error-rate=3e-9", 0, 1e5), gbps_with("", 3e-9 * 8 * 4178, 1e5),
               0.005);
}

TEST(recovery, a_slow_adapter_pays_its_own_time_for_a_lost_read)
{
    CHECK_NEAR(gbps_with("benchmark=ib_read_bw hca-read-nak-time=83ms", 1e-5, 100),
               LINE_GBPS / (1 + 1e-5 * 83e-3 / PACKET_S), 0.02);
}

/* Nothing follows a ping, so its loss always waits: 1e-4 of 67 ms is 6.7 us. */
TEST(recovery, a_lost_ping_waits_for_the_timeout)
{
    const char *ping = "link=EDR benchmark=ib_send_lat";
    CHECK_NEAR(test_outcome(gp_text_of("%s loss=1e-4", ping).text).value[GP_LATENCY] -
                   test_outcome(ping).value[GP_LATENCY],
               6.71e-6, 0.03);
}

TEST(recovery, an_unreliable_message_is_lost_with_any_of_its_packets)
{
    const char *const spacings[] = {"even", "random"};
    for (size_t i = 0; i < GP_COUNT(spacings); i++) {
        gp_outcome outcome;
        gp_error error;
        REQUIRE_OK(
            try_outcome(gp_text_of(PAIR "transport=uc loss=0.02 loss-spacing=%s", spacings[i]).text,
                        100000, &outcome, &error));
        CHECK_NEAR(outcome.value[GP_GOODPUT] / 1e9, LINE_GBPS * pow(0.98, 16), 0.03);
        CHECK(outcome.cause.limit == GP_LIMIT_LOSS);
    }
}

/* Short timeouts let random losses give a mean in so few packets. */
TEST(recovery, even_losses_give_what_random_ones_do)
{
    const char *const runs[] = {
        "loss=5e-3",
        "loss=5e-3 qps=8",
        "loss=5e-3 benchmark=ib_read_bw",
        "loss=5e-3 benchmark=osu_bw size=4KiB",
        "loss=2e-3 benchmark=ib_write_lat size=16KiB",
        "loss=2e-2 recovery=selective",
        "loss=5e-3 recovery=selective tx-depth=3",
    };
    for (size_t i = 0; i < GP_COUNT(runs); i++) {
        const gp_text flags =
            gp_text_of("link=100GbE cable=1km iterations=1e9 hca-first-timeout=100us %s", runs[i]);
        gp_outcome random;
        gp_error error;
        REQUIRE_OK(try_outcome(gp_text_of("%s loss-spacing=random", flags.text).text, 150000,
                               &random, &error));
        CHECK_NEAR(test_gbps(flags.text), random.value[GP_GOODPUT] / 1e9, 0.05);
    }
}

/* With two tries, one of 80,000 packets is lost twice if that takes more than 1 in 340. */
TEST(recovery, a_queue_pair_that_runs_out_of_retries_is_reported)
{
    gp_outcome outcome;
    gp_error error;
    const char *run = "link=EDR iterations=5000 retry-count=1";
    CHECK(try_outcome(gp_text_of("%s loss=2e-3", run).text, 0, &outcome, &error) == GP_OK);
    CHECK(try_outcome(gp_text_of("%s loss=4e-3", run).text, 0, &outcome, &error) == GP_INVALID);
    CHECK_CONTAINS(error.message, "runs out of retries");
    CHECK(try_outcome(gp_text_of("%s loss=0.05 loss-spacing=random", run).text, 80000, &outcome,
                      &error) == GP_INVALID);
    CHECK_CONTAINS(error.message, "runs out of retries");
}

/* The receiver takes 60 of 98 Gb/s, so 480 kB more arrive in the 100 us that a pause takes. */
TEST(recovery, a_slow_receiver_overflows_only_a_headroom_that_is_too_small)
{
    const char *slow = PAIR "peer-pcie=gen3x8 tlp-gap=0 cable=10km buffer=256KiB";
    const gp_outcome enough = test_outcome(gp_text_of("%s pfc-headroom=520000", slow).text);
    const gp_outcome small = test_outcome(gp_text_of("%s pfc-headroom=100000", slow).text);
    CHECK(enough.losses.overflowed == 0 && small.losses.overflowed > 0);
    CHECK(small.cause.limit == GP_LIMIT_LOSS);
    CHECK(small.value[GP_GOODPUT] < 0.9 * enough.value[GP_GOODPUT]);
}

static double switch_headroom_bytes(const char *flags)
{
    return test_system(flags).hops[0].ends[GP_PEER].headroom_bytes;
}

/* SONiC's xoff values for 300 m. */
TEST(recovery, a_switch_has_its_makers_headroom)
{
    CHECK_NEAR(switch_headroom_bytes("link=100GbE switch=spectrum-1"), 104448, 0.02);
    CHECK_NEAR(switch_headroom_bytes("link=100GbE switch=spectrum-3"), 117760, 0.02);
    CHECK_NEAR(switch_headroom_bytes("link=400GbE switch=spectrum-3"), 373760, 0.02);
    CHECK_NEAR(switch_headroom_bytes("link=800GbE switch=spectrum-4"), 1150976, 0.02);
    CHECK_NEAR(switch_headroom_bytes("link=400GbE switch=tomahawk-3"), 373888, 0.02);
    CHECK_NEAR(switch_headroom_bytes("link=400GbE switch=tomahawk-4"), 817372, 0.02);
}

TEST(recovery, a_headroom_that_the_shared_buffer_cannot_hold_is_refused)
{
    gp_outcome outcome;
    gp_error error;
    const char *run = "link=100GbE switch=spectrum-1 cable=10km";
    CHECK(try_outcome(gp_text_of("%s pfc-headroom=13MiB", run).text, 0, &outcome, &error) == GP_OK);
    CHECK(try_outcome(gp_text_of("%s pfc-headroom=14MiB", run).text, 0, &outcome, &error) ==
          GP_INVALID);
    CHECK_CONTAINS(error.message, "does not fit in the 13.3 MiB that spectrum-1 has");
}
