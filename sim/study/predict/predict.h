/* Predicting one benchmark between two hosts. */
#ifndef GP_SIM_STUDY_PREDICT_PREDICT_H
#define GP_SIM_STUDY_PREDICT_PREDICT_H

#include "sim/study/prediction/prediction.h"

/* Safe to call from several threads. `least_packets` is usually 0. */
gp_status gp_predict(const gp_parameter_sources *sources, const gp_settings *given,
                     uint64_t least_packets, gp_prediction *prediction, gp_error *error);

#endif
