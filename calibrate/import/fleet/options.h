/* What the user says of a fleet's logs. */
#ifndef GP_CALIBRATE_IMPORT_FLEET_OPTIONS_H
#define GP_CALIBRATE_IMPORT_FLEET_OPTIONS_H

#include "model/base/progress.h"
#include "model/catalogue/catalogue.h"
#include "model/text/memory_files.h"

typedef struct gp_fleet_options {
    const gp_catalogue *catalogue;
    const gp_settings *given; /* the flags over a scenario, laid over each run; or NULL */
    /* --hosts: those that are expected, as "gpu[001-064]" or a file of such names; or NULL. */
    const char *hosts;
    /* --names: how a path ends, with {host}, {peer}, {device} and *, as in "bw_{host}_*.log"; or
     * "text" to take no name from a path; or NULL to find out. */
    const char *names;
    gp_progress *progress;        /* or NULL */
    const gp_memory_files *files; /* or NULL */
} gp_fleet_options;

#endif
