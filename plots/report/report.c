#include "plots/report/report.h"

#include "sim/study/diagnose/verdict/select_rows.h"

static bool writes(const gp_run_verdict *run)
{
    return run->prediction.system.work.verb == GP_WRITE;
}

static size_t sizes_of(const gp_measurements *table, const gp_run_verdict *run)
{
    const gp_measurement *others[GP_MAX_OTHER_SIZES];
    return gp_other_sizes_of(table, run->row, others);
}

/* The run that says most about throughput: one of goodput, at the most sizes. Of equals, the one
 * with the worst verdict; and if all are well, one of writes, which is what others quote. */
static const gp_run_verdict *chief_run(const gp_measurements *table, const gp_diagnosis *diagnosis)
{
    const gp_run_verdict *chief = diagnosis->worst;
    for (const gp_run_verdict *run = diagnosis->runs; run < diagnosis->runs + diagnosis->count;
         run++) {
        const bool wins_a_tie = chief->verdict == GP_AS_EXPECTED && writes(run) && !writes(chief);
        if (run->metric < chief->metric ||
            (run->metric == chief->metric &&
             sizes_of(table, run) + wins_a_tie > sizes_of(table, chief)))
            chief = run;
    }
    return chief;
}

static gp_status study(gp_report *report, gp_error *error)
{
    const gp_report_request *request = report->request;
    gp_diagnosis *diagnosis = &report->diagnosis;
    GP_TRY(gp_diagnose(request->sources, &request->given, request->measurements, request->findings,
                       diagnosis, error));
    report->chief = diagnosis->count ? chief_run(request->measurements, diagnosis) : NULL;
    report->subject = report->chief ? gp_inferred_set_up(report->chief) : request->given;
    for (gp_setting setting = 0; report->chief && setting < GP_SETTING_COUNT; setting++)
        if (gp_settings_has(&report->chief->inferred, setting))
            report->chosen_by[setting] = "inferred from the run";
    const gp_status status =
        gp_explain(request->sources, &report->subject, diagnosis, &report->explanation, error);
    if (status != GP_OK && request->scenario_count > 1)
        gp_error_locate(error, "%s", request->scenarios[0].path);
    return status;
}

static gp_status add_section(gp_report *report, gp_report_section *add, gp_error *error)
{
    const size_t first = report->document.count;
    return report->is_partial ? GP_OK : gp_report_end_section(report, first, add(report, error));
}

static gp_report_lead lead_of(const gp_report *report)
{
    if (!gp_diagnosis_is_empty(&report->diagnosis))
        return GP_LEAD_VERDICT;
    if (report->request->scenario_count > 1)
        return GP_LEAD_COMPARISON;
    return gp_report_has_long_cable(report) ? GP_LEAD_REACH : GP_LEAD_PREDICTION;
}

/* The subject's prediction, and what other sizes, lengths and hardware would do to it. */
static gp_status add_subject(gp_report *report, bool is_pair, gp_error *error)
{
    const bool is_far = gp_report_has_long_cable(report);
    gp_report_add_answer(report);
    if (is_pair && is_far)
        GP_TRY(add_section(report, gp_report_add_distance, error));
    gp_report_add_fixes(report);
    gp_report_add_loss_breakdown(report);
    if (is_pair)
        GP_TRY(add_section(report, gp_report_add_node, error));
    GP_TRY(add_section(report, gp_report_add_sizes, error));
    if (is_pair && !is_far)
        GP_TRY(add_section(report, gp_report_add_distance, error));
    return is_pair ? add_section(report, gp_report_add_hardware, error) : GP_OK;
}

static gp_status add_sections(gp_report *report, gp_error *error)
{
    enum { SECTIONS = 7, OF_PAIRS_ONLY = 3 };
    gp_progress *progress = report->request->sources->progress;
    gp_progress_start(progress, NULL, 0);
    GP_TRY(study(report, error));
    report->lead = lead_of(report);
    const bool is_pair = report->explanation.prediction.system.work.pattern != GP_COLLECTIVE;
    gp_progress_start(progress, "sections", is_pair ? SECTIONS : SECTIONS - OF_PAIRS_ONLY);
    GP_TRY(gp_progress_add(progress, 1, error));
    gp_report_add_title(report);
    if (report->lead == GP_LEAD_VERDICT) {
        gp_report_add_verdict(report);
        GP_TRY(add_section(report, gp_report_add_measurements, error));
    }
    GP_TRY(add_section(report, gp_report_add_scenarios, error));
    GP_TRY(add_subject(report, is_pair, error));
    if (report->lead != GP_LEAD_VERDICT)
        GP_TRY(add_section(report, gp_report_add_measurements, error));
    gp_report_add_inputs(report, "Inputs");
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
