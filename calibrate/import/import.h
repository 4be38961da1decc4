/* Reading what users already have: benchmark output, inventories and measurement tables, in any
 * mixture and with no format flag. */
#ifndef GP_IMPORT_IMPORT_H
#define GP_IMPORT_IMPORT_H

#include "calibrate/import/devices/listed_port.h"
#include "calibrate/import/table/write.h"
#include "model/catalogue/catalogue.h"

enum { GP_MAX_FINDINGS = 16, GP_MAX_DEVICES = 4096 };

typedef struct gp_import_options {
    const gp_catalogue *catalogue; /* names adapters by their PCI identity */
    const char *device;    /* NULL, or names parted by commas: "mlx5_0", "mlx5_0:1", a PCI address,
                              a host, or "host:mlx5_0" */
    const char *peer_path; /* a further file, whose inventories are of the far end; or NULL */
} gp_import_options;

/* A run that crashed or was cut off, so that some or all of its results are missing. */
typedef struct gp_failed_run {
    char *file;
    size_t line;
    char *what;
} gp_failed_run;

typedef struct gp_import {
    gp_measurements measurements; /* settings of origin GP_FROM_FILE; a benchmark may be unset */
    gp_settings inventory;        /* of origin GP_FROM_INVENTORY */
    gp_settings
        likely; /* of origin GP_FROM_CATALOGUE: the usual link, for a rate that several have */
    gp_finding findings[GP_MAX_FINDINGS];
    size_t finding_count;
    gp_device *devices; /* all that were listed, chosen or not */
    size_t device_count;
    gp_failed_run *failed_runs; /* the first GP_MAX_RUNS */
    size_t failed_run_count, failed_run_capacity;
    gp_warnings warnings; /* the findings and the failed runs among them */
} gp_import;

/* Reads files, of which "-" is standard input. One with nothing recognisable is refused. Free
 * `import` after success; a failure leaves it empty. */
gp_status gp_import_files(const char *const *paths, size_t count, const gp_import_options *options,
                          gp_import *import, gp_error *error);

/* The same for `size` bytes in memory, such as an embedded table. */
gp_status gp_import_memory(const char *name, const void *bytes, size_t size,
                           const gp_import_options *options, gp_import *import, gp_error *error);

/* Lays the inventory and the user's `given` settings (flags over a scenario) over each run, by
 * precedence; a run's own settings outrank a scenario's. A given size serves only rows that state
 * none, and a given benchmark only the runs that name none, if there are any. */
void gp_import_apply(gp_import *import, const gp_settings *given);

void gp_import_free(gp_import *import);

#endif
