/* The study of a long cable in words. */
#ifndef GP_SIM_PRESENT_TEXT_DISTANCE_H
#define GP_SIM_PRESENT_TEXT_DISTANCE_H

#include "model/base/strings.h"
#include "sim/study/tune/distance.h"

/* "none", "credits", "read-window", "send-window", "tcp-window", "turns", "headroom" or "loss". */
const char *gp_starvation_name(gp_starvation starvation);

/* Whether the credits or the window fall short, and what cures it, in sentences. */
const char *gp_cable_finding(gp_strings *pool, const gp_cable_study *cable);

#endif
