/* Placing the chosen listings in their hosts' trees. */
#include <string.h>

#include "calibrate/hardware/functions.h"
#include "calibrate/hardware/host_settings.h"
#include "calibrate/import/devices/inventory.h"

enum { BUSES = 256 };

static bool read_bus(const char *address, double *domain, double *bus)
{
    if (gp_scan(address, "%x:%x:%x.", domain, bus, NULL))
        return true;
    *domain = 0;
    return gp_scan(address, "%x:%x.", bus, NULL);
}

/* Moves `at` down through the bridges whose buses hold the card's. */
static gp_status add_bridges(const gp_inventory *inventory, const gp_listing *card, gp_hosts *hosts,
                             uint32_t *at, gp_error *error)
{
    double domain, bus, bridge_domain, bridge_bus;
    if (!read_bus(card->name.text, &domain, &bus) || bus >= BUSES)
        return GP_OK;
    const gp_listing *to_bus[BUSES] = {NULL};
    GP_EACH_LISTING (bridge, inventory) {
        if (bridge->kind != GP_BRIDGE || !bridge->first_bus || bus < bridge->first_bus ||
            bus > bridge->last_bus || bridge->file != card->file ||
            strcmp(bridge->host.text, card->host.text) != 0 ||
            !read_bus(bridge->name.text, &bridge_domain, &bridge_bus) || bridge_domain != domain)
            continue;
        const gp_listing **known =
            &to_bus[(size_t)bridge->first_bus]; /* of repeats, the narrower counts */
        if (!*known || gp_slot_is_narrower(bridge->pci.trained, (*known)->pci.trained))
            *known = bridge;
    }
    for (size_t i = 0; i < BUSES; i++) {
        const gp_listing *bridge = to_bus[i];
        if (!bridge)
            continue;
        if (hosts->components[*at].kind != GP_COMPONENT_BRIDGE) {
            /* Two files may list the same addresses, of two nodes. */
            const gp_text root =
                gp_text_of("%.*s in file %zu", (int)(strlen(bridge->name.text) - strlen(":00.0")),
                           bridge->name.text, bridge->file);
            GP_TRY(gp_hosts_enter(hosts, GP_COMPONENT_ROOT_BUS, root.text, at, error));
        }
        GP_TRY(gp_hosts_enter(hosts, GP_COMPONENT_BRIDGE, bridge->name.text, at, error));
        hosts->components[*at].pci = bridge->pci;
    }
    /* The card's own bus has a bridge too, even if the text leaves it out. */
    return to_bus[(size_t)bus] ? GP_OK : gp_hosts_add(hosts, GP_COMPONENT_BRIDGE, "", at, error);
}

static gp_status enter_slot(const gp_inventory *inventory, const gp_listing *listing,
                            gp_hosts *hosts, uint32_t *at, gp_error *error)
{
    *at = GP_NO_INDEX;
    GP_TRY(gp_hosts_enter(hosts, GP_COMPONENT_HOST, listing->host.text, at, error));
    if (listing->has_numa_node)
        GP_TRY(gp_hosts_enter_numa_node(hosts, listing->numa_node, at, error));
    return add_bridges(inventory, listing, hosts, at, error);
}

gp_status gp_inventory_enter_device(const gp_inventory *inventory, const gp_listing *listing,
                                    gp_hosts *hosts, uint32_t *at, gp_error *error)
{
    GP_TRY(enter_slot(inventory, listing, hosts, at, error));
    const size_t count = hosts->count;
    GP_TRY(gp_hosts_enter_function(hosts, NULL, listing->name.text,
                                   listing->kind == GP_GPU ? GP_CLASS_3D : GP_CLASS_ETHERNET,
                                   listing->pci.id, at, error));
    if (hosts->count > count)
        hosts->components[*at].pci = listing->pci;
    return GP_OK;
}

/* Tools may contradict one another, and few say which of another's devices they mean. So here,
 * where they are compared, each listing is a card of its own. */
static gp_status place(gp_inventory *inventory, gp_listing *listing, gp_error *error)
{
    gp_hosts *hosts = &inventory->ends[listing->end];
    uint32_t at;
    GP_TRY(enter_slot(inventory, listing, hosts, &at, error));
    GP_TRY(gp_hosts_add(hosts, GP_COMPONENT_CARD, listing->name.text, &at, error));
    hosts->components[at].pci = listing->pci;
    GP_TRY(gp_hosts_add(hosts, GP_COMPONENT_PORT, listing->name.text, &at, error));
    hosts->components[at].port = listing->port;
    listing->component = at;
    return GP_OK;
}

gp_settings gp_listing_settings(const gp_inventory *inventory, const gp_listing *listing)
{
    const gp_hosts *hosts = &inventory->ends[listing->end];
    return gp_host_settings(hosts, &hosts->components[listing->component]);
}

gp_source gp_inventory_slot_source(const gp_inventory *inventory, const gp_listing *listing)
{
    const gp_hosts *hosts = &inventory->ends[listing->end];
    const gp_component *least =
        gp_card_narrowest(hosts, &hosts->components[hosts->components[listing->component].parent]);
    for (size_t i = 0; least->kind == GP_COMPONENT_BRIDGE && i < inventory->count; i++) {
        const gp_listing *bridge = &inventory->listings[i];
        if (bridge->file == listing->file && strcmp(bridge->host.text, listing->host.text) == 0 &&
            strcmp(bridge->name.text, least->name) == 0 &&
            gp_slot_encode(bridge->pci.trained) == gp_slot_encode(least->pci.trained))
            return gp_listing_source(bridge, GP_LISTED_SLOT);
    }
    return gp_listing_source(listing, GP_LISTED_SLOT);
}

gp_status gp_inventory_build_hosts(gp_inventory *inventory, gp_findings *findings,
                                   gp_warnings *warnings, gp_error *error)
{
    gp_inventory_count_links(inventory);
    GP_EACH_LISTING (listing, inventory) {
        if (!listing->is_chosen)
            continue;
        GP_TRY(place(inventory, listing, error));
        const gp_hosts *hosts = &inventory->ends[listing->end];
        const gp_component *port = &hosts->components[listing->component];
        const gp_component *card = &hosts->components[port->parent];
        findings->checked = gp_listing_source(listing, GP_LISTED_SLOT);
        gp_card_check(hosts, card, listing->end, findings, warnings);
        findings->checked = gp_inventory_slot_source(inventory, listing);
        gp_card_check_bridges(hosts, card, listing->end, findings, warnings);
        findings->checked = gp_listing_source(listing, GP_LISTED_LINK);
        gp_port_check_width(hosts, port, findings, warnings);
    }
    findings->checked = (gp_source){0};
    return GP_OK;
}
