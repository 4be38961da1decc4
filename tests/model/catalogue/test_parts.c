/* Top rates, lanes and cable types: what follows from the parts that are named. */
#include "model/catalogue/cable_types.h"
#include "tests/sim/systems.h"

static gp_text assumed(const char *flags, gp_setting setting)
{
    const gp_system system = test_system(flags);
    return gp_settings_text(&system.settings, setting);
}

TEST(parts, an_unstated_link_is_the_fastest_that_all_run)
{
    static const char *const CASES[][2] = {
        {"hca=connectx-7 switch=quantum", "4xHDR"},
        {"hca=connectx-5 switch=quantum-3", "4xEDR"},
        {"hca=connectx-8 peer-hca=connectx-3 switch=quantum", "4xFDR"},
        {"switch=quantum-2", "4xNDR"},
        {"hca=connectx-7 switch=spectrum", "400GbE"},
        {"hca=connectx-7 switch=metrox-3", "4xEDR"},
        {"hca=connectx-7 switch=extender", "4xNDR"},
        {"hca=connectx-7 switch=quantum switches=0", "4xNDR"},
        {"hca=connectx-7 switch-link=2xHDR", "2xHDR"},
        {"hca=connectx-7 hca-link=2xNDR switch=switch-ib", "4xEDR"},
    };
    for (size_t i = 0; i < GP_COUNT(CASES); i++)
        CHECK_TEXT(assumed(CASES[i][0], GP_SET_LINK).text, CASES[i][1]);
}

TEST(parts, each_cable_gets_the_lanes_of_its_lesser_end)
{
    gp_system system = test_system("link=EDR cable=3m,300m,3m");
    CHECK(system.hops[0].vls == 4 && system.hops[1].vls == 8 && system.hops[2].vls == 4);
    CHECK_EQUAL(system.hops[1].ends[GP_PEER].lane_blocks, 256.0 * 1024 / 64 / 8);
    system = test_system("link=EDR cable=3m,300m,3m hca-vls=2 peer-hca-vls=1 vls=4");
    CHECK(system.hops[0].vls == 2 && system.hops[1].vls == 4 && system.hops[2].vls == 1);
    CHECK_TEXT(assumed("link=EDR cable=300m", GP_SET_VLS).text, "4");
    CHECK_EQUAL(test_system("link=EDR cable=300m vls=8").hops[0].vls, 8);
}

static const char *type_for(const char *link_name, double length_m, bool between_switches)
{
    gp_link link;
    REQUIRE(gp_link_parse(link_name, &link, NULL) == GP_OK);
    const gp_part *type =
        gp_cable_needed(test_catalogue(), link, length_m, between_switches, GP_ANY_MEDIUM).type;
    return type ? type->name : "none";
}

/* Reaches are from NVIDIA's parts lists. */
TEST(parts, a_length_gets_the_shortest_type_that_reaches)
{
    CHECK_TEXT(type_for("NDR", 2, false), "passive-2m");
    CHECK_TEXT(type_for("NDR", 5, false), "active-5m");
    CHECK_TEXT(type_for("2xNDR", 100, false), "dr-100m");
    CHECK_TEXT(type_for("NDR", 101, false), "none");
    CHECK_TEXT(type_for("NDR", 101, true), "dr-500m-twin");
    CHECK_TEXT(type_for("HDR", 2000, false), "fr-2km");
    CHECK_TEXT(type_for("HDR", 2001, true), "none");
    CHECK_TEXT(type_for("XDR", 600, true), "none");
    CHECK(gp_extender_sold(test_catalogue(), (gp_link){GP_EDR, 4}, 40e3));
    CHECK(!gp_extender_sold(test_catalogue(), (gp_link){GP_EDR, 4}, 41e3));
    CHECK(!gp_extender_sold(test_catalogue(), (gp_link){GP_NDR, 4}, 1e3));
    CHECK_EQUAL(test_system("link=NDR cable=100m").hop_count, 2);
    CHECK_EQUAL(test_system("link=NDR cable=500m").hop_count, 3);
}

TEST(parts, a_slot_that_nothing_can_use_changes_no_assumed_part)
{
    static const char *const CASES[][2] = {
        {"link=FDR hca=connectx-3 pcie=gen3x8", "link=FDR hca=connectx-3 pcie=gen4x16"},
        {"link=NDR pcie=gen5x16", "link=NDR pcie=gen6x16"},
        {"link=HDR pcie=gen4x16", "link=HDR pcie=gen5x16"},
        {"link=25GbE pcie=gen3x8", "link=25GbE pcie=gen5x16"},
    };
    for (size_t i = 0; i < GP_COUNT(CASES); i++) {
        CHECK_TEXT(assumed(CASES[i][1], GP_SET_HOST).text, assumed(CASES[i][0], GP_SET_HOST).text);
        CHECK_TEXT(assumed(CASES[i][1], GP_SET_HCA).text, assumed(CASES[i][0], GP_SET_HCA).text);
    }
    /* ConnectX-6 would train to gen4x8, which is 126 Gb/s. */
    CHECK_TEXT(assumed("link=HDR pcie=gen5x8", GP_SET_HCA).text, "connectx-7");
}

/* From the sources of qperf, rdma-core's examples and its mlx4 and mlx5 providers. */
TEST(parts, qperf_and_the_pingpongs_inline_what_the_adapter_grants)
{
    CHECK_EQUAL(test_system("link=EDR benchmark=rc_rdma_write_poll_lat").work.inline_bytes, 60);
    CHECK_EQUAL(test_system("hca=connectx-3 benchmark=ibv_rc_pingpong").work.inline_bytes, 28);
    CHECK_EQUAL(test_system("link=EDR benchmark=rc_bw inline=0").work.inline_bytes, 0);
    CHECK_EQUAL(test_system("link=EDR benchmark=ib_write_bw").work.inline_bytes, 0);
    CHECK_EQUAL(test_system("link=EDR benchmark=rc_fetch_add_mr").work.tx_depth, 1024);
    /* ucx_perftest's window holds back large sends and all reads; copied sends fill its queue. */
    CHECK_EQUAL(test_system("link=EDR benchmark=tag_bw size=1MiB").work.tx_depth, 32);
    CHECK_EQUAL(test_system("link=EDR benchmark=tag_bw size=8").work.tx_depth, 256);
    CHECK_EQUAL(test_system("link=EDR benchmark=ucp_get size=8").work.tx_depth, 1);
}

TEST(parts, blueflame_leaves_the_cost_of_an_mpi_post_alone)
{
#define MPI "link=EDR benchmark=osu_bw post-cost=150ns "
    CHECK_NEAR(test_system(MPI).nodes[0].host.post_cost_s, 150e-9 * 40 / 75, 0.001);
    CHECK_NEAR(test_system(MPI "hca-blueflame=never").nodes[0].host.post_cost_s, 80e-9, 0.001);
    CHECK_NEAR(test_system(MPI "hca-mpi-post-share=100%").nodes[0].host.post_cost_s, 150e-9, 0.001);
}

TEST(parts, a_virtual_function_has_its_adapters_name)
{
    const gp_part *part = gp_catalogue_find_pci(test_catalogue(), 0x02c9, 4124);
    REQUIRE(part);
    CHECK_TEXT(part->name, "connectx-6");
    CHECK(!gp_catalogue_find_pci(test_catalogue(), 0x15b3, 0x101e)); /* of any generation */
}
