#include "calibrate/verbs/machine/machine.h"

#include <errno.h>
#include <string.h>

#include "calibrate/verbs/host/sysfs.h"

/* These would wake a GPU's driver, call an X server or visit every core, for nothing that we use.
 */
static const char *const NEEDLESS[] = {"x86",  "pci",  "gl",   "opencl",
                                       "cuda", "nvml", "rsmi", "levelzero"};

gp_status gp_machine_open(gp_machine *machine, const char *sysfs, const char *xml_path,
                          gp_error *error)
{
    *machine = (gp_machine){.sysfs = sysfs};
    hwloc_topology_t topology;
    if (hwloc_topology_init(&topology) != 0)
        return GP_NO_MEMORY(error);
    machine->topology = topology;
    for (size_t i = 0; i < GP_COUNT(NEEDLESS); i++)
        hwloc_topology_set_components(topology, HWLOC_TOPOLOGY_COMPONENTS_FLAG_BLACKLIST,
                                      NEEDLESS[i]);
    hwloc_topology_set_cache_types_filter(topology, HWLOC_TYPE_FILTER_KEEP_NONE);
    hwloc_topology_set_io_types_filter(topology, HWLOC_TYPE_FILTER_KEEP_IMPORTANT);
    /* A job that is confined to one socket still has the whole node around it. And where the
     * environment names a stored topology, binding must not turn into doing nothing. */
    hwloc_topology_set_flags(topology, HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED |
                                           (xml_path ? 0UL : HWLOC_TOPOLOGY_FLAG_IS_THISSYSTEM));
    if ((xml_path && hwloc_topology_set_xml(topology, xml_path) != 0) ||
        hwloc_topology_load(topology) != 0)
        return GP_FAIL(error, "hwloc cannot describe this node: %s; see whether 'lstopo' can",
                       strerror(errno));
    return GP_OK;
}

void gp_machine_close(gp_machine *machine)
{
    if (machine->topology)
        hwloc_topology_destroy(machine->topology);
    machine->topology = NULL;
}

const struct hwloc_pcidev_attr_s *gp_machine_pci(const struct hwloc_obj *function)
{
    return function->type == HWLOC_OBJ_BRIDGE ? &function->attr->bridge.upstream.pci
                                              : &function->attr->pcidev;
}

gp_text gp_machine_address(const struct hwloc_obj *function)
{
    const struct hwloc_pcidev_attr_s *pci = gp_machine_pci(function);
    return gp_text_of("%04x:%02x:%02x.%x", pci->domain, pci->bus, pci->dev, pci->func);
}

hwloc_obj_t gp_machine_function(const gp_machine *machine, const char *device)
{
    const gp_text interface = gp_sysfs_software_interface(machine->sysfs, device);
    const char *name = *interface.text ? interface.text : device;
    for (hwloc_obj_t at = NULL; (at = hwloc_get_next_osdev(machine->topology, at));) {
        if (!at->name || strcmp(at->name, name) != 0 || at->parent->type != HWLOC_OBJ_PCI_DEVICE)
            continue;
        const gp_text address =
            gp_sysfs_physical_function(machine->sysfs, gp_machine_address(at->parent).text);
        hwloc_obj_t physical = hwloc_get_pcidev_by_busidstring(machine->topology, address.text);
        return physical ? physical : at->parent;
    }
    return NULL;
}

hwloc_obj_t gp_machine_near(const gp_machine *machine, hwloc_obj_t object, hwloc_obj_type_t type)
{
    hwloc_const_cpuset_t cores = hwloc_get_non_io_ancestor_obj(machine->topology, object)->cpuset;
    for (hwloc_obj_t at = NULL; (at = hwloc_get_next_obj_by_type(machine->topology, type, at));)
        if (hwloc_bitmap_isincluded(cores, at->cpuset))
            return at;
    return NULL;
}
