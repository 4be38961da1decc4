/* The settings in which the predictions of several scenarios differ. */
#ifndef GP_SIM_STUDY_SWEEP_COMPARISON_H
#define GP_SIM_STUDY_SWEEP_COMPARISON_H

#include "sim/study/prediction/prediction.h"

typedef struct gp_comparison {
    const char *const *paths;
    const gp_prediction *predictions;
    size_t count;
} gp_comparison;

typedef enum gp_difference {
    GP_NO_DIFFERENCE,
    GP_DIFFERENT,
    GP_ASSUMED_DIFFERENT, /* because we, and not the user, chose a value */
} gp_difference;

gp_difference gp_difference_in(const gp_comparison *comparison, gp_setting setting);

#endif
