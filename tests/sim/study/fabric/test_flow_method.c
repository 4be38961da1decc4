/* The flow method against hand arithmetic, and beside packets. */
#include <gsl/gsl_statistics_double.h>
#include <math.h>

#include "calibrate/import/topology/read.h"
#include "tests/sim/study/fabric/bench.h"

#define CLOSE 0.003

static void solve(bench *run, const char *flags)
{
    run->fabric.method.kind = GP_FLOW_METHOD;
    run->fabric.seeds = (gp_seeds){.first = 1, .wanted = 1};
    simulate(run, flags);
}

static void solve_rows(bench *run, const char *recipe, const char *rows, const char *flags)
{
    generate(run, recipe);
    add_flows(run, rows);
    solve(run, flags);
}

static void add_cables(bench *run, const char *table)
{
    gp_error error;
    gp_lines *lines = open_text(table);
    REQUIRE_OK(gp_cables_read(lines, &run->cluster, NULL, &error));
    gp_lines_close(lines);
}

TEST(flow_method, a_flow_takes_what_slower_ones_leave)
{
    /* Four share host4's link, and two of them leave half of the trunk to the fifth. */
    bench run;
    solve_rows(&run, "star:hosts=4,long-links=1", "0,4\n1,4\n5,4\n6,4\n2,7\n", EDR);
    for (size_t flow = 0; flow < 4; flow++)
        CHECK_NEAR(gbps(&run, flow), LINE_GBPS / 4, CLOSE);
    CHECK_NEAR(gbps(&run, 4), LINE_GBPS / 2, CLOSE);
    CHECK_TEXT(reason(&run, 0).text, "link b-switch0:1 -> host4, shared by 4");
    CHECK_TEXT(reason(&run, 4).text, "link a-switch0:5 -> b-switch0:5, shared by 3");
    CHECK_EQUAL(run.fabric.results.flows[4].links, 3);
    CHECK_NEAR(run.fabric.results.ports[run.flows.items[0].from].busy, 0.25, CLOSE);
    finish(&run);
}

TEST(flow_method, repeated_flows_rate_limits_and_reads)
{
    /* The data of reads come from host0, whose link has 80 Gb/s left for two. */
    bench run;
    solve_rows(&run, "star:hosts=3", "1,0,,20Gb/s\n2,0\n2,0\n", EDR "benchmark=ib_read_bw");
    CHECK_NEAR(gbps(&run, 0), 0.2 * LINE_GBPS, CLOSE);
    CHECK_TEXT(reason(&run, 0).text, "its rate limit");
    CHECK_NEAR(gbps(&run, 1), 0.4 * LINE_GBPS, CLOSE);
    CHECK_NEAR(gbps(&run, 2), 0.4 * LINE_GBPS, CLOSE);
    CHECK_TEXT(reason(&run, 2).text, "link host0 -> switch0:1, shared by 3");
    finish(&run);
}

TEST(flow_method, the_flows_of_one_lane_keep_pace_unless_dcqcn_parts_them)
{
    /* Host0 gets a third of host3's link, and also sends to host4. */
    static const char *const ROWS = "0,3\n1,3\n2,3\n0,4\n";
    bench run;
    solve_rows(&run, "star:hosts=5", ROWS, EDR);
    CHECK_NEAR(gbps(&run, 3), LINE_GBPS / 3, CLOSE);
    CHECK_TEXT(reason(&run, 3).text, "stuck behind link switch0:4 -> host3, shared by 3");
    finish(&run);
    solve_rows(&run, "star:hosts=5", "0,3\n1,3\n2,3\n0,4,1\n", EDR);
    CHECK_NEAR(gbps(&run, 3), 2 * LINE_GBPS / 3, CLOSE);
    finish(&run);
    solve_rows(&run, "star:hosts=5", ROWS, IDEAL_NODES "link=100GbE congestion-control=dcqcn");
    CHECK_NEAR(gbps(&run, 3), 2 * gbps(&run, 0), CLOSE);
    finish(&run);
}

TEST(flow_method, each_direction_and_plane_has_its_own_links)
{
    bench run;
    solve_rows(&run, "star:hosts=3", "0,2\n1,2\n", EDR "adapters=2 qps=4 bidirectional=yes");
    CHECK_NEAR(gbps(&run, 0), 2 * 2 * LINE_GBPS / 2, CLOSE);
    finish(&run);
}

TEST(flow_method, each_lane_has_its_own_credits)
{
    /* 2,048 credits hold 31 packets of 65 blocks, and 10 km there and back take about 100 µs. */
    const double lane_gbps = 31 * 4096 * 8 / 100e-6 / 1e9;
    bench run;
    solve_rows(&run, "star:hosts=3,long-links=1,distance=10km", "0,3\n1,4\n2,5,1\n",
               EDR "vls=2 buffer=1MiB credit-limit=2048");
    CHECK_NEAR(gbps(&run, 0), lane_gbps / 2, 0.03);
    CHECK_NEAR(gbps(&run, 2), lane_gbps, 0.03);
    CHECK_CONTAINS(reason(&run, 2).text, "credits on a-switch0:4");
    REQUIRE(run.fabric.starved.count == 1);
    CHECK_NEAR(run.fabric.results.ports[run.fabric.starved.ports[0]].stalled,
               1 - 2 * lane_gbps / LINE_GBPS, 0.02);
    finish(&run);
}

TEST(flow_method, adaptive_flows_share_all_their_routes)
{
    /* Leaf 0's four uplinks have 13 lanes, for hosts with 16. */
    bench run;
    generate(&run, "leaf-spine:leaves=2,hosts-per-leaf=4");
    add_cables(&run, "from,to,link\nleaf0,spine0,1xEDR\n");
    add_flows(&run, "0,4\n1,5\n2,6\n3,7\n");
    solve(&run, EDR "routing=adaptive");
    for (size_t flow = 0; flow < 4; flow++)
        CHECK_NEAR(gbps(&run, flow), LINE_GBPS * 13 / 16, CLOSE);
    CHECK(run.fabric.results.flows[0].has_many_routes);
    finish(&run);

    /* Only one spine of two leads to the other site, so the local flow turns to the second. */
    solve_rows(&run, "leaf-spine:leaves=2,hosts-per-leaf=2,long-links=1", "0,4\n1,2\n",
               EDR "routing=adaptive");
    CHECK_NEAR(gbps(&run, 0), LINE_GBPS, 0.05);
    CHECK_NEAR(gbps(&run, 1), LINE_GBPS, 0.05);
    finish(&run);
}

TEST(flow_method, a_large_tree_carries_a_shift_at_full_rate)
{
    static const char *const FLAGS[] = {EDR "routing=static", EDR "routing=adaptive"};
    for (size_t i = 0; i < GP_COUNT(FLAGS); i++) {
        bench run;
        generate(&run, "fat-tree:k=26");
        add_pattern(&run, GP_FLOWS_SHIFT);
        solve(&run, FLAGS[i]);
        CHECK_NEAR(run.fabric.aggregate_bps / 1e9, 26 * 26 * 26 / 4.0 * LINE_GBPS, CLOSE);
        finish(&run);
    }
}

static void run_both(bench runs[2], const char *recipe, gp_flow_pattern pattern, const char *flags)
{
    for (int i = 0; i < 2; i++) {
        generate(&runs[i], recipe);
        add_pattern(&runs[i], pattern);
        runs[i].fabric.method.kind = i ? GP_FLOW_METHOD : GP_PACKET_METHOD;
        runs[i].fabric.seeds = (gp_seeds){.first = 5, .wanted = 1};
        simulate(&runs[i], flags);
    }
}

TEST(flow_method, ecmp_takes_the_routes_of_the_packets)
{
    bench runs[2];
    run_both(runs, "fat-tree:k=4", GP_FLOWS_PERMUTATION,
             EDR "routing=ecmp qps=3 benchmark=ib_read_bw");
    for (size_t port = 0; port < 2 * runs->cluster.cable_count; port++)
        CHECK_EQUAL(runs[1].fabric.results.ports[port].flows,
                    runs->fabric.results.ports[port].flows);
    for (size_t flow = 0; flow < runs->flows.count; flow++)
        CHECK(runs[1].fabric.results.flows[flow].has_many_routes ==
              runs->fabric.results.flows[flow].has_many_routes);
    finish(&runs[0]);
    finish(&runs[1]);
}

TEST(flow_method, the_limits_of_nodes_and_flows_are_those_of_packets)
{
    static const struct {
        gp_flow_pattern pattern;
        const char *flags;
    } CASES[] = {
        {GP_FLOWS_INCAST, "link=HDR pcie=gen3x16"},
        {GP_FLOWS_INCAST, "link=HDR pcie=gen3x16 benchmark=ib_read_bw"},
        {GP_FLOWS_RING, "link=NDR pcie=gen4x16"},
        {GP_FLOWS_INCAST, "link=HDR size=64"},
        {GP_FLOWS_ALL_TO_ALL, "link=HDR size=256"},
        {GP_FLOWS_RING, "link=HDR benchmark=iperf"},
        {GP_FLOWS_PAIR, "link=HDR benchmark=osu_bw"},
        {GP_FLOWS_PAIR, "link=100GbE tx-depth=1 size=4096 cable=1km"},
        {GP_FLOWS_PAIR, "link=100GbE loss=1e-3"},
        {GP_FLOWS_PAIR, "link=EDR loss=1e-2 transport=uc"},
    };
    for (size_t i = 0; i < GP_COUNT(CASES); i++) {
        bench runs[2];
        run_both(runs, "star:hosts=4", CASES[i].pattern, CASES[i].flags);
        const double ratio = runs[1].fabric.aggregate_bps / runs->fabric.aggregate_bps;
        CHECK_THAT(fabs(ratio - 1) < 0.05 && gp_flow_class(runs[1].fabric.results.flows) ==
                                                 gp_flow_class(runs->fabric.results.flows),
                   "%s: %.3f of packets, %s and not %s", CASES[i].flags, ratio,
                   reason(&runs[1], 0).text, reason(runs, 0).text);
        finish(&runs[0]);
        finish(&runs[1]);
    }
}

TEST(flow_method, is_within_a_twentieth_of_packets_at_the_median)
{
    static const char *const RECIPES[] = {"leaf-spine:hosts-per-leaf=4,oversubscription=2",
                                          "fat-tree:k=4"};
    static const gp_flow_pattern PATTERNS[] = {GP_FLOWS_PERMUTATION, GP_FLOWS_BISECTION,
                                               GP_FLOWS_SHIFT};
    static const char *const FLAGS[] = {"link=EDR routing=static", "link=NDR routing=adaptive",
                                        "link=100GbE routing=ecmp qps=2"};
    enum { CASES = GP_COUNT(RECIPES) * GP_COUNT(PATTERNS), MOST_FLOWS = 16 };
    for (size_t routing = 0; routing < GP_COUNT(FLAGS); routing++) {
        double errors[CASES * MOST_FLOWS];
        size_t count = 0;
        for (size_t i = 0; i < CASES; i++) {
            bench runs[2];
            run_both(runs, RECIPES[i % GP_COUNT(RECIPES)], PATTERNS[i / GP_COUNT(RECIPES)],
                     FLAGS[routing]);
            for (size_t flow = 0; flow < runs->flows.count; flow++)
                errors[count++] = fabs(gbps(&runs[1], flow) / gbps(runs, flow) - 1);
            finish(&runs[0]);
            finish(&runs[1]);
        }
        const double median = gsl_stats_median(errors, 1, count);
        CHECK_THAT(median < 0.05, "%s: %.3f", FLAGS[routing], median);
    }
}
