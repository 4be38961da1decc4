#include "plots/report/sections.h"

#include <string.h>

static void mark_partial(gp_report *report)
{
    gp_document *document = &report->document;
    report->is_partial = true;
    gp_report_add_warning(report, "Partial report:",
                          "The command was interrupted, so this has only what was finished");
    if (document->pool.has_failed)
        return;
    const gp_block caution = document->blocks[document->count - 1];
    memmove(&document->blocks[2], &document->blocks[1], (document->count - 2) * sizeof caution);
    document->blocks[1] = caution; /* under the title */
}

gp_status gp_report_end_section(gp_report *report, size_t first, gp_status status)
{
    if (gp_progress_add(report->request->sources->progress, 1, NULL) == GP_OK)
        return status;
    gp_document_cut(&report->document, first);
    mark_partial(report);
    return GP_OK;
}

gp_settings gp_report_under(const gp_report *report, const char *benchmark)
{
    gp_settings given = report->subject;
    for (gp_setting setting = 0; setting < GP_SETTING_COUNT; setting++)
        if (gp_setting_describe(setting)->group == GP_OF_RUN)
            gp_settings_unset(&given, setting);
    gp_settings_copy(&given, GP_SET_MTU, &report->explanation.prediction.system.settings,
                     GP_SET_MTU);
    gp_settings_put_name(&given, GP_SET_BENCHMARK, benchmark, GP_FROM_FLAG);
    if (gp_report_has_several_ports(report)) /* or each adapter would get a process */
        gp_settings_put(&given, GP_SET_PROCESSES, 1, GP_FROM_FLAG);
    return given;
}

gp_estimate gp_report_expected(const gp_run_verdict *run)
{
    return run->lacks_credits || run->overflows ? run->healthy : run->expected;
}

bool gp_report_has_fault(const gp_report *report)
{
    return report->lead == GP_LEAD_VERDICT &&
           gp_diagnosis_verdict(&report->diagnosis) != GP_AS_EXPECTED;
}

bool gp_report_has_long_cable(const gp_report *report)
{
    return report->explanation.cable.matters &&
           gp_longest_cable_m(&report->explanation.prediction.system) > GP_LONG_CABLE_M;
}

bool gp_report_has_several_ports(const gp_report *report)
{
    return gp_port_count(&report->explanation.prediction.system.nodes[GP_NEAR].server) > 1;
}

bool gp_report_streams(const gp_report *report)
{
    return !gp_pattern_measures_latency(report->explanation.prediction.system.work.pattern);
}

gp_settings gp_report_stream(const gp_report *report)
{
    return gp_report_streams(report) ? report->subject : gp_report_under(report, "ib_write_bw");
}

const char *gp_report_stream_note(const gp_report *report)
{
    if (gp_report_streams(report))
        return "";
    return gp_report_has_several_ports(report)
               ? " Drawn for ib_write_bw on one port, since this benchmark does not fill the path."
               : " Drawn for ib_write_bw, since this benchmark does not fill the path.";
}
