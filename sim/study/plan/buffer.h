/* The buffers that a plan's option needs on its longest cable. */
#ifndef GP_SIM_STUDY_PLAN_BUFFER_H
#define GP_SIM_STUDY_PLAN_BUFFER_H

#include "sim/study/plan/option.h"

/* RoCE: the buffer of a whole port that keeps the link lossless. */
double gp_lossless_buffer_bytes(const gp_prediction *prediction);

/* Whether RoCE with PFC would lose packets with a buffer whose size is known. */
bool gp_known_buffer_is_too_small(const gp_prediction *prediction);

/* The same, if a buffer whose size is a guess were as small as it may well be. */
bool gp_guessed_buffer_may_drop(const gp_prediction *prediction);

/* Whether the option meets the target as predicted, but would miss it or lose packets if a buffer
 * whose size is a guess were as small as it may well be. */
bool gp_rests_on_guessed_buffer(const gp_goal *goal, const gp_plan_option *option);

/* Adds a buffer per port to `choices` and, if they set a credit limit, the one that covers it. */
void gp_choose_buffer(const gp_system *system, double bytes, gp_settings *choices);

/* The least buffer per port, in whole KiB, that keeps RoCE lossless, or the wire as full as the
 * credit limit allows. */
double gp_useful_buffer_bytes(const gp_goal *goal, const gp_plan_option *option);

/* Sets `buffer_to_ask_bytes` to that, or to a smaller guess, or to as much more as the option needs
 * to meet the goal; 0 if none does. */
gp_status gp_buffer_to_ask(const gp_goal *goal, gp_plan_option *option, gp_error *error);

#endif
