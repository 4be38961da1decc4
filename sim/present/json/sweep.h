/* A sweep, and a comparison of scenarios, as JSON. */
#ifndef GP_SIM_PRESENT_JSON_SWEEP_H
#define GP_SIM_PRESENT_JSON_SWEEP_H

#include "sim/present/json/prediction.h"
#include "sim/study/sweep/comparison.h"
#include "sim/study/sweep/summary.h"

/* As from `predict`, with `varied`; or, if impossible, with `error`. */
json_t *gp_sweep_point_json(const gp_sweep *sweep, const gp_sweep_point *point);

/* A list of {setting, along, values}. */
json_t *gp_assumed_changes_json(const gp_sweep *sweep, const gp_sweep_summary *summary);

json_t *gp_comparison_json(const gp_comparison *comparison);

#endif
