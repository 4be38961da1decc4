#include "plots/report/report.h"

static bool writes(const gp_run_verdict *run)
{
    return run->prediction.system.work.verb == GP_WRITE;
}

/* The run that says most about throughput: one of goodput, at the most sizes. Of equals, the one
 * with the worst verdict; and if all are well, one of writes, which is what others quote. */
static size_t chief_run(const gp_measurements *table, const gp_diagnosis *diagnosis)
{
    size_t rows[GP_MAX_DIAGNOSED_RUNS] = {0};
    for (size_t i = 0; i < table->row_count; i++)
        rows[table->rows[i].run]++;
    size_t chief = diagnosis->worst;
    for (size_t i = 0; i < diagnosis->count; i++) {
        const gp_run_verdict *run = &diagnosis->runs[i], *so_far = &diagnosis->runs[chief];
        const bool wins_a_tie = so_far->verdict == GP_AS_EXPECTED && writes(run) && !writes(so_far);
        if (run->metric < so_far->metric ||
            (run->metric == so_far->metric &&
             rows[run->row->run] + wins_a_tie > rows[so_far->row->run]))
            chief = i;
    }
    return chief;
}

static gp_status choose_subject(gp_report *report, gp_error *error)
{
    const gp_report_request *request = report->request;
    report->subject = request->given;
    if (!request->measurements->row_count)
        return GP_OK;
    gp_settings size = {0}; /* the runs have the other settings already */
    gp_settings_copy(&size, GP_SET_SIZE, &request->given, GP_SET_SIZE);
    GP_TRY(gp_diagnose(request->sources, &size, request->measurements, &report->diagnosis, error));
    report->subject = gp_inferred_set_up(
        &report->diagnosis.runs[chief_run(request->measurements, &report->diagnosis)]);
    return GP_OK;
}

static gp_status add_sections(gp_report *report, gp_error *error)
{
    static gp_report_section *const SECTIONS[] = {
        gp_report_add_answer,         gp_report_add_fixes,        gp_report_add_scenarios,
        gp_report_add_loss_breakdown, gp_report_add_sizes,        gp_report_add_distance,
        gp_report_add_hardware,       gp_report_add_measurements, gp_report_add_inputs,
    };
    const gp_report_request *request = report->request;
    GP_TRY(choose_subject(report, error));
    if (request->findings) {
        report->diagnosis.input_faults = request->findings->items;
        report->diagnosis.input_fault_count = request->findings->count;
    }
    const gp_status status =
        gp_explain(request->sources, &report->subject, &report->explanation, error);
    if (status != GP_OK && request->scenario_count > 1)
        gp_error_locate(error, "%s", request->scenarios[0].path);
    GP_TRY(status);
    for (size_t i = 0; i < GP_COUNT(SECTIONS); i++)
        GP_TRY(SECTIONS[i](report, error));
    return GP_OK;
}

gp_status gp_report_build(const gp_report_request *request, gp_report *report, gp_error *error)
{
    *report = (gp_report){.request = request};
    const gp_status status = add_sections(report, error);
    const gp_status written = gp_strings_end(&report->pool, error);
    return status == GP_OK ? written : status;
}

void gp_report_free(gp_report *report)
{
    gp_diagnosis_free(&report->diagnosis);
    gp_document_free(&report->document);
}
