/* The bundle's ports. Each fact is picked by name, so no key or address can come along. */
#include "calibrate/verbs/machine/bundle.h"

#include <ctype.h>
#include <glob.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "calibrate/hardware/bond.h"
#include "calibrate/hardware/port.h"
#include "calibrate/verbs/host/ethtool.h"
#include "calibrate/verbs/host/sysfs.h"

/* A port as sysfs has it. */
typedef struct port {
    const char *folder;
    gp_text device, device_folder, interface; /* the last is empty on InfiniBand */
    uint32_t number;
    bool is_ethernet;
} port;

void gp_bundle_start_part(const gp_bundle *bundle, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fprintf(bundle->stream, "\n[goodput@%s ~]$ ", bundle->host);
    vfprintf(bundle->stream, format, arguments);
    fputc('\n', bundle->stream);
    va_end(arguments);
}

static bool fits(const gp_port_name *name, const char *device, uint32_t number)
{
    return (!*name->device || strcmp(name->device, device) == 0) &&
           (!name->port || !number || name->port == number);
}

bool gp_bundle_wants(const gp_bundle *bundle, const char *device, uint32_t number)
{
    for (size_t i = 0; i < bundle->choice->name_count; i++)
        if (fits(&bundle->choice->names[i], device, number))
            return true;
    return false;
}

static port port_at(const char *folder)
{
    port own = {.folder = folder, .number = (uint32_t)strtoul(basename(folder), NULL, 10)};
    own.device_folder =
        gp_text_of("%.*s", (int)(basename(folder) - strlen("/ports/") - folder), folder);
    own.device = gp_text_of("%s", basename(own.device_folder.text));
    own.is_ethernet = strcmp(gp_sysfs_text(folder, "link_layer").text, "Ethernet") == 0;
    own.interface = gp_sysfs_text(folder, "gid_attrs/ndevs/0");
    return own;
}

static gp_host_port described(const gp_bundle *bundle, const port *own)
{
    return gp_sysfs_port(bundle->machine->sysfs, own->device.text, own->number, own->is_ethernet,
                         (gp_link){0});
}

static void write_field(const gp_bundle *bundle, const char *label, const char *folder,
                        const char *name)
{
    const gp_text value = gp_sysfs_text(folder, name);
    if (*value.text)
        fprintf(bundle->stream, "\t%s:\t%s\n", label, value.text);
}

static void write_status(const gp_bundle *bundle, const port *own)
{
    fprintf(bundle->stream, "Infiniband device '%s' port %u status:\n", own->device.text,
            own->number);
    write_field(bundle, "state", own->folder, "state");
    write_field(bundle, "phys state", own->folder, "phys_state");
    /* Drivers make up a rate for the Ethernet modes that InfiniBand lacks. */
    const gp_link link = described(bundle, own).link;
    if (own->is_ethernet && link.width)
        fprintf(bundle->stream, "\trate:\t%d Gb/sec\n", link.width);
    else
        write_field(bundle, "rate", own->folder, "rate");
    write_field(bundle, "link_layer", own->folder, "link_layer");
}

static void write_attributes(const gp_bundle *bundle, const port *own)
{
    const gp_port_candidate *listed = bundle->ports, *end = listed + bundle->port_count;
    while (listed != end &&
           (strcmp(listed->device, own->device.text) != 0 || listed->port.number != own->number))
        listed++;
    FILE *stream = bundle->stream;
    fprintf(stream, "hca_id:\t%s\n", own->device.text);
    write_field(bundle, "fw_ver", own->device_folder.text, "fw_ver");
    write_field(bundle, "sys_image_guid", own->device_folder.text, "sys_image_guid");
    write_field(bundle, "board_id", own->device_folder.text, "board_id");
    if (listed != end && listed->most_reads)
        fprintf(stream, "\tmax_qp_rd_atom:\t%u\n", listed->most_reads);
    const gp_text state = gp_sysfs_text(own->folder, "state"); /* as "4: ACTIVE" */
    fprintf(stream, "\tport:\t%u\n\tstate:\tPORT_%s\n", own->number,
            state.text + strspn(state.text, "0123456789: "));
    write_field(bundle, "link_layer", own->folder, "link_layer");
    if (listed == end || !listed->port.mtu_bytes)
        return;
    fprintf(stream, "\tmax_mtu:\t%u\n\tactive_mtu:\t%u\n", listed->port.most_mtu_bytes,
            listed->port.mtu_bytes);
    for (unsigned code = 1; gp_lanes_of_code(code); code++)
        if (gp_lanes_of_code(code) == listed->port.most_vls)
            fprintf(stream, "\tmax_vl_num:\t%u (%u)\n", listed->port.most_vls, code);
}

static void write_address(const gp_bundle *bundle, const port *own)
{
    const struct hwloc_obj *function = gp_machine_function(bundle->machine, own->device.text);
    if (function && !described(bundle, own).is_software)
        fprintf(bundle->stream, "/sys/class/infiniband/%s/device -> ../../../%s\n",
                own->device.text, gp_machine_address(function).text);
}

static void write_interface(const gp_bundle *bundle, const port *own)
{
    if (*own->interface.text)
        fprintf(bundle->stream, "%s port %u ==> %s (%s)\n", own->device.text, own->number,
                own->interface.text,
                strstr(gp_sysfs_text(own->folder, "state").text, "ACTIVE") ? "Up" : "Down");
}

/* The file also has the members' addresses and LACP's keys. */
static void write_bond(const gp_bundle *bundle, const port *own)
{
    static const char *const KEPT[] = {
        "Bonding Mode:", "Transmit Hash Policy:", "Slave Interface:", "MII Status:",
        "Speed:",        "Link Failure Count:",   "Aggregator ID:"};
    if (!*own->interface.text ||
        (!gp_is_bond_name(own->device.text) && described(bundle, own).members < 2))
        return;
    FILE *file =
        fopen(gp_text_of("%s/net/bonding/%s", bundle->procfs, own->interface.text).text, "re");
    if (!file)
        return;
    gp_bundle_start_part(bundle, "cat /proc/net/bonding/%s", own->interface.text);
    for (gp_text line; fgets(line.text, sizeof line.text, file);)
        for (size_t i = 0; i < GP_COUNT(KEPT); i++)
            if (strncmp(line.text + strspn(line.text, " \t"), KEPT[i], strlen(KEPT[i])) == 0)
                fputs(line.text, bundle->stream);
    fclose(file);
}

static void write_ipoib(const gp_bundle *bundle, const port *own)
{
    glob_t found = {0};
    if (own->is_ethernet || !strstr(gp_sysfs_text(own->folder, "state").text, "ACTIVE"))
        return;
    glob(gp_text_of("%s/device/net/ib*", own->device_folder.text).text, 0, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        const char *folder = found.gl_pathv[i], *name = basename(folder);
        /* A child interface has its partition's key in its name. */
        if (strchr(name, '.') || strcmp(gp_sysfs_text(folder, "operstate").text, "up") != 0)
            continue;
        gp_bundle_start_part(bundle, "cat /sys/class/net/%s/mode /sys/class/net/%s/mtu", name,
                             name);
        fprintf(bundle->stream, "%s\n%s\n", gp_sysfs_text(folder, "mode").text,
                gp_sysfs_text(folder, "mtu").text);
    }
    globfree(&found);
}

static void write_iommu(const gp_bundle *bundle, const port *own)
{
    const gp_text type = gp_sysfs_text(own->device_folder.text, "device/iommu_group/type");
    if (!*type.text)
        return;
    gp_bundle_start_part(bundle, "cat /sys/class/infiniband/%s/device/iommu_group/type",
                         own->device.text);
    fprintf(bundle->stream, "%s\n", type.text);
}

static void write_counters(const gp_bundle *bundle, const port *own)
{
    const char *shown = own->folder + strlen(bundle->machine->sysfs);
    glob_t found = {0};
    if (glob(gp_text_of("%s/*counters/*", own->folder).text, 0, NULL, &found) == 0)
        gp_bundle_start_part(bundle, "grep . /sys%s/{counters,hw_counters}/*", shown);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        const char *name = found.gl_pathv[i] + strlen(own->folder) + 1;
        const gp_text value = gp_sysfs_text(own->folder, name);
        if (isdigit((unsigned char)*value.text))
            fprintf(bundle->stream, "/sys%s/%s:%s\n", shown, name, value.text);
    }
    globfree(&found);
}

static void write_statistics(const gp_bundle *bundle, const char *interface)
{
    gp_counters counters = {0};
    gp_ethtool_add_counters(interface, &counters);
    bool has_started = false;
    for (size_t i = 0; i < GP_COUNTERS; i++) {
        if (!counters.values[i])
            continue;
        if (!has_started)
            gp_bundle_start_part(bundle, "ethtool -S %s\nNIC statistics:", interface);
        has_started = true;
        fprintf(bundle->stream, "     %s: %" PRIu64 "\n", gp_counter_table[i].name,
                counters.values[i]);
    }
}

static void write_interface_counters(const gp_bundle *bundle, const port *own)
{
    if (!*own->interface.text)
        return;
    gp_text members = gp_sysfs_text(
        gp_text_of("%s/class/net/%s", bundle->machine->sysfs, own->interface.text).text,
        "bonding/slaves");
    members = *members.text ? members : own->interface;
    char *rest = members.text;
    for (const char *member; (member = strsep(&rest, " "));)
        write_statistics(bundle, member);
}

static const struct part {
    const char *command; /* NULL where each port starts its own */
    void (*write)(const gp_bundle *bundle, const port *own);
} PARTS[] = {
    {"ibstatus", write_status},
    {"ibv_devinfo -v", write_attributes},
    {"ls -l /sys/class/infiniband/*/device", write_address},
    {"ibdev2netdev", write_interface},
    {NULL, write_bond},
    {NULL, write_ipoib},
    {NULL, write_iommu},
    {NULL, write_counters},
    {NULL, write_interface_counters},
};

static gp_status check_choice(const gp_bundle *bundle, const glob_t *folders, gp_error *error)
{
    const gp_port_name *names = bundle->choice->names;
    for (const gp_port_name *name = names; name != names + bundle->choice->name_count; name++) {
        bool is_found = !*name->device && !name->port;
        for (size_t i = 0; !is_found && i < folders->gl_pathc; i++) {
            const port own = port_at(folders->gl_pathv[i]);
            is_found = fits(name, own.device.text, own.number);
        }
        if (!is_found)
            return GP_REFUSE(
                error,
                "no port matches --device and --ib-port; without them the bundle has all ports");
    }
    return GP_OK;
}

static void write_all(const gp_bundle *bundle, const glob_t *folders, gp_warnings *warnings)
{
    fprintf(bundle->stream,
            "This is the evidence that goodput gathered on %s with probe --bundle.\n"
            "It ran none of the commands below, and only writes in their formats.\n",
            bundle->host);
    if (!folders->gl_pathc) {
        fputs("This node has no RDMA device.\n", bundle->stream);
        gp_warn(warnings, "this node has no RDMA device, so the bundle describes only the server");
    }
    gp_bundle_write_server(bundle, warnings);
    for (const struct part *part = PARTS; folders->gl_pathc && part != PARTS + GP_COUNT(PARTS);
         part++) {
        if (part->command)
            gp_bundle_start_part(bundle, "%s", part->command);
        for (size_t i = 0; i < folders->gl_pathc; i++) {
            const port own = port_at(folders->gl_pathv[i]);
            if (gp_bundle_wants(bundle, own.device.text, own.number))
                part->write(bundle, &own);
        }
    }
}

gp_status gp_bundle_write(const gp_bundle *bundle, gp_warnings *warnings, gp_error *error)
{
    glob_t folders = {0};
    glob(gp_text_of("%s/class/infiniband/*/ports/[1-9]*", bundle->machine->sysfs).text, 0, NULL,
         &folders);
    const gp_status status = check_choice(bundle, &folders, error);
    if (status == GP_OK)
        write_all(bundle, &folders, warnings);
    globfree(&folders);
    return status;
}
