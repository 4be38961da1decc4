/* What pdsh, clush, srun and mpirun show of a fleet's hosts. */
#ifndef GP_CALIBRATE_IMPORT_FLEET_LAUNCHERS_H
#define GP_CALIBRATE_IMPORT_FLEET_LAUNCHERS_H

#include "calibrate/import/fleet/state.h"

/* Offers any line, which may be a launcher's command or its report of a failure. */
void gp_fleet_hear_launchers(gp_reading *reading, const char *text);

/* `rank` is a writer, such as "rank3". */
void gp_fleet_map_rank(gp_reading *reading, const char *rank, gp_word host);

/* By `hostname` or a command line, or else by the order of --hosts; or empty. */
gp_word gp_fleet_host_of_rank(gp_fleet_reader *state, const char *writer);

#endif
