#include "calibrate/verbs/adapter/pci_config.h"

#include <pci/pci.h>

enum { SMALLEST_BYTES = 128, LARGEST_CODE = 5, PAYLOAD_SHIFT = 5, READ_REQUEST_SHIFT = 12 };

/* NOLINTNEXTLINE(readability-non-const-parameter): libpci sets the type. */
static void say_nothing(char *format, ...)
{
    (void)format;
}

/* The Device Control register, or -1. */
static int read_device_control(const char *sysfs, const gp_pci_function *function)
{
    gp_text address = gp_text_of("%s", function->address);
    gp_text folder = gp_text_of("%s/bus/pci", sysfs), parameter = {"sysfs.path"};
    struct pci_access *access = pci_alloc();
    access->method = PCI_ACCESS_SYS_BUS_PCI; /* left to choose, libpci may print and exit */
    access->warning = say_nothing;
    pci_set_param(access, parameter.text, folder.text);
    pci_init(access);

    struct pci_filter at;
    pci_filter_init(access, &at);
    int control = -1;
    if (!pci_filter_parse_slot(&at, address.text) && at.domain >= 0) {
        struct pci_dev *device = pci_get_dev(access, at.domain, at.bus, at.slot, at.func);
        const struct pci_cap *express = pci_find_cap(device, PCI_CAP_ID_EXP, PCI_CAP_NORMAL);
        if (express)
            control = pci_read_word(device, (int)express->addr + PCI_EXP_DEVCTL);
        pci_free_dev(device);
    }
    pci_cleanup(access);
    return control;
}

void gp_pci_read_sizes(const char *sysfs, const gp_pci_function *function, gp_pci_device *card,
                       gp_warnings *warnings)
{
    const int control = read_device_control(sysfs, function);
    const int payload = (control & PCI_EXP_DEVCTL_PAYLOAD) >> PAYLOAD_SHIFT;
    const int read_request = (control & PCI_EXP_DEVCTL_READRQ) >> READ_REQUEST_SHIFT;
    if (control < 0 || payload > LARGEST_CODE || read_request > LARGEST_CODE) {
        gp_warn(warnings,
                "could not read mps and mrrs, as only root may read the PCI "
                "configuration; run as root, or take them from DevCtl in "
                "'sudo lspci -vv -s %s'",
                function->address);
        return;
    }
    card->mps_bytes = (uint32_t)SMALLEST_BYTES << payload;
    card->mrrs_bytes = (uint32_t)SMALLEST_BYTES << read_request;
}
