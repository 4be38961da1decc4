/* What a run's kind of traffic does to its figure, in plain words. */
#ifndef GP_SIM_PRESENT_TEXT_PATTERN_H
#define GP_SIM_PRESENT_TEXT_PATTERN_H

#include "model/base/strings.h"
#include "sim/study/prediction/prediction.h"

/* Why this kind of traffic differs from a one-way stream, or where a latency goes; empty for such a
 * stream. */
const char *gp_pattern_words(gp_strings *pool, const gp_prediction *prediction);

#endif
