#include "calibrate/verbs/host/sysfs.h"

#include <ctype.h>
#include <dirent.h>
#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "calibrate/hardware/bond.h"
#include "calibrate/hardware/pci.h"
#include "calibrate/verbs/host/ethtool.h"
#include "model/base/names.h"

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

gp_text gp_sysfs_text(const char *folder, const char *name)
{
    char text[ATTRIBUTE_BYTES];
    read_attribute(folder, name, text);
    return gp_text_of("%s", gp_trim(text));
}

/* Reads "16" or "2.5 GT/s PCIe"; -1 for "Unknown" or no file. */
static double read_number(const char *folder, const char *name)
{
    char text[ATTRIBUTE_BYTES], *end;
    read_attribute(folder, name, text);
    const double number = strtod(text, &end);
    return end == text ? -1 : number;
}

static gp_text port_folder(const char *sysfs, const char *device, unsigned port)
{
    return gp_text_of("%s/class/infiniband/%s/ports/%u", sysfs, device, port);
}

/* 0 if it is down, or does not say. */
static double interface_gbps(const char *sysfs, const char *interface)
{
    const double mbps = read_number(gp_text_of("%s/class/net/%s", sysfs, interface).text, "speed");
    return mbps > 0 ? mbps / 1000 : 0;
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

/* Empty on InfiniBand. `members` gets those of a bond. */
static gp_text interface_of(const char *sysfs, const char *device, unsigned port,
                            char members[ATTRIBUTE_BYTES])
{
    char name[ATTRIBUTE_BYTES];
    read_attribute(port_folder(sysfs, device, port).text, "gid_attrs/ndevs/0", name);
    const char *interface = gp_trim(name);
    read_attribute(gp_text_of("%s/class/net/%s", sysfs, interface).text, "bonding/slaves", members);
    return gp_text_of("%s", interface);
}

/* The interface's speed outranks the codes, which drivers make up for modes that they lack. That of
 * a bond is the sum of the members that may send. */
static void read_ethernet(const char *sysfs, const char *device, gp_link codes, gp_host_port *port)
{
    char members[ATTRIBUTE_BYTES], *rest = members;
    const double whole_gbps =
        interface_gbps(sysfs, interface_of(sysfs, device, port->number, members).text);
    double member_gbps = 0, own_gbps = 0;
    for (const char *member; (member = strsep(&rest, " \n"));) {
        const double gbps = *member ? interface_gbps(sysfs, member) : 0;
        if (gbps > 0 && !has_other_device(sysfs, member, device)) {
            member_gbps = gbps;
            own_gbps += gbps;
        }
    }
    if (member_gbps > 0)
        gp_port_set_ethernet(port, member_gbps, own_gbps < whole_gbps ? own_gbps : whole_gbps,
                             true);
    else
        gp_port_set_ethernet(port, gp_link_advertised_bps(codes) / 1e9, whole_gbps,
                             gp_is_bond_name(device));
}

gp_text gp_sysfs_software_interface(const char *sysfs, const char *device)
{
    return gp_sysfs_text(gp_text_of("%s/class/infiniband/%s", sysfs, device).text, "parent");
}

gp_host_port gp_sysfs_port(const char *sysfs, const char *device, uint32_t number, bool is_ethernet,
                           gp_link codes)
{
    gp_host_port port = {.number = number,
                         .layer = is_ethernet ? GP_LAYER_ETHERNET : GP_LAYER_INFINIBAND,
                         .link = codes};
    port.is_software = *gp_sysfs_software_interface(sysfs, device).text;
    char rate[ATTRIBUTE_BYTES];
    read_attribute(port_folder(sysfs, device, number).text, "rate", rate);
    if (is_ethernet)
        read_ethernet(sysfs, device, codes, &port);
    else if (strstr(rate, "XDR")) /* older libibverbs has no room for it, and reports NDR */
        port.link.speed = GP_XDR;
    return port;
}

/* Each read may be a command to the firmware, so only known counters are read. One that the port
 * lacks says "N/A". */
static void add_folder(const char *folder, gp_counters *counters)
{
    DIR *listing = opendir(folder);
    if (!listing)
        return;
    for (const struct dirent *entry; (entry = readdir(listing));) {
        char text[ATTRIBUTE_BYTES];
        if (gp_counter_find(entry->d_name) == GP_COUNTERS)
            continue;
        read_attribute(folder, entry->d_name, text);
        if (isdigit((unsigned char)*text))
            gp_counters_add(counters, entry->d_name, strtoull(text, NULL, 10));
    }
    closedir(listing);
}

void gp_sysfs_add_counters(const char *sysfs, const char *device, uint32_t port,
                           gp_counters *counters)
{
    const gp_text folder = port_folder(sysfs, device, port);
    add_folder(gp_text_of("%s/counters", folder.text).text, counters);
    add_folder(gp_text_of("%s/hw_counters", folder.text).text, counters);
    char members[ATTRIBUTE_BYTES], *rest = members;
    const gp_text interface = interface_of(sysfs, device, port, members);
    if (*interface.text && !*members)
        gp_ethtool_add_counters(interface.text, counters);
    for (const char *member; (member = strsep(&rest, " \n"));)
        if (*member && !has_other_device(sysfs, member, device))
            gp_ethtool_add_counters(member, counters);
}

static gp_text function_folder(const char *sysfs, const char *address)
{
    return gp_text_of("%s/bus/pci/devices/%s", sysfs, address);
}

gp_text gp_sysfs_physical_function(const char *sysfs, const char *address)
{
    char folder[PATH_MAX];
    const gp_text link = gp_text_of("%s/physfn", function_folder(sysfs, address).text);
    return gp_text_of("%s", realpath(link.text, folder) ? strrchr(folder, '/') + 1 : "");
}

/* `which` is "current" or "max". It has no lanes if it cannot be read. */
static gp_slot read_link(const char *folder, const char *which)
{
    const gp_slot slot = gp_slot_of(read_number(folder, gp_text_of("%s_link_speed", which).text),
                                    read_number(folder, gp_text_of("%s_link_width", which).text));
    return slot.generation && slot.lanes ? slot : (gp_slot){0};
}

void gp_sysfs_links(const char *sysfs, const char *address, gp_pci_device *device)
{
    const gp_text folder = function_folder(sysfs, address);
    device->trained = read_link(folder.text, "current");
    device->capable = read_link(folder.text, "max");
}
