/* A fabric as JSON. */
#ifndef GP_SIM_PRESENT_JSON_FABRIC_H
#define GP_SIM_PRESENT_JSON_FABRIC_H

#include "sim/present/json/prediction.h"
#include "sim/study/fabric/fabric.h"

json_t *gp_fabric_json(const gp_fabric *fabric);

#endif
