/* What only PCI configuration space tells, read through libpci. */
#ifndef GP_CALIBRATE_VERBS_MACHINE_PCI_CONFIG_H
#define GP_CALIBRATE_VERBS_MACHINE_PCI_CONFIG_H

#include "model/cluster/host.h"

/* Stores a function's MPS, MRRS and ACS if they can be read, which for all but root they cannot.
 * Returns whether it may use relaxed ordering. */
gp_ordering gp_pci_read_config(const char *sysfs, const char *address, gp_pci_device *device);

#endif
