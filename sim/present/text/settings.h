/* Settings and figures as a user would type them. */
#ifndef GP_SIM_PRESENT_TEXT_SETTINGS_H
#define GP_SIM_PRESENT_TEXT_SETTINGS_H

#include "model/base/strings.h"
#include "sim/study/prediction/prediction.h"

/* "--vls 1 --mtu 4096". */
const char *gp_flags_text(gp_strings *pool, const gp_settings *settings);

/* "97.5 Gb/s", "7.40 Mpps" or "1.10 us". */
gp_text gp_metric_text(gp_metric metric, double value);

#endif
