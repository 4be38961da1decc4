/* Reading what users already have: benchmark output, inventories and measurement tables, in any
 * mixture and with no format flag. */
#ifndef GP_CALIBRATE_IMPORT_IMPORT_H
#define GP_CALIBRATE_IMPORT_IMPORT_H

#include "calibrate/import/result/apply.h"
#include "calibrate/import/result/write.h"
#include "model/base/progress.h"
#include "model/catalogue/catalogue.h"
#include "model/text/memory_files.h"

typedef struct gp_import_options {
    const gp_catalogue *catalogue; /* names adapters by their PCI identity */
    const char *device;    /* NULL, or names parted by commas: "mlx5_0", "mlx5_0:1", a PCI address,
                              a host, or "host:mlx5_0" */
    const char *peer_path; /* a further file, whose inventories are of the far end; or NULL */
    gp_progress *progress; /* or NULL */
    const gp_memory_files *files; /* or NULL */
} gp_import_options;

/* Reads files, of which "-" is standard input. One with nothing recognisable is refused. Free
 * `import` after success; a failure leaves it empty. */
gp_status gp_import_files(const char *const *paths, size_t count, const gp_import_options *options,
                          gp_import *import, gp_error *error);

/* The same for `size` bytes in memory, such as an embedded table. */
gp_status gp_import_memory(const char *name, const void *bytes, size_t size,
                           const gp_import_options *options, gp_import *import, gp_error *error);

/* A step of those two: from the devices and topologies that were read to settings and findings. */
gp_status gp_import_settle_inventory(gp_import *import, const gp_import_options *options,
                                     gp_error *error);

void gp_import_free(gp_import *import);

#endif
