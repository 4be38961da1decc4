/* What a host's listings show of its slots: whether each can carry its ports, and its payload. */
#include <math.h>

#include "calibrate/hardware/functions.h"
#include "calibrate/import/devices/inventory.h"

static bool has_slot(const gp_listing *listing)
{
    return listing->kind == GP_RDMA_DEVICE && listing->pci.trained.generation &&
           listing->pci.trained.lanes;
}

/* Whether one tool lists two functions of the same model on one host. */
static bool are_alike(const gp_listing *a, const gp_listing *b)
{
    return has_slot(b) && a->tool == b->tool && gp_listings_share_host(a, b) &&
           strcmp(a->pci.hca, b->pci.hca) == 0;
}

/* A function and those like it. */
typedef struct family {
    unsigned functions, devices; /* of its own device, and with a link like its own */
    bool has_wider;
} family;

static family family_of(const gp_inventory *inventory, const gp_listing *own)
{
    family all = {0};
    const gp_listing *last = NULL; /* a device's functions are listed together */
    GP_EACH_LISTING (other, inventory) {
        if (!are_alike(own, other))
            continue;
        all.has_wider |= gp_slot_is_narrower(own->pci.trained, other->pci.trained);
        if (gp_slot_encode(own->pci.trained) != gp_slot_encode(other->pci.trained))
            continue;
        all.functions += other == own || gp_is_same_device(own->name.text, other->name.text);
        all.devices += !last || !gp_is_same_device(last->name.text, other->name.text);
        last = other;
    }
    return all;
}

/* The ports that are up on a card. Where that is in doubt, the slowest and the fewest. */
typedef struct load {
    gp_link link; /* its width is 0 if none is known */
    unsigned ports;
} load;

static gp_link link_if_on(const gp_inventory *inventory, const gp_listing *port,
                          const gp_listing *card, const gp_part *part, bool needs_address)
{
    if (!port->is_chosen || port->port.state != GP_PORT_UP || port->port.is_software ||
        !port->port.layer || !gp_listings_share_host(port, card))
        return (gp_link){0};
    gp_text names;
    const gp_link link = gp_port_likely_link(&port->port, &names);
    const bool is_on =
        *port->address.text && strchr(card->name.text, ':') ? gp_listings_are_one_device(port, card)
        : needs_address                                     ? false
        : *port->pci.hca && *card->pci.hca
            ? strcmp(port->pci.hca, card->pci.hca) == 0
            : !part || gp_link_is_within(link, gp_part_best_link(inventory->catalogue, part, link));
    return is_on ? link : (gp_link){0};
}

static load load_of(const gp_inventory *inventory, const gp_listing *card, family all)
{
    const gp_part *part = gp_listing_part(inventory->catalogue, card);
    const char *tool = NULL; /* several list the same ports */
    load found = {0};
    unsigned count = 0, most = all.functions, members = 1;
    bool is_placed = false;
    GP_EACH_LISTING (port, inventory) {
        const gp_link link = link_if_on(inventory, port, card, part, all.has_wider);
        if (!link.width || (tool && port->tool != tool))
            continue;
        tool = port->tool;
        if (!count++ || gp_link_data_bps(link) < gp_link_data_bps(found.link))
            found.link = link;
        is_placed = *port->address.text;
        most = port->port.number > most ? port->port.number : most;
        members = port->port.members > members ? port->port.members : members;
    }
    count /= is_placed || !all.devices ? 1 : all.devices;
    found.ports = (unsigned)fmax(members, fmin(count, most));
    return found;
}

static bool may_have_two_links(const gp_inventory *inventory, const gp_listing *card)
{
    const gp_part *part = gp_listing_part(inventory->catalogue, card);
    return part && gp_part_number(inventory->catalogue, part, GP_SET_HCA_PCIE_LINKS) > 1;
}

/* No card is made with one link that cannot carry one port; a poor slot shows only in LnkSta. */
static bool is_half_of_adapter(const gp_inventory *inventory, const gp_listing *card, family all,
                               gp_link link)
{
    const gp_slot best = card->pci.capable;
    return link.width && best.generation && best.lanes && all.devices % 2 == 0 &&
           gp_slot_data_bps(best) < gp_link_data_bps(link) && may_have_two_links(inventory, card);
}

/* Whether one tool gives the same serial number to a device at this address and to another. */
static bool shares_serial(const gp_inventory *inventory, const gp_listing *card)
{
    const gp_listing *own = NULL;
    GP_EACH_LISTING (listing, inventory)
        if (!own && strspn(listing->serial.text, "0x:") < strlen(listing->serial.text) &&
            gp_listings_are_one_device(listing, card))
            own = listing;
    GP_EACH_LISTING (other, inventory)
        if (own && other->tool == own->tool && strcmp(other->serial.text, own->serial.text) == 0 &&
            gp_listings_share_host(other, own) && !gp_listings_are_one_device(other, own)) {
            /* A virtual function has another address too, but no link. */
            GP_EACH_LISTING (twin, inventory)
                if (are_alike(card, twin) && gp_listings_are_one_device(twin, other))
                    return true;
        }
    return false;
}

void gp_inventory_count_links(gp_inventory *inventory)
{
    GP_EACH_LISTING (card, inventory) {
        if (!card->is_chosen || !has_slot(card) || card->pci.links ||
            !may_have_two_links(inventory, card))
            continue;
        const family all = family_of(inventory, card);
        if (all.devices > 1 &&
            (is_half_of_adapter(inventory, card, all, load_of(inventory, card, all).link) ||
             shares_serial(inventory, card)))
            card->pci.links = 2;
    }
}

static gp_finding narrow_slot(const gp_inventory *inventory, const gp_listing *card)
{
    const gp_part *part = gp_listing_part(inventory->catalogue, card);
    const gp_slot best =
        gp_slot_decode(part ? gp_part_number(inventory->catalogue, part, GP_SET_HCA_PCIE) : 0);
    const int lanes = card->pci.trained.lanes;
    const bool is_older = lanes >= (best.lanes ? best.lanes : GP_MOST_LANES);
    return (gp_finding){GP_SUGGESTS_FAULT,
                        is_older ? GP_FAULT_PCIE_GENERATION : GP_FAULT_PCIE_WIDTH,
                        gp_setting_at(GP_SET_PCIE, card->end),
                        .cure = "Check the slot's speed and bifurcation in the BIOS, or move the "
                                "card to a wider or newer slot."};
}

static void check_capacity(const gp_inventory *inventory, const gp_listing *card, gp_link stated,
                           const char *label, gp_findings *findings)
{
    const family all = family_of(inventory, card);
    load carried = load_of(inventory, card, all);
    const gp_part *part = gp_listing_part(inventory->catalogue, card);
    if (!carried.link.width && !all.has_wider &&
        (!part || gp_link_is_within(stated, gp_part_best_link(inventory->catalogue, part, stated))))
        carried = (load){stated, 1};
    if (!carried.link.width)
        return;
    const gp_text slot = gp_slot_text(card->pci.trained), link = gp_link_text(carried.link);
    const double slot_bps = gp_slot_data_bps(card->pci.trained);
    const double port_bps = gp_link_data_bps(carried.link);
    const char *carries = gp_string(&findings->texts, "carries at most %.0f Gb/s", slot_bps / 1e9);
    gp_finding finding;
    if (slot_bps < port_bps &&
        (card->pci.links > 1 || is_half_of_adapter(inventory, card, all, carried.link))) {
        finding = (gp_finding){
            GP_SUGGESTS_FAULT, GP_FAULT_ONE_PORT,
            .text = gp_string(
                &findings->texts,
                "the adapter%s%s hangs on two PCIe links of %s, each with devices of its "
                "own; one link %s of the %s port",
                *card->host.text ? " of " : "", card->host.text, slot.text, carries, link.text),
            .cure = "Drive a device of each link at once, as with two perftest pairs or by naming "
                    "both in NCCL_IB_HCA or UCX_NET_DEVICES, and add the figures."};
    } else if (slot_bps < port_bps) {
        finding = narrow_slot(inventory, card);
        finding.actual = slot.text;
        finding.text = gp_string(&findings->texts, "the %s link of %s %s, less than its %s port",
                                 slot.text, label, carries, link.text);
    } else if (fmax(card->pci.links, 1) * slot_bps < carried.ports * port_bps) {
        finding = (gp_finding){
            GP_SUGGESTS_FAULT, GP_FAULT_SHARED_SLOT,
            .text = gp_string(&findings->texts, "%u ports of %s are up on %s, whose %s link %s",
                              carried.ports, link.text, label, slot.text, carries),
            .cure = "For more than that, use one port on each of two cards."};
    } else {
        return;
    }
    finding.source = gp_listing_source(card, GP_LISTED_SLOT);
    gp_findings_add(findings, NULL, finding);
}

/* Without the bridges, only the smallest size is suspect, since most root ports stop at 256. */
static void check_payload(const gp_hosts *hosts, const gp_component *card,
                          const gp_listing *listing, const char *label, gp_findings *findings)
{
    enum { USUAL_BYTES = 256 };
    uint32_t best = card->pci.most_mps_bytes;
    bool knows_bridges = false;
    for (const gp_component *at = card; (at = gp_hosts_above(hosts, at, GP_COMPONENT_BRIDGE));) {
        const uint32_t most = at->pci.most_mps_bytes ? at->pci.most_mps_bytes : USUAL_BYTES;
        knows_bridges = at->pci.most_mps_bytes;
        best = most < best ? most : best;
    }
    if (!card->pci.mps_bytes || card->pci.mps_bytes >= best)
        return;
    gp_findings_add(
        findings, NULL,
        (gp_finding){
            GP_SUGGESTS_FAULT, GP_FAULT_PCIE_PAYLOAD, gp_setting_at(GP_SET_MPS, listing->end),
            gp_text_of("%u", card->pci.mps_bytes).text, gp_text_of("%u", best).text,
            gp_string(&findings->texts, "%s has a PCIe payload of %u bytes, though it%s can do %u",
                      label, card->pci.mps_bytes, knows_bridges ? " and the bridges above it" : "",
                      knows_bridges ? best : card->pci.most_mps_bytes),
            "Raise the maximum payload in the BIOS, or boot with pci=pcie_bus_perf.",
            gp_listing_source(listing, GP_LISTED_PAYLOAD)});
}

void gp_inventory_check_slots(const gp_inventory *inventory, gp_link stated, gp_findings *findings)
{
    GP_EACH_LISTING (listing, inventory) {
        /* A virtual function has no link, and its payload size is not its own. */
        if (!listing->is_chosen || listing->kind != GP_RDMA_DEVICE ||
            (!has_slot(listing) && listing->places[GP_LISTED_SLOT].file))
            continue;
        const gp_hosts *hosts = &inventory->ends[listing->end];
        const gp_component *card = &hosts->components[hosts->components[listing->component].parent];
        const gp_text label = gp_component_label(hosts, card);
        const gp_pci_device *pci = &card->pci;
        check_payload(hosts, card, listing, label.text, findings);
        /* A link that has trained down is reported as that. */
        if (has_slot(listing) && !pci->is_called_downgraded &&
            !gp_slot_is_narrower(pci->trained, pci->capable))
            check_capacity(inventory, listing, stated, label.text, findings);
    }
}
