/* Faults that an inventory shows by itself. */
#include <stdio.h>
#include <string.h>

#include "calibrate/import/inventory.h"

static void add_finding(gp_import *import, gp_setting setting, gp_text actual, gp_text capable,
                        gp_text text)
{
    for (size_t i = 0; i < import->finding_count; i++)
        if (strcmp(import->findings[i].text.text, text.text) == 0)
            return;
    gp_warn(&import->warnings, "%s", text.text);
    if (import->finding_count == GP_MAX_FINDINGS)
        return;
    gp_finding *finding = &import->findings[import->finding_count++];
    *finding = (gp_finding){.setting = setting, .text = text};
    snprintf(finding->actual, sizeof finding->actual, "%s", actual.text);
    snprintf(finding->capable, sizeof finding->capable, "%s", capable.text);
}

/* The functions of one card share its link, so the function's number is left off. */
static gp_text card_name(const gp_listing *listing)
{
    gp_text name = gp_listing_name(listing, true);
    char *function = strrchr(name.text, '.');
    if (function && function[1] && !function[2])
        *function = '\0';
    return *name.text ? name : gp_text_of("the adapter");
}

static double slot_bps(const gp_listing *listing)
{
    const gp_slot slot = gp_slot_decode(listing->facts[GP_FACT_PCIE]);
    return listing->has[GP_FACT_PCIE] && slot.generation && slot.lanes ? gp_slot_data_bps(slot) : 0;
}

static void check_training(const gp_listing *card, gp_import *import)
{
    const gp_slot trained = gp_slot_decode(card->facts[GP_FACT_PCIE]), best = card->capable;
    const bool falls_short = (trained.generation && trained.generation < best.generation) ||
                             (trained.lanes && trained.lanes < best.lanes);
    if (!card->has[GP_FACT_PCIE] || !(falls_short || card->is_downgraded))
        return;
    const gp_text actual = gp_slot_text(trained),
                  capable = falls_short ? gp_slot_text(best) : (gp_text){""};
    add_finding(import, gp_setting_at(GP_SET_PCIE, card->end), actual, capable,
                gp_text_of("the PCIe link of %s is downgraded: it runs at %s%s%s",
                           card_name(card).text, actual.text,
                           falls_short ? ", and the adapter can do " : "", capable.text));
}

static bool read_bus(const char *address, double *domain, double *bus)
{
    if (gp_scan(address, "%x:%x:%x.", domain, bus, NULL))
        return true;
    *domain = 0;
    return gp_scan(address, "%x:%x.", bus, NULL);
}

/* Behind a PCIe switch, the narrowest link on the way to the root is the one that counts. */
static void check_bridges(const gp_inventory *inventory, gp_listing *card, gp_import *import)
{
    double domain, bus, bridge_domain, bridge_bus;
    if (!read_bus(card->device.name, &domain, &bus))
        return;
    GP_EACH_LISTING (bridge, inventory) {
        if (bridge->kind != GP_BRIDGE || bus <= bridge->first_bus || bus > bridge->last_bus ||
            bridge->file != card->file || strcmp(bridge->host.text, card->host.text) != 0 ||
            !read_bus(bridge->device.name, &bridge_domain, &bridge_bus) ||
            bridge_domain != domain || slot_bps(bridge) == 0 || slot_bps(bridge) >= slot_bps(card))
            continue;
        const gp_text own = gp_slot_text(gp_slot_decode(card->facts[GP_FACT_PCIE]));
        const gp_text narrow = gp_slot_text(gp_slot_decode(bridge->facts[GP_FACT_PCIE]));
        add_finding(import, gp_setting_at(GP_SET_PCIE, card->end), narrow, own,
                    gp_text_of("%s has a %s link, but reaches memory through the %s of bridge %s",
                               card_name(card).text, own.text, narrow.text, bridge->device.name));
        card->facts[GP_FACT_PCIE] = bridge->facts[GP_FACT_PCIE];
    }
}

static void check_width(const gp_listing *port, gp_import *import)
{
    const gp_link link = gp_link_decode(port->facts[GP_FACT_LINK]);
    if (!port->has[GP_FACT_LINK] || link.speed == GP_ETHERNET || link.width != 1)
        return;
    add_finding(
        import, GP_SET_LINK, gp_link_text(link), gp_link_text((gp_link){link.speed, 4}),
        gp_text_of("the link of %s is downgraded to one lane (%s), which is usually a bad cable",
                   card_name(port).text, gp_link_text(link).text));
}

void gp_inventory_find_faults(gp_inventory *inventory, gp_import *import)
{
    GP_EACH_LISTING (listing, inventory) {
        if (!listing->is_chosen)
            continue;
        check_training(listing, import);
        check_bridges(inventory, listing, import);
        check_width(listing, import);
    }
}
