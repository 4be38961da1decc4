#include "calibrate/verbs/machine/tree.h"

#include <stdlib.h>

#include "calibrate/hardware/functions.h"
#include "calibrate/hardware/identity.h"
#include "calibrate/verbs/host/sysfs.h"
#include "calibrate/verbs/machine/pci_config.h"

static const char *info_of(hwloc_obj_t object, const char *name)
{
    const char *value = object ? hwloc_obj_get_info_by_name(object, name) : NULL;
    return value ? value : "";
}

gp_status gp_tree_enter_near(gp_machine_tree *tree, hwloc_obj_t object, uint32_t *at,
                             gp_error *error)
{
    const struct hwloc_obj *socket = gp_machine_near(tree->machine, object, HWLOC_OBJ_PACKAGE);
    const struct hwloc_obj *node = gp_machine_near(tree->machine, object, HWLOC_OBJ_NUMANODE);
    *at = 0;
    if (socket)
        GP_TRY(gp_hosts_enter(&tree->hosts, GP_COMPONENT_SOCKET,
                              gp_text_of("%u", socket->logical_index).text, at, error));
    return node ? gp_hosts_enter_numa_node(&tree->hosts, node->os_index, at, error) : GP_OK;
}

gp_status gp_tree_add_host(gp_machine_tree *tree, const char *name, gp_error *error)
{
    hwloc_topology_t topology = tree->machine->topology;
    uint32_t at = GP_NO_INDEX;
    GP_TRY(gp_hosts_add(&tree->hosts, GP_COMPONENT_HOST, name, &at, error));
    hwloc_obj_t socket = hwloc_get_obj_by_type(topology, HWLOC_OBJ_PACKAGE, 0);
    gp_processor_identify(tree->hosts.components, info_of(socket, "CPUModel"),
                          (unsigned)strtoul(info_of(socket, "CPUFamilyNumber"), NULL, 10),
                          (unsigned)strtoul(info_of(socket, "CPUModelNumber"), NULL, 10));
    /* Each core leads to its socket and its NUMA node. */
    for (hwloc_obj_t cpu = NULL; (cpu = hwloc_get_next_obj_by_type(topology, HWLOC_OBJ_PU, cpu));)
        GP_TRY(gp_tree_enter_near(tree, cpu, &at, error));
    return GP_OK;
}

static gp_pci_id id_of(const struct hwloc_pcidev_attr_s *pci)
{
    return (gp_pci_id){pci->vendor_id, pci->device_id};
}

/* One step down: to a root bus, a bridge or a device. */
static gp_status enter_object(gp_machine_tree *tree, const struct hwloc_obj *object, uint32_t *at,
                              gp_error *error)
{
    const struct hwloc_bridge_attr_s *bridge = &object->attr->bridge;
    if (object->type == HWLOC_OBJ_BRIDGE && bridge->upstream_type == HWLOC_OBJ_BRIDGE_HOST)
        return gp_hosts_enter(&tree->hosts, GP_COMPONENT_ROOT_BUS,
                              gp_text_of("%04x:%02x", bridge->downstream.pci.domain,
                                         bridge->downstream.pci.secondary_bus)
                                  .text,
                              at, error);
    const struct hwloc_pcidev_attr_s *pci = gp_machine_pci(object);
    const gp_text address = gp_machine_address(object);
    gp_component_kind kind;
    /* An RDMA device may be on a function of any class. */
    const unsigned pci_class =
        gp_function_kind(pci->class_id, id_of(pci), &kind) ? pci->class_id : GP_CLASS_ETHERNET;
    const size_t count = tree->hosts.count;
    GP_TRY(gp_hosts_enter_function(&tree->hosts, tree->catalogue, address.text, pci_class,
                                   id_of(pci), at, error));
    if (tree->hosts.count == count)
        return GP_OK;
    gp_pci_device *device = &tree->hosts.components[*at].pci;
    gp_sysfs_links(tree->machine->sysfs, address.text, device);
    /* A virtual function hides its link, and its size fields are reserved: they read as 128. */
    if (device->trained.lanes)
        gp_pci_read_config(tree->machine->sysfs, address.text, device);
    return GP_OK;
}

gp_status gp_tree_enter_function(gp_machine_tree *tree, hwloc_obj_t function, uint32_t *at,
                                 gp_error *error)
{
    GP_TRY(gp_tree_enter_near(tree, function, at, error));
    hwloc_obj_t done = hwloc_get_non_io_ancestor_obj(tree->machine->topology, function);
    while (done != function) {
        hwloc_obj_t next = function;
        while (next->parent != done)
            next = next->parent;
        GP_TRY(enter_object(tree, done = next, at, error));
    }
    return GP_OK;
}

gp_status gp_tree_add_devices(gp_machine_tree *tree, gp_error *error)
{
    for (hwloc_obj_t each = NULL; (each = hwloc_get_next_pcidev(tree->machine->topology, each));) {
        const struct hwloc_pcidev_attr_s *pci = gp_machine_pci(each);
        gp_component_kind kind;
        uint32_t at;
        if (gp_function_kind(pci->class_id, id_of(pci), &kind))
            GP_TRY(gp_tree_enter_function(tree, each, &at, error));
    }
    return GP_OK;
}
