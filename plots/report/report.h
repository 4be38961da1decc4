/* A report on one set-up: the answer, the figures that bear it out, and all that it rests on. */
#ifndef GP_PLOTS_REPORT_REPORT_H
#define GP_PLOTS_REPORT_REPORT_H

#include "plots/report/sections.h"

/* `request` must outlive the report. Free it whether or not this succeeds. */
gp_status gp_report_build(const gp_report_request *request, gp_report *report, gp_error *error);
void gp_report_free(gp_report *report);

#endif
