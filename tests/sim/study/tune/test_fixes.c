#include <math.h>
#include <string.h>

#include "sim/present/text/distance.h"
#include "sim/present/text/fixes.h"
#include "sim/present/text/loss_steps.h"
#include "sim/present/text/settings.h"
#include "sim/study/diagnose/explain.h"
#include "sim/study/predict/predict.h"
#include "sim/study/whatif/override.h"
#include "tests/check.h"

#define GEN1                                                                                       \
    "link=DDR pcie=gen1x8 mtu=2048 mps=128 completion-size=64 tlp-gap=0 link-overhead=0 "          \
    "hca-tags=64 "
#define SITES                                                                                      \
    "hca=connectx-2 link=QDR pcie=gen2x8 switch=infiniscale-iv mtu=2048 switches=2 "               \
    "link-overhead=0 credit-delay=0 "

static const gp_explanation *explained(gp_settings given)
{
    static gp_explanation explanation;
    gp_error error;
    REQUIRE_OK(gp_explain(&(gp_parameter_sources){test_catalogue(), NULL, NULL}, &given, NULL,
                          &explanation, &error));
    return &explanation;
}

static const gp_loss_step *step_named(const gp_loss_breakdown *losses, const char *name)
{
    size_t i = 0;
    while (i < losses->count && strcmp(gp_step_name(&losses->steps[i]), name) != 0)
        i++;
    REQUIRE(i < losses->count);
    return &losses->steps[i];
}

static const gp_fix *fix_of(const gp_fixes *fixes, gp_setting setting)
{
    size_t i = 0;
    while (i < fixes->count && (fixes->items[i].setting != setting || fixes->items[i].is_combined))
        i++;
    REQUIRE(i < fixes->count);
    return &fixes->items[i];
}

TEST(explain, follows_hand_arithmetic_on_ddr)
{
    const gp_explanation *explanation = explained(test_settings(GEN1));
    const gp_loss_breakdown *losses = &explanation->losses;
    CHECK_EQUAL(step_named(losses, "advertised")->goodput_bps, 20e9);
    CHECK_EQUAL(step_named(losses, "coding")->goodput_bps, 16e9);
    CHECK_NEAR(step_named(losses, "headers")->goodput_bps, 15.78e9, 0.001);
    CHECK_NEAR(step_named(losses, "pcie-source")->limit_bps, 16e9 * 64 / 84, 0.015);
    CHECK_NEAR(step_named(losses, "pcie-sink")->limit_bps, 16e9 * 128 / 152, 0.015);
    CHECK_CONTAINS(
        gp_step_arithmetic(test_pool(), &explanation->prediction, step_named(losses, "coding")),
        "2000 MB/s, or 1907 MiB/s");
    CHECK_CONTAINS(gp_step_arithmetic(test_pool(), &explanation->prediction,
                                      step_named(losses, "pcie-source")),
                   "64-byte pieces, and 20 bytes of header on each are 24% of the bus");
    CHECK(step_named(losses, "pcie-source")->is_binding);
    CHECK_TEXT(gp_step_name(gp_next_limit(losses)), "headers");
}

TEST(explain, a_faster_link_gives_nothing_behind_a_slow_slot)
{
    const gp_fixes *fixes = &explained(test_settings(GEN1))->fixes;
    CHECK(fabs(fix_of(fixes, GP_SET_LINK)->gain) < GP_LEAST_GAIN);
    CHECK_NEAR(fix_of(fixes, GP_SET_PCIE)->value[GP_GOODPUT], 15.78e9, 0.01);
}

TEST(explain, a_link_gets_no_credit_for_the_host_that_would_follow_it)
{
    const gp_fixes *fixes = &explained(test_settings("link=FDR size=2 post-cost=300ns"))->fixes;
    for (size_t i = 0; i < fixes->count; i++)
        if (strcmp(fixes->items[i].title, "a faster link") == 0)
            CHECK(fixes->items[i].gain < 0.02);
    fixes = &explained(test_settings("link=DDR benchmark=netperf ip-packet-cost=8us"))->fixes;
    for (size_t i = 0; i < fixes->count; i++)
        if (strcmp(fixes->items[i].title, "a faster link") == 0)
            CHECK(fixes->items[i].gain < 0.02);
}

TEST(explain, close_limits_are_lifted_together)
{
    const gp_fixes *fixes =
        &explained(test_settings(
                       SITES "cable=1km vls=8 benchmark=ib_read_bw size=8K outstanding-reads=1"))
             ->fixes;
    CHECK_TEXT(fixes->items[0].title, "these settings together");
    CHECK_CONTAINS(gp_flags_text(test_pool(), &fixes->items[0].changes), "--vls 1");
}

TEST(explain, ends_that_are_described_apart_are_mended_apart_and_together)
{
    const gp_fixes *fixes =
        &explained(test_settings("hca=connectx-5 link=EDR pcie=gen3x8 peer-pcie=gen3x8"))->fixes;
    /* Eight gen3 lanes carry 63 Gb/s, so widening one slot leaves the other in the way. */
    CHECK(fix_of(fixes, GP_SET_PCIE)->value[GP_GOODPUT] < 63e9);
    const gp_fix *far = fix_of(fixes, gp_setting_at(GP_SET_PCIE, GP_PEER));
    CHECK(far->value[GP_GOODPUT] < 63e9);
    CHECK_CONTAINS(gp_fix_title(test_pool(), far), "PCIe slot at the far end");
    /* Widening both fills the link, which only the next generation beats. */
    CHECK_CONTAINS(gp_fix_title(test_pool(), &fixes->items[1]), "PCIe slot at both ends");
    CHECK(fixes->items[1].value[GP_GOODPUT] > 90e9);
}

TEST(explain, lanes_are_asked_of_opensm_by_their_code)
{
    /* OperationalVLs is 1, 2, 3, 4 or 5 for 1, 2, 4, 8 or 15 data lanes. */
    CHECK_CONTAINS(gp_vls_instructions(test_pool(), 4), "'max_op_vls 3'");
    CHECK_CONTAINS(gp_vls_instructions(test_pool(), 15), "'max_op_vls 5'");
}

TEST(explain, credits_follow_hand_arithmetic)
{
    /* 1000 blocks over 8 lanes hold 3 packets of 33. Each takes 2076 B / 32 Gb/s = 0.519 us, and
     * its credits need that, 2 us of fibre and 0.1 us of switch. */
    const gp_explanation *explanation = explained(test_settings(SITES "cable=200m vls=8"));
    const gp_cable_study *cable = &explanation->cable;
    CHECK_EQUAL(cable->starvation, GP_STARVED_OF_CREDITS);
    CHECK_NEAR(cable->loop.round_trip_s, 2.619e-6, 0.005);
    CHECK_EQUAL(cable->loop.at_hand_bytes, 125 * 64);
    CHECK_EQUAL(cable->loop.needed_bytes, 6 * 33 * 64);
    CHECK_NEAR(cable->loop.longest_full_m, (2 * 0.519 - 0.1) / 0.01, 0.01);
    CHECK_CONTAINS(
        gp_fix_how(test_pool(), &explanation->prediction, fix_of(&explanation->fixes, GP_SET_VLS)),
        "max_op_vls 1");
    CHECK(fix_of(&explanation->fixes, GP_SET_VLS)->gain > 0.3);
    CHECK(fabs(fix_of(&explanation->fixes, GP_SET_TX_DEPTH)->gain) < GP_LEAST_GAIN);
}

TEST(explain, a_small_window_is_not_taken_for_credits)
{
    const gp_explanation *reads = explained(
        test_settings(SITES "cable=500m vls=1 benchmark=ib_read_bw size=4K outstanding-reads=1"));
    CHECK_EQUAL(reads->cable.starvation, GP_STARVED_OF_READS);
    CHECK_EQUAL(reads->cable.window_bytes, 4096);
    CHECK(fix_of(&reads->fixes, GP_SET_OUTSTANDING_READS)->gain > 1);
    CHECK(fix_of(&reads->fixes, GP_SET_SWITCH)->gain < GP_LEAST_GAIN);
    CHECK_EQUAL(
        explained(test_settings(SITES "cable=500m vls=1 size=4K tx-depth=1"))->cable.starvation,
        GP_STARVED_OF_SENDS);
    CHECK_EQUAL(explained(test_settings(SITES "cable=500m vls=1"))->cable.starvation,
                GP_NOT_STARVED);
}

TEST(explain, past_the_credit_limit_only_extenders_cure)
{
    const gp_explanation *far = explained(test_settings("link=EDR cable=10km switches=2"));
    CHECK_CONTAINS(gp_cable_finding(test_pool(), &far->cable), "only range extenders");
    CHECK(fix_of(&far->fixes, GP_SET_SWITCH)->value[GP_GOODPUT] > 90e9);
    CHECK(fix_of(&far->fixes, GP_SET_VLS)->value[GP_GOODPUT] < 131072 * 8 / 100e-6);
}

static void check_sentence(const char *text)
{
    CHECK_THAT(*text && text[strlen(text) - 1] == '.' && !strstr(text, "nan") &&
                   !strstr(text, " inf ") && !strchr(text, '{'),
               "%s", text);
}

static void check_losses(const gp_explanation *explanation)
{
    const gp_loss_breakdown *losses = &explanation->losses;
    int binding = 0;
    for (size_t i = 0; i < losses->count; i++) {
        binding += losses->steps[i].is_binding;
        CHECK(i == 0 || losses->steps[i].goodput_bps <= losses->steps[i - 1].goodput_bps);
        check_sentence(
            gp_step_arithmetic(test_pool(), &explanation->prediction, &losses->steps[i]));
    }
    CHECK_EQUAL(binding, 1);
    CHECK_EQUAL(losses->steps[losses->count - 1].goodput_bps,
                explanation->prediction.estimate[GP_GOODPUT].value);
}

static void check_fixes(const gp_settings *given, const gp_explanation *explanation)
{
    const gp_fixes *fixes = &explanation->fixes;
    CHECK(fixes->count < GP_MAX_FIXES);
    for (size_t i = 0; i < fixes->count; i++) {
        const gp_fix *fix = &fixes->items[i];
        CHECK(i == 0 || fix->gain <= fixes->items[i - 1].gain);
        check_sentence(gp_fix_how(test_pool(), &explanation->prediction, fix));
        if (i >= 3)
            continue;
        const gp_settings changed = gp_changed(given, &fix->changes);
        gp_prediction replay;
        gp_error error;
        REQUIRE_OK(gp_predict(&(gp_parameter_sources){test_catalogue(), NULL, NULL}, &changed, 0,
                              &replay, &error));
        CHECK_EQUAL(replay.estimate[GP_GOODPUT].value, fix->value[GP_GOODPUT]);
    }
}

TEST(explain, any_set_up_descends_to_its_prediction_and_keeps_its_promises)
{
    uint64_t seed = 61;
    for (int i = 0; i < 20; i++) {
        const char *hardware = PICK(&seed, "link=SDR", "hca=truescale-qdr", "link=FDR pcie=x4",
                                    "link=EDR peer-pcie=gen2x8", "link=HDR100 rate-limit=4xQDR",
                                    "link=NDR", "link=QDR link-rate=1Gb/s");
        const char *run =
            PICK(&seed, "size=64", "size=4K bidirectional=yes", "benchmark=ib_read_bw",
                 "benchmark=ib_send_lat", "benchmark=ib_atomic_bw", "benchmark=osu_bw size=8K",
                 "benchmark=netperf", "benchmark=ibv_srq_pingpong", "benchmark=qperf:ud_bw");
        const gp_settings given =
            test_settings("%s %s cable=%s", hardware, run, PICK(&seed, "3m", "150m", "2km"));
        const gp_explanation *explanation = explained(given);
        check_losses(explanation);
        check_fixes(&given, explanation);
        check_sentence(gp_cable_finding(test_pool(), &explanation->cable));
    }
}

/* NULL if there is none. */
static const gp_fix *fix_titled(const gp_fixes *fixes, const char *title)
{
    for (size_t i = 0; i < fixes->count; i++)
        if (strcmp(gp_fix_title(test_pool(), &fixes->items[i]), title) == 0)
            return &fixes->items[i];
    return NULL;
}

TEST(explain, each_fault_of_a_node_has_a_remedy_that_fills_the_ports)
{
    /* Headers and link overhead leave 98% of 400 Gb/s: one NDR port, or two of HDR. */
    static const char *const CASES[][2] = {
        {"link=HDR adapters=2 qps=1", "more queue pairs"},
        {"link=NDR size=8K post-cost=400ns", "more processes"},
        {"link=HDR ports=2 qps=2", "a card for each port"},
        {"link=NDR pcie=gen4x16", "a second PCIe link"},
        {"server=hgx-h100 memory=gpu placement=SYS", "the GPU beside the adapter"},
        {"server=root-ports link=NDR memory=gpu", "a PCIe switch for GPU and adapter"},
        {"server=hgx-h100 memory=gpu acs=yes", "ACS off"},
        {"server=hgx-h100 peer-memory=gpu acs=yes", "ACS off at the far end"},
        {"server=hgx-h100 memory=gpu gpudirect=no", "GPUDirect"},
        {"server=hgx-a100 memory=gpu adapters=2 gpus=1 qps=2", "a GPU for each adapter"},
        {"link=NDR placement=SYS socket-rate=100Gb/s", "memory in the adapter's socket"},
        {"link=NDR host=epyc-genoa relaxed-ordering=no", "relaxed ordering"},
        {"server=hgx-a100 adapters=2 qps=2", "GPU memory"},
        {"server=hgx-a100 adapters=2 qps=2", "adapters under separate switches"},
    };
    for (size_t i = 0; i < GP_COUNT(CASES); i++) {
        const gp_settings given = test_settings("%s", CASES[i][0]);
        const gp_explanation *explanation = explained(given);
        const gp_fix *fix = fix_titled(&explanation->fixes, CASES[i][1]);
        CHECK_THAT(fix && fix->gain > 0.1 && fabs(fix->value[GP_GOODPUT] / 392e9 - 1) < 0.03,
                   "%s: %s gives %g", CASES[i][0], CASES[i][1], fix ? fix->value[GP_GOODPUT] : 0);
        check_losses(explanation);
        check_fixes(&given, explanation);
    }
}

TEST(explain, no_remedy_asks_for_hardware_that_is_not_to_be_had)
{
    /* GB10's adapter is soldered on. */
    const gp_fixes *fixes = &explained(test_settings("server=gb10"))->fixes;
    CHECK(!fix_titled(fixes, "a wider PCIe slot") && !fix_titled(fixes, "a newer adapter"));
    /* Eight adapters need both places under each of the four switches. */
    fixes = &explained(test_settings("server=hgx-a100 adapters=8"))->fixes;
    CHECK(fix_titled(fixes, "GPU memory") &&
          !fix_titled(fixes, "adapters under separate switches"));
    /* ConnectX-7 has 400 Gb/s over all its ports. */
    fixes = &explained(test_settings("hca=connectx-7 link=HDR ports=2 qps=2"))->fixes;
    for (size_t i = 0; i < fixes->count; i++)
        CHECK(!gp_settings_has(&fixes->items[i].changes, GP_SET_LINK) ||
              strcmp(gp_settings_name(&fixes->items[i].changes, GP_SET_HCA), "connectx-8") == 0);
}
