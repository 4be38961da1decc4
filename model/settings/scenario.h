/* Scenario files: settings as INI keys. Keys under [inventory] were read from the hardware. */
#ifndef GP_MODEL_SETTINGS_SCENARIO_H
#define GP_MODEL_SETTINGS_SCENARIO_H

#include <limits.h>
#include <stdio.h>

#include "model/io/json.h"
#include "model/settings/settings.h"
#include "model/text/memory_files.h"

enum { GP_SCENARIO_FORMAT = 1 };

/* The topology files that a scenario names as `server`; empty for an end that has none. */
typedef struct gp_server_paths {
    char of_end[GP_ENDS][PATH_MAX];
} gp_server_paths;

/* Merges the file's settings into `settings`. `files` may be NULL. Zero `servers` first. */
gp_status gp_scenario_read(const gp_memory_files *files, const char *path, gp_settings *settings,
                           gp_server_paths *servers, gp_error *error);

/* Whether a value of `server` is spelt as a path: with a slash or a dot. */
bool gp_is_server_path(const char *value);

/* Writes the settings that were given; the caller checks the stream. */
void gp_scenario_write(FILE *stream, const gp_settings *settings);

/* Name → text, of the settings that were given. */
json_t *gp_json_given(const gp_settings *settings);

#endif
