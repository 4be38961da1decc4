/* The devices that inventories list, and the choice among them. */
#ifndef GP_CALIBRATE_IMPORT_DEVICES_INVENTORY_H
#define GP_CALIBRATE_IMPORT_DEVICES_INVENTORY_H

#include "calibrate/hardware/pci.h"
#include "calibrate/import/devices/listed_port.h"
#include "calibrate/import/result/result.h"
#include "calibrate/import/text/scan.h"
#include "model/catalogue/catalogue.h"
#include "model/hardware/link.h"
#include "model/hardware/pcie.h"

/* The settings that an inventory can give, besides the adapter's name. */
typedef enum gp_fact {
    GP_FACT_LINK,
    GP_FACT_MTU,
    GP_FACT_FEC,
    GP_FACT_PCIE,
    GP_FACT_MPS,
    GP_FACT_MRRS,
    GP_FACT_NUMA_NODE,
    GP_FACT_HCA_MTU,
    GP_FACT_HCA_READS,
    GP_FACT_HCA_VLS,
    GP_FACTS,
} gp_fact;

typedef enum gp_listing_kind {
    GP_RDMA_DEVICE,
    GP_NETWORK_CARD, /* not known to do RDMA */
    GP_BRIDGE,
} gp_listing_kind;

typedef struct gp_listing {
    gp_device device;
    gp_listing_kind kind;
    bool has[GP_FACTS];
    double facts[GP_FACTS]; /* as the settings hold them */
    gp_word guid;
    bool awaits_manager; /* trained, but not yet active */
    gp_slot capable;
    bool is_downgraded;
    double whole_gbps;          /* an Ethernet port's effective speed, over all members of a bond */
    gp_pci_id id;               /* of a bridge, as far as the text tells */
    double first_bus, last_bus; /* behind a bridge */

    gp_word host;
    size_t file;
    int end;
    bool is_chosen;
} gp_listing;

enum { GP_MAX_INVENTORY_TOOLS = 8 };

typedef struct gp_inventory {
    gp_listing *listings;
    size_t count, capacity;
    const char *tools[GP_MAX_INVENTORY_TOOLS + 1]; /* the listings', each once; ends with NULL */
    gp_word client; /* the host that ran a benchmark's client, if a prompt says */
} gp_inventory;

/* The inventory must not be empty. */
#define GP_EACH_LISTING(listing, inventory)                                                        \
    for (gp_listing * (listing) = (inventory)->listings;                                           \
         (listing) != (inventory)->listings + (inventory)->count; (listing)++)

gp_setting gp_fact_setting(gp_fact fact);

/* A number that the setting cannot take is left out. */
void gp_listing_set(gp_listing *listing, gp_fact fact, double number);

/* From "Active", "PORT_DOWN", "4: ACTIVE" and the like. */
void gp_listing_set_state(gp_listing *listing, const char *text);

/* Sets the link from the advertised rate, the link layer, and whichever of the lanes (or 0) and the
 * generation's name (or "") the tool gives; but only if just one link fits them. */
void gp_listing_set_link(gp_listing *listing, double lanes, const char *generation);

/* The InfiniBand links that fit, as "4xQDR or 4xFDR10". Returns how many, and the first in `link`.
 */
size_t gp_links_advertised_as(double gbps, double lanes, const char *generation, gp_link *link,
                              gp_text *names);

/* Names the adapter from its PCI identity, or from a description such as "MT4119" or "MT27800
 * Family [ConnectX-5]". One that the catalogue lacks stays unnamed. */
void gp_listing_identify(gp_listing *listing, const gp_catalogue *catalogue, double vendor,
                         double device);
void gp_listing_recognise(gp_listing *listing, const gp_catalogue *catalogue, const char *text);

/* "InfiniBand", "Ethernet" or NULL. */
const char *gp_link_layer_named(const char *text);

/* Soft-RoCE and Soft-iWARP, by their usual names. */
bool gp_is_software_device(const char *name);

/* A listing that repeats an earlier one, or adds to it, is merged into it. */
gp_status gp_inventory_add(gp_inventory *inventory, const gp_listing *listing, gp_error *error);

/* Marks each listing's end, and whether it could be meant by `device`, which may be NULL. */
gp_status gp_inventory_choose(gp_inventory *inventory, const char *device, gp_import *import,
                              gp_error *error);

/* Adds the chosen listings' findings, and narrows a slot to the least link on its way to the root.
 */
void gp_inventory_find_faults(gp_inventory *inventory, gp_import *import);

/* Two lanes are a fault from HDR on only if four were meant, which `given` may say. */
void gp_import_find_half_widths(gp_import *import, const gp_settings *given);

/* Chooses, and gives `import` the devices, the findings, and the settings on which all that could
 * be meant agree. */
gp_status gp_inventory_resolve(gp_inventory *inventory, const char *device, gp_import *import,
                               gp_error *error);

/* "mlx5_0:1", "node2:mlx5_0:1" or "3b:00.0", as --device takes it; empty if it has no name. */
gp_text gp_listing_name(const gp_listing *listing, bool with_host);

/* The same as findings call it: without a PCI function's number, and never empty. */
gp_text gp_listing_label(const gp_listing *listing);

#endif
