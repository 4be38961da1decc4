/* The figures that are typed after --measured, each with its cable. */
#ifndef GP_CALIBRATE_QUERY_TYPED_RUNS_H
#define GP_CALIBRATE_QUERY_TYPED_RUNS_H

#include "calibrate/query/query.h"
#include "sim/study/diagnose/diagnosis.h"

/* Adds a run of `settings` for each figure, over the cable that follows its "@", if it has one. */
gp_status gp_typed_runs_add(const gp_query *query, const gp_settings *settings,
                            gp_measurements *table, gp_warnings *warnings, gp_error *error);

/* Diagnoses a table whose runs from `first_typed` on were typed. Of figures that share one long
 * cable, the clearly faster are read as over a short one, unless they are too slow for it. */
gp_status gp_typed_runs_diagnose(const gp_query *query, const gp_settings *settings,
                                 gp_measurements *table, size_t first_typed,
                                 const gp_findings *findings, gp_diagnosis *diagnosis,
                                 gp_error *error);

#endif
