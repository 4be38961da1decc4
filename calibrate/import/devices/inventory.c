/* From the chosen devices to settings and findings. */
#include "calibrate/import/devices/inventory.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "model/base/array.h"

enum { MAX_LISTED_KINDS = 6 };

/* The NUMA node is not modelled, so devices that differ only in it are alike. */
static bool same_facts(const gp_listing *a, const gp_listing *b)
{
    for (gp_fact fact = 0; fact < GP_FACTS; fact++)
        if ((a->has[fact] != b->has[fact] || a->facts[fact] != b->facts[fact]) &&
            fact != GP_FACT_NUMA_NODE)
            return false;
    return a->device.tool == b->device.tool && a->device.rate_gbps == b->device.rate_gbps &&
           a->device.link_layer == b->device.link_layer &&
           a->device.ethernet.members == b->device.ethernet.members &&
           strcmp(a->device.hca, b->device.hca) == 0;
}

static bool agree_if_given(const char *a, const char *b)
{
    return !a || !b || !*a || !*b || strcmp(a, b) == 0;
}

/* Whether two listings could be of one device, as from ibv_devinfo with and without -v. */
static bool is_same_device(const gp_listing *a, const gp_listing *b)
{
    const gp_device *one = &a->device, *other = &b->device;
    if (one->tool != other->tool || strcmp(one->name, other->name) != 0 ||
        one->port != other->port || one->state != other->state || a->end != b->end ||
        strcmp(a->host.text, b->host.text) != 0)
        return false;
    for (gp_fact fact = 0; fact < GP_FACTS; fact++)
        if (a->has[fact] && b->has[fact] && a->facts[fact] != b->facts[fact])
            return false;
    return agree_if_given(a->guid.text, b->guid.text) && agree_if_given(one->hca, other->hca) &&
           agree_if_given(one->link_layer, other->link_layer) &&
           (one->rate_gbps == 0 || other->rate_gbps == 0 || one->rate_gbps == other->rate_gbps);
}

static void complete(gp_listing *listing, const gp_listing *more)
{
    gp_device *device = &listing->device;
    for (gp_fact fact = 0; fact < GP_FACTS; fact++)
        if (more->has[fact])
            gp_listing_set(listing, fact, more->facts[fact]);
    if (!*device->hca)
        memcpy(device->hca, more->device.hca, sizeof device->hca);
    if (!device->link_layer)
        device->link_layer = more->device.link_layer;
    if (device->rate_gbps == 0)
        device->rate_gbps = more->device.rate_gbps;
    if (!device->link.width)
        device->link = more->device.link;
    if (!device->lanes)
        device->lanes = more->device.lanes;
    if (!device->enabled_lanes)
        device->enabled_lanes = more->device.enabled_lanes;
    if (!device->ethernet.members)
        device->ethernet = more->device.ethernet;
    if (!listing->capable.lanes)
        listing->capable = more->capable;
    listing->is_downgraded |= more->is_downgraded;
}

gp_status gp_inventory_add(gp_inventory *inventory, const gp_listing *listing, gp_error *error)
{
    for (size_t i = inventory->count; i-- > 0;) {
        if (is_same_device(&inventory->listings[i], listing)) {
            complete(&inventory->listings[i], listing);
            return GP_OK;
        }
    }
    if (inventory->count == GP_MAX_DEVICES)
        return GP_REFUSE(error,
                         "more than %d ports and devices; give the inventory of one or two nodes",
                         GP_MAX_DEVICES);
    gp_listing *listings =
        gp_array_room(inventory->listings, inventory->count, &inventory->capacity, sizeof *listing);
    if (!listings)
        return GP_NO_MEMORY(error);
    inventory->listings = listings;
    listings[inventory->count++] = *listing;
    size_t tool = 0;
    while (inventory->tools[tool] && inventory->tools[tool] != listing->device.tool)
        tool++;
    inventory->tools[tool] = listing->device.tool;
    return GP_OK;
}

static gp_settings settings_of(const gp_listing *listing)
{
    gp_settings settings = {0};
    for (gp_fact fact = 0; fact < GP_FACTS; fact++)
        if (listing->has[fact])
            gp_settings_put(&settings, gp_fact_setting(fact), listing->facts[fact],
                            GP_FROM_INVENTORY);
    if (*listing->device.hca)
        gp_settings_put_name(&settings, GP_SET_HCA, listing->device.hca, GP_FROM_INVENTORY);
    return settings;
}

static gp_text summary_of(const gp_listing *listing)
{
    const gp_settings settings = settings_of(listing);
    gp_text text = {""};
    if (!listing->has[GP_FACT_LINK] && listing->device.rate_gbps > 0)
        text = gp_text_of("rate %g", listing->device.rate_gbps);
    if (!listing->has[GP_FACT_LINK] && listing->device.link_layer)
        text =
            gp_text_of("%s%s%s", listing->device.link_layer, *text.text ? " at " : "", text.text);
    for (gp_setting setting = 0; setting < GP_SET_NUMA_NODE; setting++)
        if (gp_settings_has(&settings, setting))
            text = gp_text_of("%s%s%s %s", text.text, *text.text ? ", " : "",
                              gp_setting_name(setting).text,
                              gp_settings_text(&settings, setting).text);
    return *text.text ? text : gp_text_of("no details");
}

static bool is_meant(const gp_listing *listing, const char *tool, int end)
{
    return listing->is_chosen && listing->end == end && listing->device.tool == tool;
}

/* Lists the devices that could be meant, alike ones together. */
static void offer_choice(const gp_inventory *inventory, const char *tool, int end,
                         gp_warnings *warnings)
{
    gp_warn(
        warnings,
        "%s lists several devices that differ, so only what they share is used; choose one with "
        "--device, or give the far end's text with --peer-inventory",
        tool);
    const gp_listing *kinds[MAX_LISTED_KINDS];
    size_t count = 0;
    GP_EACH_LISTING (listing, inventory) {
        size_t kind = 0;
        while (kind < count && !same_facts(kinds[kind], listing))
            kind++;
        if (is_meant(listing, tool, end) && kind == count && count < MAX_LISTED_KINDS)
            kinds[count++] = listing;
    }
    for (size_t kind = 0; kind < count; kind++) {
        gp_text names = {""};
        GP_EACH_LISTING (listing, inventory)
            if (is_meant(listing, tool, end) && same_facts(kinds[kind], listing))
                names = gp_text_of("%s%s%s", names.text, *names.text ? " " : "",
                                   gp_listing_name(listing, true).text);
        gp_warn(warnings, "  %.240s (%s)", *names.text ? names.text : "unnamed",
                summary_of(kinds[kind]).text);
    }
}

/* What all of one tool's candidates agree on. Returns one of them, or NULL if they differ. */
static const gp_listing *agree(const gp_inventory *inventory, const char *tool, int end,
                               gp_settings *shared, gp_warnings *warnings)
{
    const gp_listing *first = NULL;
    bool differ = false;
    GP_EACH_LISTING (listing, inventory) {
        if (!is_meant(listing, tool, end))
            continue;
        const gp_settings own = settings_of(listing);
        if (!first) {
            first = listing;
            *shared = own;
        }
        differ |= !same_facts(first, listing);
        for (gp_setting setting = 0; setting < GP_SET_PEER; setting++)
            if (!gp_settings_same(shared, setting, &own, setting))
                gp_settings_unset(shared, setting);
    }
    if (differ)
        offer_choice(inventory, tool, end, warnings);
    return differ ? NULL : first;
}

static void warn_of_gaps(const gp_listing *port, const gp_settings *settings, gp_warnings *warnings)
{
    const gp_device *device = &port->device;
    if (port->awaits_manager)
        gp_warn(warnings, "%s is not active yet; is a subnet manager running?",
                *device->name ? device->name : "the port");
    if (gp_is_software_device(device->name)) {
        gp_warn(warnings, "%s is software RoCE, which has no link speed of its own", device->name);
        return;
    }
    gp_link link;
    gp_text links = {""};
    if (gp_settings_has(settings, GP_SET_LINK) || (device->rate_gbps == 0 && !device->link_layer))
        return;
    if (device->rate_gbps > 0 && (!device->link_layer || *device->link_layer == 'I'))
        gp_links_advertised_as(device->rate_gbps, device->lanes, "", &link, &links);
    if (*links.text)
        gp_warn(warnings,
                "%s's rate of %g may be %s%s, so the link is left open; give --link, or "
                "the output of ibstatus",
                device->tool, device->rate_gbps, links.text,
                device->link_layer ? "" : " or Ethernet");
    else
        gp_warn(warnings,
                "%s does not give the speed of this %s port; give --link, or the output "
                "of ibstatus",
                device->tool, device->link_layer ? device->link_layer : "RDMA");
}

/* Of two ends the slower counts. The wider link with slower lanes is the usual one. */
static void note_likely_link(const gp_device *port, gp_settings *likely)
{
    gp_link link;
    gp_text names;
    if (port->rate_gbps == 0 || gp_is_software_device(port->name) ||
        (port->link_layer && *port->link_layer != 'I') ||
        !gp_links_advertised_as(port->rate_gbps, port->lanes, "", &link, &names))
        return;
    if (!gp_settings_has(likely, GP_SET_LINK) ||
        gp_link_data_bps(link) < gp_link_data_bps(gp_link_decode(likely->number[GP_SET_LINK])))
        gp_settings_put(likely, GP_SET_LINK, gp_link_encode(link), GP_FROM_CATALOGUE);
}

static gp_settings resolve_end(const gp_inventory *inventory, int end, gp_import *import)
{
    gp_warnings *warnings = &import->warnings;
    gp_settings settings = {0};
    bool is_disputed[GP_SET_PEER] = {false};
    const gp_listing *port = NULL;
    for (const char *const *tool = inventory->tools; *tool; tool++) {
        gp_settings shared = {0};
        const gp_listing *one = agree(inventory, *tool, end, &shared, warnings);
        if (one && one->device.state == GP_PORT_UP && (!port || one->device.rate_gbps > 0))
            port = one;
        for (gp_setting setting = 0; setting < GP_SET_PEER; setting++) {
            if (!gp_settings_has(&shared, setting) || is_disputed[setting])
                continue;
            is_disputed[setting] = gp_settings_has(&settings, setting) &&
                                   !gp_settings_same(&settings, setting, &shared, setting);
            if (is_disputed[setting]) {
                gp_warn(warnings, "the inventories give %s as both %s and %s, so it is left open",
                        gp_setting_name(setting).text, gp_settings_text(&settings, setting).text,
                        gp_settings_text(&shared, setting).text);
                gp_settings_unset(&shared, setting);
            }
            gp_settings_copy(&settings, setting, &shared, setting);
        }
    }
    if (port)
        warn_of_gaps(port, &settings, warnings);
    if (port && !gp_settings_has(&settings, GP_SET_LINK))
        note_likely_link(&port->device, &import->likely);
    return settings;
}

/* The path has the lesser link and MTU of its ends. */
static void add_peer(gp_settings *settings, const gp_settings *peer, gp_warnings *warnings)
{
    for (gp_setting setting = 0; setting < GP_SET_PEER; setting++) {
        /* Where the far end's slot is the same, that it was read at all is still worth knowing. */
        const bool is_of_slot =
            setting == GP_SET_PCIE || setting == GP_SET_MPS || setting == GP_SET_MRRS;
        if (!gp_settings_has(peer, setting) ||
            (!is_of_slot && gp_settings_same(settings, setting, peer, setting)))
            continue;
        const double own = settings->number[setting], other = peer->number[setting];
        const bool is_shared = setting < GP_SET_HCA && gp_settings_has(settings, setting);
        if (is_shared && setting != GP_SET_FEC)
            gp_warn(warnings, "the two ends have %s %s and %s; the path has the lesser",
                    gp_setting_name(setting).text, gp_settings_text(settings, setting).text,
                    gp_settings_text(peer, setting).text);
        const bool is_lesser = setting == GP_SET_LINK ? gp_link_data_bps(gp_link_decode(other)) <
                                                            gp_link_data_bps(gp_link_decode(own))
                                                      : other < own;
        if (!is_shared || is_lesser)
            gp_settings_copy(settings, gp_setting_at(setting, GP_PEER), peer, setting);
    }
}

static gp_status list_devices(const gp_inventory *inventory, gp_import *import, gp_error *error)
{
    if (!(import->devices = calloc(inventory->count, sizeof *import->devices)))
        return GP_NO_MEMORY(error);
    GP_EACH_LISTING (listing, inventory) {
        if (listing->kind == GP_BRIDGE)
            continue;
        gp_device *device = &import->devices[import->device_count++];
        *device = listing->device;
        device->is_meant = listing->is_chosen;
        device->end = listing->end;
        snprintf(device->label, sizeof device->label, "%.*s", (int)sizeof device->label - 1,
                 gp_listing_label(listing).text);
    }
    return GP_OK;
}

gp_status gp_inventory_resolve(gp_inventory *inventory, const char *device, gp_import *import,
                               gp_error *error)
{
    if (!inventory->count)
        return GP_OK;
    GP_TRY(gp_inventory_choose(inventory, device, import, error));
    gp_inventory_find_faults(inventory, import);
    import->inventory = resolve_end(inventory, GP_NEAR, import);
    const gp_settings peer = resolve_end(inventory, GP_PEER, import);
    add_peer(&import->inventory, &peer, &import->warnings);
    return list_devices(inventory, import, error);
}
