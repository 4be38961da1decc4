/* The predictions of several scenarios, and the settings in which they differ. */
#ifndef GP_SIM_STUDY_SWEEP_COMPARISON_H
#define GP_SIM_STUDY_SWEEP_COMPARISON_H

#include "sim/study/prediction/prediction.h"

enum { GP_MAX_SCENARIOS = 8 };

typedef struct gp_scenario {
    const char *path;
    gp_settings settings; /* the file's, under any flags */
} gp_scenario;

typedef struct gp_comparison {
    const gp_scenario *scenarios;
    size_t count;
    gp_prediction predictions[GP_MAX_SCENARIOS];
} gp_comparison;

/* Fills in the predictions. An error names its scenario. */
gp_status gp_compare(const gp_parameter_sources *sources, uint64_t least_packets,
                     gp_comparison *comparison, gp_error *error);

typedef enum gp_difference {
    GP_NO_DIFFERENCE,
    GP_DIFFERENT,
    GP_ASSUMED_DIFFERENT, /* because we, and not the user, chose a value */
} gp_difference;

gp_difference gp_difference_in(const gp_comparison *comparison, gp_setting setting);

#endif
