#include "plots/report/sections.h"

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
