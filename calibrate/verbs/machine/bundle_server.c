/* The bundle's processor, PCIe tree and GPUs. */
#include <stdlib.h>
#include <string.h>

#include "calibrate/hardware/functions.h"
#include "calibrate/hardware/pci.h"
#include "calibrate/verbs/host/sysfs.h"
#include "calibrate/verbs/machine/bundle.h"
#include "calibrate/verbs/machine/pci_config.h"

enum { NVIDIA = 0x10de };

static void write_processor(const gp_bundle *bundle)
{
    hwloc_topology_t topology = bundle->machine->topology;
    hwloc_obj_t socket = hwloc_get_obj_by_type(topology, HWLOC_OBJ_PACKAGE, 0);
    const char *model = socket ? hwloc_obj_get_info_by_name(socket, "CPUModel") : NULL;
    gp_bundle_start_part(bundle, "lscpu");
    if (model)
        fprintf(bundle->stream, "Model name:  %s\n", model);
    if (socket)
        fprintf(bundle->stream, "Socket(s):  %d\n",
                hwloc_get_nbobjs_by_type(topology, HWLOC_OBJ_PACKAGE));
    for (hwloc_obj_t node = NULL;
         (node = hwloc_get_next_obj_by_type(topology, HWLOC_OBJ_NUMANODE, node));) {
        char *cpus;
        if (hwloc_bitmap_list_asprintf(&cpus, node->cpuset) < 0)
            continue;
        fprintf(bundle->stream, "NUMA node%u CPU(s):  %s\n", node->os_index, cpus);
        free(cpus);
    }
}

static gp_pci_id id_of(const struct hwloc_obj *function)
{
    return (gp_pci_id){gp_machine_pci(function)->vendor_id, gp_machine_pci(function)->device_id};
}

static bool is_gpu(const struct hwloc_obj *function)
{
    gp_component_kind kind;
    return gp_function_kind(gp_machine_pci(function)->class_id, id_of(function), &kind) &&
           kind == GP_COMPONENT_GPU;
}

/* An adapter whose driver is not loaded has no device, and is known by its maker or its class. */
static bool is_wanted(const gp_bundle *bundle, hwloc_obj_t function)
{
    const gp_machine *machine = bundle->machine;
    for (hwloc_obj_t at = NULL; (at = hwloc_get_next_osdev(machine->topology, at));)
        if (at->name && at->attr->osdev.type == HWLOC_OBJ_OSDEV_OPENFABRICS &&
            gp_bundle_wants(bundle, at->name, 0) &&
            gp_machine_function(machine, at->name) == function)
            return true;
    const unsigned pci_class = gp_machine_pci(function)->class_id;
    return is_gpu(function) ||
           (gp_bundle_wants(bundle, "", 0) &&
            (pci_class == GP_CLASS_INFINIBAND ||
             (pci_class == GP_CLASS_ETHERNET && id_of(function).vendor == GP_PCI_MELLANOX)) &&
            !*gp_sysfs_physical_function(machine->sysfs, gp_machine_address(function).text).text);
}

static void write_link(FILE *stream, const char *label, gp_slot slot)
{
    if (slot.lanes)
        fprintf(stream, "\t%s:\tSpeed %gGT/s, Width x%d\n", label, gp_slot_transfer_rate(slot),
                slot.lanes);
}

/* Returns false if they are closed to this user. */
static bool write_registers(const gp_bundle *bundle, const struct hwloc_obj *function)
{
    const gp_text address = gp_machine_address(function);
    FILE *stream = bundle->stream;
    gp_pci_device own = {0};
    gp_sysfs_links(bundle->machine->sysfs, address.text, &own);
    if (!own.trained.lanes) /* a virtual function, whose registers are not its own */
        return true;
    const gp_ordering ordering = gp_pci_read_config(bundle->machine->sysfs, address.text, &own);
    if (own.mps_bytes)
        fprintf(stream,
                "\tDevCap:\tMaxPayload %u bytes\n\tDevCtl:\tRlxdOrd%c\n\t\tMaxPayload %u bytes, "
                "MaxReadReq %u bytes\n",
                own.most_mps_bytes, ordering == GP_ORDER_RELAXED ? '+' : '-', own.mps_bytes,
                own.mrrs_bytes);
    write_link(stream, "LnkCap", own.capable);
    write_link(stream, "LnkSta", own.trained);
    if (own.acs && function->type == HWLOC_OBJ_BRIDGE)
        fprintf(stream, "\tACSCtl:\tReqRedir%c\n", own.acs == GP_ACS_REDIRECTS ? '+' : '-');
    return own.mps_bytes;
}

static void write_heading(const gp_bundle *bundle, const struct hwloc_obj *function,
                          const char *title)
{
    const gp_pci_id id = id_of(function);
    const gp_part *part = gp_catalogue_find_pci(bundle->catalogue, id.vendor, id.device);
    fprintf(bundle->stream, "%s %s [%04x]: %s [%04x:%04x]\n", gp_machine_address(function).text,
            title, gp_machine_pci(function)->class_id, part ? part->name : "Device", id.vendor,
            id.device);
}

static unsigned bridges_above(const struct hwloc_obj *object)
{
    unsigned count = 0;
    while ((object = object->parent)->type == HWLOC_OBJ_BRIDGE)
        count += object->attr->bridge.upstream_type == HWLOC_OBJ_BRIDGE_PCI;
    return count;
}

static void write_bridge(const gp_bundle *bundle, const struct hwloc_obj *bridge)
{
    const unsigned depth = bridges_above(bridge);
    write_heading(bundle, bridge, "PCI bridge");
    fprintf(bundle->stream,
            "\tBus: primary=%02x, secondary=%02x, subordinate=%02x\n\tCapabilities: [00] Express "
            "%s Port\n",
            gp_machine_pci(bridge)->bus, bridge->attr->bridge.downstream.pci.secondary_bus,
            bridge->attr->bridge.downstream.pci.subordinate_bus,
            !depth      ? "Root"
            : depth % 2 ? "Upstream"
                        : "Downstream");
    write_registers(bundle, bridge);
}

static bool is_under(const struct hwloc_obj *object, const struct hwloc_obj *top)
{
    while (object && object != top)
        object = object->parent;
    return object;
}

/* hwloc lists devices in the tree's order, so the bridges above the last one are all written. */
static bool write_function(const gp_bundle *bundle, hwloc_obj_t function,
                           const struct hwloc_obj *last)
{
    for (unsigned steps = bridges_above(function); steps > 0; steps--) {
        const struct hwloc_obj *bridge = function;
        for (unsigned i = 0; i < steps; i++)
            bridge = bridge->parent;
        if (!is_under(last, bridge))
            write_bridge(bundle, bridge);
    }
    write_heading(bundle, function,
                  is_gpu(function) ? "3D controller"
                  : gp_machine_pci(function)->class_id == GP_CLASS_INFINIBAND
                      ? "Infiniband controller"
                      : "Network controller");
    const struct hwloc_obj *node = gp_machine_near(bundle->machine, function, HWLOC_OBJ_NUMANODE);
    if (node)
        fprintf(bundle->stream, "\tNUMA node: %u\n", node->os_index);
    return write_registers(bundle, function);
}

static void write_modules(const gp_bundle *bundle)
{
    static const char *const NAMES[] = {"nvidia_peermem", "nv_peer_mem"};
    gp_bundle_start_part(bundle, "lsmod | grep -e peermem -e peer_mem");
    for (size_t i = 0; i < GP_COUNT(NAMES); i++) {
        const gp_text folder = gp_text_of("%s/module/%s", bundle->machine->sysfs, NAMES[i]);
        const gp_text bytes = gp_sysfs_text(folder.text, "coresize");
        if (*bytes.text)
            fprintf(bundle->stream, "%s  %s  %s\n", NAMES[i], bytes.text,
                    gp_sysfs_text(folder.text, "refcnt").text);
    }
}

void gp_bundle_write_server(const gp_bundle *bundle, gp_warnings *warnings)
{
    static const char GOVERNOR[] = "devices/system/cpu/cpu0/cpufreq/scaling_governor";
    write_processor(bundle);
    const gp_text governor = gp_sysfs_text(bundle->machine->sysfs, GOVERNOR);
    if (*governor.text)
        gp_bundle_start_part(bundle, "cat /sys/%s\n%s", GOVERNOR, governor.text);
    const struct hwloc_obj *last = NULL;
    bool is_open = true, has_nvidia = false;
    for (hwloc_obj_t each = NULL;
         (each = hwloc_get_next_pcidev(bundle->machine->topology, each));) {
        if (!is_wanted(bundle, each))
            continue;
        if (!last)
            gp_bundle_start_part(bundle, "lspci -nn -vv");
        is_open &= write_function(bundle, each, last);
        has_nvidia |= id_of(each).vendor == NVIDIA;
        last = each;
    }
    if (has_nvidia)
        write_modules(bundle);
    if (!is_open)
        gp_warn(warnings,
                "the bundle lacks PCIe's payload sizes and ACS, which only root may read");
}
