/* Faults that an inventory shows by itself. */
#include <math.h>
#include <string.h>

#include "calibrate/import/devices/inventory.h"

static void add_finding(gp_import *import, gp_finding finding)
{
    for (size_t i = 0; i < import->finding_count; i++)
        if (strcmp(import->findings[i].text.text, finding.text.text) == 0)
            return;
    gp_warn(&import->warnings, "%s", finding.text.text);
    if (import->finding_count < GP_MAX_FINDINGS)
        import->findings[import->finding_count++] = finding;
}

static bool read_bus(const char *address, double *domain, double *bus)
{
    if (gp_scan(address, "%x:%x:%x.", domain, bus, NULL))
        return true;
    *domain = 0;
    return gp_scan(address, "%x:%x.", bus, NULL);
}

/* The bridge next to a card is the other end of the card's own link, so only what it is counts. */
static void pass_bridges(const gp_inventory *inventory, const gp_listing *card, gp_slot_path *path)
{
    double domain, bus, bridge_domain, bridge_bus;
    if (!read_bus(card->device.name, &domain, &bus))
        return;
    GP_EACH_LISTING (bridge, inventory) {
        if (bridge->kind != GP_BRIDGE || !bridge->first_bus || bus < bridge->first_bus ||
            bus > bridge->last_bus || bridge->file != card->file ||
            strcmp(bridge->host.text, card->host.text) != 0 ||
            !read_bus(bridge->device.name, &bridge_domain, &bridge_bus) || bridge_domain != domain)
            continue;
        gp_slot_path_pass(path, bridge->device.name, bridge->id,
                          bus == bridge->first_bus ? (gp_slot){0}
                                                   : gp_slot_decode(bridge->facts[GP_FACT_PCIE]));
    }
}

static void check_slot(const gp_inventory *inventory, gp_listing *card, gp_import *import)
{
    if (!card->has[GP_FACT_PCIE])
        return;
    gp_slot_path path = {.card = gp_listing_label(card),
                         .trained = gp_slot_decode(card->facts[GP_FACT_PCIE]),
                         .capable = card->capable,
                         .is_called_downgraded = card->is_downgraded};
    pass_bridges(inventory, card, &path);
    card->facts[GP_FACT_PCIE] = gp_slot_encode(gp_slot_path_least(&path));
    gp_finding findings[GP_MOST_SLOT_FINDINGS];
    const size_t count = gp_slot_path_judge(&path, card->end, findings, &import->warnings);
    for (size_t i = 0; i < count; i++)
        add_finding(import, findings[i]);
}

/* Of the InfiniBand links that fit, the widest; its width is 0 if there is none. */
static gp_link widest_link(const gp_device *port)
{
    gp_link link = port->link;
    gp_text names;
    if (!link.width && port->rate_gbps > 0 && port->link_layer && *port->link_layer == 'I' &&
        !gp_is_software_device(port->name))
        gp_links_advertised_as(port->rate_gbps, port->lanes, "", &link, &names);
    return link;
}

void gp_inventory_find_faults(gp_inventory *inventory, gp_import *import)
{
    GP_EACH_LISTING (listing, inventory) {
        if (!listing->is_chosen)
            continue;
        check_slot(inventory, listing, import);
        const gp_link link = widest_link(&listing->device);
        if (gp_link_is_narrowed(link, 0))
            add_finding(import, gp_width_finding(gp_listing_label(listing).text, link, ""));
    }
}

/* One tool may give the speed, and another the widths. */
static int enabled_lanes(const gp_import *import, int end, int lanes)
{
    for (size_t i = 0; i < import->device_count; i++) {
        const gp_device *port = &import->devices[i];
        if (port->is_meant && port->end == end && port->lanes == lanes &&
            port->enabled_lanes > lanes)
            return port->enabled_lanes;
    }
    return 0;
}

/* ibstat's rate alone may be that of half the stated link, or of an older one. Either is a fault.
 */
static void check_half_width(const gp_device *port, gp_link stated, gp_import *import)
{
    const gp_link half = {stated.speed, 2};
    const bool may_be_half = !port->link.width && widest_link(port).width &&
                             gp_link_is_sold_at_half_width(half) &&
                             fabs(gp_link_advertised_bps(half) / 1e9 - port->rate_gbps) < 1;
    const gp_link link = may_be_half ? half : port->link;
    if (!gp_link_is_sold_at_half_width(link))
        return;
    const bool is_stated = stated.width && stated.speed == link.speed;
    const int enabled = enabled_lanes(import, port->end, link.width);
    if (gp_link_is_narrowed(link, is_stated ? stated.width : enabled)) {
        const gp_text reason =
            is_stated
                ? gp_text_of("%sthough the link is given as %s",
                             may_be_half ? "or to an older speed, " : "", gp_link_text(stated).text)
                : gp_text_of("though the port has %d enabled; if it was bought so, as with a "
                             "splitter cable, give --link %s",
                             enabled, gp_link_text(link).text);
        add_finding(import, gp_width_finding(port->label, link, reason.text));
    } else if (!is_stated) {
        gp_warn_of_half_width(link, &import->warnings);
    }
}

void gp_import_find_half_widths(gp_import *import, const gp_settings *given)
{
    const gp_link stated = gp_link_decode(given->number[GP_SET_LINK]);
    for (size_t i = 0; i < import->device_count; i++)
        if (import->devices[i].is_meant)
            check_half_width(&import->devices[i], stated, import);
}
