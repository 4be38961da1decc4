/* Finding the faults that reproduce a slow measurement. */
#ifndef GP_SIM_STUDY_DIAGNOSE_RANK_H
#define GP_SIM_STUDY_DIAGNOSE_RANK_H

#include "sim/study/diagnose/run_verdict.h"

/* Adds to a run's causes the faults of `set_up` that fit. `has_good_twin` says
 * that a run with the same description was as expected, which speaks for the hardware. */
gp_status gp_causes_find(const gp_parameter_sources *sources, const gp_settings *set_up,
                         bool has_good_twin, gp_run_verdict *run, gp_error *error);

/* For ranking. `misfit` is the logarithm of measured over predicted speed. */
double gp_cause_weight(double odds, double misfit);

#endif
