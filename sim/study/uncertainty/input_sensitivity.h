/* How far a prediction could move if an assumed input or a guessed constant were otherwise. */
#ifndef GP_SIM_STUDY_UNCERTAINTY_INPUT_SENSITIVITY_H
#define GP_SIM_STUDY_UNCERTAINTY_INPUT_SENSITIVITY_H

#include "sim/study/prediction/prediction.h"
#include "sim/study/uncertainty/range_table.h"

/* Guessed. An unpublished buffer is taken to lie within a factor of two of the catalogue's. */
#define GP_BUFFER_FACTOR 2.0

typedef struct gp_sensitivity {
    gp_factors rate, time;
    double ceiling_bps; /* the highest of any set-up that agrees with what was given */
} gp_sensitivity;

/* Compares closed-form bounds, so it costs no simulation. Warns of a guess that matters, and sets
 * the prediction's `may_reach_full_rate`. */
gp_sensitivity gp_sensitivity_of(const gp_parameter_sources *sources, const gp_settings *given,
                                 gp_prediction *prediction);

/* Two independent causes together: their logarithms add in quadrature. */
gp_factors gp_factors_combine(gp_factors a, gp_factors b);

#endif
