/* `explain`: the verdict on any measurements, and where the rate goes. */
#ifndef GP_CALIBRATE_QUERY_JOBS_EXPLAIN_H
#define GP_CALIBRATE_QUERY_JOBS_EXPLAIN_H

#include "calibrate/query/inputs.h"
#include "sim/study/diagnose/explain.h"

typedef struct gp_explain_job {
    gp_import inputs;
    gp_diagnosis diagnosis;
    gp_explanation explanation; /* its prediction's warnings include the importer's */
} gp_explain_job;

/* Free the job even on failure. */
gp_status gp_explain_job_run(gp_query *query, gp_explain_job *job, gp_error *error);
void gp_explain_job_free(gp_explain_job *job);

#endif
