#include "calibrate/query/jobs/explain.h"

#include "calibrate/query/typed_runs.h"
#include "sim/present/text/verdict.h"

static gp_status check(gp_query *query, const gp_diagnosis *diagnosis, gp_error *error)
{
    const gp_run_verdict *worst = diagnosis->worst;
    const bool has_unread = gp_findings_count(diagnosis->findings, GP_NOT_UNDERSTOOD) > 0;
    const bool has_findings =
        has_unread || gp_diagnosis_has_faults(diagnosis) ||
        (worst && worst->verdict == GP_EXPLAINED && gp_is_accounted_for(worst));
    if (!has_findings && !worst)
        return GP_REFUSE(error, "--check needs a measurement: give --measured, or a file with a "
                                "benchmark's output");
    if (!has_findings && !gp_link_is_known(&worst->prediction.system))
        return GP_REFUSE(
            error,
            "--check needs to know the link: give --link or --hca, or the output of 'ibstat'");
    query->is_unmet = has_unread || gp_diagnosis_verdict(diagnosis) != GP_AS_EXPECTED;
    return GP_OK;
}

gp_status gp_explain_job_run(gp_query *query, gp_explain_job *job, gp_error *error)
{
    gp_import *inputs = &job->inputs;
    gp_diagnosis *diagnosis = &job->diagnosis;
    GP_TRY(gp_query_blame(query, GP_CODE_BAD_INPUT, gp_query_read_inputs(query, inputs, error)));
    const gp_settings settings = gp_query_set_up(query, inputs);
    gp_measurements *table = &inputs->measurements;
    const size_t first_typed = table->run_count;
    gp_warnings of_typed = {0};
    GP_TRY(gp_query_blame(query, GP_CODE_BAD_VALUE,
                          gp_typed_runs_add(query, &settings, table, &of_typed, error)));
    gp_import_use_trained_link(inputs);
    GP_TRY(gp_typed_runs_diagnose(query, &settings, table, first_typed, &inputs->findings,
                                  diagnosis, error));
    const gp_settings set_up = diagnosis->worst ? gp_inferred_set_up(diagnosis->worst) : settings;
    if (gp_query_value(query, "check"))
        GP_TRY(check(query, diagnosis, error));
    GP_TRY(gp_explain(&query->sources, &set_up, diagnosis, &job->explanation, error));

    gp_warnings *warnings = &job->explanation.prediction.warnings;
    gp_warnings_merge(warnings, &of_typed);
    gp_query_warn_all(query, warnings);
    gp_warnings_merge(warnings, &inputs->warnings); /* which were passed on as they were read */
    return GP_OK;
}

void gp_explain_job_free(gp_explain_job *job)
{
    gp_diagnosis_free(&job->diagnosis);
    gp_import_free(&job->inputs);
}
