#include "calibrate/hardware/pci.h"

#include <string.h>

/* Specified: the devices that QEMU and VMware emulate. QEMU borrows two of real chips. */
enum { RED_HAT = 0x1b36, VMWARE = 0x15ad, TEXAS_INSTRUMENTS = 0x104c, INTEL = 0x8086 };
enum { XIO3130_UPSTREAM = 0x8232, XIO3130_DOWNSTREAM = 0x8233, IOH3420 = 0x3420 };

static const double TRANSFER_RATES[GP_NEWEST_PCIE] = {2.5, 5, 8, 16, 32, 64};

double gp_slot_transfer_rate(gp_slot slot)
{
    return slot.generation ? TRANSFER_RATES[slot.generation - 1] : 0;
}

gp_slot gp_slot_of(double gt_per_s, double lanes)
{
    gp_slot slot = {0};
    for (int generation = 1; generation <= GP_NEWEST_PCIE; generation++)
        if (gt_per_s == TRANSFER_RATES[generation - 1])
            slot.generation = generation;
    for (int width = 1; width <= 16; width *= 2)
        if (lanes == width)
            slot.lanes = width;
    return slot;
}

void gp_card_identify(gp_pci_device *card, const gp_catalogue *catalogue, gp_pci_id id)
{
    const gp_part *part = catalogue ? gp_catalogue_find_pci(catalogue, id.vendor, id.device) : NULL;
    card->id = id;
    if (part && part->kind == GP_PART_HCA)
        memcpy(card->hca, part->name, sizeof card->hca);
}

bool gp_bridge_is_emulated(gp_pci_id bridge)
{
    return bridge.vendor == RED_HAT || bridge.vendor == VMWARE ||
           (bridge.vendor == INTEL && bridge.device == IOH3420) ||
           (bridge.vendor == TEXAS_INSTRUMENTS &&
            (bridge.device == XIO3130_UPSTREAM || bridge.device == XIO3130_DOWNSTREAM));
}

bool gp_slot_is_narrower(gp_slot a, gp_slot b)
{
    return a.generation && a.lanes && b.generation && b.lanes &&
           gp_slot_data_bps(a) < gp_slot_data_bps(b);
}

/* The bridge that carries the least, and of equals the nearest to the root; or the card, if none
 * carries less. The bridge next to the card is only the other end of the card's own link. */
static const gp_component *narrowest(const gp_hosts *hosts, const gp_component *card,
                                     bool *is_hidden)
{
    const gp_component *least = card;
    *is_hidden = false;
    for (const gp_component *at = card; (at = gp_hosts_above(hosts, at, GP_COMPONENT_BRIDGE));) {
        if (gp_bridge_is_emulated(at->pci.id))
            *is_hidden = true;
        else if (at != &hosts->components[card->parent] &&
                 gp_slot_is_narrower(at->pci.trained, card->pci.trained) &&
                 !gp_slot_is_narrower(least->pci.trained, at->pci.trained))
            least = at;
    }
    return least;
}

const gp_component *gp_card_narrowest(const gp_hosts *hosts, const gp_component *card)
{
    bool is_hidden;
    return narrowest(hosts, card, &is_hidden);
}

gp_slot gp_card_slot(const gp_hosts *hosts, const gp_component *card)
{
    return gp_card_narrowest(hosts, card)->pci.trained;
}

static void add_slot_finding(gp_setting setting, gp_slot actual, gp_slot capable, const char *text,
                             gp_findings *findings, gp_warnings *warnings)
{
    const bool is_slower = actual.generation && actual.generation < capable.generation;
    const bool is_older = is_slower && actual.lanes >= capable.lanes;
    const char *cure = is_slower && !is_older
                           ? "Check the slot's speed and its bifurcation in the BIOS. Then re-seat "
                             "the card and its riser, or move it to a slot that matches it."
                           : NULL;
    gp_findings_add(findings, warnings,
                    (gp_finding){GP_SHOWS_FAULT,
                                 is_older ? GP_FAULT_PCIE_GENERATION : GP_FAULT_PCIE_WIDTH, setting,
                                 gp_slot_text(actual).text,
                                 gp_slot_is_stated(capable) ? gp_slot_text(capable).text : "", text,
                                 .cure = cure});
}

void gp_card_check(const gp_hosts *hosts, const gp_component *card, int end, gp_findings *findings,
                   gp_warnings *warnings)
{
    const gp_slot trained = card->pci.trained, best = card->pci.capable;
    if (!gp_slot_is_stated(trained))
        return;
    const gp_setting setting = gp_setting_at(GP_SET_PCIE, end);
    const bool falls_short = (trained.generation && trained.generation < best.generation) ||
                             (trained.lanes && trained.lanes < best.lanes);
    const gp_text label = gp_component_label(hosts, card), own = gp_slot_text(trained),
                  capable = falls_short ? gp_slot_text(best) : (gp_text){""};
    if (falls_short || card->pci.is_called_downgraded)
        add_slot_finding(setting, trained, falls_short ? best : (gp_slot){0},
                         gp_string(&findings->texts,
                                   "the PCIe link of %s is downgraded: it runs at %s%s%s",
                                   label.text, own.text,
                                   falls_short ? ", and the adapter can do " : "", capable.text),
                         findings, warnings);
}

void gp_card_check_bridges(const gp_hosts *hosts, const gp_component *card, int end,
                           gp_findings *findings, gp_warnings *warnings)
{
    const gp_slot trained = card->pci.trained;
    if (!gp_slot_is_stated(trained))
        return;
    const gp_text label = gp_component_label(hosts, card), own = gp_slot_text(trained);
    bool is_hidden;
    const gp_component *bridge = narrowest(hosts, card, &is_hidden);
    const gp_text narrow = gp_slot_text(bridge->pci.trained);
    if (bridge != card)
        add_slot_finding(
            gp_setting_at(GP_SET_PCIE, end), bridge->pci.trained, trained,
            gp_string(&findings->texts,
                      "%s has a %s link, but reaches memory through the %s of bridge %s",
                      label.text, own.text, narrow.text, bridge->name),
            findings, warnings);
    if (is_hidden)
        gp_warn(warnings,
                "%s is behind a virtual machine's bridges, so the real slot is hidden and the "
                "adapter's own %s is used; 'sudo lspci -vv' on the host shows any narrower link",
                label.text, own.text);
}
