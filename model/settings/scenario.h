/* Scenario files: settings as INI keys. Keys under [inventory] were read from the hardware. */
#ifndef GP_MODEL_SETTINGS_SCENARIO_H
#define GP_MODEL_SETTINGS_SCENARIO_H

#include <stdio.h>

#include "model/io/json.h"
#include "model/settings/settings.h"

enum { GP_SCENARIO_FORMAT = 1 };

/* Merges the file's settings into `settings`. */
gp_status gp_scenario_read(const char *path, gp_settings *settings, gp_error *error);

/* Writes the settings that were given; the caller checks the stream. */
void gp_scenario_write(FILE *stream, const gp_settings *settings);

/* Name → text, of the settings that were given. */
json_t *gp_json_given(const gp_settings *settings);

#endif
