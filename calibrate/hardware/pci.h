/* What an adapter's PCIe link and the bridges above it mean. */
#ifndef GP_HARDWARE_PCI_H
#define GP_HARDWARE_PCI_H

#include "calibrate/hardware/finding.h"
#include "model/hardware/pcie.h"

typedef struct gp_pci_id {
    unsigned vendor, device;
} gp_pci_id;

/* An adapter's slot: fill in its own link, and then pass each bridge on the way to the root. */
typedef struct gp_slot_path {
    gp_text card;
    gp_slot trained, capable; /* a part that is not known is 0 */
    bool is_called_downgraded;

    gp_slot narrowest; /* of a bridge, if that carries less than `trained` */
    gp_text bridge;
    bool is_hidden; /* a bridge is emulated */
} gp_slot_path;

enum { GP_MOST_SLOT_FINDINGS = 2 };

/* A hypervisor's bridge reports a link that limits nothing. */
bool gp_pci_is_emulated(gp_pci_id bridge);

void gp_slot_path_pass(gp_slot_path *path, const char *bridge, gp_pci_id id, gp_slot link);

/* The link that counts. */
gp_slot gp_slot_path_least(const gp_slot_path *path);

/* Returns how many faults it found. Only what is no fault goes to `warnings`. */
size_t gp_slot_path_judge(const gp_slot_path *path, int end,
                          gp_finding findings[GP_MOST_SLOT_FINDINGS], gp_warnings *warnings);

#endif
