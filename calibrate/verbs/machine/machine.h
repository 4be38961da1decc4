/* This machine as hwloc sees it: sockets, NUMA nodes, cores and PCI devices. */
#ifndef GP_CALIBRATE_VERBS_MACHINE_MACHINE_H
#define GP_CALIBRATE_VERBS_MACHINE_MACHINE_H

#include <hwloc.h>

#include "model/base/units.h"

typedef struct gp_machine {
    hwloc_topology_t topology;
    const char *sysfs; /* for what hwloc does not tell */
} gp_machine;

/* `sysfs` is "/sys" and `xml_path` is NULL, unless they describe another machine. Close the machine
 * even after a failure. */
gp_status gp_machine_open(gp_machine *machine, const char *sysfs, const char *xml_path,
                          gp_error *error);
void gp_machine_close(gp_machine *machine);

/* The PCI function of an RDMA device, or of the interface under a software one; NULL if it has
 * none. A virtual function gives its physical one if that is visible, as the link is the latter's.
 */
hwloc_obj_t gp_machine_function(const gp_machine *machine, const char *device);

/* Of a function or a PCI bridge: its numbers, and its address as "0000:3b:00.0". */
const struct hwloc_pcidev_attr_s *gp_machine_pci(const struct hwloc_obj *function);
gp_text gp_machine_address(const struct hwloc_obj *function);

/* The NUMA node or the socket that holds all the cores near an object; NULL if no single one does.
 */
hwloc_obj_t gp_machine_near(const gp_machine *machine, hwloc_obj_t object, hwloc_obj_type_t type);

#endif
