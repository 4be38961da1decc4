/* A prediction in words. All but the summary are whole sentences. */
#ifndef GP_SIM_PRESENT_TEXT_PREDICTION_H
#define GP_SIM_PRESENT_TEXT_PREDICTION_H

#include "model/base/strings.h"
#include "sim/study/prediction/prediction.h"

/* The set-up in a line: "ib_write_bw, 64 KiB messages; connectx-2 at gen2x8; 4xQDR, …". */
const char *gp_system_summary(gp_strings *pool, const gp_system *system);

/* "link", "PCIe", "GPU path" and so on. */
const char *gp_bottleneck_label(gp_bottleneck bottleneck);

const char *gp_prediction_reason(gp_strings *pool, const gp_prediction *prediction);

/* What stood in for packets, in sentences; or NULL. */
const char *gp_prediction_shortcuts(gp_strings *pool, const gp_prediction *prediction);

#endif
