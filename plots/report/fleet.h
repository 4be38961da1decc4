/* An acceptance as a report that can be sent to a vendor. */
#ifndef GP_PLOTS_REPORT_FLEET_H
#define GP_PLOTS_REPORT_FLEET_H

#include "plots/report/sections.h"
#include "sim/present/json/fleet.h"

/* Of the request, only the title, the warnings, the files and the arguments count. `changes` may be
 * NULL. Free the report with gp_report_free. */
void gp_fleet_report_build(const gp_report_request *request, const gp_acceptance *acceptance,
                           const gp_fleet_changes *changes, gp_report *report);

#endif
