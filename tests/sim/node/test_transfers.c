/* Transfers at the edges of the usual: with a remainder, at a limit, and both ways at once. */
#include "sim/node/pcie_link.h"
#include "tests/sim/systems.h"

TEST(transfers, a_read_pays_for_what_is_left_after_its_full_requests)
{
    const gp_node_spec node = {
        .pcie = {.trained = {1, 1}, .mps_bytes = 256, .mrrs_bytes = 512, .completion_bytes = 256},
        .adapter.tags = 8,
        .server.adapters = 1,
    };
    gp_engine engine = {0};
    gp_pcie_link bus;
    REQUIRE(gp_pcie_link_init(&bus, &engine, &node, 0, 4096, &(gp_node_link *){NULL}));
    gp_pcie_link_read(&bus, &bus.buffer, 0, 768);
    /* 768 bytes, 20 for each of three completions and 4 of DLLPs for each of two requests, on a
     * lane of 2 Gb/s that loses 4 symbols in 1538. */
    CHECK_NEAR((double)bus.down.busy_ps, 836 * 4000 / (1 - 4.0 / 1538), 1e-5);
    gp_engine_free(&engine);
}

TEST(transfers, a_message_of_exactly_the_eager_limit_is_eager)
{
    const char *flags = IDEAL_NODES "link=EDR benchmark=osu_latency size=1000 eager-limit=";
    double latency_s[3];
    for (int i = 0; i < 3; i++)
        latency_s[i] = test_outcome(gp_text_of("%s%d", flags, 999 + i).text).value[GP_LATENCY];
    CHECK_EQUAL(latency_s[1], latency_s[2]);
    /* An announcement and a read cross the path three times, where an eager message does once. */
    CHECK(latency_s[0] > 1.5 * latency_s[1]);
}

TEST(transfers, tcp_both_ways_moves_a_window_in_each)
{
    /* 100 km there and back take 1 ms, and 16 segments of 2044 - 52 bytes fill the window. */
    const char *flags = IDEAL_NODES "link=EDR switches=0 cable=100km hca-buffer=16MiB vls=1 "
                                    "benchmark=iperf ip-mtu=2044 tcp-window=31872";
    const double window_gbps = 31872 * 8 / 1e-3 / 1e9;
    CHECK_NEAR(test_gbps(flags), window_gbps, 0.02);
    CHECK_NEAR(test_gbps(gp_text_of("%s bidirectional", flags).text), 2 * window_gbps, 0.02);
}

TEST(transfers, a_slow_receivers_slot_holds_back_sends_that_fit_in_their_completions)
{
    /* Each takes a completion of 64 + 24 bytes, a request of 24 for its descriptor and 4 of DLLPs,
     * on one lane of 2 Gb/s. */
    const gp_outcome outcome = test_outcome("benchmark=ib_send_bw link=EDR size=8 iterations=1e9 "
                                            "peer-pcie=gen1x1 tlp-gap=0");
    CHECK_NEAR(outcome.value[GP_MESSAGE_RATE], 2e9 * (1 - 4.0 / 1538) / 8 / 116, 0.005);
}
