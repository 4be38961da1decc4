/* The buffers that a plan's option needs on its longest cable. */
#ifndef GP_SIM_STUDY_PLAN_BUFFER_H
#define GP_SIM_STUDY_PLAN_BUFFER_H

#include "sim/study/plan/option.h"

/* RoCE: the room above the pause threshold, and the whole port's, that keep the link lossless. */
double gp_headroom_needed_bytes(const gp_prediction *prediction);
double gp_lossless_buffer_bytes(const gp_prediction *prediction);

/* Adds a buffer per port to `choices` and, if they set a credit limit, the one that covers it. */
void gp_choose_buffer(const gp_system *system, double bytes, gp_settings *choices);

/* Sets `buffer_to_ask_bytes` to the least, in whole KiB, that keeps the wire as full as the credit
 * limit allows, and with which the option is predicted to meet the goal; 0 if none does. */
gp_status gp_buffer_to_ask(const gp_goal *goal, gp_plan_option *option, gp_error *error);

#endif
