/* A node's evidence as text, in the formats of the tools that `import` reads. */
#ifndef GP_CALIBRATE_VERBS_MACHINE_BUNDLE_H
#define GP_CALIBRATE_VERBS_MACHINE_BUNDLE_H

#include <stdio.h>

#include "calibrate/verbs/host/ports.h"
#include "calibrate/verbs/machine/machine.h"

typedef struct gp_bundle {
    FILE *stream;
    const gp_machine *machine;
    const gp_catalogue *catalogue;
    const char *host, *procfs; /* the second is "/proc" */
    const gp_port_choice *choice;
    const gp_port_candidate *ports; /* as libibverbs lists them; sysfs may have more */
    size_t port_count;
} gp_bundle;

/* Refuses a device that the node lacks, before it writes anything. */
gp_status gp_bundle_write(const gp_bundle *bundle, gp_warnings *warnings, gp_error *error);

/* What its two halves share. A part starts with a prompt, which names the host and the format. */
void gp_bundle_start_part(const gp_bundle *bundle, const char *format, ...) GP_PRINTF(2);

/* Whether the choice includes a device's port, or with 0 any of its ports. */
bool gp_bundle_wants(const gp_bundle *bundle, const char *device, uint32_t port);

/* The processor, the PCIe tree, the peer-memory module and the governor. */
void gp_bundle_write_server(const gp_bundle *bundle, gp_warnings *warnings);

#endif
