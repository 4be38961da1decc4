/* An explanation as JSON, after the verdict on any measurements. */
#ifndef GP_SIM_PRESENT_JSON_EXPLANATION_H
#define GP_SIM_PRESENT_JSON_EXPLANATION_H

#include "sim/present/json/prediction.h"
#include "sim/study/diagnose/explain.h"

json_t *gp_explanation_json(const gp_explanation *explanation, const gp_diagnosis *diagnosis);

#endif
