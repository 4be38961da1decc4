#include "calibrate/hardware/functions.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "calibrate/hardware/identity.h"
#include "calibrate/hardware/pci.h"

/* Specified: by the PCI-SIG. The ES1000 is the console of many older servers. */
enum { NVIDIA = 0x10de, AMD = 0x1002, ES1000 = 0x515e };
enum { NETWORK = 0x02, DISPLAY = 0x03, ACCELERATOR = 0x12, OLD_INFINIBAND = 0x0c06 };

static bool is_infiniband(unsigned pci_class)
{
    return pci_class == GP_CLASS_INFINIBAND || pci_class == OLD_INFINIBAND;
}

bool gp_function_kind(unsigned pci_class, gp_pci_id id, gp_component_kind *kind)
{
    const unsigned base = pci_class >> 8;
    const bool makes_gpus = id.vendor == NVIDIA || (id.vendor == AMD && id.device != ES1000);
    if (pci_class == GP_CLASS_BRIDGE)
        *kind = GP_COMPONENT_BRIDGE;
    else if (base == NETWORK || is_infiniband(pci_class))
        *kind = GP_COMPONENT_CARD;
    else if (pci_class == GP_CLASS_3D || (makes_gpus && (base == DISPLAY || base == ACCELERATOR)))
        *kind = GP_COMPONENT_GPU;
    else
        return false;
    return true;
}

/* The domain, bus and device as one number; 0 if it is no address. */
static uint64_t device_number(const char *address)
{
    uint64_t number = 0;
    size_t fields = 0;
    for (char *end;; address = end + 1) {
        number = number << 8 | strtoul(address, &end, 16);
        if (end == address || ++fields > 3)
            return 0;
        if (*end != ':')
            return fields > 1 && (!*end || *end == '.') ? number + 1 : 0;
    }
}

bool gp_is_same_device(const char *a, const char *b)
{
    /* Most differ in the last digit of the bus, which is quicker to see. */
    const char *colon_a = strrchr(a, ':'), *colon_b = strrchr(b, ':');
    if (!colon_a || !colon_b || colon_a == a || colon_b == b ||
        tolower((unsigned char)colon_a[-1]) != tolower((unsigned char)colon_b[-1]))
        return false;
    const uint64_t number = device_number(a);
    return number && number == device_number(b);
}

/* A PCIe link has one card, though its virtual functions take further device numbers. */
static bool is_function_of(const gp_hosts *hosts, const gp_component *known, const char *address,
                           gp_pci_id id)
{
    return gp_is_same_device(known->name, address) ||
           (known->kind == GP_COMPONENT_CARD && known->pci.id.vendor == id.vendor &&
            hosts->components[known->parent].kind == GP_COMPONENT_BRIDGE);
}

gp_status gp_hosts_enter_function(gp_hosts *hosts, const gp_catalogue *catalogue,
                                  const char *address, unsigned pci_class, gp_pci_id id,
                                  uint32_t *at, gp_error *error)
{
    gp_component_kind kind;
    if (!gp_function_kind(pci_class, id, &kind))
        return GP_OK;
    for (uint32_t i = *at + 1; kind != GP_COMPONENT_BRIDGE && i < hosts->count; i++) {
        const gp_component *known = &hosts->components[i];
        if (known->parent == *at && known->kind == kind &&
            is_function_of(hosts, known, address, id)) {
            *at = i;
            return GP_OK;
        }
    }
    GP_TRY(gp_hosts_enter(hosts, kind, address, at, error));
    gp_pci_device *device = &hosts->components[*at].pci;
    device->id = id;
    if (kind == GP_COMPONENT_GPU)
        gp_gpu_identify(device, catalogue, "");
    if (kind == GP_COMPONENT_CARD) {
        gp_card_identify(device, catalogue, id);
        device->may_lack_rdma =
            !*device->hca && id.vendor != GP_PCI_MELLANOX && !is_infiniband(pci_class);
    }
    return GP_OK;
}

void gp_set_link_speed(gp_pci_device *device, const gp_catalogue *catalogue, double gb_per_s)
{
    const double tolerance = 0.07; /* hwloc's releases count gen6's coding in different ways */
    const gp_part *part;
    gp_slot best = {GP_NEWEST_PCIE, GP_MOST_LANES};
    if (catalogue && *device->hca &&
        gp_catalogue_find(catalogue, GP_PART_HCA, device->hca, &part, NULL) == GP_OK)
        best = gp_slot_decode(gp_part_number(catalogue, part, GP_SET_HCA_PCIE));
    for (int lanes = best.lanes; lanes > 0; lanes /= 2)
        for (gp_slot slot = {1, lanes}; slot.generation <= best.generation; slot.generation++)
            if (fabs(gb_per_s * 8e9 / gp_slot_data_bps(slot) - 1) < tolerance) {
                device->trained = slot;
                return;
            }
}
