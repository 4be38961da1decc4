/* Whole fabrics against hand arithmetic. */
#include <string.h>

#include "calibrate/import/topology/read.h"
#include "model/cluster/build.h"
#include "model/cluster/names.h"
#include "model/cluster/patterns.h"
#include "model/cluster/recipe.h"
#include "model/resolve/cluster.h"
#include "sim/present/text/fabric.h"
#include "sim/study/fabric/fabric.h"
#include "tests/sim/study/fabric/bench.h"

/* Returns false if the benchmark is not one for fabrics. */
static bool check_pair(const char *recipe, const char *path, const char *flags)
{
    gp_error error;
    gp_system system;
    const gp_settings given = test_settings("%s %s", flags, path);
    if (gp_system_resolve(&(gp_parameter_sources){test_catalogue(), NULL, NULL}, &given, &system,
                          NULL, NULL) != GP_OK ||
        gp_pattern_measures_latency(system.work.pattern))
        return false;
    bench run;
    generate(&run, recipe);
    add_pattern(&run, GP_FLOWS_PAIR);
    simulate(&run, flags);
    gp_outcome alone;
    REQUIRE_OK(gp_simulate(&system, NULL, &alone, &error));
    const gp_flow_result *result = &run.fabric.results.flows[0];
    CHECK_THAT(result->goodput_bps == alone.value[GP_GOODPUT], "%s %s: %.6f of predict", recipe,
               flags, result->goodput_bps / alone.value[GP_GOODPUT]);
    CHECK_THAT(gp_limit_bottleneck(result->cause.limit) == gp_limit_bottleneck(alone.cause.limit),
               "%s %s: %s", recipe, flags, reason(&run, 0).text);
    finish(&run);
    return true;
}

/* Each layout has one way between its hosts. With more, ACKs may come back by another spine. */
TEST(fabric, one_pair_gets_exactly_what_predict_says)
{
    static const char *const LAYOUTS[][2] = {
        {"star", "switches=1"},
        {"leaf-spine:leaves=2,spines=1", "switches=3"},
        {"fat-tree:k=2", "switches=5"},
        {"star:hosts=1,long-links=1,distance=1km", "cable=3m,1km,3m"},
    };
    uint64_t seed = 9;
    for (size_t checked = 0; checked < 600;) {
        const gp_text flags = test_random_flags(&seed, false);
        const char *const *layout = LAYOUTS[checked % GP_COUNT(LAYOUTS)];
        checked += !strstr(flags.text, "cable=") && check_pair(layout[0], layout[1], flags.text);
    }
}

TEST(fabric, a_pair_of_whole_nodes_gets_exactly_what_predict_says)
{
    static const char *const NODES[] = {
        "server=hgx-a100 adapters=8 qps=8",
        "server=hgx-h100 adapters=4 processes=4 memory=gpu placement=SYS",
        "server=gb10 ports=2 qps=4 bidirectional=yes",
        "gpu=h100 memory=gpu peer-memory=host acs=yes benchmark=ib_read_bw",
        "gpu=a100 memory=gpu gpudirect=no adapters=2 benchmark=osu_bw",
        "link=NDR host=epyc-genoa relaxed-ordering=no placement=SYS",
        "link=HDR adapters=2 peer-adapters=1 peer-ports=2 qps=3",
        "link=EDR benchmark=osu_mbw_mr processes=8 size=8",
    };
    for (size_t i = 0; i < GP_COUNT(NODES); i++)
        CHECK_THAT(check_pair("leaf-spine:leaves=2,spines=1", "switches=3", NODES[i]), "%s",
                   NODES[i]);
}

TEST(fabric, only_a_fabric_from_a_file_warns_of_planes)
{
    for (int is_generated = 0; is_generated <= 1; is_generated++) {
        bench run;
        generate(&run, "star");
        run.cluster.is_generated = is_generated;
        add_pattern(&run, GP_FLOWS_PAIR);
        simulate(&run, EDR "adapters=2 qps=2");
        CHECK_EQUAL(run.fabric.warnings.count, !is_generated);
        CHECK_CONTAINS(run.fabric.warnings.text[0], is_generated ? "" : "lists every adapter");
        finish(&run);
    }
}

TEST(fabric, senders_into_one_receiver_share_its_link_equally)
{
    static const unsigned SENDERS[] = {2, 3, 7, 24};
    for (size_t i = 0; i < GP_COUNT(SENDERS); i++) {
        bench run;
        generate(&run, gp_text_of("star:hosts=%u", SENDERS[i] + 1).text);
        add_pattern(&run, GP_FLOWS_INCAST);
        simulate(&run, EDR);
        CHECK_EQUAL(run.flows.count, SENDERS[i]);
        for (size_t flow = 0; flow < run.flows.count; flow++) {
            CHECK_NEAR(gbps(&run, flow), LINE_GBPS / SENDERS[i], 0.005);
            CHECK_CONTAINS(reason(&run, flow).text,
                           gp_text_of("-> host%u, shared by %u", SENDERS[i], SENDERS[i]).text);
        }
        CHECK_EQUAL(run.fabric.results.ports[run.fabric.busiest.ports[0]].flows, SENDERS[i]);
        finish(&run);
    }
}

TEST(fabric, oversubscription_divides_the_bisection)
{
    for (int ratio = 1; ratio <= 4; ratio *= 2) {
        bench run;
        generate(&run, gp_text_of("leaf-spine:hosts-per-leaf=8,oversubscription=%d", ratio).text);
        add_pattern(&run, GP_FLOWS_BISECTION);
        simulate(&run, EDR);
        CHECK_NEAR(run.fabric.aggregate_bps / 1e9, 16 * LINE_GBPS / ratio, 0.005);
        for (size_t flow = 0; flow < run.flows.count; flow++)
            CHECK_NEAR(gbps(&run, flow), LINE_GBPS / ratio, 0.005);
        finish(&run);
    }
}

/* Hosts 0 to 3 are on one switch, and 4 to 7 on another. */
#define TWO_SWITCHES "star:hosts=4,long-links=1"
#define INCAST "0,4\n1,4\n5,4\n6,4\n"

/* Host 4 takes a third from each input, so hosts 0 and 1 get a sixth each. Their packets fill the
 * buffer behind the link between the switches, where host 2's must wait their turn. */
TEST(fabric, a_victim_slows_behind_an_incast_on_its_lane)
{
    for (int is_roce = 0; is_roce <= 1; is_roce++) {
        bench run;
        generate(&run, TWO_SWITCHES);
        add_flows(&run, INCAST "2,7\n");
        simulate(&run, is_roce ? EDR "link=100GbE" : EDR);
        const double line_gbps = is_roce ? 100 * 4096.0 / (4096 + 82) : LINE_GBPS;
        CHECK_NEAR(gbps(&run, 0), line_gbps / 6, 0.02);
        CHECK_NEAR(gbps(&run, 2), line_gbps / 3, 0.02);
        CHECK_NEAR(gbps(&run, 4), line_gbps / 6, 0.02);
        CHECK_TEXT(reason(&run, 0).text, "link b-switch0:1 -> host4, shared by 4");
        CHECK_TEXT(reason(&run, 4).text, "stuck behind link b-switch0:1 -> host4, shared by 4");
        finish(&run);
    }
}

/* The victim runs well for as long as the 8 MiB behind the link take to fill. */
TEST(fabric, the_rates_are_those_after_deep_buffers_have_filled)
{
    bench run;
    generate(&run, TWO_SWITCHES);
    add_flows(&run, "0,4\n5,4\n6,4\n2,7\n");
    simulate(&run, EDR "link=100GbE buffer=8MiB tx-depth=1024");
    CHECK_NEAR(gbps(&run, 3), 100 * 4096.0 / (4096 + 82) / 3, 0.02);
    finish(&run);
}

TEST(fabric, on_another_lane_the_victim_takes_what_the_incast_leaves)
{
    bench run;
    generate(&run, TWO_SWITCHES);
    add_flows(&run, INCAST "2,7,1\n");
    simulate(&run, EDR);
    CHECK_NEAR(gbps(&run, 0), LINE_GBPS / 6, 0.01);
    CHECK_NEAR(gbps(&run, 4), LINE_GBPS * 2 / 3, 0.01);
    CHECK_TEXT(reason(&run, 4).text, "link a-switch0:5 -> b-switch0:5, shared by 3");
    finish(&run);
}

/* 32 KiB holds 7 packets of 65 blocks, and 2 km takes 19.6 us there and back, and then a packet's
 * time and the switch's. Host 5 fills host 4's link with all that those leave. */
TEST(fabric, a_flow_starved_of_credits_does_not_blame_the_full_link_beyond)
{
    bench run;
    generate(&run, TWO_SWITCHES ",distance=2km");
    add_flows(&run, "0,4\n5,4\n");
    simulate(&run, EDR "vls=1 buffer=32KiB");
    CHECK_NEAR(gbps(&run, 0), 7 * 4096 * 8 / 20.5e3, 0.04);
    CHECK_NEAR(gbps(&run, 0) + gbps(&run, 1), LINE_GBPS, 0.005);
    CHECK_TEXT(reason(&run, 0).text, "credits on a-switch0:5 -> b-switch0:5, over 2 km");
    CHECK_TEXT(reason(&run, 1).text, "link b-switch0:1 -> host4, shared by 2");
    CHECK_TEXT(gp_link_name(&run.cluster, run.fabric.starved.ports[0]).text,
               "a-switch0:5 -> b-switch0:5");
    finish(&run);
}

TEST(fabric, a_paced_flow_leaves_the_rest_to_others)
{
    bench run;
    generate(&run, "star:hosts=3");
    add_flows(&run, "0,2,0,20Gb/s\n1,2\n");
    simulate(&run, EDR);
    CHECK_NEAR(gbps(&run, 0), 0.2 * LINE_GBPS, 0.005);
    CHECK_NEAR(gbps(&run, 1), 0.8 * LINE_GBPS, 0.005);
    CHECK_TEXT(reason(&run, 0).text, "its rate limit");
    finish(&run);
}

static const char TWO_PORTS_AND_AN_ISLAND[] =
    "CA 11 1 0x0000000000000011 4x EDR - SW 1 1 0x00000000000000a0 ( 'twin' - 'east' )\n"
    "CA 12 2 0x0000000000000012 4x EDR - SW 1 2 0x00000000000000a0 ( 'twin' - 'east' )\n"
    "CA 21 1 0x0000000000000021 4x EDR - SW 1 3 0x00000000000000a0 ( 'left' - 'east' )\n"
    "CA 31 1 0x0000000000000031 4x EDR - SW 1 4 0x00000000000000a0 ( 'right' - 'east' )\n"
    "CA 41 1 0x0000000000000041 4x EDR - SW 2 1 0x00000000000000b0 ( 'island' - 'west' )\n";

/* Sixteen lanes of gen3 carry 126 Gb/s, and each 256 bytes written take 24 more; DLLPs take a
 * little besides. One port fills its link, and two cannot. */
TEST(fabric, two_ports_of_an_adapter_share_its_slot)
{
    const char *flags = EDR "pcie=gen3x16 mps=256 tlp-gap=0";
    bench run;
    read_ports(&run, TWO_PORTS_AND_AN_ISLAND);
    add_flows(&run, "left,twin:1\n");
    simulate(&run, flags);
    CHECK_NEAR(gbps(&run, 0), LINE_GBPS, 0.005);
    finish(&run);

    read_ports(&run, TWO_PORTS_AND_AN_ISLAND);
    add_flows(&run, "left,twin:1\nright,twin:2\n");
    simulate(&run, flags);
    for (size_t flow = 0; flow < 2; flow++) {
        CHECK_NEAR(gbps(&run, flow), 16 * 8 * (128.0 / 130) * 256 / (256 + 24) / 2, 0.01);
        CHECK_TEXT(reason(&run, flow).text, "PCIe of twin");
    }
    finish(&run);
}

TEST(fabric, a_disconnected_pair_is_reported_and_the_others_run)
{
    bench run;
    gp_error error;
    read_ports(&run, TWO_PORTS_AND_AN_ISLAND);
    add_flows(&run, "left,island\n");
    CHECK_EQUAL(try_simulate(&run, EDR, &error), GP_INVALID);
    CHECK_CONTAINS(error.message, "'left' and 'island' are disconnected");
    finish(&run);

    read_ports(&run, TWO_PORTS_AND_AN_ISLAND);
    add_flows(&run, "left,island\nleft,right\n");
    simulate(&run, EDR);
    CHECK_EQUAL(gbps(&run, 0), 0);
    CHECK_TEXT(reason(&run, 0).text, "disconnected");
    CHECK_NEAR(gbps(&run, 1), LINE_GBPS, 0.005);
    finish(&run);
}

enum { RING = 4, RING_FLOWS = RING + 1, RING_ROUTE = RING + 1 };

/* Each switch has a host at port 1, and the next switch at port 2. Two more hosts are at r0. */
static void read_ring(bench *run)
{
    char text[2048] =
        "CA 21 1 0x0000000000000210 4x EDR - SW 1 4 0x00000000000000a0 ( 'x' - 'r0' )\n"
        "CA 22 1 0x0000000000000220 4x EDR - SW 1 5 0x00000000000000a0 ( 'y' - 'r0' )\n";
    for (int i = 0, next = 1; i < RING; i++, next = (i + 1) % RING)
        snprintf(
            text + strlen(text), sizeof text - strlen(text),
            "CA 1%d 1 0x00000000000001%d0 4x EDR - SW %d 1 0x00000000000000a%d ( 'h%d' - 'r%d' )\n"
            "SW %d 2 0x00000000000000a%d 4x EDR - SW %d 3 0x00000000000000a%d ( 'r%d' - 'r%d' )\n",
            i, i, i + 1, i, i, i, i + 1, i, next + 1, next, i, next);
    read_ports(run, text);
    add_flows(run, "h0,h3\nh1,h0\nh2,h1\nh3,h2\n");
}

static gp_port_id ring_port(const bench *run, int index, int port)
{
    gp_error error;
    gp_cluster_place place;
    REQUIRE_OK(gp_cluster_find(&run->cluster, gp_text_of("r%d:%d", index % RING, port).text, &place,
                               &error));
    return place.port;
}

/* Every packet goes clockwise, which up/down never allows. */
static gp_status simulate_clockwise(bench *run, gp_error *error)
{
    gp_route_span spans[2 * RING_FLOWS];
    gp_port_id ports[2 * RING_FLOWS * RING_ROUTE];
    uint32_t count = 0;
    for (size_t trip = 0; trip < 2 * run->flows.count; trip++) {
        const gp_flow *flow = &run->flows.items[trip / 2];
        const int index = (int)trip / 2, hops = index == RING ? 0 : trip % 2 ? 1 : RING - 1;
        spans[trip] = (gp_route_span){count, (uint32_t)hops + 2};
        ports[count++] = trip % 2 ? flow->to : flow->from;
        for (int hop = 0; hop < hops; hop++)
            ports[count++] = ring_port(run, index + (trip % 2 ? RING - 1 : hop), 2);
        ports[count++] = (trip % 2 ? flow->from : flow->to) ^ 1;
    }
    const gp_settings given = test_settings(EDR);
    return gp_fabric_simulate_routes(&run->fabric,
                                     &(gp_parameter_sources){test_catalogue(), NULL, NULL}, &given,
                                     &(gp_routes){spans, ports, count, count, NULL, 0}, error);
}

TEST(fabric, a_credit_loop_is_reported_and_up_down_has_none)
{
    bench run;
    gp_error error;
    for (int others_run = 0; others_run <= 1; others_run++) {
        read_ring(&run);
        if (others_run)
            add_flows(&run, "x,y\n");
        CHECK_EQUAL(simulate_clockwise(&run, &error), GP_FAILED);
        CHECK_CONTAINS(error.message, "credit deadlock: r0:2 -> r1:3 ");
        finish(&run);
    }

    read_ring(&run);
    simulate(&run, EDR);
    for (size_t flow = 0; flow < RING; flow++)
        CHECK_NEAR(gbps(&run, flow), LINE_GBPS, 0.005);
    finish(&run);
}

/* Flows that share nothing must each behave as one alone does. This many need the timing wheel and
 * the fetching ahead, and one needs neither. */
TEST(fabric, the_size_of_the_network_changes_no_flow)
{
    bench alone, many;
    generate(&alone, "star");
    add_pattern(&alone, GP_FLOWS_PAIR);
    simulate(&alone, EDR "tx-depth=2 cq-mod=1 size=8KiB");
    generate(&many, "leaf-spine:leaves=4,hosts-per-leaf=160,spines=1");
    for (int host = 0; host < 640; host += 2)
        add_flows(&many, gp_text_of("%d,%d\n", host, host + 1).text);
    simulate(&many, EDR "tx-depth=2 cq-mod=1 size=8KiB");
    for (size_t flow = 0; flow < many.flows.count; flow++) {
        CHECK_NEAR(gbps(&many, flow), gbps(&alone, 0), 0.001);
        CHECK_EQUAL(gbps(&many, flow), gbps(&many, 0));
    }
    finish(&alone);
    finish(&many);
}

TEST(fabric, no_link_carries_more_than_its_rate_and_no_flow_starves)
{
    uint64_t seed = 8;
    for (int i = 0; i < 12; i++) {
        bench run;
        generate(&run, PICK(&seed, "fat-tree:k=4", "leaf-spine:hosts-per-leaf=4,spines=1",
                            "star:hosts=8,long-links=2,distance=300m"));
        for (int flow = 0; flow < 10; flow++) {
            const int from = (int)(16 * test_random(&seed));
            const int to = (from + 1 + (int)(15 * test_random(&seed))) % 16;
            add_flows(&run, gp_text_of("%d,%d,%s\n", from, to, PICK(&seed, "0", "0", "1")).text);
        }
        run.fabric.method.least_packets = 20000;
        simulate(&run, gp_text_of(EDR "benchmark=%s",
                                  PICK(&seed, "ib_write_bw", "ib_read_bw", "ib_send_bw"))
                           .text);
        CHECK(run.fabric.results.packets >= 20000);
        gp_error error;
        gp_routes routes;
        REQUIRE_OK(gp_routes_find(&run.cluster, &run.flows, GP_STATIC, &routes, &error));
        double load_gbps[2 * 48] = {0};
        for (size_t flow = 0; flow < run.flows.count; flow++) {
            const gp_port_list route =
                gp_route(&routes, flow, gp_system_source_end(&run.fabric.system) == GP_PEER);
            CHECK(gbps(&run, flow) > 0);
            for (size_t hop = 0; hop < route.count; hop++)
                CHECK((load_gbps[route.ids[hop]] += gbps(&run, flow)) < 1.005 * LINE_GBPS);
        }
        gp_routes_free(&routes);
        finish(&run);
    }
}

/* --- Routing --- */

TEST(multipath, the_routing_is_what_the_switches_ship_with_and_the_adapters_can_take)
{
    static const struct {
        const char *flags;
        gp_routing routing;
    } CASES[] = {
        {"link=EDR", GP_STATIC},
        {"link=HDR", GP_ADAPTIVE},
        {"link=XDR", GP_ADAPTIVE},
        {"link=EDR switch=quantum", GP_ADAPTIVE},
        {"link=EDR switch=quantum peer-hca=connectx-4", GP_STATIC},
        {"link=NDR transport=uc", GP_STATIC},
        {"link=100GbE", GP_ECMP},
        {"link=40GbE switch=switchx", GP_ECMP},
        {"link=100GbE routing=static", GP_STATIC},
    };
    for (size_t i = 0; i < GP_COUNT(CASES); i++) {
        bench run;
        generate(&run, "star");
        add_pattern(&run, GP_FLOWS_PAIR);
        simulate(&run, CASES[i].flags);
        CHECK_THAT(gp_system_routing(&run.fabric.system) == CASES[i].routing, "%s", CASES[i].flags);
        finish(&run);
    }
}

/* Five balls fill 4 (1 - (3/4)^5) = 3.051 of four bins, with a standard deviation of 0.651. The
 * mean of 200 throws is within three of its own, 4.5%. */
TEST(multipath, ecmp_fills_paths_as_balls_fill_bins)
{
    bench run;
    generate(&run, "leaf-spine:leaves=2,hosts-per-leaf=5,oversubscription=1.25");
    add_pattern(&run, GP_FLOWS_BISECTION);
    run.fabric.seeds = (gp_seeds){.first = 1, .wanted = 200};
    simulate(&run, EDR "routing=ecmp size=4KiB cq-mod=1");
    CHECK_NEAR(run.fabric.seeds.mean_bps / 1e9, 3.051 * LINE_GBPS, 0.045);
    CHECK_NEAR(run.fabric.seeds.deviation_bps / 1e9, 0.651 * LINE_GBPS, 0.15);
    finish(&run);
}

/* Four flows fill 1 - (3/4)^4 of four links. With 32 queue pairs each, the fullest link has about
 * 32 + 1.03 sqrt(32) of the 128, and at worst holds all to its pace. */
TEST(multipath, more_queue_pairs_spread_better)
{
    for (int is_many = 0; is_many <= 1; is_many++) {
        bench run;
        generate(&run, "leaf-spine:leaves=2,hosts-per-leaf=4");
        add_pattern(&run, GP_FLOWS_BISECTION);
        run.fabric.seeds = (gp_seeds){.first = 1, .wanted = is_many ? 6 : 40};
        simulate(&run,
                 gp_text_of(EDR "routing=ecmp size=4KiB cq-mod=1 qps=%d", is_many ? 32 : 1).text);
        CHECK_NEAR(run.fabric.seeds.mean_bps / 1e9 / (4 * LINE_GBPS), is_many ? 32 / 37.8 : 0.684,
                   0.1);
        finish(&run);
    }
}

static size_t links_in_use(const bench *run)
{
    size_t count = 0;
    for (size_t port = 0; port < 2 * run->cluster.cable_count; port++) {
        const gp_port_result *result = &run->fabric.results.ports[port];
        CHECK_EQUAL(result->flows > 0, result->busy > 0.05);
        count += result->flows > 0;
    }
    return count;
}

/* Between pods there are 1 + 2 + 4 + 4 + 2 + 1 links. If the second tier repeated the first's
 * choice, only two of the cores would be used. */
TEST(multipath, queue_pairs_and_adaptive_packets_reach_every_core)
{
    static const char *const FLAGS[] = {"routing=ecmp", "routing=ecmp qps=64", "routing=adaptive"};
    for (size_t i = 0; i < GP_COUNT(FLAGS); i++) {
        bench run;
        generate(&run, "fat-tree:k=4");
        add_pattern(&run, GP_FLOWS_PAIR);
        run.fabric.seeds.wanted = 1;
        simulate(&run, gp_text_of(EDR "%s", FLAGS[i]).text);
        CHECK_EQUAL(links_in_use(&run), i ? 14 : 6);
        CHECK_EQUAL(run.fabric.results.flows[0].has_many_routes, i > 0);
        CHECK_NEAR(gbps(&run, 0), LINE_GBPS, 0.005);
        finish(&run);
    }
}

TEST(multipath, adaptive_routing_fills_a_non_blocking_tree_under_a_permutation)
{
    bench run;
    generate(&run, "fat-tree:k=8");
    add_pattern(&run, GP_FLOWS_PERMUTATION);
    simulate(&run, "link=HDR");
    CHECK(gbps(&run, run.fabric.slowest_first[0]) > 0.9 * 200);
    finish(&run);
}

/* One of two uplinks has one lane of its four, so two flows share a link and a quarter. Taking the
 * uplinks in turn would give them half a link. */
TEST(multipath, adaptive_routing_loads_a_slow_link_less)
{
    bench run;
    gp_error error;
    generate(&run, "leaf-spine:leaves=2,hosts-per-leaf=2");
    gp_lines *lines = open_text("from,to,link\nleaf0,spine0,1xEDR\n");
    REQUIRE_OK(gp_cables_read(lines, &run.cluster, NULL, &error));
    gp_lines_close(lines);
    add_pattern(&run, GP_FLOWS_BISECTION);
    simulate(&run, EDR "routing=adaptive vls=2");
    CHECK_NEAR(run.fabric.aggregate_bps / 1e9, 1.25 * LINE_GBPS, 0.01);
    CHECK_CONTAINS(reason(&run, 0).text, "shared by 2, on one of its routes");
    finish(&run);
}

/* As on one route: the incast's packets fill the buffers behind both links between the switches. */
TEST(multipath, with_many_routes_a_victim_and_a_starved_flow_are_still_told_apart)
{
    static const char *const FLAGS[] = {"routing=adaptive", "routing=ecmp qps=16"};
    for (size_t i = 0; i < GP_COUNT(FLAGS); i++) {
        bench run;
        generate(&run, "star:hosts=4,long-links=2");
        add_flows(&run, INCAST "2,7\n");
        run.fabric.seeds.wanted = 1;
        simulate(&run, gp_text_of(EDR "size=4KiB cq-mod=1 %s", FLAGS[i]).text);
        CHECK_TEXT(reason(&run, 0).text, "link b-switch0:1 -> host4, shared by 4");
        CHECK_TEXT(reason(&run, 4).text, "stuck behind link b-switch0:1 -> host4, shared by 4");
        finish(&run);

        generate(&run, "star:hosts=4,long-links=2,distance=2km");
        add_flows(&run, "0,4\n5,4\n");
        run.fabric.seeds.wanted = 1;
        simulate(&run, gp_text_of(EDR "vls=1 buffer=32KiB %s", FLAGS[i]).text);
        CHECK_CONTAINS(reason(&run, 0).text, "credits on a-switch0:");
        CHECK_TEXT(reason(&run, 1).text, "link b-switch0:1 -> host4, shared by 2");
        finish(&run);
    }
}
