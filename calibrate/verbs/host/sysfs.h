/* What only sysfs says of a port or a PCI function. None of it needs root. */
#ifndef GP_CALIBRATE_VERBS_HOST_SYSFS_H
#define GP_CALIBRATE_VERBS_HOST_SYSFS_H

#include "model/cluster/host.h"
#include "model/evidence/counters.h"

/* The first line of a file, trimmed; empty if it cannot be read. */
gp_text gp_sysfs_text(const char *folder, const char *name);

/* What sysfs adds to the link that a port's `codes` name. Here and below, `sysfs` is "/sys". */
gp_host_port gp_sysfs_port(const char *sysfs, const char *device, uint32_t number, bool is_ethernet,
                           gp_link codes);

/* Adds a port's counters, and those of its network interface or of that bond's members. */
void gp_sysfs_add_counters(const char *sysfs, const char *device, uint32_t port,
                           gp_counters *counters);

/* A function's PCIe link, as trained and at best. hwloc gives only the former's product. */
void gp_sysfs_links(const char *sysfs, const char *address, gp_pci_device *device);

/* The network interface under a Soft-RoCE device; empty for any other. */
gp_text gp_sysfs_software_interface(const char *sysfs, const char *device);

/* The address of a virtual function's physical one; empty if it has none, or that is hidden. */
gp_text gp_sysfs_physical_function(const char *sysfs, const char *address);

#endif
