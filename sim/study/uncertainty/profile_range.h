/* How far a prediction from a profile can be trusted. */
#ifndef GP_SIM_STUDY_UNCERTAINTY_PROFILE_RANGE_H
#define GP_SIM_STUDY_UNCERTAINTY_PROFILE_RANGE_H

#include "sim/study/prediction/prediction.h"

typedef struct gp_profile_range {
    /* Standard deviations of the logarithm of each metric: the parameters' errors, carried through
     * the simulator, and the scatter of the measurements about the fit. */
    double sigma[GP_METRICS];
    bool is_measured[GP_METRICS]; /* the profile had rows of this kind */
} gp_profile_range;

/* `sources` has a profile, and `prediction` has its system. Sets the evidence of the profile. */
gp_status gp_profile_range_of(const gp_parameter_sources *sources, const gp_settings *given,
                              gp_prediction *prediction, gp_profile_range *range, gp_error *error);

/* A collective scatters by its size, whatever its metric: a large one by the links, one from this
 * size by NCCL's choices, and a smaller one by its steps. */
enum { GP_MIDDLE_COLLECTIVE_BYTES = 128 << 10 };

/* The index of a profile's scatter that holds for a run. */
gp_metric gp_scatter_kind_of(const gp_workload *work, gp_metric metric);

#endif
