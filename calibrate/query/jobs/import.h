/* `import`: what pastes and topologies say. */
#ifndef GP_CALIBRATE_QUERY_JOBS_IMPORT_H
#define GP_CALIBRATE_QUERY_JOBS_IMPORT_H

#include "calibrate/query/inputs.h"

/* Reads `paths`, and takes over the query's servers. Free `import` even on failure. */
gp_status gp_import_job_run(gp_query *query, const char *const *paths, size_t count,
                            gp_import *import, gp_error *error);

/* What the inventories say, with the topologies of --server. */
gp_settings gp_import_job_settings(const gp_query *query, const gp_import *import);

/* All of the JSON but `measurements`, whose rows may be too many to hold at once. */
json_t *gp_import_job_json(const gp_query *query, const gp_import *import);

#endif
