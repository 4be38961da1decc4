/* A plan as people read it. */
#ifndef GP_CLI_OUTPUT_PLAN_H
#define GP_CLI_OUTPUT_PLAN_H

#include "sim/study/plan/plan.h"

void cli_print_plan(const gp_plan *plan);

#endif
