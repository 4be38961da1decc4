/* Each step of the ladder in plain words. */
#ifndef GP_SIM_PRESENT_TEXT_LOSS_STEPS_H
#define GP_SIM_PRESENT_TEXT_LOSS_STEPS_H

#include "sim/study/predict/predict.h"

gp_text gp_advertised_words(const gp_prediction *prediction);
gp_text gp_coding_words(const gp_prediction *prediction);
gp_text gp_link_overhead_words(const gp_prediction *prediction);
gp_text gp_limit_words(const gp_prediction *prediction, gp_limit limit);
gp_text gp_simulated_words(const gp_prediction *prediction);

/* Why this kind of traffic differs from a one-way stream, or where a latency goes; empty for such a
 * stream. */
gp_text gp_pattern_words(const gp_prediction *prediction);

#endif
