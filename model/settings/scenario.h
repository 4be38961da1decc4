/* Scenario files: settings as INI keys. Keys under [inventory] were read from the hardware. */
#ifndef GP_MODEL_SETTINGS_SCENARIO_H
#define GP_MODEL_SETTINGS_SCENARIO_H

#include <stdio.h>

#include "model/settings/settings.h"

enum { GP_SCENARIO_FORMAT = 1 };

/* Merges the file's settings into `settings`. */
gp_status gp_scenario_read(const char *path, gp_settings *settings, gp_error *error);

/* Writes the settings that were given; the caller checks the stream. */
void gp_scenario_write(FILE *stream, const gp_settings *settings);

#endif
