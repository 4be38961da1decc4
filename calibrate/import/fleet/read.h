/* Reading the logs of a fleet: folders, files and tables, of benchmarks and inventories alike. */
#ifndef GP_CALIBRATE_IMPORT_FLEET_READ_H
#define GP_CALIBRATE_IMPORT_FLEET_READ_H

#include "calibrate/import/fleet/options.h"
#include "model/evidence/fleet.h"

/* "-" is standard input. A log that cannot be read is a failure of its host, and not of the whole.
 * Free `fleet` after success; a failure leaves it empty. */
gp_status gp_fleet_read(const char *const *paths, size_t count, const gp_fleet_options *options,
                        gp_fleet *fleet, gp_warnings *warnings, gp_error *error);

#endif
