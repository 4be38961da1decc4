/* What a card's PCIe link and the bridges above it mean. */
#ifndef GP_CALIBRATE_HARDWARE_PCI_H
#define GP_CALIBRATE_HARDWARE_PCI_H

#include "calibrate/hardware/finding.h"
#include "model/catalogue/catalogue.h"

enum { GP_PCI_MELLANOX = 0x15b3 };

static inline bool gp_slot_is_stated(gp_slot slot)
{
    return slot.generation || slot.lanes;
}

/* False unless both are known in full. */
bool gp_slot_is_narrower(gp_slot a, gp_slot b);

/* From a speed in GT/s and a width. A part that PCIe does not have is left 0. */
gp_slot gp_slot_of(double gt_per_s, double lanes);

/* In GT/s. */
double gp_slot_transfer_rate(gp_slot slot);

/* Stores a card's PCI identity, and the part that the catalogue, if any, has for it. */
void gp_card_identify(gp_pci_device *card, const gp_catalogue *catalogue, gp_pci_id id);

/* A hypervisor's bridge reports a link that limits nothing. */
bool gp_bridge_is_emulated(gp_pci_id bridge);

/* The link that counts: the narrowest on the way from the card to the root. */
gp_slot gp_card_slot(const gp_hosts *hosts, const gp_component *card);

/* The bridge that has that link, or the card itself. */
const gp_component *gp_card_narrowest(const gp_hosts *hosts, const gp_component *card);

/* Find that the card's own link is downgraded, and that a bridge above it is narrower. */
void gp_card_check_bridges(const gp_hosts *hosts, const gp_component *card, int end,
                           gp_findings *findings, gp_warnings *warnings);
void gp_card_check(const gp_hosts *hosts, const gp_component *card, int end, gp_findings *findings,
                   gp_warnings *warnings);

#endif
