/* A node that a test writes: folders laid out as the kernel lays out sysfs, and hwloc's XML. */
#ifndef GP_TESTS_CALIBRATE_VERBS_WRITTEN_NODE_H
#define GP_TESTS_CALIBRATE_VERBS_WRITTEN_NODE_H

#include "tests/check.h"

#define PCI(address) "bus/pci/devices/0000:" address

gp_text sysfs_make(void);
void sysfs_remove(const gp_text *sysfs);

/* These make the folders on the way. */
void sysfs_put(const gp_text *sysfs, const char *folder, const char *name, const char *value);
void sysfs_point(const gp_text *sysfs, const char *folder, const char *name, const char *target);
void sysfs_put_link(const gp_text *sysfs, const char *folder, const char *speed, const char *width);

/* Configuration space, of which all but root can read only 64 bytes of 4096. It gives an MPS of 256
 * and an MRRS of 512. */
void sysfs_put_config(const gp_text *sysfs, const char *folder, size_t readable_bytes,
                      uint8_t acs_control);

#if GP_VERBS
#include "calibrate/verbs/machine/machine.h"

/* An `id` is as "15b3:101b", and `buses` as "3b-3c". */
#define XML_OBJECT(attributes, inside) "<object " attributes ">" inside "</object>"
#define XML_PCI(address, class, id)                                                                \
    " pci_busid=\"0000:" address "\" pci_type=\"" class " [" id "] [0000:0000] 00\""
#define XML_BUSES(type, buses)                                                                     \
    "type=\"Bridge\" bridge_type=\"" type "\" bridge_pci=\"0000:[" buses "]\""
#define XML_ROOT_BUS(buses, inside) XML_OBJECT(XML_BUSES("0-1", buses), inside)
#define XML_BRIDGE(address, id, buses, inside)                                                     \
    XML_OBJECT(XML_BUSES("1-1", buses) XML_PCI(address, "0604", id), inside)
#define XML_GPU(address, id) XML_OBJECT("type=\"PCIDev\"" XML_PCI(address, "0302", id), "")
#define XML_CARD(address, id, device)                                                              \
    XML_OBJECT("type=\"PCIDev\"" XML_PCI(address, "0207", id),                                     \
               XML_OBJECT("type=\"OSDev\" osdev_type=\"3\" name=\"" device "\"", ""))

/* Two EPYC 7763 sockets, each of two NUMA nodes, each of two cores with two threads; so NUMA node n
 * has the threads from 4n to 4n + 3. `devices` has the XML under each of the four, and then that
 * under the machine itself; any may be NULL. `sysfs` must outlast the machine. */
gp_machine machine_of(const gp_text *sysfs, const char *const devices[5]);
#endif

#endif
