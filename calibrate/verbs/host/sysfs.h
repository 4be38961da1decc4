/* What sysfs says of an adapter and the PCI function behind it. None of it needs root. */
#ifndef GP_CALIBRATE_VERBS_HOST_SYSFS_H
#define GP_CALIBRATE_VERBS_HOST_SYSFS_H

#include <limits.h>

#include "model/catalogue/catalogue.h"
#include "model/cluster/host.h"

typedef struct gp_pci_function {
    char folder[PATH_MAX];
    char address[GP_NAME_BYTES]; /* "0000:3b:00.0" */
} gp_pci_function;

/* What sysfs adds to the link that a port's `codes` name. Here and below, `sysfs` is "/sys". */
gp_host_port gp_sysfs_port(const char *sysfs, const char *device, uint32_t number, bool is_ethernet,
                           gp_link codes);

/* False for an adapter that is not on PCI, as software ones are not. A virtual
 * function gives its physical one where that is visible, since the link is the latter's. */
bool gp_pci_find(const char *sysfs, const char *device, gp_pci_function *function);

/* Adds the function's NUMA node, bridges and card, and moves `at` from the host down to the card.
 */
gp_status gp_pci_add_card(const gp_pci_function *function, const gp_catalogue *catalogue,
                          gp_hosts *hosts, uint32_t *at, gp_warnings *warnings, gp_error *error);

/* The network interface under a Soft-RoCE device; empty for any other. */
gp_text gp_sysfs_software_interface(const char *sysfs, const char *device);

/* The address of a virtual function's physical one; empty if it has none, or that is hidden. */
gp_text gp_sysfs_physical_function(const char *sysfs, const char *address);

#endif
