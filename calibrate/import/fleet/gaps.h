/* Failed runs, and logs that say nothing: which of them are a host's lack of a result. */
#ifndef GP_CALIBRATE_IMPORT_FLEET_GAPS_H
#define GP_CALIBRATE_IMPORT_FLEET_GAPS_H

#include "calibrate/import/fleet/state.h"

enum { GP_MAX_GAPS = 2000000 };

/* Of the file in hand. Its strings are copied, and may be NULL. */
gp_status gp_fleet_add_gap(gp_fleet_reader *state, gp_gap gap, gp_error *error);

/* The same while a file is read, whose reading a failure ends. */
void gp_fleet_note_gap(gp_reading *reading, gp_gap gap);

/* A path without its hosts' names. Paths of one layout differ only in their numbers. */
gp_text gp_fleet_layout(const char *path, const gp_path_names *names);

/* After the runs and inventories: gives the fleet its failures, and each host its absence. */
gp_status gp_fleet_settle_gaps(gp_fleet_reader *state, gp_error *error);

#endif
