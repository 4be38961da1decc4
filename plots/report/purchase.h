/* A report on a cluster to buy: its options side by side, their fabrics, and how they scale. */
#ifndef GP_PLOTS_REPORT_PURCHASE_H
#define GP_PLOTS_REPORT_PURCHASE_H

#include "plots/report/sections.h"
#include "sim/study/purchase/purchase.h"

/* `request` must outlive the report. Free it with gp_report_free whether or not this succeeds. */
gp_status gp_purchase_report_build(const gp_report_request *request, const gp_purchase *purchase,
                                   gp_report *report, gp_error *error);

#endif
