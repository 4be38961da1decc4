/* One device's facts, from the words that inventories use for them. */
#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "calibrate/import/devices/inventory.h"
#include "model/base/names.h"

enum { MELLANOX = 0x15b3, QLOGIC = 0x1077, LARGEST_PCI_ID = 0xffff, FASTEST_GBPS = 10000 };
enum { MOST_LANES = 12 };

gp_setting gp_fact_setting(gp_fact fact)
{
    static const gp_setting SETTINGS[GP_FACTS] = {
        GP_SET_LINK, GP_SET_MTU,       GP_SET_FEC,     GP_SET_PCIE,      GP_SET_MPS,
        GP_SET_MRRS, GP_SET_NUMA_NODE, GP_SET_HCA_MTU, GP_SET_HCA_READS, GP_SET_HCA_VLS};
    return SETTINGS[fact];
}

void gp_listing_set(gp_listing *listing, gp_fact fact, double number)
{
    const gp_setting_row *row = gp_setting_describe(gp_fact_setting(fact));
    const bool is_quantity = row->kind == GP_KIND_QUANTITY || row->kind == GP_KIND_POWER_OF_TWO;
    if (is_quantity && (number < row->minimum || number > row->maximum || number != floor(number)))
        return;
    if (row->kind == GP_KIND_POWER_OF_TWO && exp2(round(log2(number))) != number)
        return;
    listing->has[fact] = true;
    listing->facts[fact] = number;
}

void gp_listing_set_state(gp_listing *listing, const char *text)
{
    static const char *const WAITING[] = {"init", "armed", NULL};
    static const char *const DOWN[] = {"down", "polling", "disable", "sleep", "close", "nop", NULL};
    listing->awaits_manager = gp_holds_any(text, WAITING);
    if (listing->awaits_manager || strcasestr(text, "active") || strcasestr(text, "LinkUp"))
        listing->device.state = GP_PORT_UP;
    else if (gp_holds_any(text, DOWN))
        listing->device.state = GP_PORT_DOWN;
}

size_t gp_links_advertised_as(double gbps, double lanes, const char *generation, gp_link *link,
                              gp_text *names)
{
    /* No adapter's port is wider than four lanes, so wider links count only when stated. */
    static const int WIDTHS[] = {4, 2, 1, 8, 12};
    size_t count = 0;
    *names = (gp_text){""};
    for (size_t i = 0; i < GP_COUNT(WIDTHS); i++) {
        for (gp_speed speed = GP_SDR; speed < GP_ETHERNET; speed++) {
            const gp_link candidate = {speed, WIDTHS[i]};
            const bool exists =
                WIDTHS[i] == 4 || WIDTHS[i] == 1 || (WIDTHS[i] == 2 && speed >= GP_FDR);
            if ((lanes > 0 ? lanes != WIDTHS[i] : !exists) ||
                (gbps > 0 && fabs(gp_link_advertised_bps(candidate) / 1e9 - gbps) > 0.6) ||
                (*generation && !gp_same_name(generation, gp_link_generation(candidate).text)))
                continue;
            *link = count ? *link : candidate;
            *names = gp_text_of("%s%s%s", names->text, count++ ? " or " : "",
                                gp_link_text(candidate).text);
        }
    }
    return count;
}

void gp_listing_set_link(gp_listing *listing, double lanes, const char *generation)
{
    gp_device *device = &listing->device;
    if (device->rate_gbps > FASTEST_GBPS)
        device->rate_gbps = 0;
    /* A software device makes its speed up. */
    if (!device->link_layer || gp_is_software_device(device->name))
        return;
    gp_link link;
    gp_text names;
    if (strcmp(device->link_layer, "Ethernet") == 0) {
        /* A bond may have been renamed, but only a bond is twice as fast as its own lanes. */
        const bool is_bond =
            gp_is_bond_name(device->name) ||
            (device->rate_gbps > 0 && listing->whole_gbps == 2 * device->rate_gbps);
        device->ethernet = gp_ethernet_port_of(device->rate_gbps, listing->whole_gbps, is_bond);
        link = device->ethernet.link;
    } else {
        device->lanes = lanes <= MOST_LANES ? (int)lanes : 0;
        if ((device->rate_gbps == 0 && !*generation) ||
            gp_links_advertised_as(device->rate_gbps, lanes, generation, &link, &names) != 1)
            return;
    }
    if (!link.width)
        return;
    gp_listing_set(listing, GP_FACT_LINK, gp_link_encode(link));
    device->link = link;
    device->rate_gbps = gp_link_advertised_bps(link) / 1e9;
}

static void name_adapter(gp_listing *listing, const gp_part *part)
{
    if (part)
        memcpy(listing->device.hca, part->name, sizeof listing->device.hca);
}

void gp_listing_identify(gp_listing *listing, const gp_catalogue *catalogue, double vendor,
                         double device)
{
    if (catalogue && vendor <= LARGEST_PCI_ID && device <= LARGEST_PCI_ID)
        name_adapter(listing, gp_catalogue_find_pci(catalogue, (unsigned)vendor, (unsigned)device));
}

/* A name such as "ConnectX", which later generations only add a number to, tells none of them. */
static bool is_stem(const gp_catalogue *catalogue, const gp_part *part)
{
    const size_t length = strlen(part->name);
    for (const gp_part *other = catalogue->parts; other != catalogue->parts + catalogue->count;
         other++)
        if (strncmp(other->name, part->name, length) == 0 && other->name[length] == '-' &&
            isdigit((unsigned char)other->name[length + 1]))
            return true;
    return false;
}

/* The adapter with the longest name in the text, so that a ConnectX-4 Lx is no ConnectX-4. */
static const gp_part *adapter_named_in(const gp_catalogue *catalogue, const char *text)
{
    gp_text hyphenated = gp_text_of("%s", text);
    for (char *letter = hyphenated.text; *letter; letter++)
        *letter = *letter == ' ' ? '-' : *letter;
    const gp_part *best = NULL;
    for (const gp_part *part = catalogue->parts; part != catalogue->parts + catalogue->count;
         part++) {
        const char *rest = part->kind == GP_PART_HCA && !part->is_family
                               ? strcasestr(hyphenated.text, part->name)
                               : NULL;
        if (!rest)
            continue;
        rest += strlen(part->name);
        const bool goes_on =
            isalnum((unsigned char)*rest) ||
            (*rest == '-' && isdigit((unsigned char)rest[1]) && !isdigit((unsigned char)rest[-1]));
        if (!goes_on && !is_stem(catalogue, part) &&
            (!best || strlen(part->name) > strlen(best->name)))
            best = part;
    }
    return best;
}

void gp_listing_recognise(gp_listing *listing, const gp_catalogue *catalogue, const char *text)
{
    double vendor, number;
    if (gp_scan_within(text, "[%x:%x]", &vendor, &number))
        gp_listing_identify(listing, catalogue, vendor, number);
    else if (strstr(text, "MT25408A0-FCC-QI")) /* one of pci.ids' names for 673c */
        gp_listing_identify(listing, catalogue, MELLANOX, 0x673c);
    else if (gp_scan_within(text, "MT%n", &number) || /* many are the identity, in decimal */
             gp_scan_within(text, "Mellanox Technologies Device %x", &number))
        gp_listing_identify(listing, catalogue, MELLANOX, number);
    else if (gp_scan_within(text, "IBA%x", &number))
        gp_listing_identify(listing, catalogue, QLOGIC, number);
    else if (gp_scan_within(text, "InfiniPath_Q")) /* boards are QLE72xx and QLE73xx */
        gp_listing_identify(listing, catalogue, QLOGIC,
                            strstr(text, "73")   ? 0x7322
                            : strstr(text, "72") ? 0x7220
                                                 : 0);
    if (catalogue && !*listing->device.hca)
        name_adapter(listing, adapter_named_in(catalogue, text));
}

const char *gp_link_layer_named(const char *text)
{
    return gp_scan(text, "IB") || gp_scan(text, "Infini") ? "InfiniBand"
           : gp_scan(text, "Eth")                         ? "Ethernet"
                                                          : NULL;
}

bool gp_is_software_device(const char *name)
{
    return strcasestr(name, "rxe") || gp_scan(name, "siw");
}

gp_text gp_listing_name(const gp_listing *listing, bool with_host)
{
    const gp_device *device = &listing->device;
    const char *host = with_host ? listing->host.text : "";
    const gp_text name =
        gp_text_of("%s%s%s", host, *host && *device->name ? ":" : "", device->name);
    return device->port && *device->name ? gp_text_of("%s:%d", name.text, device->port) : name;
}

/* The functions of one card share its link. */
gp_text gp_listing_label(const gp_listing *listing)
{
    gp_text name = gp_listing_name(listing, true);
    char *function = strrchr(name.text, '.');
    if (function && function[1] && !function[2])
        *function = '\0';
    return *name.text ? name : gp_text_of("the adapter");
}
