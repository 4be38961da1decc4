#include "calibrate/verbs/machine/pci_config.h"

#include <pci/pci.h>
#include <stdio.h>

enum { SMALLEST_BYTES = 128, LARGEST_CODE = 5, PAYLOAD_SHIFT = 5, READ_REQUEST_SHIFT = 12 };
enum { EXTENDED_SPACE = 256 };

/* NOLINTNEXTLINE(readability-non-const-parameter): libpci sets the type. */
static void say_nothing(char *format, ...)
{
    (void)format;
}

static uint32_t size_bytes(int code)
{
    return code <= LARGEST_CODE ? (uint32_t)SMALLEST_BYTES << code : 0;
}

static gp_ordering read_registers(struct pci_dev *function, gp_pci_device *device)
{
    const struct pci_cap *express = pci_find_cap(function, PCI_CAP_ID_EXP, PCI_CAP_NORMAL);
    if (!express)
        return GP_ORDER_UNSTATED;
    const int control = pci_read_word(function, (int)express->addr + PCI_EXP_DEVCTL);
    device->mps_bytes = size_bytes((control & PCI_EXP_DEVCTL_PAYLOAD) >> PAYLOAD_SHIFT);
    device->mrrs_bytes = size_bytes((control & PCI_EXP_DEVCTL_READRQ) >> READ_REQUEST_SHIFT);
    device->most_mps_bytes = size_bytes(
        pci_read_word(function, (int)express->addr + PCI_EXP_DEVCAP) & PCI_EXP_DEVCAP_PAYLOAD);
    const gp_ordering ordering =
        control & PCI_EXP_DEVCTL_RELAXED ? GP_ORDER_RELAXED : GP_ORDER_STRICT;

    uint8_t byte;
    if (!pci_read_block(function, EXTENDED_SPACE, &byte, 1))
        return ordering;
    const struct pci_cap *acs = pci_find_cap(function, PCI_EXT_CAP_ID_ACS, PCI_CAP_EXTENDED);
    const bool redirects = acs && pci_read_word(function, (int)acs->addr + PCI_ACS_CTRL) &
                                      (PCI_ACS_CTRL_REQ_RED | PCI_ACS_CTRL_CMPLT_RED);
    device->acs = redirects ? GP_ACS_REDIRECTS : GP_ACS_DIRECT;
    return ordering;
}

gp_ordering gp_pci_read_config(const char *sysfs, const char *address, gp_pci_device *device)
{
    gp_text folder = gp_text_of("%s/bus/pci", sysfs), parameter = {"sysfs.path"};
    struct pci_access *access = pci_alloc();
    access->method = PCI_ACCESS_SYS_BUS_PCI; /* left to choose, libpci may print and exit */
    access->warning = say_nothing;
    pci_set_param(access, parameter.text, folder.text);
    pci_init(access);

    gp_ordering ordering = GP_ORDER_UNSTATED;
    /* libpci's own parser would tie the portable archive to libpci 3.8. */
    unsigned domain, bus, slot, number;
    if (sscanf(address, "%7x:%2x:%2x.%1x", &domain, &bus, &slot, &number) == 4) {
        struct pci_dev *function =
            pci_get_dev(access, (int)domain, (int)bus, (int)slot, (int)number);
        ordering = read_registers(function, device);
        pci_free_dev(function);
    }
    pci_cleanup(access);
    return ordering;
}
