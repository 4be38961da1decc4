/* The parts, benchmarks and settings that goodput knows, as JSON. */
#ifndef GP_SIM_PRESENT_JSON_CATALOGUE_H
#define GP_SIM_PRESENT_JSON_CATALOGUE_H

#include "sim/present/json/prediction.h"

/* A part, with the later ones of its name, which are of other kinds, as `same_name`. */
json_t *gp_named_parts_json(const gp_catalogue *catalogue, const gp_part *first);
json_t *gp_parts_json(const gp_catalogue *catalogue, gp_part_kind kind);
json_t *gp_benchmarks_json(void);
json_t *gp_setting_table_json(void);

#endif
