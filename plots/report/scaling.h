/* The purchase report's curves: bus bandwidth against size and against the number of nodes. */
#ifndef GP_PLOTS_REPORT_SCALING_H
#define GP_PLOTS_REPORT_SCALING_H

#include "plots/figures/axis.h"
#include "plots/report/sections.h"
#include "sim/study/purchase/purchase.h"

gp_axis gp_bus_bandwidth_axis(void);

/* "2. 4xNDR, 1.95:1", for a key or a bar. */
gp_text gp_option_label(const gp_purchase *purchase, size_t index);

gp_status gp_report_add_scaling(gp_report *report, const gp_purchase *purchase, gp_error *error);

#endif
