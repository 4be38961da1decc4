/* The 90% range of a prediction, and the evidence for it. */
#ifndef GP_SIM_STUDY_UNCERTAINTY_RANGE_H
#define GP_SIM_STUDY_UNCERTAINTY_RANGE_H

#include "sim/study/prediction/prediction.h"
#include "sim/study/uncertainty/range_table.h"

/* Half of a normal distribution's central 90%, in standard deviations. */
#define GP_SIGMAS_90 1.645

/* Sets `low`, `high` and `evidence` in a prediction that has everything else, and may warn. */
gp_status gp_range_assess(const gp_parameter_sources *sources, const gp_settings *given,
                          gp_prediction *prediction, gp_error *error);

/* The same from other errors than the shipped ones, as cross-validation needs. */
void gp_range_assess_from(const gp_range_table *table, const gp_parameter_sources *sources,
                          const gp_settings *given, gp_prediction *prediction);

#endif
