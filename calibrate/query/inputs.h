/* The measurement files and pastes that are a query's operands. */
#ifndef GP_CALIBRATE_QUERY_INPUTS_H
#define GP_CALIBRATE_QUERY_INPUTS_H

#include "calibrate/import/import.h"
#include "calibrate/query/query.h"

/* Reads the operands ("-" is standard input; with none, `inputs` is empty) and lays the scenario,
 * the inventory and the flags over each run. Every run that is left has rows and names a modelled
 * benchmark: one that names none is refused, and the others are skipped with a warning, or refused
 * if nothing else was read. Flagged runs stay, for the caller to judge. The warnings go to `warn`,
 * and are kept in `inputs` for JSON. After success, call gp_import_free. */
gp_status gp_query_read_inputs(const gp_query *query, gp_import *inputs, gp_error *error);

/* The set-up that holds for no run in particular: the query's settings over the inventory. */
gp_settings gp_query_set_up(const gp_query *query, const gp_import *inputs);

/* Reads and lays as above, but keeps every run and warns of nothing. */
gp_status gp_query_import(const gp_query *query, const char *const *paths, size_t count,
                          gp_import *inputs, gp_error *error);

#endif
