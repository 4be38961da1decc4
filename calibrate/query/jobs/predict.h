/* `predict`: one set-up, or several scenarios side by side. */
#ifndef GP_CALIBRATE_QUERY_JOBS_PREDICT_H
#define GP_CALIBRATE_QUERY_JOBS_PREDICT_H

#include "calibrate/query/query.h"
#include "model/io/json.h"

/* Zero it to start, as every job in this folder. */
typedef struct gp_predict_job {
    gp_comparison comparison; /* its count is 0 unless there are several scenarios */
    gp_prediction prediction;
    gp_warnings warnings; /* for the caller to pass on after the answer */
} gp_predict_job;

gp_status gp_predict_job_run(gp_query *query, gp_predict_job *job, gp_error *error);
json_t *gp_predict_job_json(const gp_predict_job *job);

#endif
