/* `plan`: which of its three questions is asked, and the answer. */
#ifndef GP_CALIBRATE_QUERY_JOBS_PLAN_H
#define GP_CALIBRATE_QUERY_JOBS_PLAN_H

#include "calibrate/query/query.h"
#include "model/io/json.h"
#include "sim/study/plan/plan.h"
#include "sim/study/plan/side_by_side.h"
#include "sim/study/purchase/purchase.h"

typedef struct gp_plan_job {
    enum { GP_PLAN_TARGET, GP_PLAN_FABRICS, GP_PLAN_CLUSTER } question;
    union {
        gp_plan plan;
        gp_side_by_side fabrics;
        gp_purchase purchase;
    };
} gp_plan_job;

/* Free the job even on failure. */
gp_status gp_plan_job_run(gp_query *query, gp_plan_job *job, gp_error *error);
json_t *gp_plan_job_json(const gp_plan_job *job);
void gp_plan_job_free(gp_plan_job *job);

#endif
