/* The report's sections, each of which adds its blocks to the document, and what they share. */
#ifndef GP_PLOTS_REPORT_SECTIONS_H
#define GP_PLOTS_REPORT_SECTIONS_H

#include "plots/report/report.h"

typedef gp_status gp_report_section(gp_report *report, gp_error *error);

gp_report_section gp_report_add_answer, gp_report_add_fixes, gp_report_add_scenarios,
    gp_report_add_ladder, gp_report_add_sizes, gp_report_add_distance, gp_report_add_hardware,
    gp_report_add_measurements, gp_report_add_inputs;

/* A scenario's path, without the folders that all share and without ".ini". */
gp_text gp_report_scenario_name(const gp_report_request *request, size_t index);

/* A warning as a sentence, after its `lead`. */
void gp_report_add_warning(gp_report *report, const char *lead, const char *warning);

/* The subject's hardware and MTU, under another benchmark with its defaults. */
gp_settings gp_report_under(const gp_report *report, const char *benchmark);

/* Whether the subject keeps many messages in flight. If not, its goodput says nothing of what the
 * path can carry, and gp_report_stream is ib_write_bw in its place. */
bool gp_report_streams(const gp_report *report);
gp_settings gp_report_stream(const gp_report *report);

/* A sentence that says so, with a space before it; or nothing. */
const char *gp_report_stream_note(const gp_report *report);

/* Whether two set-ups differ in no setting but those `excepted`. */
bool gp_report_alike(const gp_settings *a, const gp_settings *b, const gp_setting *excepted,
                     size_t count);

#endif
