/* Who took part in each run. */
#ifndef GP_CALIBRATE_IMPORT_FLEET_RUNS_H
#define GP_CALIBRATE_IMPORT_FLEET_RUNS_H

#include "calibrate/import/fleet/state.h"

/* Moves the runs to the fleet, with the hosts that printed them. */
gp_status gp_fleet_take_runs(gp_fleet_reader *state, gp_error *error);

/* Finds their peers, and makes one run of a server's and its client's. Hosts that have only an
 * inventory should be known by then. */
gp_status gp_fleet_pair_runs(gp_fleet_reader *state, gp_error *error);

#endif
