/* A plan's options, and what stands in its way, in words. */
#ifndef GP_SIM_PRESENT_TEXT_PLAN_H
#define GP_SIM_PRESENT_TEXT_PLAN_H

#include "model/base/strings.h"
#include "sim/study/plan/plan.h"

/* "4xHDR, connectx-6 in a gen4x16 slot". */
const char *gp_option_title(gp_strings *pool, const gp_plan_option *option);

/* Lines on its headroom, its chance and its bottleneck. */
const char *gp_option_outlook(gp_strings *pool, const gp_plan_option *option, gp_metric metric);

/* Lines on what to buy, ask and set; or empty. */
const char *gp_option_conditions(gp_strings *pool, const gp_plan_option *option);

/* The line above the options. */
const char *gp_plan_summary(gp_strings *pool, const gp_plan *plan);

/* Why no option is sure. */
const char *gp_plan_obstacle(gp_strings *pool, const gp_plan *plan);

#endif
