/* Ports, adapters, cores and GPUs inside a node, against arithmetic. */
#include "model/bounds/bounds.h"
#include "tests/sim/systems.h"

#define PLAIN "link-overhead=0 mps=256 tlp-gap=0 size=1M "
#define HDR PLAIN "link=HDR hca=connectx-6 pcie=gen4x16 "
#define A100 PLAIN "server=hgx-a100 "
#define H100 PLAIN "server=hgx-h100 memory=gpu "
#define P2P                                                                                        \
    "p2p-read-rate=150Gb/s p2p-write-rate=300Gb/s p2p-far-read-rate=100Gb/s "                      \
    "p2p-far-write-rate=80Gb/s "

/* 4096 bytes of every 4124 on the wire. */
#define HDR_GBPS (200 * 4096.0 / 4124)
#define NDR_GBPS (2 * HDR_GBPS)
/* Sixteen lanes of 16 GT/s, less coding and clock compensation; then 24 bytes on each write of 256.
 */
#define GEN4_X16_GBPS (16 * 16 * 128.0 / 130 * 371 / 372 * 256 / 280)

static void check_run(const char *flags, double gbps, gp_limit limit)
{
    const gp_outcome outcome = test_outcome(flags);
    const double got = outcome.value[GP_GOODPUT] / 1e9;
    CHECK_THAT(got > 0.995 * gbps && got < 1.002 * gbps, "%.2f, not %.2f: %s", got, gbps, flags);
    CHECK_THAT(outcome.cause.limit == limit, "blamed %d, not %d: %s", outcome.cause.limit, limit,
               flags);
}

TEST(tree, two_ports_share_their_slot_and_two_cards_do_not)
{
    check_run(HDR "ports=2 qps=2", GEN4_X16_GBPS, GP_LIMIT_SINK_PCIE);
    check_run(HDR "adapters=2 qps=2", 2 * HDR_GBPS, GP_LIMIT_WIRE);
    check_run(HDR "adapters=2", 2 * HDR_GBPS, GP_LIMIT_WIRE);
    check_run(HDR "adapters=2 qps=1", HDR_GBPS, GP_LIMIT_WIRE);
    check_run(HDR "ports=2 peer-ports=1 peer-adapters=2 qps=2 benchmark=ib_read_bw", GEN4_X16_GBPS,
              GP_LIMIT_SINK_PCIE);
}

TEST(tree, a_bond_gives_one_queue_pair_one_port)
{
    const double port_gbps = 100 * 1024.0 / (1024 + 82);
    check_run(PLAIN "link=100GbE pcie=gen4x16 ports=2", port_gbps, GP_LIMIT_WIRE);
    check_run(PLAIN "link=100GbE pcie=gen4x16 ports=2 qps=8", 2 * port_gbps, GP_LIMIT_WIRE);
    check_run(PLAIN "link=100GbE pcie=gen4x16 ports=2 processes=2", 2 * port_gbps, GP_LIMIT_WIRE);
}

TEST(tree, each_queue_pair_uses_one_of_a_cards_two_links)
{
    const double x4_gbps = GEN4_X16_GBPS / 2; /* twice as fast, and a quarter as wide */
    check_run(PLAIN "server=gb10 mtu=4096", x4_gbps, GP_LIMIT_SINK_PCIE);
    check_run(PLAIN "server=gb10 mtu=4096 processes=2", 200 * 4096.0 / 4178, GP_LIMIT_WIRE);
    check_run(PLAIN "server=gb10 mtu=4096 ports=2 processes=4", 2 * x4_gbps, GP_LIMIT_SINK_PCIE);
}

TEST(tree, adapters_share_an_uplink_for_host_memory_but_not_for_their_gpus)
{
    check_run(A100 "adapters=2 qps=2", GEN4_X16_GBPS, GP_LIMIT_UPLINK);
    check_run(A100 "adapters=8 processes=8", 4 * GEN4_X16_GBPS, GP_LIMIT_UPLINK);
    check_run(A100 "adapters=2 qps=2 memory=gpu", 2 * HDR_GBPS, GP_LIMIT_WIRE);
    check_run(A100 "adapters=2 qps=2 memory=gpu gpus=1", GEN4_X16_GBPS, GP_LIMIT_GPU_LINK);
    /* Each 256 bytes go up the sender's uplink as a completion, with 20 bytes of header and 2 of
     * DLLPs. The adapter's half a read request, and its DLLPs, go up beside them. */
    check_run(A100 "adapters=2 qps=2 memory=gpu gpudirect=no size=8M",
              GEN4_X16_GBPS * 280 / (256 + 20 + 2 + 24.0 / 2 + 4), GP_LIMIT_UPLINK);
}

TEST(tree, a_far_gpu_gets_what_the_root_complex_passes_in_each_direction)
{
    check_run(H100 P2P, NDR_GBPS, GP_LIMIT_WIRE);
    check_run(H100 P2P "placement=NODE", 150, GP_LIMIT_PEER_TO_PEER);
    check_run(H100 P2P "peer-placement=NODE", 300, GP_LIMIT_PEER_TO_PEER);
    check_run(H100 P2P "placement=SYS peer-placement=PXB", 100, GP_LIMIT_PEER_TO_PEER);
    check_run(H100 P2P "peer-placement=SYS", 80, GP_LIMIT_PEER_TO_PEER);
    check_run(H100 P2P "placement=SYS peer-placement=PXB benchmark=ib_read_bw", 80,
              GP_LIMIT_PEER_TO_PEER);
    check_run(H100 P2P "acs=yes", 150, GP_LIMIT_PEER_TO_PEER);
    /* A byte each way takes 1/150 + 1/300 of a nanosecond a bit. */
    check_run(H100 P2P "placement=NODE bidirectional=yes", 2 * 100, GP_LIMIT_PEER_TO_PEER);
    check_run(H100 P2P "placement=NODE adapters=4 qps=4", 4 * 150, GP_LIMIT_PEER_TO_PEER);
    /* The core could post 8 × 157 Gb/s, and is busy too until it has filled the queues. */
    check_run(H100 P2P "placement=NODE adapters=8 qps=8 size=64K post-cost=416ns poll-cost=0",
              8 * 150, GP_LIMIT_PEER_TO_PEER);
}

TEST(tree, adapters_that_share_a_gpu_may_be_further_from_it)
{
    const gp_system system = test_system(H100 P2P "gpus=1 adapters=8");
    const gp_node_spec *node = &system.nodes[GP_NEAR];
    CHECK_EQUAL(gp_path_to_buffer(node, 0).count, 1);
    /* Up the adapter's uplink, and then through the root complex. Each socket has four. */
    CHECK_EQUAL(gp_path_to_buffer(node, 3).crossings[1].read_bps, 150e9);
    CHECK_EQUAL(gp_path_to_buffer(node, 4).crossings[1].read_bps, 100e9);
}

TEST(tree, an_uplink_bounds_paths_that_reach_it_in_unlike_ways)
{
    /* From both sockets, all data goes down the one GPU's uplink. */
    const gp_system far = test_system(A100 "adapters=8 memory=gpu gpus=1 acs=yes");
    const double gbps = gp_bounds_of(&far).limit_bps[GP_LIMIT_UPLINK] / 1e9;
    CHECK_THAT(gbps > 0.99 * GEN4_X16_GBPS && gbps < 1.001 * GEN4_X16_GBPS, "%.1f", gbps);
    /* Only the first links' data also goes up it, and the bound may not count that for all. */
    const char *flags = A100 "adapters=2 pcie-links=2 qps=4 memory=gpu acs=yes "
                             "p2p-read-rate=1Tb/s p2p-write-rate=1Tb/s";
    const gp_system split = test_system(flags);
    CHECK(1e9 * test_gbps(flags) < 1.002 * gp_bounds_of(&split).limit_bps[GP_LIMIT_UPLINK]);
}

TEST(tree, a_second_pcie_link_has_a_root_port_of_its_own)
{
    check_run(HDR "pcie-links=2 qps=2 relaxed-ordering=no ordered-write-rate=60Gb/s", 2 * 60,
              GP_LIMIT_ORDERED_WRITES);
}

TEST(tree, unlike_ends_use_the_most_ports_that_both_can_share_evenly)
{
    /* Five of six ports cannot be spread over cards of two. */
    const gp_system system = test_system(HDR "adapters=3 ports=2 peer-adapters=5 peer-ports=1");
    const gp_server_spec *near = &system.nodes[GP_NEAR].server,
                         *far = &system.nodes[GP_PEER].server;
    CHECK(near->adapters == 2 && near->ports == 2 && far->adapters == 4 && far->ports == 1);
}

TEST(tree, the_sockets_link_is_shared_by_the_adapters_that_cross_it)
{
    check_run(PLAIN "server=hgx-h100 placement=SYS socket-rate=500Gb/s adapters=4 qps=4", 500,
              GP_LIMIT_SOCKET_LINK);
    /* The other four are in the other socket, and cross it the other way. */
    check_run(PLAIN "server=hgx-h100 placement=SYS socket-rate=500Gb/s adapters=8 qps=8", 1000,
              GP_LIMIT_SOCKET_LINK);
}

TEST(tree, strict_ordering_slows_only_hosts_that_have_a_rate_for_it)
{
    check_run(PLAIN "link=NDR host=epyc-turin relaxed-ordering=no ordered-write-rate=352Gb/s", 352,
              GP_LIMIT_ORDERED_WRITES);
    check_run(PLAIN "link=NDR host=epyc-turin", NDR_GBPS, GP_LIMIT_WIRE);
    check_run(PLAIN "link=NDR host=xeon-emerald-rapids relaxed-ordering=no", NDR_GBPS,
              GP_LIMIT_WIRE);
}

TEST(tree, processes_post_in_parallel_until_the_adapter_is_full)
{
#define SMALL "link=HDR size=8 inline=8 post-cost=200ns poll-cost=0 hca-message-rate=30Mpps "
    check_run(SMALL "processes=4", 4 * 5e6 * 64 / 1e9, GP_LIMIT_CORE);
    check_run(SMALL "processes=16", 30e6 * 64 / 1e9, GP_LIMIT_MESSAGE_RATE);
}

TEST(tree, mpi_splits_large_messages_over_rails_and_not_small_ones)
{
    check_run(HDR "benchmark=osu_bw size=64M adapters=4", 4 * HDR_GBPS, GP_LIMIT_WIRE);
    check_run(HDR "benchmark=ucx_perftest:tag_bw adapters=2", 2 * HDR_GBPS, GP_LIMIT_WIRE);
    CHECK_EQUAL(test_gbps(HDR "benchmark=osu_bw size=4K adapters=4"),
                test_gbps(HDR "benchmark=osu_bw size=4K"));
    CHECK_NEAR(test_gbps(HDR "benchmark=osu_mbw_mr size=8 processes=4"),
               4 * test_gbps(HDR "benchmark=osu_bw size=8"), 0.02);
}

static double latency_ns(const char *flags)
{
    return 1e9 *
           test_outcome(gp_text_of("server=hgx-h100 memory-latency=500ns gpu-memory-latency=900ns "
                                   "server-switch-latency=200ns socket-latency=100ns %s",
                                   flags)
                            .text)
               .value[GP_LATENCY];
}

TEST(tree, latency_grows_with_each_switch_and_socket_on_the_way)
{
    /* The far end reads the buffer, a whole round trip, and the near end writes it, in half of one.
     */
    const double host_ns = latency_ns("benchmark=ib_read_lat");
    const double beside_ns = latency_ns("benchmark=ib_read_lat memory=gpu");
    CHECK_NEAR(beside_ns - host_ns, 1.5 * (900 - 500), 0.01);
    CHECK_NEAR(latency_ns("benchmark=ib_read_lat memory=gpu placement=SYS") - beside_ns,
               1.5 * (200 + 100), 0.01);
    /* One copy out and one in. */
    CHECK_NEAR(latency_ns("benchmark=osu_latency memory=gpu gpudirect=no gpu-copy-cost=7us") -
                   latency_ns("benchmark=osu_latency"),
               14000, 0.01);
}

TEST(tree, an_assumed_adapter_is_one_that_is_sold_with_those_ports)
{
    const gp_system one = test_system("link=400GbE"), two = test_system("link=400GbE ports=2");
    CHECK_TEXT(gp_settings_name(&one.settings, GP_SET_HCA), "connectx-7");
    CHECK_TEXT(gp_settings_name(&two.settings, GP_SET_HCA), "connectx-8");
}

TEST(tree, a_stated_switch_outranks_a_hosts_usual_server)
{
    check_run(PLAIN "host=grace gpu=h200 memory=gpu placement=PXB", NDR_GBPS, GP_LIMIT_WIRE);
}
