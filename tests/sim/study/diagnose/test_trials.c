/* Seeded trials of a bare figure: hide one fault, add noise, and diagnose from the healthy
 * description. */
#include <stdio.h>
#include <stdlib.h>

#include "sim/present/text/settings.h"
#include "sim/present/text/verdict.h"
#include "sim/study/whatif/override.h"
#include "tests/sim/study/diagnose/trials.h"

enum { FAULTY_TRIALS = 100, HEALTHY_TRIALS = 1000, FIRST_FEW = 3 };

static gp_diagnosis diagnosed(const gp_settings *described, double measured_bps)
{
    const gp_parameter_sources sources = {test_catalogue(), NULL, NULL};
    gp_error error;
    gp_measurements table = {0};
    gp_diagnosis diagnosis;
    REQUIRE_OK(gp_measurements_add_run(&table, described, NULL, &error));
    REQUIRE_OK(gp_measurements_add_row(&table, &(gp_measurement){.value = measured_bps}, &error));
    REQUIRE_OK(gp_diagnose(&sources, &(gp_settings){0}, &table, NULL, &diagnosis, &error));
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
        const double healthy_bps = simulated(&fault.described, GP_GOODPUT, &system);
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
            fault.goodput_bps = simulated(&real, GP_GOODPUT, &faulty);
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
            bps = simulated(&described, GP_GOODPUT, &system);
        } while (gp_bounds_of(&system).tightest == GP_LIMIT_CREDITS);
        gp_diagnosis diagnosis = diagnosed(&described, with_noise(&seed, bps));
        alarms += diagnosis.runs->verdict != GP_AS_EXPECTED;
        gp_diagnosis_free(&diagnosis);
    }
    if (getenv("TRIALS"))
        printf("of %d healthy runs: %d called faulty\n", trials, alarms);
    CHECK_THAT(alarms < 0.05 * trials, "%d of %d", alarms, trials);
}
