/* Settings and figures as a user would type them, and the fields of sentences from tables. */
#ifndef GP_SIM_PRESENT_TEXT_SETTINGS_H
#define GP_SIM_PRESENT_TEXT_SETTINGS_H

#include "model/base/strings.h"
#include "sim/study/prediction/prediction.h"

/* "--vls 1 --mtu 4096". */
const char *gp_flags_text(gp_strings *pool, const gp_settings *settings);

/* How well the value of a setting is known: "as given", "published", "a guess" and so on. */
const char *gp_standing(const gp_system *system, gp_setting setting);

/* "97.5 Gb/s", "7.40 Mpps" or "1.10 us". */
gp_text gp_metric_text(gp_metric metric, double value);

/* "15.1 to 22.0", in units of `scale`. */
gp_text gp_range_text(gp_estimate estimate, double scale);

/* "18.5 Gb/s (15.1 to 22.0)". An empty `unit` stands for the one that suits the value. */
gp_text gp_estimate_text(gp_metric metric, gp_estimate estimate, const char *unit);

/* `text` with `value` for each `field` in it. */
const char *gp_fill(gp_strings *pool, const char *text, const char *field, const char *value);

#endif
