/* Collectives against hand arithmetic, and their pipeline against whole packet runs. */
#include <gsl/gsl_statistics_double.h>
#include <math.h>

#include "model/collective/traffic.h"
#include "tests/sim/systems.h"

/* Eight ports of 400 Gb/s, less 28 bytes on each packet of 4,096, in GB/s. */
#define NODE_GBS (8 * 50 * 4096.0 / (4096 + 28))
#define H100                                                                                       \
    "gpu=h100 link=NDR link-overhead=0 size=64GiB gpu-tree-idle=0 gpu-alltoall-idle=0 "            \
    "gpu-step-time=1us gpu-proxy-time=5us "
#define ALL_REDUCE H100 "benchmark=all_reduce_perf "
#define ALL_TO_ALL H100 "benchmark=alltoall_perf "

static void check_bus(const char *flags, double expected_gbs, gp_limit limit)
{
    const gp_outcome outcome = test_outcome(flags);
    CHECK_NEAR(outcome.value[GP_GOODPUT] / 8e9, expected_gbs, 0.015);
    CHECK_THAT(outcome.cause.limit == limit, "blamed %d: %s", outcome.cause.limit, flags);
}

TEST(collectives, a_ring_has_the_bus_bandwidth_of_a_nodes_ports)
{
    check_bus(ALL_REDUCE "nodes=8 algorithm=ring", NODE_GBS, GP_LIMIT_WIRE);
    check_bus(H100 "benchmark=all_gather_perf nodes=8", NODE_GBS, GP_LIMIT_WIRE);
    check_bus(H100 "benchmark=reduce_scatter_perf nodes=8 adapters=2", NODE_GBS / 4, GP_LIMIT_WIRE);
    /* 64 ranks each send 2 × 63/64 of the size. */
    CHECK_NEAR(test_outcome(ALL_REDUCE "nodes=8 algorithm=ring").value[GP_LATENCY],
               2 * 63.0 / 64 * 0x1p36 / (NODE_GBS * 1e9), 0.015);
}

/* Each of two nodes sends the size once, and 16 ranks count 2 × 15/16 of it. */
TEST(collectives, two_nodes_beat_their_adapters_until_nvlink_limits)
{
    check_bus(ALL_REDUCE "nodes=2 adapters=4", NODE_GBS / 2 * 30 / 16, GP_LIMIT_WIRE);
    check_bus(ALL_REDUCE "nodes=2 gpu-nvls-rate=315GB/s", 315 / (1 + 1.0 / 8) * 30 / 16,
              GP_LIMIT_NVLINK);
}

TEST(collectives, a_tree_sends_twice_the_size_and_sharp_once)
{
    const double bus_factor = 2 * 127.0 / 128;
    check_bus(ALL_REDUCE "nodes=16 adapters=2 algorithm=tree", NODE_GBS / 4 / 2 * bus_factor,
              GP_LIMIT_WIRE);
    check_bus(ALL_REDUCE "nodes=16 adapters=2 sharp=yes", NODE_GBS / 4 * bus_factor, GP_LIMIT_WIRE);
}

TEST(collectives, one_node_and_gpus_without_nvlink_are_held_inside_the_node)
{
    check_bus(H100 "benchmark=all_gather_perf nodes=1", 371, GP_LIMIT_NVLINK);
    /* No tree between nodes keeps NVSwitch waiting. */
    check_bus(ALL_REDUCE "nodes=1 gpu-nvls-rate=315GB/s gpu-tree-idle=20%",
              315 / (1 + 1.0 / 8) * 14 / 8, GP_LIMIT_NVLINK);
    /* Four of a board's eight have three of their seven links. */
    check_bus(H100 "benchmark=all_gather_perf gpu=mi300x link=400GbE nodes=1 gpus=4", 320.0 * 3 / 7,
              GP_LIMIT_NVLINK);
    check_bus(H100 "benchmark=sendrecv_perf gpu=mi300x link=400GbE nodes=1", 320.0 / 7,
              GP_LIMIT_NVLINK);
    /* NCCL counts 24 GB/s for gen4 x16. */
    check_bus(H100 "benchmark=all_gather_perf gpu=l40s nodes=1 gpus=4", 24, GP_LIMIT_GPU_TO_GPU);
}

/* Of each GPU's size, 3/4 leaves its node, and 31/32 counts. */
TEST(collectives, alltoall_cannot_pool_the_adapters)
{
    check_bus(ALL_TO_ALL "nodes=4", NODE_GBS / 8 * 4 / 3 * 31 / 32, GP_LIMIT_WIRE);
}

TEST(collectives, channels_limit_sendrecv_and_a_node_without_gpudirect)
{
    check_bus(H100 "benchmark=sendrecv_perf gpu-peer-channel-rate=12GB/s", 2 * 12,
              GP_LIMIT_CHANNELS);
    check_bus(ALL_REDUCE "nodes=4 gpudirect=no gpu-host-channel-rate=5GB/s algorithm=ring", 16 * 5,
              GP_LIMIT_CHANNELS);
    CHECK(test_system(ALL_REDUCE "placement=SYS").nodes[GP_NEAR].buffer.is_staged);
}

/* A 64-port leaf at 3:1 has 48 nodes and 16 links up. Of 240 nodes, 192 are on other leaves. */
TEST(collectives, oversubscription_slows_alltoall_and_only_a_scattered_ring)
{
    const double leaving = 192.0 / 239, bus_factor = 240.0 / 239 * 1919 / 1920;
    const gp_outcome all = test_outcome(ALL_TO_ALL "nodes=240 oversubscription=3");
    CHECK_NEAR(all.value[GP_GOODPUT] / 8e9, NODE_GBS / 8 / 3 / leaving * bus_factor, 0.04);
    CHECK(all.cause.limit == GP_LIMIT_FAT_TREE);
    const char *ring = ALL_REDUCE "nodes=240 oversubscription=3 algorithm=ring size=256GiB";
    check_bus(ring, NODE_GBS, GP_LIMIT_WIRE);
    const gp_outcome scattered = test_outcome(gp_text_of("%s node-order=scattered", ring).text);
    CHECK_NEAR(scattered.value[GP_GOODPUT] / 8e9, NODE_GBS / 3 / leaving, 0.1);
}

TEST(collectives, ecmp_collides_where_adaptive_routing_does_not)
{
    const char *roce = ALL_TO_ALL "nodes=128 link=400GbE switch=spectrum-4 switch-ports=32";
    const gp_outcome hashed = test_outcome(roce);
    const gp_outcome adaptive = test_outcome(gp_text_of("%s routing=adaptive", roce).text);
    CHECK(hashed.cause.limit == GP_LIMIT_FAT_TREE && adaptive.cause.limit == GP_LIMIT_WIRE);
    CHECK(hashed.value[GP_GOODPUT] < 0.95 * adaptive.value[GP_GOODPUT]);
}

/* Each of three leaves hashes eight flows of a fifth of a port onto two links, up and down. By the
 * binomial, the fullest of all has at most 5, 6, 7 or 8 in 13, 52, 31 and 5% of jobs. */
TEST(collectives, ecmp_gives_the_mean_of_several_jobs)
{
    const char *flags = ALL_TO_ALL "nodes=6 gpus=1 nccl-channels=1 link=400GbE switch-ports=4";
    const double clear_bps = test_outcome(gp_text_of("%s routing=adaptive", flags).text).node_bps;
    const double fullest = 5 * clear_bps / test_outcome(flags).node_bps;
    CHECK_NEAR(5 / fullest, 0.129 + 0.517 * 5 / 6 + 0.308 * 5 / 7 + 0.046 * 5 / 8, 0.07);
    CHECK_THAT(fabs(fullest - round(fullest)) > 0.03, "one job's count, %.3f", fullest);
}

TEST(collectives, the_network_under_them_is_named_when_it_limits)
{
    const char *ring = ALL_REDUCE "nodes=4 algorithm=ring";
    const gp_outcome slot = test_outcome(gp_text_of("%s peer-pcie=gen4x8", ring).text);
    CHECK(gp_limit_bottleneck(slot.cause.limit) == GP_BY_PCIE && slot.cause.end == GP_PEER);
    CHECK(slot.value[GP_GOODPUT] < 8 * 126e9);
    /* 2,048 blocks are 31 packets, in 20 us of cable and under half a microsecond more. */
    const gp_outcome halls = test_outcome(gp_text_of("%s cable=2km", ring).text);
    CHECK_NEAR(halls.value[GP_GOODPUT], 8 * 8 * 31 * 4096 / 20.3e-6, 0.03);
    CHECK(halls.cause.limit == GP_LIMIT_CREDITS);
}

/* Each link of 2 km carries 31 packets in 20.3 us. */
TEST(collectives, long_uplinks_cost_only_what_crosses_them)
{
    const double link_gbs = 31 * 4096 / 20.3e-6 / 1e9;
    const char *tiers = "cable=3m,2km,2km,3m algorithm=ring";
    check_bus(gp_text_of(ALL_REDUCE "nodes=32 %s routing=static", tiers).text, NODE_GBS,
              GP_LIMIT_WIRE);
    /* A ring leaves each leaf once: on one uplink, or spread over all 32. */
    check_bus(gp_text_of(ALL_REDUCE "nodes=64 %s routing=static", tiers).text, 8 * link_gbs,
              GP_LIMIT_CREDITS);
    CHECK(test_outcome(gp_text_of(ALL_REDUCE "nodes=64 %s", tiers).text).node_bps >
          0.95 * 8e9 * NODE_GBS);
    /* Of each port's data 32/63 goes up, and it has one uplink; or leaves its hall. */
    const char *const apart[] = {"cable=3m,2km,2km,3m", "cable=2km"};
    for (size_t i = 0; i < GP_COUNT(apart); i++)
        CHECK_NEAR(test_outcome(gp_text_of(ALL_TO_ALL "nodes=64 %s", apart[i]).text).node_bps / 8e9,
                   8 * link_gbs * 63 / 32, 0.04);
    /* At 3:1, half of 96 nodes share 16 uplinks. */
    CHECK_NEAR(
        test_outcome(ALL_TO_ALL "nodes=96 oversubscription=3:1 cable=3m,2km,2km,3m").node_bps / 8e9,
        8 * link_gbs / 3 * 95 / 48, 0.05);
}

TEST(collectives, nccl_uses_only_what_both_nodes_can_do)
{
    const char *const lesser[] = {"peer-server-nvlink=none", "peer-gpu=a100", "peer-gpudirect=no"};
    for (size_t i = 0; i < GP_COUNT(lesser); i++)
        CHECK(test_system(gp_text_of(ALL_REDUCE "%s", lesser[i]).text).collective.nvls_bps == 0);
    CHECK_NEAR(test_system(ALL_REDUCE "peer-gpu=a100").collective.local_bps, 240 * 8e9, 1e-9);
    CHECK_NEAR(test_system(ALL_REDUCE "gpu-nvlink-rate=25GB/s").collective.nvls_bps, 25 * 8e9,
               1e-9);
}

static void check_choice(const char *flags, gp_algorithm algorithm, gp_nccl_protocol protocol)
{
    const gp_collective_spec spec = test_system(gp_text_of(ALL_REDUCE "%s", flags).text).collective;
    CHECK_THAT(spec.algorithm == algorithm && spec.protocol == protocol, "chose %d, %d: %s",
               spec.algorithm, spec.protocol, flags);
}

TEST(collectives, nccl_takes_trees_for_latency_and_rings_for_bandwidth)
{
    check_choice("nodes=16 size=1KiB", GP_TREE, GP_NCCL_LL);
    check_choice("nodes=16 size=4MiB", GP_TREE, GP_NCCL_LL128);
    check_choice("nodes=16", GP_RING, GP_NCCL_SIMPLE);
    check_choice("nodes=2", GP_NVLS_TREE, GP_NCCL_SIMPLE);
    check_choice("nodes=2 gpu-nvls-rate=0", GP_RING, GP_NCCL_SIMPLE);
    check_choice("nodes=16 sharp=yes", GP_SHARP, GP_NCCL_SIMPLE);
}

/* Each of a peer's two channels takes up to 16 KiB in the LL protocol. */
TEST(collectives, a_peers_channels_share_the_threshold_of_its_protocol)
{
    check_choice("benchmark=sendrecv_perf size=32KiB", GP_DIRECT, GP_NCCL_LL);
    check_choice("benchmark=sendrecv_perf size=33KiB", GP_DIRECT, GP_NCCL_SIMPLE);
    check_choice("benchmark=alltoall_perf nodes=2 size=512KiB", GP_DIRECT, GP_NCCL_LL);
}

/* NCCL's own table: 6.8 + 2 × (7 × 0.6 + 4 × 5) us, and eight times the short way's flight. */
TEST(collectives, a_tiny_all_reduce_takes_its_steps)
{
    const gp_outcome outcome = test_outcome(
        ALL_REDUCE "nodes=16 size=8 gpu-launch-time=6.6us gpu-step-time=3.4us gpu-proxy-time=14us");
    CHECK_NEAR(outcome.value[GP_LATENCY], 55.2e-6 + 8 * 0.3e-6, 0.03);
    CHECK(outcome.cause.limit == GP_LIMIT_STEPS);
}

TEST(collectives, no_node_has_more_neighbours_in_the_two_trees_than_is_counted)
{
    for (uint32_t nodes = 2; nodes <= 40; nodes++) {
        double neighbours[40] = {0}, roots = 0;
        for (uint32_t i = 0; i < 2 * nodes; i++) {
            const uint32_t parent = gp_tree_parent(i % nodes, nodes, (int)(i / nodes));
            roots += parent == GP_NO_INDEX;
            if (parent == GP_NO_INDEX)
                continue;
            REQUIRE(parent < nodes);
            neighbours[parent]++;
            neighbours[i % nodes]++;
        }
        CHECK_EQUAL(roots, 2);
        CHECK_THAT(gsl_stats_max(neighbours, 1, nodes) == gp_tree_neighbours(nodes), "%u nodes",
                   nodes);
    }
}

TEST(collectives, the_pipeline_gives_what_every_packet_does)
{
    const char *const runs[] = {
        "benchmark=all_reduce_perf size=32MiB",
        "benchmark=all_reduce_perf size=16MiB nodes=4 algorithm=ring",
        "benchmark=all_reduce_perf size=1MiB nodes=8",
        "benchmark=all_reduce_perf size=16MiB nodes=5 algorithm=tree",
        "benchmark=all_reduce_perf size=1KiB nodes=4",
        "benchmark=all_reduce_perf size=32MiB gpu=a100 link=HDR pcie=gen4x8",
        "benchmark=all_gather_perf size=32MiB nodes=6 gpus=1",
        "benchmark=reduce_scatter_perf size=64MiB nodes=3 link=400GbE",
        "benchmark=alltoall_perf size=4MiB nodes=4",
        "benchmark=alltoall_perf size=4MiB nodes=12 gpus=1 switch-ports=8 oversubscription=3",
        "benchmark=sendrecv_perf size=8MiB nodes=3",
    };
    double errors[GP_COUNT(runs)];
    for (size_t i = 0; i < GP_COUNT(runs); i++) {
        const gp_text flags = gp_text_of("gpu=h100 link=NDR %s", runs[i]);
        const gp_outcome whole =
            test_outcome(gp_text_of("%s collective-method=packets", flags.text).text);
        errors[i] = fabs(test_outcome(flags.text).value[GP_LATENCY] / whole.value[GP_LATENCY] - 1);
        CHECK_THAT(errors[i] > 0 && errors[i] < 0.15, "%.3f: %s", errors[i], runs[i]);
    }
    CHECK(gsl_stats_median(errors, 1, GP_COUNT(runs)) < 0.05);
}
