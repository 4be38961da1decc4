/* A cluster's options as JSON. */
#ifndef GP_SIM_PRESENT_JSON_PURCHASE_H
#define GP_SIM_PRESENT_JSON_PURCHASE_H

#include "sim/present/json/prediction.h"
#include "sim/study/purchase/purchase.h"

json_t *gp_purchase_json(const gp_purchase *purchase);

#endif
