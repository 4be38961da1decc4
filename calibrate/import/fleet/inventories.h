/* Each host's inventory by itself, and each of its ports'. */
#ifndef GP_CALIBRATE_IMPORT_FLEET_INVENTORIES_H
#define GP_CALIBRATE_IMPORT_FLEET_INVENTORIES_H

#include "calibrate/import/fleet/state.h"

/* Adds the hosts that inventories are of. */
gp_status gp_fleet_enter_listed_hosts(gp_fleet_reader *state, gp_error *error);

/* Gives each host its ports and settings, finds the faults of those in use, and lays both ends'
 * settings and the user's over each run. */
gp_status gp_fleet_use_inventories(gp_fleet_reader *state, gp_error *error);

#endif
