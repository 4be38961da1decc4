#include "calibrate/hardware/pci.h"

/* Specified: the devices that QEMU and VMware emulate. QEMU borrows two of real chips. */
enum { RED_HAT = 0x1b36, VMWARE = 0x15ad, TEXAS_INSTRUMENTS = 0x104c, INTEL = 0x8086 };
enum { XIO3130_UPSTREAM = 0x8232, XIO3130_DOWNSTREAM = 0x8233, IOH3420 = 0x3420 };

bool gp_pci_is_emulated(gp_pci_id bridge)
{
    return bridge.vendor == RED_HAT || bridge.vendor == VMWARE ||
           (bridge.vendor == INTEL && bridge.device == IOH3420) ||
           (bridge.vendor == TEXAS_INSTRUMENTS &&
            (bridge.device == XIO3130_UPSTREAM || bridge.device == XIO3130_DOWNSTREAM));
}

static double known_bps(gp_slot slot)
{
    return slot.generation && slot.lanes ? gp_slot_data_bps(slot) : 0;
}

gp_slot gp_slot_path_least(const gp_slot_path *path)
{
    return path->narrowest.lanes ? path->narrowest : path->trained;
}

void gp_slot_path_pass(gp_slot_path *path, const char *bridge, gp_pci_id id, gp_slot link)
{
    if (gp_pci_is_emulated(id)) {
        path->is_hidden = true;
    } else if (known_bps(link) > 0 && known_bps(link) < known_bps(gp_slot_path_least(path))) {
        path->narrowest = link;
        path->bridge = gp_text_of("%s", bridge);
    }
}

size_t gp_slot_path_judge(const gp_slot_path *path, int end,
                          gp_finding findings[GP_MOST_SLOT_FINDINGS], gp_warnings *warnings)
{
    const gp_setting setting = gp_setting_at(GP_SET_PCIE, end);
    const gp_slot trained = path->trained, best = path->capable;
    const bool falls_short = (trained.generation && trained.generation < best.generation) ||
                             (trained.lanes && trained.lanes < best.lanes);
    const gp_text own = gp_slot_text(trained),
                  capable = falls_short ? gp_slot_text(best) : (gp_text){""};
    size_t count = 0;
    if (falls_short || path->is_called_downgraded)
        findings[count++] = gp_finding_of(
            setting, own, capable,
            gp_text_of("the PCIe link of %s is downgraded: it runs at %s%s%s", path->card.text,
                       own.text, falls_short ? ", and the adapter can do " : "", capable.text));
    if (path->narrowest.lanes) {
        const gp_text narrow = gp_slot_text(path->narrowest);
        findings[count++] = gp_finding_of(
            setting, narrow, own,
            gp_text_of("%s has a %s link, but reaches memory through the %s of bridge %s",
                       path->card.text, own.text, narrow.text, path->bridge.text));
    }
    if (path->is_hidden)
        gp_warn(warnings,
                "%s is behind a virtual machine's bridges, so the real slot is hidden and the "
                "adapter's own %s is used; 'sudo lspci -vv' on the host shows any narrower link",
                path->card.text, own.text);
    return count;
}
