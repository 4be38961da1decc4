/* How far a prediction from a profile can be trusted. */
#ifndef GP_SIM_STUDY_UNCERTAINTY_PROFILE_RANGE_H
#define GP_SIM_STUDY_UNCERTAINTY_PROFILE_RANGE_H

#include "sim/study/predict/predict.h"

typedef struct gp_profile_range {
    /* Standard deviations of the logarithm of each metric: the parameters' errors, carried through
     * the simulator, and the scatter of the measurements about the fit. */
    double sigma[GP_METRICS];
    bool is_measured[GP_METRICS]; /* the profile had rows of this kind; if not, add the model's
                                     error */
    bool is_extrapolated;         /* if so, add the model's error too */
    gp_text summary;              /* without a full stop; says how it extrapolates */
} gp_profile_range;

/* `sources` has a profile, and `prediction` has its system. */
gp_status gp_profile_range_of(const gp_parameter_sources *sources, const gp_settings *given,
                              const gp_prediction *prediction, gp_profile_range *range,
                              gp_error *error);

#endif
