/* A plan as JSON. */
#ifndef GP_SIM_PRESENT_JSON_PLAN_H
#define GP_SIM_PRESENT_JSON_PLAN_H

#include "sim/present/json/prediction.h"
#include "sim/study/plan/plan.h"

json_t *gp_plan_json(const gp_plan *plan);

#endif
