/* Seeded trials of the diagnosis: hide one fault, add noise, and diagnose from the healthy
 * description. TRIALS=1000 runs more of them and prints the figures. The faults are drawn here, not
 * from the diagnosis's own list. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "sim/present/text/settings.h"
#include "sim/present/text/verdict.h"
#include "sim/study/whatif/override.h"
#include "tests/check.h"

#define NOISE 0.01
#define LEAST_COST 0.20

enum { FAULTY_TRIALS = 100, HEALTHY_TRIALS = 1000, FIRST_FEW = 3 };

static int trial_count(int usual)
{
    const char *asked = getenv("TRIALS");
    return asked ? (int)strtol(asked, NULL, 10) : usual;
}

static gp_settings healthy_set_up(uint64_t *seed)
{
    const char *hardware = PICK(
        seed, "hca=infinihost-iii link=DDR pcie=gen1x8", "hca=connectx link=DDR pcie=gen2x8",
        "hca=connectx-2 link=QDR pcie=gen2x8", "hca=connectx-3 link=FDR pcie=gen3x8",
        "hca=connect-ib link=FDR pcie=gen3x16", "link=EDR", "hca=connectx-5 link=EDR pcie=gen4x16",
        "hca=connectx-6 link=HDR pcie=gen4x16", "link=HDR100 pcie=gen4x16",
        "hca=connectx-7 link=NDR", "hca=connectx-4-lx link=25GbE mtu=1024",
        "hca=connectx-5 link=100GbE pcie=gen3x16 mtu=4096");
    const char *benchmark = PICK(seed, "ib_write_bw", "ib_read_bw", "ib_read_bw", "ib_send_bw");
    const char *size = PICK(seed, "8KiB", "64KiB", "64KiB", "1MiB");
    const char *path =
        PICK(seed, "", "", "cable=100m switches=2 vls=1", "cable=300m switches=2 vls=1");
    return test_settings("%s benchmark=%s size=%s %s", hardware, benchmark, size, path);
}

static int below(uint64_t *seed, int limit)
{
    return (int)(test_random(seed) * limit);
}

static gp_text slower_link(uint64_t *seed, gp_link link)
{
    if (link.speed == GP_ETHERNET)
        return gp_text_of("%sGbE", PICK(seed, "10", "25", "40", "50"));
    if (test_random(seed) < 0.4)
        return gp_link_text((gp_link){link.speed, 1});
    return gp_link_text((gp_link){(gp_speed)below(seed, (int)link.speed), 4});
}

static gp_text lesser_slot(uint64_t *seed, gp_slot slot)
{
    if (slot.generation == 1 || test_random(seed) < 0.5)
        slot.lanes >>= 1 + below(seed, 2);
    else
        slot.generation = 1 + below(seed, slot.generation - 1);
    return gp_slot_text(slot);
}

static gp_text faulty_value(uint64_t *seed, gp_setting setting, const gp_system *system)
{
    switch (gp_setting_at(setting, GP_NEAR)) {
    case GP_SET_PCIE:
        return lesser_slot(seed, system->nodes[GP_NEAR].pcie.trained);
    case GP_SET_LINK:
    case GP_SET_RATE_LIMIT:
        return slower_link(seed, system->link);
    case GP_SET_MTU:
        return gp_text_of("%s", PICK(seed, "256", "512"));
    case GP_SET_VLS:
        return gp_text_of("%s", PICK(seed, "4", "8"));
    case GP_SET_OUTSTANDING_READS:
        return gp_text_of("%s", PICK(seed, "1", "2", "4"));
    default:
        return gp_text_of("128");
    }
}

static double with_noise(uint64_t *seed, double value)
{
    const double radius = sqrt(-2 * log(1 - test_random(seed)));
    return value * (1 + NOISE * radius * cos(2 * M_PI * test_random(seed)));
}

/* 0 if there is no such set-up. */
static double goodput_of(const gp_settings *given, gp_system *system)
{
    const gp_parameter_sources sources = {test_catalogue(), NULL};
    gp_error error;
    double bps = 0;
    if (gp_system_resolve(&sources, given, system, NULL, &error) == GP_OK)
        REQUIRE_OK(gp_simulate_metric(system, GP_GOODPUT, NULL, &bps, &error));
    return bps;
}

static gp_diagnosis diagnosed(const gp_settings *described, double measured_bps)
{
    const gp_parameter_sources sources = {test_catalogue(), NULL};
    gp_error error;
    gp_measurements table = {0};
    gp_diagnosis diagnosis;
    REQUIRE_OK(gp_measurements_add_run(&table, described, NULL, &error));
    REQUIRE_OK(gp_measurements_add_row(&table, &(gp_measurement){.value = measured_bps}, &error));
    REQUIRE_OK(gp_diagnose(&sources, &(gp_settings){0}, &table, &diagnosis, &error));
    gp_measurements_free(&table);
    return diagnosis;
}

typedef struct hidden_fault {
    gp_settings described, change;
    gp_setting setting;
    double goodput_bps;
} hidden_fault;

static hidden_fault costly_fault(uint64_t *seed)
{
    static const gp_setting SETTINGS[] = {
        GP_SET_PCIE, GP_SET_LINK, GP_SET_RATE_LIMIT, GP_SET_MTU,
        GP_SET_MPS,  GP_SET_MRRS, GP_SET_VLS,        GP_SET_OUTSTANDING_READS};
    for (;;) {
        hidden_fault fault = {.described = healthy_set_up(seed)};
        gp_system system;
        const double healthy_bps = goodput_of(&fault.described, &system);
        REQUIRE(healthy_bps > 0);
        for (int attempt = 0; attempt < 2; attempt++) {
            fault.setting = SETTINGS[below(seed, GP_COUNT(SETTINGS))];
            if (fault.setting == GP_SET_RATE_LIMIT && system.protocol != GP_INFINIBAND)
                continue;
            fault.change = test_settings("%s=%s", gp_setting_name(fault.setting).text,
                                         faulty_value(seed, fault.setting, &system).text);
            const gp_settings parts = gp_pinned(&fault.described, &system);
            const gp_settings real = gp_changed(&parts, &fault.change);
            gp_system faulty;
            fault.goodput_bps = goodput_of(&real, &faulty);
            if (fault.goodput_bps > 0 && fault.goodput_bps <= (1 - LEAST_COST) * healthy_bps)
                return fault;
        }
    }
}

/* Both the setting and its value must be right. */
static size_t place_of(const hidden_fault *fault, const gp_run_verdict *run)
{
    for (size_t i = 0; i < run->cause_count; i++) {
        const gp_likely_cause *cause = &run->causes[i];
        const gp_settings named =
            test_settings("%s=%s", gp_setting_name(cause->setting).text, cause->value);
        if (gp_settings_same(&named, fault->setting, &fault->change, fault->setting))
            return i;
    }
    return GP_MAX_CAUSES;
}

TEST(trials, the_hidden_fault_is_among_the_first_three)
{
    const int trials = trial_count(FAULTY_TRIALS);
    uint64_t seed = 6;
    int first = 0, among_few = 0, listed = 0, passed = 0, near = 0, near_first = 0;
    for (int i = 0; i < trials; i++) {
        const hidden_fault fault = costly_fault(&seed);
        gp_diagnosis diagnosis = diagnosed(&fault.described, with_noise(&seed, fault.goodput_bps));
        const size_t place = place_of(&fault, diagnosis.runs);
        first += place == 0;
        near += !gp_settings_has(&fault.described, GP_SET_CABLE);
        near_first += !gp_settings_has(&fault.described, GP_SET_CABLE) && place == 0;
        among_few += place < FIRST_FEW;
        listed += place < GP_MAX_CAUSES;
        passed += diagnosis.runs->verdict == GP_AS_EXPECTED;
        if ((place >= FIRST_FEW || diagnosis.runs->verdict == GP_AS_EXPECTED) && getenv("TRIALS"))
            printf("%s, place %zu: %s --measured %.0fb/s hid %s\n",
                   gp_verdict_name(diagnosis.runs->verdict), place + 1,
                   gp_flags_text(test_pool(), &fault.described), diagnosis.runs->measured,
                   gp_flags_text(test_pool(), &fault.change));
        gp_diagnosis_free(&diagnosis);
    }
    if (getenv("TRIALS"))
        printf(
            "of %d faults: %d first, %d among the first three, %d listed, %d called as expected\n"
            "of %d over a short cable: %d first\n",
            trials, first, among_few, listed, passed, near, near_first);
    CHECK_THAT(near_first >= 0.6 * near, "only %d of %d", near_first, near);
    CHECK_THAT(among_few >= 0.95 * trials, "only %d of %d", among_few, trials);
}

TEST(trials, healthy_runs_are_seldom_called_faulty)
{
    const int trials = trial_count(HEALTHY_TRIALS);
    uint64_t seed = 7;
    int alarms = 0;
    for (int i = 0; i < trials; i++) {
        gp_settings described;
        gp_system system;
        double bps;
        do { /* a cable that is starved of credits is not healthy */
            described = healthy_set_up(&seed);
            bps = goodput_of(&described, &system);
        } while (gp_bounds_of(&system).tightest == GP_LIMIT_CREDITS);
        gp_diagnosis diagnosis = diagnosed(&described, with_noise(&seed, bps));
        alarms += diagnosis.runs->verdict != GP_AS_EXPECTED;
        gp_diagnosis_free(&diagnosis);
    }
    if (getenv("TRIALS"))
        printf("of %d healthy runs: %d called faulty\n", trials, alarms);
    CHECK_THAT(alarms < 0.05 * trials, "%d of %d", alarms, trials);
}
