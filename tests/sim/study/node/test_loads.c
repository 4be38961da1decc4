/* The node's tree and the load on its links, against arithmetic. */
#include <math.h>

#include "plots/figures/node_rows.h"
#include "sim/study/node/tree.h"
#include "sim/study/predict/predict.h"
#include "tests/sim/systems.h"

#define PLAIN "link-overhead=0 mps=256 tlp-gap=0 size=1M "
#define A100 PLAIN "server=hgx-a100 "
#define H100 PLAIN "server=hgx-h100 memory=gpu "

/* Goodput when full: 28 bytes on each packet of 4096, and 24 on each TLP of 256. */
#define HDR_GBPS (200 * 4096.0 / 4124)
#define GEN4_X16_GBPS (16 * 16 * 128.0 / 130 * 371 / 372 * 256 / 280)

static const gp_node_tree *trees_of(const char *flags)
{
    static gp_node_tree trees[GP_ENDS];
    static gp_prediction prediction;
    const gp_settings given = test_settings("%s", flags);
    gp_error error;
    CHECK_THAT(gp_predict(&(gp_parameter_sources){test_catalogue(), NULL, NULL}, &given, 0,
                          &prediction, &error) == GP_OK &&
                   gp_node_trees_find(test_catalogue(), &prediction, trees, &error) == GP_OK,
               "no trees for %s", flags);
    return trees;
}

/* Counted in the order of the tree; NULL if there are fewer. */
static const gp_tree_part *nth(const gp_node_tree *tree, gp_tree_kind kind, size_t index)
{
    for (size_t i = 0; i < tree->count; i++)
        if (tree->parts[i].kind == kind && index-- == 0)
            return &tree->parts[i];
    return NULL;
}

#define CHECK_LOAD(load, share)                                                                    \
    CHECK_THAT(fabs((load) - (share)) < 0.012, "%.3f, not %.3f", load, (double)(share))

TEST(node_loads, two_adapters_halve_an_uplink_and_a_third_fills_its_port)
{
    const gp_node_tree *trees = trees_of(A100 "adapters=3 qps=3"), *sink = &trees[GP_PEER];
    CHECK_LOAD(nth(sink, GP_TREE_SWITCH, 0)->link.load.up, 1);
    CHECK_LOAD(nth(sink, GP_TREE_SWITCH, 1)->link.load.up, HDR_GBPS / GEN4_X16_GBPS);
    CHECK_LOAD(nth(sink, GP_TREE_ADAPTER, 1)->link.load.up, 0.5);
    CHECK_LOAD(nth(sink, GP_TREE_PORT, 1)->link.load.up, GEN4_X16_GBPS / 2 / HDR_GBPS);
    CHECK_LOAD(nth(sink, GP_TREE_PORT, 2)->link.load.up, 1);
    CHECK_LOAD(nth(sink, GP_TREE_PORT, 2)->link.load.down, 0);
    CHECK_LOAD(nth(&trees[GP_NEAR], GP_TREE_PORT, 2)->link.load.down, 1);
    CHECK(nth(sink, GP_TREE_SWITCH, 0)->link.binds && !nth(sink, GP_TREE_SWITCH, 1)->link.binds);
    CHECK(!nth(sink, GP_TREE_ADAPTER, 2)->is_idle && nth(sink, GP_TREE_ADAPTER, 3)->is_idle);
    CHECK(nth(sink, GP_TREE_SOCKET, 1)->is_idle && nth(sink, GP_TREE_MEMORY, 0)->holds_buffer);
    CHECK(nth(sink, GP_TREE_ADAPTER, 7) && nth(sink, GP_TREE_GPU, 7) && !nth(sink, GP_TREE_GPU, 8));
}

TEST(node_loads, one_queue_pair_leaves_half_of_a_bond_idle)
{
    const gp_node_tree *sink = &trees_of(PLAIN "link=100GbE pcie=gen4x16 ports=2")[GP_PEER];
    CHECK_LOAD(nth(sink, GP_TREE_PORT, 0)->link.load.up, 1);
    CHECK(nth(sink, GP_TREE_PORT, 0)->link.binds);
    CHECK(nth(sink, GP_TREE_PORT, 1)->is_idle && nth(sink, GP_TREE_PORT, 1)->link.load.up == 0);
    CHECK_LOAD(nth(sink, GP_TREE_ADAPTER, 0)->link.load.up, 100 * 1024.0 / 1106 / GEN4_X16_GBPS);
}

TEST(node_loads, two_of_three_adapters_share_a_gpu)
{
    const gp_node_tree *sink = &trees_of(A100 "memory=gpu adapters=3 gpus=2 qps=3")[GP_PEER];
    CHECK_LOAD(nth(sink, GP_TREE_GPU, 0)->link.load.down, 1);
    CHECK(nth(sink, GP_TREE_GPU, 1)->is_idle);
    CHECK_LOAD(nth(sink, GP_TREE_GPU, 2)->link.load.down, HDR_GBPS / GEN4_X16_GBPS);
    CHECK_LOAD(nth(sink, GP_TREE_SWITCH, 0)->link.load.up, 0);
}

TEST(node_loads, a_far_gpu_loads_the_root_complex_and_the_socket_link)
{
    const gp_node_tree *trees = trees_of(H100 "placement=SYS p2p-far-read-rate=100Gb/s "
                                              "p2p-far-write-rate=80Gb/s socket-rate=400Gb/s");
    const gp_node_tree *source = &trees[GP_NEAR], *sink = &trees[GP_PEER];
    CHECK(nth(sink, GP_TREE_ROOT_PORT, 0)->link.binds);
    CHECK_LOAD(nth(source, GP_TREE_ROOT_PORT, 0)->link.load.down, 80.0 / 100);
    CHECK_LOAD(nth(source, GP_TREE_SOCKET, 1)->link.load.up, 80.0 / 400);
    CHECK_LOAD(nth(sink, GP_TREE_SOCKET, 1)->link.load.down, 80.0 / 400);
    CHECK(nth(sink, GP_TREE_GPU, 0)->is_idle && nth(sink, GP_TREE_GPU, 4)->holds_buffer);
    CHECK(!gp_trees_have_same_parts(trees));
}

TEST(node_loads, reads_and_writes_share_the_root_complexs_capacity)
{
    const gp_node_tree *trees = trees_of(H100 "placement=NODE p2p-read-rate=150Gb/s "
                                              "p2p-write-rate=300Gb/s bidirectional=yes");
    CHECK_NEAR(nth(trees, GP_TREE_ROOT_PORT, 0)->link.capacity_bps, 1e9 / (1.0 / 150 + 1.0 / 300),
               1e-9);
}

/* The simulator times shorter messages in its place. */
TEST(node_loads, they_are_at_the_predicted_rate_of_a_huge_message)
{
    const char *flags = PLAIN "link=HDR pcie=gen4x16 adapters=2 benchmark=osu_bw size=1G cable=1km";
    CHECK_LOAD(nth(&trees_of(flags)[GP_PEER], GP_TREE_PORT, 1)->link.load.up,
               test_gbps(flags) / 2 / HDR_GBPS);
}

TEST(node_loads, they_are_at_the_predicted_rate_of_a_short_run)
{
    const char *flags = A100 "adapters=2 qps=2 size=64K iterations=5";
    CHECK_LOAD(nth(&trees_of(flags)[GP_PEER], GP_TREE_PORT, 1)->link.load.up,
               test_gbps(flags) / 2 / HDR_GBPS);
}

TEST(node_loads, the_largest_server_fits_and_is_drawn_in_few_rows)
{
    const gp_node_tree *tree = trees_of(
        "link=EDR hca=connectx-7 hca-ports=8 hca-pcie-links=4 hca-total-rate=1Tb/s sockets=8 "
        "adapters=32 ports=8 pcie-links=4 server-adapters-per-switch=1 server-gpus=72 "
        "memory=gpu placement=NODE size=4K");
    CHECK(nth(tree, GP_TREE_PORT, 255) && nth(tree, GP_TREE_ADAPTER, 127) &&
          nth(tree, GP_TREE_GPU, 71));
    static gp_node_rows rows;
    gp_node_rows_find(&(gp_drawn_ends){{trees_of(PLAIN "link=EDR adapters=32 qps=32")}, .count = 1},
                      &rows);
    CHECK_EQUAL(rows.rows, 5); /* each socket's memory and its 16 adapters, and a gap */
}

/* The socket in whose part of the tree the buffer is. */
static uint32_t socket_of_buffer(const char *flags)
{
    const gp_node_tree *tree = trees_of(gp_text_of("link=HDR %s", flags).text);
    uint32_t socket = 0, last = UINT32_MAX;
    for (const gp_tree_part *part = tree->parts; part < tree->parts + tree->count; part++) {
        socket = part->kind == GP_TREE_SOCKET ? part->number : socket;
        last = part->holds_buffer ? socket : last;
    }
    return last;
}

TEST(node_loads, a_gpu_is_in_the_socket_that_its_placement_says)
{
#define SWITCHED "memory=gpu server-adapters-per-switch=1 "
    CHECK_EQUAL(socket_of_buffer(SWITCHED "sockets=2 server-adapters=2 placement=NODE"), 0);
    CHECK_EQUAL(socket_of_buffer(SWITCHED "sockets=2 server-adapters=6 adapters=3 placement=NODE"),
                0);
    CHECK_EQUAL(socket_of_buffer(SWITCHED "sockets=4 server-adapters=4 adapters=2 placement=SYS"),
                1);
    CHECK_EQUAL(socket_of_buffer("sockets=3 adapters=3 placement=SYS"), 1);
}
