/* What sysfs says of an adapter and the PCI function behind it. None of it needs root. */
#ifndef GP_CALIBRATE_VERBS_HOST_SYSFS_H
#define GP_CALIBRATE_VERBS_HOST_SYSFS_H

#include <limits.h>
#include <sched.h>

#include "calibrate/verbs/host/node.h"
#include "model/catalogue/catalogue.h"

typedef struct gp_pci_function {
    char folder[PATH_MAX];
    char address[GP_NAME_BYTES]; /* "0000:3b:00.0" */
} gp_pci_function;

/* In each of these, `sysfs` is "/sys". */
bool gp_sysfs_says_software(const char *sysfs, const char *device);

/* A port's link, from the one that its `codes` name. Its width is 0 if it is not known. */
gp_link gp_sysfs_infiniband_link(const char *sysfs, const char *device, unsigned port,
                                 gp_link codes);
gp_ethernet_port gp_sysfs_ethernet_port(const char *sysfs, const char *device, unsigned port,
                                        gp_link codes);

/* False for an adapter that is not on PCI, as software ones are not. A virtual
 * function gives its physical one where that is visible, since the link is the latter's. */
bool gp_pci_find(const char *sysfs, const char *device, gp_pci_function *function);

/* Stores `hca`, `numa-node`, and as `pcie` the narrowest link on the way to the root. */
void gp_pci_describe(const gp_pci_function *function, const gp_catalogue *catalogue,
                     gp_settings *inventory, gp_warnings *warnings);

/* The cores of the function's NUMA node; false if they are not listed. */
bool gp_pci_local_cpus(const gp_pci_function *function, cpu_set_t *cpus);

#endif
