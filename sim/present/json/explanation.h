/* An explanation as JSON. */
#ifndef GP_SIM_PRESENT_JSON_EXPLANATION_H
#define GP_SIM_PRESENT_JSON_EXPLANATION_H

#include "sim/present/json/prediction.h"
#include "sim/study/diagnose/explain.h"

/* `diagnosis` may be NULL. */
json_t *gp_explanation_json(const gp_explanation *explanation, const gp_diagnosis *diagnosis);

#endif
