#include "calibrate/query/jobs/predict.h"

#include "sim/present/json/sweep.h"
#include "sim/study/predict/predict.h"

#define MOST_PACKETS 1e9

static gp_status compare(const gp_query *query, uint64_t packets, gp_comparison *comparison,
                         gp_error *error)
{
    *comparison = (gp_comparison){query->scenarios, .count = query->scenario_count};
    GP_TRY(gp_compare(&query->sources, packets, comparison, error));
    for (size_t i = 0; i < comparison->count; i++) {
        const gp_warnings *warnings = &comparison->predictions[i].warnings;
        for (size_t w = 0; w < warnings->count; w++)
            gp_query_warn(query, "%s: %s", query->scenarios[i].path, warnings->text[w]);
    }
    return GP_OK;
}

gp_status gp_predict_job_run(gp_query *query, gp_predict_job *job, gp_error *error)
{
    double packets = 0;
    GP_TRY(gp_query_blame(
        query, GP_CODE_BAD_VALUE,
        gp_query_quantity(query, "packets", GP_WHOLE, 1, MOST_PACKETS, &packets, error)));
    if (query->scenario_count > 1)
        return compare(query, (uint64_t)packets, &job->comparison, error);
    GP_TRY(
        gp_predict(&query->sources, &query->settings, (uint64_t)packets, &job->prediction, error));
    job->warnings = job->prediction.warnings;
    gp_warnings_merge(&job->prediction.warnings, &query->server_warnings);
    return GP_OK;
}

json_t *gp_predict_job_json(const gp_predict_job *job)
{
    return job->comparison.count ? gp_comparison_json(&job->comparison)
                                 : gp_prediction_json(&job->prediction);
}
