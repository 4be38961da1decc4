/* Which of the listed devices are meant, and at which end. */
#include <string.h>

#include "calibrate/hardware/bond.h"
#include "calibrate/hardware/short_list.h"
#include "calibrate/import/devices/repeats.h"

typedef bool (*test)(const gp_listing *listing, const void *context);

static bool is_called(const gp_listing *listing, const char *name)
{
    const char *own = listing->name.text, *no_domain = gp_scan(name, "0000:");
    const char *own_short = gp_scan(own, "0000:");
    if (strcasecmp(no_domain ? no_domain : name, own_short ? own_short : own) == 0)
        return true;
    return listing->port.number &&
           (strcasecmp(name, gp_listing_name(listing, false).text) == 0 ||
            strcasecmp(name, gp_text_of("%s/%u", own, listing->port.number).text) == 0);
}

/* What follows the listing's host in "node2" or "node2:mlx5_0"; NULL if the name has another. */
static const char *after_host(const gp_listing *listing, const char *name)
{
    const size_t length = strlen(listing->host.text);
    if (!length || strncasecmp(name, listing->host.text, length) != 0)
        return NULL;
    return !name[length] ? "" : name[length] == ':' ? name + length + 1 : NULL;
}

static bool any_name(const gp_listing *listing, const char *names, bool of_host)
{
    gp_text list = gp_text_of("%s", names);
    char *rest = list.text;
    for (const char *name; (name = strsep(&rest, ", "));) {
        const char *device = after_host(listing, name);
        if (of_host ? device != NULL
                    : *(device ? device : name) && is_called(listing, device ? device : name))
            return true;
    }
    return false;
}

static bool is_named(const gp_listing *listing, const void *names)
{
    return any_name(listing, names, false);
}

static bool is_on_named_host(const gp_listing *listing, const void *names)
{
    return any_name(listing, names, true);
}

static bool is_active(const gp_listing *listing, const void *unused)
{
    (void)unused;
    return !listing->port.awaits_manager;
}

static bool does_rdma(const gp_listing *listing, const void *unused)
{
    (void)unused;
    return listing->kind == GP_RDMA_DEVICE && !listing->port.is_software;
}

static bool shows_slot(const gp_listing *listing, const void *unused)
{
    (void)unused;
    return gp_slot_is_stated(listing->pci.trained);
}

/* Whether another tool lists a port of the same kind of adapter that could be meant. */
static bool has_chosen_port(const gp_listing *listing, const void *context)
{
    const gp_inventory *inventory = context;
    GP_EACH_LISTING (other, inventory)
        if (other->is_chosen && other->end == listing->end && other->port.state == GP_PORT_UP &&
            other->tool != listing->tool && *other->pci.hca &&
            strcmp(other->pci.hca, listing->pci.hca) == 0)
            return true;
    return false;
}

static bool holds_chosen_port(const gp_listing *listing, const void *context)
{
    const gp_inventory *inventory = context;
    GP_EACH_LISTING (port, inventory)
        if (*port->address.text && port->is_chosen && port->port.state == GP_PORT_UP &&
            gp_listings_are_one_device(port, listing))
            return true;
    return false;
}

/* Among one tool's listings of one end, drops those that fail the test, unless all do. */
static void prefer(gp_inventory *inventory, test passes, const void *context)
{
    for (int end = 0; end < GP_ENDS; end++) {
        for (const char *const *tool = inventory->tools; *tool; tool++) {
            bool some_pass = false;
            GP_EACH_LISTING (listing, inventory)
                some_pass = some_pass ||
                            (gp_listing_is_meant(listing, *tool, end) && passes(listing, context));
            GP_EACH_LISTING (listing, inventory)
                if (some_pass && gp_listing_is_meant(listing, *tool, end) &&
                    !passes(listing, context))
                    listing->is_chosen = false;
        }
    }
}

static gp_status check_names(const gp_inventory *inventory, const char *names, gp_error *error)
{
    gp_text list = gp_text_of("%s", names);
    char *rest = list.text;
    for (const char *name; (name = strsep(&rest, ", "));) {
        gp_short_list known = {0};
        bool is_found = !*name;
        GP_EACH_LISTING (listing, inventory) {
            const char *device = after_host(listing, name);
            is_found = is_found || is_named(listing, name) || (device && !*device);
        }
        if (is_found)
            continue;
        GP_EACH_LISTING (listing, inventory) {
            const gp_text own = gp_listing_name(listing, true);
            if (gp_listing_is_card(listing) && !strstr(known.items.text, own.text))
                gp_short_list_add(&known, ", ", own.text);
        }
        if (*known.items.text)
            return GP_REFUSE(error, "--device: no inventory lists '%s'; they list %s", name,
                             gp_short_list_text(&known).text);
    }
    return GP_OK;
}

/* Two hosts are the two ends: the client's, or else the first, is the near one. */
static bool part_by_host(gp_inventory *inventory, gp_warnings *warnings)
{
    const char *hosts[GP_ENDS] = {NULL};
    GP_EACH_LISTING (listing, inventory) {
        const char *host = listing->host.text;
        if (!listing->is_chosen || (hosts[GP_NEAR] && strcmp(host, hosts[GP_NEAR]) == 0) ||
            (hosts[GP_PEER] && strcmp(host, hosts[GP_PEER]) == 0))
            continue;
        if (!*host || hosts[GP_PEER])
            return false;
        hosts[hosts[GP_NEAR] != NULL] = host;
    }
    if (!hosts[GP_PEER])
        return false;
    const bool is_swapped = strcmp(hosts[GP_PEER], inventory->client.text) == 0;
    const char *near = hosts[is_swapped], *peer = hosts[!is_swapped];
    GP_EACH_LISTING (listing, inventory)
        listing->end = strcmp(listing->host.text, peer) == 0 ? GP_PEER : GP_NEAR;
    gp_warn(warnings,
            "the inventories are of two hosts: %s is taken as the near end, and %s as its peer",
            near, peer);
    return true;
}

/* How many earlier listings have the same name and another GUID, and so are of other nodes. */
static size_t count_namesakes(const gp_inventory *inventory, const gp_listing *listing)
{
    size_t count = 0;
    for (const gp_listing *other = inventory->listings; *listing->guid.text && other != listing;
         other++)
        count += other->is_chosen && other->tool == listing->tool && *other->guid.text &&
                 other->port.number == listing->port.number &&
                 strcmp(other->name.text, listing->name.text) == 0 &&
                 strcmp(other->guid.text, listing->guid.text) != 0;
    return count;
}

/* Two files that list one name under two GUIDs are of two nodes. */
static void part_by_file(gp_inventory *inventory, gp_warnings *warnings)
{
    const size_t first = inventory->listings[0].file;
    const size_t second = inventory->listings[inventory->count - 1].file;
    bool differ = false;
    GP_EACH_LISTING (listing, inventory) {
        const size_t namesakes = count_namesakes(inventory, listing);
        if ((listing->file != first && listing->file != second) ||
            namesakes > (listing->file != first))
            return;
        differ |= namesakes > 0;
    }
    if (!differ)
        return;
    GP_EACH_LISTING (listing, inventory)
        listing->end = listing->file == first ? GP_NEAR : GP_PEER;
    gp_warn(warnings,
            "the inventories are of two nodes: the first file's is taken as the near end, "
            "and the second's as its peer");
}

static void assign_ends(gp_inventory *inventory, const char *device, gp_warnings *warnings)
{
    bool has_peer = false, names_hosts = false;
    GP_EACH_LISTING (listing, inventory) {
        has_peer |= listing->end == GP_PEER;
        names_hosts |= device && is_on_named_host(listing, device);
    }
    GP_EACH_LISTING (listing, inventory)
        listing->is_chosen = gp_listing_is_card(listing) && (!names_hosts || !*listing->host.text ||
                                                             is_on_named_host(listing, device));
    if (!has_peer && !part_by_host(inventory, warnings))
        part_by_file(inventory, warnings);
}

/* The devices that the runs were made on, as --device would list them; empty if they are too many.
 */
static gp_text devices_of_runs(const gp_measurements *table)
{
    gp_text devices = {","};
    for (size_t i = 0; i < table->run_count; i++) {
        const char *own = gp_run_label(&table->runs[i], "device");
        if (!*own || strstr(devices.text, gp_text_of(",%s,", own).text))
            continue;
        if (strlen(devices.text) + strlen(own) + 1 >= sizeof devices.text)
            return (gp_text){""};
        devices = gp_text_of("%s%s,", devices.text, own);
    }
    return devices;
}

static void drop_down_ports(gp_inventory *inventory, gp_warnings *warnings)
{
    const gp_listing *down = NULL;
    bool some_are_up = false;
    GP_EACH_LISTING (listing, inventory) {
        listing->is_wanted = listing->is_chosen;
        some_are_up |= listing->is_chosen && listing->port.state == GP_PORT_UP;
        if (listing->is_chosen && listing->port.state == GP_PORT_DOWN) {
            listing->is_chosen = false;
            down = listing;
        }
    }
    if (down && !some_are_up)
        gp_warn(warnings, "no port that could be meant is up%s%s%s", *down->name.text ? " (" : "",
                gp_listing_name(down, true).text, *down->name.text ? " is down)" : "");
}

/* Whether another tool's port is the kernel's bond: by its interface, or else as a bond as fast. */
static bool is_port_of(const gp_listing *port, const gp_listing *bond)
{
    if (*port->netdev.text && *bond->netdev.text)
        return strcmp(port->netdev.text, bond->netdev.text) == 0;
    return gp_is_bond_name(port->name.text) &&
           (!port->port.link.width || port->port.link.width == bond->port.link.width);
}

/* The kernel's bonds include those for management, so one counts only if no port speaks against it.
 */
static void match_bonds(gp_inventory *inventory, gp_warnings *warnings)
{
    GP_EACH_LISTING (bond, inventory) {
        if (!bond->is_bond_of_kernel || !bond->is_chosen)
            continue;
        const gp_listing *match = NULL;
        bool has_ports = false, has_interfaces = false;
        GP_EACH_LISTING (port, inventory) {
            if (port->is_bond_of_kernel || port->is_interface || port->end != bond->end ||
                !port->port.state)
                continue;
            const bool names_interface = *port->netdev.text && *bond->netdev.text;
            if (names_interface && !has_interfaces)
                match = NULL;
            has_ports = true;
            has_interfaces |= names_interface;
            if (names_interface == has_interfaces && is_port_of(port, bond))
                match = port;
        }
        bond->is_chosen = match || !has_ports;
        if (match)
            bond->name = match->name;
        if (!match)
            gp_warn(warnings, "the bond%s%s is %s; ibdev2netdev shows which bonds do RDMA",
                    *bond->name.text ? " " : "", bond->name.text,
                    has_ports ? "none of the RDMA ports, and is left out" : "taken to do RoCE");
    }
}

static void share(const gp_listing *known, gp_listing *other)
{
    gp_host_port *port = &other->port;
    if (!*other->address.text)
        other->address = known->address;
    if (!port->link.width && port->rate_gbps > 0 && port->rate_gbps == known->port.rate_gbps &&
        port->layer == known->port.layer && port->number == known->port.number)
        port->link = known->port.link;
}

/* One tool's address of an RDMA device serves the other tools' listings of it, and so does its
 * name for the link where they give only the rate. */
static void share_facts(gp_inventory *inventory)
{
    GP_EACH_LISTING (known, inventory) {
        if (!*known->address.text && !known->port.link.width)
            continue;
        GP_EACH_LISTING (other, inventory)
            if (gp_listings_share_host(known, other) &&
                strcmp(known->name.text, other->name.text) == 0)
                share(known, other);
    }
}

/* A network interface may be for management, so it counts only if no RDMA port differs from it. */
static void match_interfaces(gp_inventory *inventory, gp_warnings *warnings)
{
    GP_EACH_LISTING (own, inventory) {
        if (!own->is_interface || !own->is_chosen)
            continue;
        bool has_ports = false, has_match = false;
        GP_EACH_LISTING (other, inventory) {
            const gp_host_port *port = &other->port;
            if (other->is_interface || !other->is_chosen || port->state != GP_PORT_UP ||
                !gp_listings_share_host(own, other))
                continue;
            has_ports = true;
            has_match |= (!port->layer || port->layer == own->port.layer) &&
                         (port->rate_gbps > 0 ? port->rate_gbps == own->port.rate_gbps
                          : *other->netdev.text && *own->name.text
                              ? strcmp(other->netdev.text, own->name.text) == 0
                              : port->layer);
        }
        own->is_chosen = has_match || !has_ports;
        if (!own->is_chosen)
            gp_warn(warnings, "%s is like none of the RDMA ports, and is left out",
                    *own->name.text ? own->name.text : "ethtool's interface");
    }
}

gp_status gp_inventory_choose(gp_inventory *inventory, const char *device,
                              const gp_measurements *runs, gp_warnings *warnings, gp_error *error)
{
    if (device)
        GP_TRY(check_names(inventory, device, error));
    assign_ends(inventory, device, warnings);
    share_facts(inventory);
    match_bonds(inventory, warnings);
    gp_inventory_drop_replaced(inventory, runs, warnings);
    if (device)
        prefer(inventory, is_named, device);
    prefer(inventory, is_named, devices_of_runs(runs).text);
    match_interfaces(inventory, warnings);
    drop_down_ports(inventory, warnings);
    prefer(inventory, is_active, NULL);
    prefer(inventory, does_rdma, NULL);
    prefer(inventory, holds_chosen_port, inventory);
    prefer(inventory, has_chosen_port, inventory);
    prefer(inventory, shows_slot, NULL);
    gp_inventory_mark_repeats(inventory, runs);
    return GP_OK;
}
