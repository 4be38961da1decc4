/* Changes that might speed a set-up up, each simulated, with those that give nothing. */
#ifndef GP_SIM_STUDY_TUNE_EVALUATE_H
#define GP_SIM_STUDY_TUNE_EVALUATE_H

#include "sim/study/tune/remedy_table.h"

/* A smaller gain than this is no reason to act. */
#define GP_LEAST_GAIN 0.005

/* `prediction` and `cable` are those for `given`. The greatest gain comes first. */
gp_status gp_fixes_find(const gp_parameter_sources *sources, const gp_settings *given,
                        const gp_prediction *prediction, const gp_cable_study *cable,
                        gp_fixes *fixes, gp_error *error);

/* A fault is not answered with a newer generation, so this drops those from `fixes`. It adds the
 * changes that a repair would make, if there are any. */
gp_status gp_fixes_for_fault(const gp_parameter_sources *sources, const gp_settings *given,
                             const gp_prediction *prediction, const gp_settings *repaired,
                             gp_fixes *fixes, gp_error *error);

#endif
