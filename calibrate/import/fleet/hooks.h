/* Naming the hosts of a fleet's text as it is read: by captions, ranks and the file's path. */
#ifndef GP_CALIBRATE_IMPORT_FLEET_HOOKS_H
#define GP_CALIBRATE_IMPORT_FLEET_HOOKS_H

#include "calibrate/import/fleet/state.h"

gp_fleet_hooks gp_fleet_hooks_of(gp_fleet_reader *state);

#endif
