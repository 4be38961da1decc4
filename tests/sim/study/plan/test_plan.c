#include <string.h>

#include "sim/present/text/settings.h"
#include "sim/study/plan/plan.h"
#include "sim/study/predict/predict.h"
#include "sim/study/whatif/override.h"
#include "tests/check.h"

static gp_text random_flags(uint64_t *seed)
{
    const char *cable = PICK(seed, "40m", "50m", "100m", "300m", "500m", "2km", "10km", "80m,3m",
                             "3m,80m", "3m,200m,150m", "90m,100m,2m,2m");
    const char *traffic = PICK(seed, "", "benchmark=ib_read_bw", "benchmark=ib_read_bw",
                               "benchmark=ib_send_bw", "bidirectional=yes", "size=2048");
    const char *fixed = PICK(seed, "", "", "link=EDR", "link=HDR", "link=NDR", "vls=4", "roce=v2",
                             "hca=connectx-5", "host=xeon-e5", "switch=quantum");
    return gp_text_of("cable=%s %s %s", cable, traffic, fixed);
}

/* Whether the option asked for a buffer. */
static bool check_fed_back(const gp_parameter_sources *sources, const gp_plan_option *option,
                           double target_bps, const char *flags)
{
    CHECK_THAT(option->buffer_is_guess == (option->buffer_to_ask_bytes > 0),
               "%s, %.0f bit/s: a guess, and no buffer to ask for", flags, target_bps);
    if (option->buffer_to_ask_bytes == 0)
        return false;
    const gp_system *system = &option->prediction.system;
    CHECK_THAT(option->certainty != GP_SURE ||
                   option->buffer_to_ask_bytes <= system->settings.number[GP_SET_BUFFER],
               "%s, %.0f bit/s: sure, yet it asks for more than the guess", flags, target_bps);
    const gp_settings buffer = gp_change_of(GP_SET_BUFFER, option->buffer_to_ask_bytes);
    const gp_settings settings = gp_changed(&option->settings, &buffer);
    gp_prediction after;
    gp_error error;
    REQUIRE_OK(gp_predict(sources, &settings, 0, &after, &error));
    const gp_estimate goodput = after.estimate[GP_GOODPUT];
    const double got_bps =
        option->hardware.links * (option->certainty == GP_SURE ? goodput.low : goodput.value);
    CHECK_THAT(got_bps >= target_bps, "%s %s gives %.0f, not %.0f bit/s", flags,
               gp_flags_text(test_pool(), &settings), got_bps, target_bps);
    return true;
}

TEST(plan, the_buffer_to_ask_for_meets_the_target_when_fed_back)
{
    const gp_parameter_sources sources = {test_catalogue(), NULL, NULL};
    static gp_plan plan;
    uint64_t seed = 12;
    size_t asked = 0;
    for (int round = 0; round < 24; round++) {
        const gp_text flags = random_flags(&seed);
        const double target_bps = 20e9 + 170e9 * test_random(&seed);
        const gp_settings given = test_settings("%s", flags.text);
        gp_error error;
        REQUIRE_OK(
            gp_plan_search(&sources, &given, (gp_target){GP_GOODPUT, target_bps}, &plan, &error));
        for (size_t i = 0; i < plan.count; i++)
            asked += check_fed_back(&sources, &plan.options[i], target_bps, flags.text);
    }
    CHECK(asked >= 24);
}

TEST(plan, the_buffer_to_ask_for_covers_the_long_cable_and_little_more)
{
    /* Reads over 100 m at EDR: 100 Gb/s for 1 us is 12,500 bytes in flight. With a packet being
     * sent and one being stored, a lane needs about 21,000, and four lanes 84,000. */
    const gp_settings given = test_settings("link=EDR cable=100m vls=4 benchmark=ib_read_bw");
    static gp_plan plan;
    gp_error error;
    REQUIRE_OK(gp_plan_search(&(gp_parameter_sources){test_catalogue(), NULL, NULL}, &given,
                              (gp_target){GP_GOODPUT, 60e9}, &plan, &error));
    REQUIRE(plan.sure_count > 0);
    CHECK_NEAR(plan.options[0].buffer_to_ask_bytes, 84000, 0.25);
}

/* Through the text of its flags, as a user would. */
static void check_node_option(const gp_parameter_sources *sources, const char *flags,
                              const gp_plan *plan, const gp_plan_option *option)
{
    gp_settings settings = test_settings("%s", flags);
    gp_error error;
    for (gp_setting setting = 0; setting < GP_SETTING_COUNT; setting++) {
        if (!gp_settings_has(&option->choices, setting))
            continue;
        CHECK_THAT(!gp_settings_has(&settings, setting) || setting == GP_SET_PCIE,
                   "%s: %s is changed", flags, gp_setting_name(setting).text);
        REQUIRE_OK(gp_settings_parse(&settings, setting,
                                     gp_settings_text(&option->choices, setting).text, GP_FROM_FLAG,
                                     &error));
    }
    gp_prediction after;
    REQUIRE_OK(gp_predict(sources, &settings, 0, &after, &error));
    const gp_estimate got = after.estimate[plan->target.metric];
    const char *all = gp_flags_text(test_pool(), &settings);
    CHECK_EQUAL(got.value, gp_option_estimate(option, plan->target.metric).value);
    CHECK_THAT((option->certainty == GP_SURE ? got.low : got.value) >= plan->target.value, "%s",
               all);
    /* The data sheets: 400 Gb/s over all ports of a ConnectX-7, and 800 of a ConnectX-8. */
    const char *name = gp_settings_name(&after.system.settings, GP_SET_HCA);
    const double card_bps =
        after.system.nodes[GP_NEAR].server.ports * gp_link_data_bps(after.system.link);
    CHECK_THAT(card_bps <= (strcmp(name, "connectx-8") == 0 ? 800e9 : 400e9), "%s", all);
}

TEST(plan, options_with_several_ports_and_cores_give_their_figures_when_fed_back)
{
    const gp_parameter_sources sources = {test_catalogue(), NULL, NULL};
    static gp_plan plan;
    uint64_t seed = 14;
    size_t several = 0;
    for (int round = 0; round < 16; round++) {
        const bool is_rate = round % 8 == 7;
        const char *node = PICK(&seed, "", "host=epyc-genoa", "pcie=gen4", "server=hgx-a100",
                                "gpu=h100 memory=gpu", "ports=2", "adapters=4", "link=NDR");
        const char *run = PICK(&seed, "", "benchmark=ib_read_bw", "benchmark=osu_bw", "qps=1");
        const gp_text flags = gp_text_of("%s %s", node, is_rate ? "" : run);
        const gp_settings given = test_settings("%s", flags.text);
        const gp_target target = is_rate
                                     ? (gp_target){GP_MESSAGE_RATE, 30e6}
                                     : (gp_target){GP_GOODPUT, 150e9 + 600e9 * test_random(&seed)};
        gp_error error;
        REQUIRE_OK(gp_plan_search(&sources, &given, target, &plan, &error));
        CHECK_THAT(plan.count > 0, "%s: nothing gives %g", flags.text, target.value);
        for (size_t i = 0; i < plan.count; i++) {
            check_node_option(&sources, flags.text, &plan, &plan.options[i]);
            several += gp_cables_of(&plan.options[i].hardware) > 1;
        }
    }
    CHECK(several >= 16);
}
