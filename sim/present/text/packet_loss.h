/* Sentences on lost packets. */
#ifndef GP_SIM_PRESENT_TEXT_PACKET_LOSS_H
#define GP_SIM_PRESENT_TEXT_PACKET_LOSS_H

#include "model/base/strings.h"
#include "sim/study/prediction/prediction.h"

/* "one packet in 10,000", or "3% of the packets". */
const char *gp_packet_share_words(gp_strings *pool, double share);

/* What is lost, why, and what each loss costs. It starts in lower case. */
const char *gp_packet_loss_words(gp_strings *pool, const gp_prediction *prediction);

/* How even losses stood in for random ones, or NULL if they did not. */
const char *gp_loss_shortcut(gp_strings *pool, const gp_system *system, double loss_boost);

#endif
