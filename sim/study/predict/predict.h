/* Predicting one benchmark between two hosts. */
#ifndef GP_SIM_STUDY_PREDICT_PREDICT_H
#define GP_SIM_STUDY_PREDICT_PREDICT_H

#include "sim/study/prediction/prediction.h"

/* Safe to call from several threads. `least_packets` is usually 0. */
gp_status gp_predict(const gp_parameter_sources *sources, const gp_settings *given,
                     uint64_t least_packets, gp_prediction *prediction, gp_error *error);

/* The same for one of a series of collectives that share a `length`, which starts as zeros. The
 * network is not simulated again where only the size has changed. */
gp_status gp_predict_next(const gp_parameter_sources *sources, const gp_settings *given,
                          gp_run_length *length, gp_prediction *prediction, gp_error *error);

/* For a series of any benchmarks: only a collective's `network` passes from one to the next. */
gp_status gp_predict_sharing(const gp_parameter_sources *sources, const gp_settings *given,
                             gp_node_rate *network, gp_prediction *prediction, gp_error *error);

#endif
