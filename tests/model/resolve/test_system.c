/* How open settings are filled in, and the catalogue that fills them. */
#include "model/settings/scenario.h"
#include "tests/sim/systems.h"

static void check_setting(const char *flags, const char *name, const char *value, gp_origin origin)
{
    const gp_system system = test_system(flags);
    gp_setting setting;
    gp_error error;
    REQUIRE_OK(gp_setting_find(name, &setting, &error));
    CHECK_TEXT(gp_settings_text(&system.settings, setting).text, value);
    CHECK_THAT(system.settings.origin[setting] == origin, "%s of %s is from %s", name, flags,
               gp_origin_name(system.settings.origin[setting]));
}

TEST(system, parts_follow_the_link_and_the_slot)
{
    check_setting("link=HDR", "hca", "connectx-6", GP_FROM_DEFAULT);
    check_setting("link=HDR", "switch", "quantum", GP_FROM_DEFAULT);
    check_setting("link=QDR pcie=gen3", "hca", "connectx-3", GP_FROM_DEFAULT);
    check_setting("hca=ConnectX_5", "link", "4xEDR", GP_FROM_CATALOGUE);
    check_setting("hca=connectx-4-lx", "link", "50GbE", GP_FROM_CATALOGUE);
    check_setting("hca=connectx-7 peer-hca=connectx-3", "link", "4xFDR", GP_FROM_CATALOGUE);
    check_setting("hca=connectx-6 pcie=x8", "pcie", "gen4x8", GP_FROM_FLAG);
    check_setting("hca=connectx-2 host=intel-5000", "pcie", "gen1x8", GP_FROM_CATALOGUE);
    check_setting("link=DDR pcie=gen1x8", "mps", "128", GP_FROM_CATALOGUE);
    const gp_system system = test_system("hca=connectx-3 pcie=gen4x16 peer-pcie=gen2x4");
    CHECK_TEXT(gp_slot_text(system.nodes[GP_NEAR].pcie.trained).text, "gen3x8");
    CHECK_TEXT(gp_slot_text(system.nodes[GP_PEER].pcie.trained).text, "gen2x4");
}

TEST(system, benchmarks_bring_their_own_defaults)
{
    check_setting("link=EDR", "mtu", "4096", GP_FROM_CATALOGUE);
    check_setting("hca=connectx-3", "mtu", "2048", GP_FROM_CATALOGUE);
    check_setting("link=EDR benchmark=qperf:rc_bw", "mtu", "2048", GP_FROM_DEFAULT);
    check_setting("link=100GbE benchmark=qperf:rc_bw", "mtu", "1024", GP_FROM_DEFAULT);
    check_setting("link=EDR size=8192", "cq-mod", "100", GP_FROM_DEFAULT);
    check_setting("link=EDR size=8193", "cq-mod", "1", GP_FROM_DEFAULT);
    check_setting("link=EDR size=8 tx-depth=16", "cq-mod", "16", GP_FROM_DEFAULT);
    check_setting("link=EDR post-list=32", "cq-mod", "32", GP_FROM_DEFAULT);
    check_setting("link=EDR benchmark=ib_send_lat transport=ud", "inline", "188", GP_FROM_DEFAULT);
    check_setting("link=EDR benchmark=ib_send_bw transport=ud", "size", "4096", GP_FROM_DEFAULT);
    check_setting("hca=infinihost-iii benchmark=ib_read_bw", "outstanding-reads", "4",
                  GP_FROM_CATALOGUE);
    check_setting("link=EDR benchmark=iperf ip-mtu=9000", "ipoib", "connected", GP_FROM_DEFAULT);
}

TEST(system, lanes_are_lowered_until_two_packets_fit)
{
    /* An eighth of 1000 blocks holds three packets of 33 blocks, and only one of 65. */
    check_setting("link=QDR mtu=2048", "vls", "8", GP_FROM_CATALOGUE);
    check_setting("link=QDR mtu=4096", "vls", "4", GP_FROM_CATALOGUE);
    check_setting("link=QDR mtu=4096 vls=8", "vls", "8", GP_FROM_FLAG);
}

TEST(system, one_length_is_the_middle_hop)
{
    const gp_system system = test_system("link=QDR cable=200m switches=2 buffer=128KiB vls=2");
    REQUIRE(system.hop_count == 3);
    CHECK_EQUAL(system.hops[0].length_m, 3);
    CHECK_EQUAL(system.hops[1].length_m, 200);
    CHECK_EQUAL(system.hops[1].ends[GP_PEER].lane_blocks, 1024);
    CHECK_EQUAL(system.hops[0].ends[GP_PEER].lane_blocks, 500);
    CHECK_EQUAL(test_system("link=QDR switch=extender cable=80km").hop_count, 3);
}

TEST(system, resolved_settings_given_back_change_nothing)
{
    uint64_t seed = 11;
    for (int i = 0; i < 200; i++) {
        const gp_text flags = test_random_flags(&seed, false);
        const gp_system first = test_system(flags.text);
        gp_settings given = {0};
        gp_error error;
        /* These two report one end of one cable, and once given apply to more. */
        for (gp_setting setting = 0; setting < GP_SETTING_COUNT; setting++)
            if (gp_settings_is_listed(&first.settings, setting) && setting != GP_SET_BUFFER &&
                setting != GP_SET_MEDIUM)
                REQUIRE_OK(gp_settings_parse(&given, setting,
                                             gp_settings_text(&first.settings, setting).text,
                                             GP_FROM_FLAG, &error));
        gp_system again;
        if (!CHECK_THAT(gp_system_resolve(&(gp_parameter_sources){test_catalogue(), NULL, NULL},
                                          &given, &again, NULL, &error) == GP_OK,
                        "%s: %s", flags.text, error.message))
            continue;
        const gp_bounds before = gp_bounds_of(&first), after = gp_bounds_of(&again);
        const double share = after.limit_bps[after.tightest] / before.limit_bps[before.tightest];
        CHECK_THAT(share > 0.999 && share < 1.001, "%.4f: %s", share, flags.text);
    }
}

TEST(system, every_shipped_constant_is_marked_and_every_part_resolves)
{
    const gp_catalogue *catalogue = test_catalogue();
    for (size_t i = 0; i < catalogue->count; i++) {
        const gp_part *part = &catalogue->parts[i];
        for (gp_setting setting = 0; setting < GP_SETTING_COUNT; setting++)
            CHECK_THAT(!gp_settings_has(&part->own, setting) || part->own.mark[setting] ||
                           gp_setting_describe(setting)->kind == GP_KIND_NAME,
                       "%s of %s has no mark", gp_setting_name(setting).text, part->name);
        if (!part->is_family && part->kind != GP_PART_LINK && part->kind != GP_PART_CABLE)
            CHECK(test_gbps(gp_text_of("%s=%s", gp_part_kind_name(part->kind), part->name).text) >
                  1);
    }
}

TEST(system, a_scenario_reads_as_typed_and_writes_back)
{
    gp_settings read = {0};
    gp_error error;
    REQUIRE_OK(gp_scenario_read(
        NULL,
        test_file(
            "\xef\xbb\xbf; offer\r\n[Site]\r\n  LINK: hdr100  # rack 4\r\n  tx_depth = 1,024\r\n"
            "cable = \"5 m, 1.5 km, 5 m\"\r\n[peer]\r\npcie=Gen3 x8\r\n[inventory]\r\nmtu = 2K\r\n")
            .text,
        &read, &(gp_server_paths){0}, &error));
    char text[512] = "";
    FILE *stream = fmemopen(text, sizeof text, "w");
    REQUIRE(stream);
    gp_scenario_write(stream, &read);
    fclose(stream);
    CHECK_TEXT(
        text, "format = 1\n\n[inventory]\nmtu = 2048\n\n[scenario]\ntx-depth = 1024\nlink = 2xHDR\n"
              "cable = 5m,1.5km,5m\npeer-pcie = gen3x8\n");
}
