/* Putting PCI functions into a host's tree, whichever tool lists them. */
#ifndef GP_CALIBRATE_HARDWARE_FUNCTIONS_H
#define GP_CALIBRATE_HARDWARE_FUNCTIONS_H

#include "model/catalogue/catalogue.h"
#include "model/cluster/host.h"

/* PCI's classes, with their subclasses. */
enum {
    GP_CLASS_ETHERNET = 0x0200,
    GP_CLASS_INFINIBAND = 0x0207,
    GP_CLASS_3D = 0x0302,
    GP_CLASS_BRIDGE = 0x0604,
};

/* Whether a function is a bridge, a GPU or a network card, and which. */
bool gp_function_kind(unsigned pci_class, gp_pci_id id, gp_component_kind *kind);

/* Adds a function under `*at` and moves `*at` to it, or to the card or GPU that another function
 * has made already. One of no kind is passed over, and `*at` stays. The catalogue may be NULL. */
gp_status gp_hosts_enter_function(gp_hosts *hosts, const gp_catalogue *catalogue,
                                  const char *address, unsigned pci_class, gp_pci_id id,
                                  uint32_t *at, gp_error *error);

/* Whether two addresses are of one device: "C6:00", "c6:00.1" and "00000000:C6:00.0" all are. */
bool gp_is_same_device(const char *a, const char *b);

/* Gives a card or a bridge the link that carries hwloc's figure, in GB/s: the widest that does,
 * of those that the catalogue allows its part. */
void gp_set_link_speed(gp_pci_device *device, const gp_catalogue *catalogue, double gb_per_s);

#endif
