#include "calibrate/query/jobs/plan.h"

#include "sim/present/json/plan.h"
#include "sim/present/json/purchase.h"

gp_status gp_plan_job_run(gp_query *query, gp_plan_job *job, gp_error *error)
{
    const gp_parameter_sources *sources = &query->sources;
    const gp_settings *settings = &query->settings;
    gp_target target;
    GP_TRY(gp_query_blame(query, GP_CODE_BAD_VALUE, gp_query_target(query, &target, error)));
    if (gp_settings_has(settings, GP_SET_NODES)) {
        job->question = GP_PLAN_CLUSTER;
        GP_TRY(gp_purchase_plan(sources, settings, target, &job->purchase, error));
        query->is_unmet = !job->purchase.is_met;
        return GP_OK;
    }
    if (target.value > 0) {
        job->question = GP_PLAN_TARGET;
        GP_TRY(gp_plan_search(sources, settings, target, &job->plan, error));
        query->is_unmet = job->plan.sure_count == 0;
        return GP_OK;
    }
    job->question = GP_PLAN_FABRICS;
    if (gp_settings_has(settings, GP_SET_CABLE))
        return gp_side_by_side_find(sources, settings, &job->fabrics, error);
    query->refusal = GP_CODE_BAD_VALUE;
    return GP_REFUSE(error,
                     "plan needs a --target, as in --target 180Gb/s, or a --cable over which "
                     "to compare InfiniBand and RoCE, or the --nodes of a cluster to size");
}

json_t *gp_plan_job_json(const gp_plan_job *job)
{
    if (job->question == GP_PLAN_CLUSTER)
        return gp_purchase_json(&job->purchase);
    return job->question == GP_PLAN_TARGET ? gp_plan_json(&job->plan)
                                           : gp_side_by_side_json(&job->fabrics);
}

void gp_plan_job_free(gp_plan_job *job)
{
    if (job->question == GP_PLAN_CLUSTER)
        gp_purchase_free(&job->purchase);
}
