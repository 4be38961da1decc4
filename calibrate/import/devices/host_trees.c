/* Placing the chosen listings in their hosts' trees. */
#include <string.h>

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
    gp_listing *to_bus[BUSES] = {NULL};
    GP_EACH_LISTING (bridge, inventory) {
        if (bridge->kind != GP_BRIDGE || !bridge->first_bus || bus < bridge->first_bus ||
            bus > bridge->last_bus || bridge->file != card->file ||
            strcmp(bridge->host.text, card->host.text) != 0 ||
            !read_bus(bridge->name.text, &bridge_domain, &bridge_bus) || bridge_domain != domain)
            continue;
        gp_listing **known =
            &to_bus[(size_t)bridge->first_bus]; /* of repeats, the narrower counts */
        if (!*known || gp_slot_is_narrower(bridge->pci.trained, (*known)->pci.trained))
            *known = bridge;
    }
    for (size_t i = 0; i < BUSES; i++) {
        gp_listing *bridge = to_bus[i];
        if (bridge && bridge->component && hosts->components[bridge->component].parent == *at) {
            *at = bridge->component;
        } else if (bridge) {
            GP_TRY(gp_hosts_add(hosts, GP_COMPONENT_BRIDGE, bridge->name.text, at, error));
            hosts->components[*at].pci = bridge->pci;
            bridge->component = *at;
        }
    }
    /* The card's own bus has a bridge too, even if the text leaves it out. */
    return to_bus[(size_t)bus] ? GP_OK : gp_hosts_add(hosts, GP_COMPONENT_BRIDGE, "", at, error);
}

/* No tool says which of another's devices it means, so each listing is a card of its own. */
static gp_status place(gp_inventory *inventory, gp_listing *listing, gp_error *error)
{
    gp_hosts *hosts = &inventory->ends[listing->end];
    uint32_t at = GP_NO_INDEX;
    GP_TRY(gp_hosts_enter(hosts, GP_COMPONENT_HOST, listing->host.text, &at, error));
    if (listing->has_numa_node)
        GP_TRY(gp_hosts_enter_numa_node(hosts, listing->numa_node, &at, error));
    GP_TRY(add_bridges(inventory, listing, hosts, &at, error));
    GP_TRY(gp_hosts_add(hosts, GP_COMPONENT_CARD, listing->name.text, &at, error));
    hosts->components[at].pci = listing->pci;
    GP_TRY(gp_hosts_add(hosts, GP_COMPONENT_PORT, listing->name.text, &at, error));
    hosts->components[at].port = listing->port;
    listing->component = at;
    return GP_OK;
}

gp_status gp_inventory_build_hosts(gp_inventory *inventory, gp_findings *findings,
                                   gp_warnings *warnings, gp_error *error)
{
    GP_EACH_LISTING (listing, inventory) {
        if (!listing->is_chosen)
            continue;
        GP_TRY(place(inventory, listing, error));
        const gp_hosts *hosts = &inventory->ends[listing->end];
        const gp_component *port = &hosts->components[listing->component];
        gp_card_check(hosts, &hosts->components[port->parent], listing->end, findings, warnings);
        gp_port_check_width(hosts, port, findings, warnings);
    }
    return GP_OK;
}
