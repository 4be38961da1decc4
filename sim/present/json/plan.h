/* A plan as JSON. */
#ifndef GP_SIM_PRESENT_JSON_PLAN_H
#define GP_SIM_PRESENT_JSON_PLAN_H

#include "sim/present/json/prediction.h"
#include "sim/study/plan/plan.h"
#include "sim/study/plan/side_by_side.h"

const char *gp_certainty_name(gp_certainty certainty);

json_t *gp_plan_json(const gp_plan *plan);
json_t *gp_side_by_side_json(const gp_side_by_side *result);

#endif
