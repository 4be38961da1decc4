#include "calibrate/verbs/host/sysfs.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "calibrate/hardware/pci.h"
#include "model/base/names.h"

enum { ATTRIBUTE_BYTES = 4096 };
enum { MELLANOX = 0x15b3, ANY_VIRTUAL_FUNCTION = 0x101e }; /* from ConnectX-6 Dx on */

/* `text` is left empty if the attribute cannot be read. */
static void read_attribute(const char *folder, const char *name, char text[ATTRIBUTE_BYTES])
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *file = fopen(path, "re");
    if (!file || !fgets(text, ATTRIBUTE_BYTES, file))
        *text = '\0';
    if (file)
        fclose(file);
}

/* Reads "16", "0x15b3" or "8.0 GT/s PCIe" as a whole number; -1 for "Unknown" or no file. */
static long read_number(const char *folder, const char *name)
{
    char text[ATTRIBUTE_BYTES], *end;
    read_attribute(folder, name, text);
    const long number = strtol(text, &end, 0);
    return end == text ? -1 : number;
}

bool gp_sysfs_says_software(const char *sysfs, const char *device)
{
    /* Soft-RoCE alone names a parent network interface. */
    return access(gp_text_of("%s/class/infiniband/%s/parent", sysfs, device).text, F_OK) == 0;
}

static gp_text port_folder(const char *sysfs, const char *device, unsigned port)
{
    return gp_text_of("%s/class/infiniband/%s/ports/%u", sysfs, device, port);
}

/* XDR does not fit in the speed field of older libibverbs, which then reports NDR. */
gp_link gp_sysfs_infiniband_link(const char *sysfs, const char *device, unsigned port,
                                 gp_link codes)
{
    char rate[ATTRIBUTE_BYTES];
    read_attribute(port_folder(sysfs, device, port).text, "rate", rate);
    return strstr(rate, "XDR") ? (gp_link){GP_XDR, codes.width} : codes;
}

/* 0 if it is down, or does not say. */
static double interface_gbps(const char *sysfs, const char *interface)
{
    const long mbps = read_number(gp_text_of("%s/class/net/%s", sysfs, interface).text, "speed");
    return mbps > 0 ? (double)mbps / 1000 : 0;
}

/* Unless the adapter itself joins a bond's members, each keeps an RDMA device of its own. */
static bool has_other_device(const char *sysfs, const char *interface, const char *device)
{
    const gp_text folder = gp_text_of("%s/class/net/%s/device/infiniband", sysfs, interface);
    glob_t found;
    const bool has_some = glob(gp_text_of("%s/*", folder.text).text, 0, NULL, &found) == 0;
    globfree(&found);
    return has_some && access(gp_text_of("%s/%s", folder.text, device).text, F_OK) != 0;
}

/* The interface's speed outranks the codes, which drivers make up for modes that they lack. That of
 * a bond is the sum of the members that may send. */
gp_ethernet_port gp_sysfs_ethernet_port(const char *sysfs, const char *device, unsigned port,
                                        gp_link codes)
{
    char name[ATTRIBUTE_BYTES], members[ATTRIBUTE_BYTES], *rest = members;
    read_attribute(port_folder(sysfs, device, port).text, "gid_attrs/ndevs/0", name);
    const char *interface = gp_trim(name);
    const double whole_gbps = interface_gbps(sysfs, interface);
    read_attribute(gp_text_of("%s/class/net/%s", sysfs, interface).text, "bonding/slaves", members);
    double member_gbps = 0, own_gbps = 0;
    for (const char *member; (member = strsep(&rest, " \n"));) {
        const double gbps = *member ? interface_gbps(sysfs, member) : 0;
        if (gbps > 0 && !has_other_device(sysfs, member, device)) {
            member_gbps = gbps;
            own_gbps += gbps;
        }
    }
    if (member_gbps > 0)
        return gp_ethernet_port_of(member_gbps, own_gbps < whole_gbps ? own_gbps : whole_gbps,
                                   true);
    return gp_ethernet_port_of(gp_link_advertised_bps(codes) / 1e9, whole_gbps,
                               gp_is_bond_name(device));
}

bool gp_pci_find(const char *sysfs, const char *device, gp_pci_function *function)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/class/infiniband/%s/device/physfn", sysfs, device);
    if (access(path, F_OK) != 0)
        *strrchr(path, '/') = '\0';
    if (!realpath(path, function->folder))
        return false;
    /* A sub-function is a child of the PCI function. */
    for (char *slash; (slash = strrchr(function->folder, '/')); *slash = '\0') {
        if (read_number(function->folder, "vendor") >= 0) {
            snprintf(function->address, sizeof function->address, "%s", slash + 1);
            return true;
        }
    }
    return false;
}

/* `which` is "current" or "max". It has no lanes if it cannot be read. */
static gp_slot read_link(const char *folder, const char *which)
{
    static const long WHOLE_GT_PER_S[GP_NEWEST_PCIE] = {2, 5, 8, 16, 32, 64};
    const long speed = read_number(folder, gp_text_of("%s_link_speed", which).text);
    const long lanes = read_number(folder, gp_text_of("%s_link_width", which).text);
    gp_slot slot;
    for (int i = 0; i < GP_NEWEST_PCIE; i++)
        if (speed == WHOLE_GT_PER_S[i] &&
            gp_slot_parse(gp_text_of("gen%dx%ld", i + 1, lanes).text, &slot, NULL) == GP_OK)
            return slot;
    return (gp_slot){0};
}

static gp_pci_id read_id(const char *folder)
{
    return (gp_pci_id){(unsigned)read_number(folder, "vendor"),
                       (unsigned)read_number(folder, "device")};
}

static void describe_link(const gp_pci_function *function, gp_settings *inventory,
                          gp_warnings *warnings)
{
    gp_slot_path path = {.card = gp_text_of("%s", function->address),
                         .trained = read_link(function->folder, "current"),
                         .capable = read_link(function->folder, "max")};
    if (!path.trained.lanes) {
        gp_warn(warnings,
                "%s reports no PCIe link, as in a virtual machine; give --pcie, --mps and --mrrs "
                "yourself",
                function->address);
        return;
    }
    gp_pci_function above = *function;
    for (char *slash; (slash = strrchr(above.folder, '/')) && slash != above.folder;) {
        *slash = '\0';
        gp_slot_path_pass(&path, strrchr(above.folder, '/') + 1, read_id(above.folder),
                          read_link(above.folder, "current"));
    }
    gp_finding findings[GP_MOST_SLOT_FINDINGS];
    const size_t count = gp_slot_path_judge(&path, GP_NEAR, findings, warnings);
    for (size_t i = 0; i < count; i++)
        gp_warn(warnings, "%s", findings[i].text.text);
    gp_settings_put(inventory, GP_SET_PCIE, gp_slot_encode(gp_slot_path_least(&path)),
                    GP_FROM_INVENTORY);
}

void gp_pci_describe(const gp_pci_function *function, const gp_catalogue *catalogue,
                     gp_settings *inventory, gp_warnings *warnings)
{
    const gp_pci_id id = read_id(function->folder);
    const gp_part *part = gp_catalogue_find_pci(catalogue, id.vendor, id.device);
    if (part)
        gp_settings_put_name(inventory, GP_SET_HCA, part->name, GP_FROM_INVENTORY);
    else if (id.vendor == MELLANOX && id.device == ANY_VIRTUAL_FUNCTION)
        gp_warn(warnings,
                "%s is a virtual function that does not tell its adapter's generation, so a "
                "typical one will be assumed; give --hca",
                function->address);
    else
        gp_warn(warnings,
                "the catalogue has no adapter %04x:%04x, so a typical one will be "
                "assumed; give --hca, or describe it with --catalogue",
                id.vendor, id.device);
    describe_link(function, inventory, warnings);
    /* A host with one node says -1, which the bounds refuse. */
    gp_settings_parse(inventory, GP_SET_NUMA_NODE,
                      gp_text_of("%ld", read_number(function->folder, "numa_node")).text,
                      GP_FROM_INVENTORY, NULL);
}

bool gp_pci_local_cpus(const gp_pci_function *function, cpu_set_t *cpus)
{
    char list[ATTRIBUTE_BYTES], *rest = list;
    read_attribute(function->folder, "local_cpulist", list);
    CPU_ZERO(cpus);
    for (char *range, *end; (range = strsep(&rest, ","));) { /* "0-11,24-35" */
        const unsigned long first = strtoul(range, &end, 10);
        const unsigned long last = *end == '-' ? strtoul(end + 1, NULL, 10) : first;
        for (size_t cpu = first; end != range && cpu <= last && cpu < CPU_SETSIZE; cpu++)
            CPU_SET(cpu, cpus);
    }
    return CPU_COUNT(cpus) > 0;
}
