/* Reading the logs of a fleet: folders, files and tables, of benchmarks and inventories alike. */
#ifndef GP_CALIBRATE_IMPORT_FLEET_READ_H
#define GP_CALIBRATE_IMPORT_FLEET_READ_H

#include "model/catalogue/catalogue.h"
#include "model/evidence/fleet.h"

typedef struct gp_fleet_options {
    const gp_catalogue *catalogue;
    const gp_settings *given; /* the flags over a scenario, laid over each run; or NULL */
    /* --hosts: those that are expected, as "gpu[001-064]" or a file of such names; or NULL. */
    const char *hosts;
    /* --names: how a path ends, with {host}, {peer}, {device} and *, as in "bw_{host}_*.log"; or
     * "text" to take no name from a path; or NULL to find out. */
    const char *names;
} gp_fleet_options;

/* "-" is standard input. A log that cannot be read is a failure of its host, and not of the whole.
 * Free `fleet` after success; a failure leaves it empty. */
gp_status gp_fleet_read(const char *const *paths, size_t count, const gp_fleet_options *options,
                        gp_fleet *fleet, gp_warnings *warnings, gp_error *error);

#endif
