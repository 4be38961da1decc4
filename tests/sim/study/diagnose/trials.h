/* What the seeded trials of the diagnosis share. Their faults are drawn here, not from the
 * diagnosis's own list. TRIALS=1000 runs more of them and prints the figures. */
#ifndef GP_TESTS_SIM_STUDY_DIAGNOSE_TRIALS_H
#define GP_TESTS_SIM_STUDY_DIAGNOSE_TRIALS_H

#include "model/cluster/system.h"
#include "model/evidence/measurements.h"
#include "tests/check.h"

#define LEAST_COST 0.20

int trial_count(int usual);
int below(uint64_t *seed, int limit);
gp_settings healthy_set_up(uint64_t *seed);
gp_text faulty_value(uint64_t *seed, gp_setting setting, const gp_system *system);

/* With 1% of Gaussian noise. */
double with_noise(uint64_t *seed, double value);

/* 0 if there is no such set-up. */
double simulated(const gp_settings *given, gp_metric metric, gp_system *system);

#endif
