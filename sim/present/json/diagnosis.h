/* A diagnosis as JSON. */
#ifndef GP_SIM_PRESENT_JSON_DIAGNOSIS_H
#define GP_SIM_PRESENT_JSON_DIAGNOSIS_H

#include "model/io/json.h"
#include "sim/study/diagnose/diagnosis.h"

/* The worst run's keys, and each run's. Without a run or a fault it has no verdict. */
json_t *gp_diagnosis_json(gp_strings *pool, const gp_diagnosis *diagnosis);

/* Ends the list. */
json_t *gp_sentences_json(gp_strings sentences);

#endif
