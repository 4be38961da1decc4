/* A RoCE cable's headroom and the costs of loss as JSON, for explanations and plans. */
#ifndef GP_SIM_PRESENT_JSON_HEADROOM_H
#define GP_SIM_PRESENT_JSON_HEADROOM_H

#include "sim/present/json/prediction.h"
#include "sim/study/tune/headroom.h"
#include "sim/study/tune/loss_costs.h"

/* JSON's null where there is no headroom to study. */
json_t *gp_headroom_json(const gp_headroom_study *headroom);
json_t *gp_loss_costs_json(const gp_loss_costs *costs);

#endif
