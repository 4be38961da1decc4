/* A prediction as JSON. In this folder each function gives a new reference, or NULL when memory
 * runs out. The keys are a contract: add to them, and never change one. */
#ifndef GP_SIM_PRESENT_JSON_PREDICTION_H
#define GP_SIM_PRESENT_JSON_PREDICTION_H

#include "model/base/strings.h"
#include "model/io/json.h"
#include "sim/study/prediction/prediction.h"

#define GP_JSON_LAYOUT (JSON_INDENT(2) | JSON_REAL_PRECISION(12))

json_t *gp_losses_json(const gp_flow_losses *losses);
json_t *gp_prediction_json(const gp_prediction *prediction);
json_t *gp_estimate_json(gp_estimate estimate);
json_t *gp_cable_json(const gp_cable_choice *cable);
json_t *gp_warnings_json(const gp_warnings *warnings);

/* Name → {value, from}. */
json_t *gp_settings_json(const gp_settings *settings);

/* Frees the pool that `value` was written from. */
json_t *gp_json_end(gp_strings *pool, json_t *value);

#endif
