/* The verdict on measurements, as JSON. */
#ifndef GP_SIM_PRESENT_JSON_DIAGNOSIS_H
#define GP_SIM_PRESENT_JSON_DIAGNOSIS_H

#include "sim/present/json/prediction.h"
#include "sim/study/diagnose/diagnosis.h"

json_t *gp_diagnosis_json(const gp_diagnosis *diagnosis);

#endif
