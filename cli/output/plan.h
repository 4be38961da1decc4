/* A plan as people read it. */
#ifndef GP_CLI_OUTPUT_PLAN_H
#define GP_CLI_OUTPUT_PLAN_H

#include "sim/study/plan/plan.h"
#include "sim/study/plan/side_by_side.h"

void cli_print_plan(const gp_plan *plan);
void cli_print_side_by_side(const gp_side_by_side *result);

/* How to set the PFC headroom that an option chose. False if it chose none. */
bool cli_print_headroom_advice(const char *heading, const gp_plan_option *option);

#endif
