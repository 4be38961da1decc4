#include "calibrate/verbs/sysfs.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "model/pcie.h"

enum { ATTRIBUTE_BYTES = 4096 };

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

bool gp_sysfs_says_xdr(const char *sysfs, const char *device, unsigned port)
{
    char rate[ATTRIBUTE_BYTES];
    read_attribute(gp_text_of("%s/class/infiniband/%s/ports/%u", sysfs, device, port).text, "rate",
                   rate);
    return strstr(rate, "XDR") != NULL;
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

/* `which` is "current" or "max". */
static bool read_link(const char *folder, const char *which, gp_slot *slot)
{
    static const long WHOLE_GT_PER_S[GP_NEWEST_PCIE] = {2, 5, 8, 16, 32, 64};
    const long speed = read_number(folder, gp_text_of("%s_link_speed", which).text);
    const long lanes = read_number(folder, gp_text_of("%s_link_width", which).text);
    for (int i = 0; i < GP_NEWEST_PCIE; i++)
        if (speed == WHOLE_GT_PER_S[i])
            return gp_slot_parse(gp_text_of("gen%dx%ld", i + 1, lanes).text, slot, NULL) == GP_OK;
    return false;
}

static void describe_link(const gp_pci_function *function, gp_settings *inventory,
                          gp_warnings *warnings)
{
    gp_slot own, best;
    if (!read_link(function->folder, "current", &own)) {
        gp_warn(warnings,
                "%s reports no PCIe link, as in a virtual machine; give --pcie, --mps and --mrrs "
                "yourself",
                function->address);
        return;
    }
    if (read_link(function->folder, "max", &best) && gp_slot_data_bps(own) < gp_slot_data_bps(best))
        gp_warn(warnings, "the PCIe link of %s trained to %s, but the adapter can do %s",
                function->address, gp_slot_text(own).text, gp_slot_text(best).text);

    gp_slot narrowest = own;
    gp_text bridge = {""};
    gp_pci_function above = *function;
    for (char *slash; (slash = strrchr(above.folder, '/')) && slash != above.folder;) {
        *slash = '\0';
        gp_slot link;
        if (read_link(above.folder, "current", &link) &&
            gp_slot_data_bps(link) < gp_slot_data_bps(narrowest)) {
            narrowest = link;
            bridge = gp_text_of("%s", strrchr(above.folder, '/') + 1);
        }
    }
    if (*bridge.text)
        gp_warn(warnings,
                "the adapter's PCIe link is %s, but that of the bridge %s above it is "
                "only %s, which is what counts",
                gp_slot_text(own).text, bridge.text, gp_slot_text(narrowest).text);
    gp_settings_put(inventory, GP_SET_PCIE, gp_slot_encode(narrowest), GP_FROM_INVENTORY);
}

void gp_pci_describe(const gp_pci_function *function, const gp_catalogue *catalogue,
                     gp_settings *inventory, gp_warnings *warnings)
{
    const unsigned vendor = (unsigned)read_number(function->folder, "vendor");
    const unsigned device = (unsigned)read_number(function->folder, "device");
    const gp_part *part = gp_catalogue_find_pci(catalogue, vendor, device);
    if (part)
        gp_settings_put_name(inventory, GP_SET_HCA, part->name, GP_FROM_INVENTORY);
    else
        gp_warn(warnings,
                "the catalogue has no adapter %04x:%04x, so a typical one will be "
                "assumed; give --hca, or describe it with --catalogue",
                vendor, device);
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
