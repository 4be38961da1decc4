/* Ethernet fabrics: PFC, shared buffers, drops and DCQCN. */
#include <math.h>
#include <string.h>

#include "sim/present/text/fabric.h"
#include "tests/sim/study/fabric/bench.h"

/* 100 Gb/s, less 82 bytes on each packet of 4,096. */
#define ROCE_GBPS (100 * 4096.0 / (4096 + 82))
#define ROCE IDEAL_NODES "link=100GbE mtu=4096 iterations=1000000 "
#define DCQCN ROCE "congestion-control=dcqcn "

static void run_incast(bench *run, const char *recipe, const char *flags)
{
    generate(run, recipe);
    add_pattern(run, GP_FLOWS_INCAST);
    run->fabric.seeds.wanted = 1;
    simulate(run, flags);
}

/* Jain's index: 1 if all are equal. */
static double fairness(const bench *run)
{
    double squares = 0;
    for (size_t flow = 0; flow < run->flows.count; flow++)
        squares += pow(gbps(run, flow), 2);
    return pow(run->fabric.aggregate_bps / 1e9, 2) / (double)run->flows.count / squares;
}

static bool warns(const bench *run, const char *words)
{
    const gp_warnings warnings = gp_fabric_warnings(test_pool(), &run->fabric);
    bool found = false;
    for (size_t i = 0; i < warnings.count; i++)
        found |= strstr(warnings.text[i], words) != NULL;
    return found;
}

static double fairness_of_full_incast(const char *flags, uint32_t seed)
{
    bench run;
    generate(&run, "star:hosts=5");
    add_pattern(&run, GP_FLOWS_INCAST);
    run.fabric.seeds = (gp_seeds){.first = seed, .wanted = 1};
    simulate(&run, flags);
    CHECK(run.fabric.aggregate_bps > 0.9 * ROCE_GBPS * 1e9);
    CHECK(run.fabric.starved.count == 0);
    CHECK_CONTAINS(reason(&run, 0).text, "shared by 4");
    const double index = fairness(&run);
    finish(&run);
    return index;
}

/* From line rate, the first cuts fall by chance: one seed's index varies by about 0.05. */
TEST(congestion, dcqcn_keeps_an_incast_full_and_fair_without_pauses)
{
    CHECK(fairness_of_full_incast(DCQCN, 1) > 0.95);
    double mean = 0;
    for (uint32_t seed = 1; seed <= 24; seed++)
        mean += fairness_of_full_incast(DCQCN "dcqcn-start=line-rate", seed) / 24;
    CHECK_THAT(mean > 0.95, "%.3f", mean);
}

/* Three senders on the far switch and host0 share host5's link, in quarters. host2 shares only the
 * link between the switches, with host0. */
static void run_victim(bench *run, const char *flags)
{
    generate(run, "star:hosts=5,long-links=1");
    add_flows(run, "0,5\n6,5\n7,5\n8,5\n2,9\n");
    run->fabric.seeds.wanted = 1;
    simulate(run, flags);
}

TEST(congestion, dcqcn_frees_the_victim_of_a_pause_storm)
{
    bench run;
    run_victim(&run, ROCE);
    CHECK_NEAR(gbps(&run, 4), ROCE_GBPS / 4, 0.03);
    CHECK(warns(&run, "pause storm"));
    finish(&run);
    const char *const starts[] = {"dcqcn-start=fair", "dcqcn-start=line-rate"};
    for (size_t i = 0; i < GP_COUNT(starts); i++) {
        run_victim(&run, gp_text_of(DCQCN "%s", starts[i]).text);
        CHECK_NEAR(gbps(&run, 4), ROCE_GBPS * 3 / 4, 0.15);
        CHECK(!warns(&run, "pause storm"));
        finish(&run);
    }
}

TEST(congestion, marks_that_come_after_the_pause_free_nobody)
{
    bench run;
    run_victim(&run, DCQCN "dcqcn-start=line-rate ecn-min=8MiB ecn-max=16MiB");
    CHECK_NEAR(gbps(&run, 4), ROCE_GBPS / 4, 0.03);
    finish(&run);
}

/* 2 km of 100GbE holds 250 kB there and back. */
TEST(congestion, an_incast_overflows_only_a_headroom_below_the_round_trip)
{
    bench run;
    run_incast(&run, "star:hosts=4", ROCE "cable=2km pfc-headroom=270000");
    CHECK_NEAR(run.fabric.aggregate_bps / 1e9, ROCE_GBPS, 0.005);
    CHECK(run.fabric.dropping.count == 0);
    finish(&run);
    run_incast(&run, "star:hosts=4", ROCE "cable=2km pfc-headroom=100000");
    CHECK(run.fabric.aggregate_bps / 1e9 < 0.8 * ROCE_GBPS);
    CHECK_CONTAINS(reason(&run, 0).text, "overflow on host0");
    CHECK(warns(&run, "--pfc-headroom"));
    finish(&run);
}

TEST(congestion, without_pfc_an_unreliable_incast_drops_what_does_not_fit)
{
    bench run;
    run_incast(&run, "star:hosts=5", ROCE "pfc=no benchmark=ib_send_bw transport=uc size=4096");
    CHECK_NEAR(run.fabric.aggregate_bps / 1e9, ROCE_GBPS, 0.01);
    for (size_t flow = 0; flow < run.flows.count; flow++)
        CHECK_NEAR(run.fabric.results.flows[flow].losses.overflowed, 0.75, 0.05);
    CHECK(run.fabric.starved.count == 0);
    finish(&run);
}

/* The senders spend most of their time in timeouts, which are longer than the first batches. */
TEST(congestion, without_pfc_a_reliable_incast_collapses_but_does_not_stop)
{
    bench run;
    run_incast(&run, "star:hosts=3", "link=100GbE pfc=no");
    /* Each timeout of 5.6 ms follows at least the 512 KiB that the port held. */
    CHECK(run.fabric.aggregate_bps > 8 * 524288 / 5.6e-3 && run.fabric.aggregate_bps < 20e9);
    finish(&run);
}

/* Each of n congested ports stops at alpha times what they leave: alpha B / (1 + n alpha). */
TEST(congestion, congested_ports_divide_a_shared_buffer_by_alpha)
{
    bench run;
    gp_error error;
    gp_network network;
    gp_routes routes;
    run_incast(&run, "star:hosts=4",
               ROCE "switch=spectrum-3 switch-shared-buffer=4400000 pfc-headroom=100000 "
                    "switch-alpha=0.5");
    const gp_system *system = &run.fabric.system;
    REQUIRE_OK(gp_routes_find(&run.cluster, &run.flows, GP_STATIC, &routes, &error));
    REQUIRE_OK(gp_network_start(
        &network, &(gp_experiment){&run.cluster, &run.flows, &routes, system, .seed = 1},
        &system->work, &error));
    REQUIRE_OK(gp_engine_run(&network.engine, gp_ps_of(1e-3), UINT64_MAX, &error));
    const gp_port *input = network.ports[run.flows.items[0].from ^ 1];
    CHECK_NEAR((double)input->lanes[0].held, 0.5 * 4e6 / (1 + 3 * 0.5), 0.03);
    gp_network_free(&network);
    gp_routes_free(&routes);
    finish(&run);
}

TEST(congestion, a_flow_that_runs_out_of_retries_is_reported_and_the_others_run)
{
    bench run;
    generate(&run, "star:hosts=3,long-links=1,distance=100m");
    add_flows(&run, "0,3\n1,2\n");
    simulate(&run, ROCE "loss=0.05 loss-spacing=random retry-count=0");
    CHECK_CONTAINS(reason(&run, 0).text, "ran out of retries");
    CHECK_EQUAL(gbps(&run, 0), 0);
    CHECK_NEAR(gbps(&run, 1), ROCE_GBPS, 0.005);
    finish(&run);
}

/* Two hosts of a leaf that leave it by one link get equal shares of it, though for a while the
 * packets of one only take the place of the other's further on. */
TEST(congestion, an_incast_is_not_ended_while_flows_displace_one_another)
{
    bench run;
    generate(&run, "fat-tree:k=4");
    add_pattern(&run, GP_FLOWS_INCAST);
    run.fabric.seeds = (gp_seeds){.first = 1, .wanted = 1};
    simulate(&run, "link=100GbE mtu=4096");
    CHECK_NEAR(gbps(&run, 2), gbps(&run, 3), 0.03);
    finish(&run);
}
