#include "calibrate/import/devices/listing.h"

#include <math.h>
#include <string.h>

#include "calibrate/hardware/bond.h"
#include "calibrate/hardware/functions.h"
#include "calibrate/hardware/identity.h"
#include "model/base/names.h"

enum { QLOGIC = 0x1077, LARGEST_PCI_ID = 0xffff, FASTEST_GBPS = 10000 };
enum { MOST_LANES = 12 };

bool gp_listing_store(uint32_t *field, gp_setting setting, double number)
{
    const gp_setting_row *row = gp_setting_describe(setting);
    if (number < row->minimum || number > row->maximum || number != floor(number) ||
        (row->kind == GP_KIND_POWER_OF_TWO && exp2(round(log2(number))) != number))
        return false;
    *field = (uint32_t)number;
    return true;
}

void gp_listing_set_state(gp_listing *listing, const char *text)
{
    static const char *const WAITING[] = {"init", "armed", NULL};
    static const char *const DOWN[] = {"down", "polling", "disable", "sleep", "close", "nop", NULL};
    listing->port.awaits_manager = gp_holds_any(text, WAITING);
    if (listing->port.awaits_manager || strcasestr(text, "active") || strcasestr(text, "LinkUp"))
        listing->port.state = GP_PORT_UP;
    else if (gp_holds_any(text, DOWN))
        listing->port.state = GP_PORT_DOWN;
}

void gp_listing_set_link(gp_listing *listing, double lanes, const char *generation,
                         double whole_gbps)
{
    gp_host_port *port = &listing->port;
    if (port->rate_gbps > FASTEST_GBPS)
        port->rate_gbps = 0;
    /* A software device makes its speed up. */
    if (!port->layer || gp_is_software_device(listing->name.text))
        return;
    if (port->layer == GP_LAYER_ETHERNET) {
        /* A bond may have been renamed, but only a bond is twice as fast as its own lanes. */
        const bool is_bond = gp_is_bond_name(listing->name.text) ||
                             (port->rate_gbps > 0 && whole_gbps == 2 * port->rate_gbps);
        gp_port_set_ethernet(port, port->rate_gbps, whole_gbps, is_bond);
    } else {
        gp_link link;
        gp_text names;
        port->lanes = lanes <= MOST_LANES ? (uint32_t)lanes : 0;
        if ((port->rate_gbps > 0 || *generation) &&
            gp_port_links(port, generation, &link, &names) == 1)
            port->link = link;
    }
    if (port->link.width)
        port->rate_gbps = gp_link_advertised_bps(port->link) / 1e9;
}

void gp_listing_identify(gp_listing *listing, const gp_catalogue *catalogue, double vendor,
                         double device)
{
    if (vendor <= LARGEST_PCI_ID && device <= LARGEST_PCI_ID)
        gp_card_identify(&listing->pci, catalogue, (gp_pci_id){(unsigned)vendor, (unsigned)device});
}

void gp_listing_recognise(gp_listing *listing, const gp_catalogue *catalogue, const char *text)
{
    double vendor, number;
    if (gp_scan_within(text, "[%x:%x]", &vendor, &number))
        gp_listing_identify(listing, catalogue, vendor, number);
    else if (strstr(text, "MT25408A0-FCC-QI")) /* one of pci.ids' names for 673c */
        gp_listing_identify(listing, catalogue, GP_PCI_MELLANOX, 0x673c);
    else if (gp_scan_within(text, "MT%n", &number) || /* many are the identity, in decimal */
             gp_scan_within(text, "Mellanox Technologies Device %x", &number))
        gp_listing_identify(listing, catalogue, GP_PCI_MELLANOX, number);
    else if (gp_scan_within(text, "IBA%x", &number))
        gp_listing_identify(listing, catalogue, QLOGIC, number);
    else if (gp_scan_within(text, "InfiniPath_Q")) /* boards are QLE72xx and QLE73xx */
        gp_listing_identify(listing, catalogue, QLOGIC,
                            strstr(text, "73")   ? 0x7322
                            : strstr(text, "72") ? 0x7220
                                                 : 0);
    const gp_part *part =
        catalogue && !*listing->pci.hca ? gp_part_named_in(catalogue, GP_PART_HCA, text) : NULL;
    if (part)
        memcpy(listing->pci.hca, part->name, sizeof listing->pci.hca);
}

const gp_part *gp_listing_part(const gp_catalogue *catalogue, const gp_listing *listing)
{
    const gp_part *part;
    return catalogue && *listing->pci.hca && gp_listing_is_card(listing) &&
                   gp_catalogue_find(catalogue, GP_PART_HCA, listing->pci.hca, &part, NULL) == GP_OK
               ? part
               : NULL;
}

/* Where pci.ids lacks a device, lspci prints its maker's name and its number. */
static gp_pci_id id_in(const char *description)
{
    static const struct {
        const char *name;
        unsigned vendor;
    } MAKERS[] = {{"NVIDIA", 0x10de},   {"AMD/ATI", 0x1002},  {"Mellanox", GP_PCI_MELLANOX},
                  {"Broadcom", 0x14e4}, {"Pensando", 0x1dd8}, {"Intel", 0x8086}};
    double vendor = 0, device = 0;
    if (!gp_scan_within(description, "[%x:%x]", &vendor, &device) &&
        !gp_scan(description, "%x:%x$", &vendor, &device)) {
        vendor = 0;
        for (size_t i = 0; !vendor && i < GP_COUNT(MAKERS); i++)
            vendor = strcasestr(description, MAKERS[i].name) ? MAKERS[i].vendor : 0;
        if (!gp_scan_within(description, "Device %x$", &device))
            device = 0;
    }
    return vendor <= LARGEST_PCI_ID && device <= LARGEST_PCI_ID
               ? (gp_pci_id){(unsigned)vendor, (unsigned)device}
               : (gp_pci_id){0};
}

static bool is_gpu(const char *description, gp_pci_id id)
{
    static const char *const OF_AMD[] = {"Instinct",  "Radeon",   "Aqua Vanjaram",
                                         "Aldebaran", "Arcturus", NULL};
    static const char *const OTHERS[] = {"Audio", "NVSwitch", "USB", "MCP", "CK804", NULL};
    const bool is_nvswitch = id.device == 0x1ac2 || id.device == 0x1af1 || id.device == 0x22a3;
    return !gp_holds_any(description, OTHERS) &&
           (id.vendor == 0x10de ? !is_nvswitch : gp_holds_any(description, OF_AMD));
}

unsigned gp_guess_class(const gp_catalogue *catalogue, const char *description,
                        gp_pci_device *device)
{
    static const char *const RDMA_SIGNS[] = {
        "InfiniBand", "Mellanox", "ConnectX", "15b3:", "E810", "NetXtreme-E", "Omni-Path", NULL};
    const gp_pci_id id = id_in(description);
    gp_listing card = {0};
    gp_card_identify(&card.pci, catalogue, id);
    if (!*card.pci.hca)
        gp_listing_recognise(&card, catalogue, description);
    *device = card.pci;
    device->id = id;
    if (*device->hca || gp_holds_any(description, RDMA_SIGNS))
        return GP_CLASS_ETHERNET;
    gp_gpu_identify(device, catalogue, is_gpu(description, id) ? description : "");
    return *device->gpu || is_gpu(description, id) ? GP_CLASS_3D : 0;
}

bool gp_listings_are_one_device(const gp_listing *a, const gp_listing *b)
{
    return *a->name.text && gp_listings_share_host(a, b) &&
           (strcmp(a->name.text, b->name.text) == 0 ||
            gp_is_same_device(gp_listing_address(a), gp_listing_address(b)));
}

static bool differ(const gp_word *a, const gp_word *b)
{
    return *a->text && *b->text && strcmp(a->text, b->text) != 0;
}

bool gp_listings_repeat(const gp_listing *a, const gp_listing *b)
{
    if (a->tool != b->tool || !*a->name.text || strcmp(a->name.text, b->name.text) != 0 ||
        a->port.number != b->port.number || !gp_listings_share_host(a, b) ||
        differ(&a->guid, &b->guid) || differ(&a->serial, &b->serial))
        return false;
    const gp_place one = a->places[GP_LISTED_COMMAND], other = b->places[GP_LISTED_COMMAND];
    return (*a->guid.text && *b->guid.text) ||
           (*a->host.text && !gp_is_localhost(a->host.text) && one.file && other.file &&
            (one.line != other.line || strcmp(one.file, other.file) != 0));
}

gp_link_layer gp_link_layer_named(const char *text)
{
    return gp_scan(text, "IB") || gp_scan(text, "Infini") ? GP_LAYER_INFINIBAND
           : gp_scan(text, "Eth")                         ? GP_LAYER_ETHERNET
                                                          : GP_LAYER_UNSTATED;
}

bool gp_is_software_device(const char *name)
{
    return strcasestr(name, "rxe") || gp_scan(name, "siw");
}
