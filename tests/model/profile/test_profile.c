#include <stdlib.h>
#include <string.h>

#include "model/cluster/system.h"
#include "model/profile/profile.h"
#include "model/resolve/resolve.h"
#include "tests/check.h"

#define STORED "tests/formats/profile-1.ini"

static gp_profile stored_profile(void)
{
    gp_profile profile;
    gp_error error;
    REQUIRE_OK(gp_profile_read(STORED, &profile, &error));
    return profile;
}

static gp_settings resolved(const gp_profile *profile, const char *flags)
{
    const gp_parameter_sources sources = {test_catalogue(), profile, NULL};
    const gp_settings given = test_settings("%s", flags);
    gp_system system;
    gp_error error;
    REQUIRE_OK(gp_system_resolve(&sources, &given, &system, NULL, &error));
    return system.settings;
}

static bool is_profiles(const gp_settings *settings, gp_setting setting, int end)
{
    return settings->origin[gp_setting_at(setting, end)] == GP_FROM_PROFILE;
}

static void check_stored_values(const gp_profile *profile)
{
    REQUIRE(profile->parameter_count == 6);
    CHECK_TEXT(gp_settings_text(&profile->setup, GP_SET_CABLE).text, "5m,30m,5m");
    CHECK_TEXT(gp_settings_name(&profile->parts, GP_SET_HOST), "typical-gen3");
    CHECK_NEAR(profile->parameters[2].value, 300e-9, 1e-12);
    CHECK_NEAR(profile->parameters[2].error, 30e-9, 1e-12);
    CHECK(profile->parameters[2].is_determined && !profile->parameters[5].is_determined);
    CHECK_EQUAL(profile->correlation[5][2], -0.9);
    CHECK_EQUAL(profile->correlation[5][5], 1);
    CHECK_EQUAL(profile->span.least.number[GP_SET_MTU], 1024);
    for (size_t i = 0; gp_benchmarks[i].name; i++) {
        const char *name = gp_benchmarks[i].name;
        REQUIRE(i < GP_PROFILE_BENCHMARKS);
        CHECK_EQUAL(profile->span.most_bytes[i], strcmp(name, "ib_write_bw") == 0    ? 8 << 20
                                                 : strcmp(name, "ib_write_lat") == 0 ? 2
                                                                                     : 0);
    }
    CHECK_EQUAL(profile->row_count, 46);
    CHECK_EQUAL(profile->error_cross_validated, 0.006);
    CHECK_EQUAL(profile->scatter[GP_LATENCY], 0.02);
}

TEST(profile, reads_the_first_format)
{
    const gp_profile profile = stored_profile();
    check_stored_values(&profile);
}

TEST(profile, reads_what_it_writes)
{
    gp_profile profile = stored_profile();
    char *text = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);
    REQUIRE(stream);
    gp_profile_write(stream, &profile);
    fclose(stream);
    const gp_text path = test_file(text);
    free(text);
    gp_error error;
    REQUIRE_OK(gp_profile_read(path.text, &profile, &error));
    check_stored_values(&profile);
}

TEST(profile, refuses_bad_files_by_line)
{
    static const char *const CASES[][2] = {
        {"format = 2\n", ":1: this file is in format 2"},
        {"[set-up]\nmtu = 2048\n", "not a profile"},
        {"format = 1\n[scenario]\nmtu = 2048\n", "--scenario"},
        {"format = 1\n[span]\npath = host memory\n", ":3: expected two places"},
        {"format = 1\n[fitted]\nmtu = 2048\n", ":3: mtu cannot be fitted"},
        {"format = 1\n[fitted]\npost-cost = 1ns\npost-cost = 2ns\n", ":4: post-cost is already"},
        {"format = 1\n[fitted]\npost-cost = 100ns +- -1ns\n", "negative"},
        {"format = 1\n[fitted]\npost-cost = 100 +- 1ns\n", "needs a unit"},
        {"format = 1\n[correlations]\npost-cost with poll-cost = 0.5\n", "not among"},
        {"format = 1\n[fitted]\nvls = 2\nmps = 128\n[correlations]\nvls with mps = 2\n", "-1 to 1"},
        {"format = 1\n[span]\nsize = 1MiB to 2\n", "least first"},
        {"format = 1\n[quality]\nrows = 1e30\n", "out of range"},
    };
    for (size_t i = 0; i < GP_COUNT(CASES); i++) {
        gp_profile profile;
        gp_error error = {""};
        CHECK(gp_profile_read(test_file(CASES[i][0]).text, &profile, &error) == GP_INVALID);
        CHECK_CONTAINS(error.message, CASES[i][1]);
    }
}

TEST(profile, fills_both_ends_and_yields_to_the_user)
{
    const gp_profile profile = stored_profile();
    gp_settings used = resolved(&profile, "size=64");
    CHECK(is_profiles(&used, GP_SET_POST_COST, GP_PEER) && is_profiles(&used, GP_SET_MTU, GP_NEAR));
    CHECK(!is_profiles(&used, GP_SET_MEMORY_LATENCY, GP_NEAR));
    CHECK_TEXT(gp_settings_text(&used, gp_setting_at(GP_SET_PCIE, GP_PEER)).text, "gen3x4");

    used = resolved(&profile, "post-cost=90ns pcie=gen2x8");
    CHECK_NEAR(used.number[gp_setting_at(GP_SET_POST_COST, GP_PEER)], 90e-9, 1e-12);
    CHECK_TEXT(gp_settings_text(&used, gp_setting_at(GP_SET_PCIE, GP_PEER)).text, "gen2x8");
    CHECK(is_profiles(&used, GP_SET_HCA_LATENCY, GP_NEAR));
}

TEST(profile, a_new_adapter_drops_the_adapters_values_and_keeps_the_hosts)
{
    const gp_profile profile = stored_profile();
    gp_settings used = resolved(&profile, "hca=connectx-5");
    CHECK(!is_profiles(&used, GP_SET_HCA_LATENCY, GP_NEAR));
    CHECK(!is_profiles(&used, GP_SET_HCA_TAGS, GP_PEER));
    CHECK(is_profiles(&used, GP_SET_POST_COST, GP_NEAR) &&
          is_profiles(&used, GP_SET_PCIE, GP_NEAR));
    /* FDR was the old adapter's best, so it goes; 2048 was not its largest MTU, so that stays. */
    CHECK_TEXT(gp_settings_text(&used, GP_SET_LINK).text, "4xEDR");
    CHECK(!is_profiles(&used, GP_SET_LINK_OVERHEAD, GP_NEAR));
    CHECK_EQUAL(used.number[GP_SET_MTU], 2048);

    used = resolved(&profile, "hca=ConnectX_3");
    CHECK(is_profiles(&used, GP_SET_HCA_LATENCY, GP_NEAR));
    used = resolved(&profile, "hca=connectx-5 link=FDR");
    CHECK(is_profiles(&used, GP_SET_LINK_OVERHEAD, GP_NEAR));
}

TEST(profile, a_new_part_at_the_far_end_leaves_the_near_end_alone)
{
    const gp_profile profile = stored_profile();
    const gp_settings used = resolved(&profile, "peer-hca=connectx-5 peer-host=typical-gen4");
    CHECK(is_profiles(&used, GP_SET_HCA_LATENCY, GP_NEAR));
    CHECK(is_profiles(&used, GP_SET_POST_COST, GP_NEAR));
    CHECK(!is_profiles(&used, GP_SET_HCA_LATENCY, GP_PEER));
    CHECK(!is_profiles(&used, GP_SET_POST_COST, GP_PEER));
}

TEST(profile, links_and_switches_take_their_own_values_with_them)
{
    const gp_profile profile = stored_profile();
    gp_settings used = resolved(&profile, "link=QDR");
    CHECK(!is_profiles(&used, GP_SET_LINK_OVERHEAD, GP_NEAR));
    CHECK(is_profiles(&used, GP_SET_HCA_LATENCY, GP_NEAR));
    used = resolved(&profile, "link=1xFDR");
    CHECK(is_profiles(&used, GP_SET_LINK_OVERHEAD, GP_NEAR));
    used = resolved(&profile, "switch=extender");
    CHECK(!is_profiles(&used, GP_SET_CREDIT_DELAY, GP_NEAR));
    CHECK(is_profiles(&used, GP_SET_LINK_OVERHEAD, GP_NEAR));
}

TEST(profile, an_unnamed_adapter_carries_to_a_slower_link_only)
{
    gp_profile profile = stored_profile();
    gp_settings_unset(&profile.setup, GP_SET_HCA);
    gp_settings used = resolved(&profile, "link=DDR");
    CHECK_TEXT(gp_settings_name(&used, GP_SET_HCA), "connectx-3");
    CHECK(is_profiles(&used, GP_SET_HCA_LATENCY, GP_NEAR));
    used = resolved(&profile, "link=HDR");
    CHECK(!is_profiles(&used, GP_SET_HCA_LATENCY, GP_NEAR));
}

TEST(profile, servers_are_kept_for_a_new_adapter_and_never_replaced_in_silence)
{
    gp_profile profile = stored_profile();
    gp_settings_unset(&profile.setup, GP_SET_HCA);
    for (int end = 0; end < GP_ENDS; end++)
        gp_settings_unset(&profile.setup, gp_setting_at(GP_SET_PCIE, end));
    static const char *const CASES[][3] = {
        {"link=NDR hca=connectx-7", "gen3x16", "goes into the profile's servers"},
        {"link=NDR", "gen5x16",
         "assumes others, typical-gen5, with the costs that were fitted on yours; give --host "
         "typical-gen3"},
        {"hca=connectx-7 pcie=gen5x16", "gen5x16",
         "assumes others, typical-gen5, with the costs that were fitted on yours; give --host to "
         "use the new servers' own"},
    };
    for (size_t i = 0; i < GP_COUNT(CASES); i++) {
        const gp_settings used = resolved(&profile, CASES[i][0]);
        gp_warnings warnings = {0};
        gp_profile_warn_of_servers(&profile, &used, &warnings);
        CHECK_TEXT(gp_settings_text(&used, gp_setting_at(GP_SET_PCIE, GP_PEER)).text, CASES[i][1]);
        REQUIRE(warnings.count == 1);
        CHECK_CONTAINS(warnings.text[0], CASES[i][2]);
    }
}

TEST(profile, cables_and_switches_never_conflict)
{
    const gp_profile profile = stored_profile();
    gp_settings used = resolved(&profile, "cable=300m");
    CHECK_EQUAL(used.number[GP_SET_SWITCHES], 2);
    used = resolved(&profile, "cable=5m,5m");
    CHECK_EQUAL(used.number[GP_SET_SWITCHES], 1);
    used = resolved(&profile, "switches=0");
    CHECK_TEXT(gp_settings_text(&used, GP_SET_CABLE).text, "30m");
}

static gp_profile profile_of(const char *text)
{
    gp_profile profile;
    gp_error error;
    REQUIRE_OK(gp_profile_read(test_file(text).text, &profile, &error));
    return profile;
}

TEST(profile, a_new_server_gpu_or_host_drops_only_its_own_parameters)
{
    const gp_profile profile = profile_of(
        "format = 1\n[set-up]\ngpu = h100\n[parts]\nlink = NDR\nhca = connectx-7\npcie = gen5x16\n"
        "host = xeon-sapphire-rapids\nserver = hgx-h100\n[fitted]\nhca-latency = 1us\n"
        "server-switch-latency = 1us\ngpu-memory-latency = 2us\n[bounded]\np2p-read-rate = "
        "9Gb/s\n");
    static const gp_setting FITTED[] = {GP_SET_SERVER_SWITCH_LATENCY, GP_SET_GPU_MEMORY_LATENCY,
                                        GP_SET_P2P_READ_RATE, GP_SET_HCA_LATENCY};
    static const char *const CHANGES[] = {"server=hgx-a100", "gpu=a100", "host=epyc-genoa"};
    for (size_t i = 0; i < GP_COUNT(CHANGES); i++) {
        const gp_settings used = resolved(&profile, gp_text_of("memory=gpu %s", CHANGES[i]).text);
        for (size_t j = 0; j < GP_COUNT(FITTED); j++)
            CHECK_THAT(is_profiles(&used, FITTED[j], GP_PEER) == (i != j), "%s: %s", CHANGES[i],
                       gp_setting_name(FITTED[j]).text);
        CHECK_TEXT(gp_settings_name(&used, GP_SET_SERVER), i == 0 ? "hgx-a100" : "hgx-h100");
        CHECK_TEXT(gp_settings_name(&used, GP_SET_HOST),
                   i == 2 ? "epyc-genoa" : "xeon-sapphire-rapids");
        CHECK_TEXT(gp_settings_name(&used, GP_SET_HCA), "connectx-7");
    }
}

TEST(profile, a_gpu_goes_into_the_hosts_that_were_measured)
{
    const gp_profile profile = stored_profile();
    static const char *const CASES[] = {"memory=gpu", "gpu=h100", "memory=gpu gpu=a100"};
    for (size_t i = 0; i < GP_COUNT(CASES); i++) {
        const gp_settings used = resolved(&profile, CASES[i]);
        for (int end = GP_NEAR; end < GP_ENDS; end++) {
            CHECK_TEXT(gp_settings_name(&used, gp_setting_at(GP_SET_HOST, end)), "typical-gen3");
            CHECK(is_profiles(&used, GP_SET_POST_COST, end));
        }
        gp_warnings warnings = {0};
        gp_profile_warn_of_servers(&profile, &used, &warnings);
        CHECK_EQUAL(warnings.count, i > 0);
    }
}
