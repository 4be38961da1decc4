/* What only PCI configuration space tells, read through libpci. */
#ifndef GP_VERBS_PCI_CONFIG_H
#define GP_VERBS_PCI_CONFIG_H

#include "calibrate/verbs/host/sysfs.h"

/* Stores the MPS and MRRS, or warns that it could not, which is so for all but root. */
void gp_pci_read_sizes(const char *sysfs, const gp_pci_function *function, gp_pci_device *card,
                       gp_warnings *warnings);

#endif
