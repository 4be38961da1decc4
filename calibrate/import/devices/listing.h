/* A device as one tool lists it, and the words that the tools use for its facts. */
#ifndef GP_CALIBRATE_IMPORT_DEVICES_LISTING_H
#define GP_CALIBRATE_IMPORT_DEVICES_LISTING_H

#include <string.h>

#include "calibrate/hardware/ability.h"
#include "calibrate/hardware/pci.h"
#include "calibrate/hardware/port.h"
#include "calibrate/import/text/scan.h"

typedef enum gp_listing_kind {
    GP_RDMA_DEVICE,
    GP_NETWORK_CARD, /* not known to do RDMA */
    GP_BRIDGE,
    GP_GPU,
} gp_listing_kind;

/* What a listing remembers the line of. */
typedef enum gp_listed_fact {
    GP_LISTED_DEVICE, /* its first line, which stands for any fact that has none */
    GP_LISTED_STATE,
    GP_LISTED_LINK,
    GP_LISTED_MTU,
    GP_LISTED_READS,
    GP_LISTED_SLOT,
    GP_LISTED_PAYLOAD,
    GP_LISTED_ORDERING,
    GP_LISTED_ACS,
    GP_LISTED_NUMA_NODE,
    GP_LISTED_COMMAND, /* the file's first if none was typed; none if it may have run elsewhere */
    GP_LISTED_FACTS,
} gp_listed_fact;

/* A line of a file, whose name lasts as long as the import; zeros for none. */
typedef struct gp_place {
    const char *file;
    size_t line;
} gp_place;

/* The components that a tool tells of, with what it takes to place them in a host's tree. */
typedef struct gp_listing {
    const char *tool;
    gp_listing_kind kind;
    gp_word name; /* "mlx5_0", or a PCI address */
    gp_word guid;
    gp_word serial; /* a system image GUID or a PCIe serial number, which a card's devices share */
    gp_word address, netdev; /* of an RDMA device, and its network interface */
    gp_pci_device pci;
    gp_word firmware;
    gp_host_port port;
    gp_port_offers offers;
    bool has_numa_node;
    uint32_t numa_node;
    double first_bus, last_bus; /* behind a bridge */
    bool is_root_port, is_switch_port;
    bool is_bond_of_kernel, is_interface; /* neither need do RDMA */

    gp_word host;
    size_t file;
    gp_place places[GP_LISTED_FACTS];
    int end;
    bool is_of_whole_list; /* the command line shows that it asked for every device */
    bool is_chosen;
    bool is_repeated;   /* another chosen listing is of the same port, and differs */
    bool is_replaced;   /* by a later one, before any run */
    bool is_wanted;     /* it was chosen until its state counted */
    uint32_t component; /* its port, among the hosts of its end; 0 until placed */
} gp_listing;

/* Stores a number only if the setting can take it, and says whether it could. */
bool gp_listing_store(uint32_t *field, gp_setting setting, double number);

/* From "Active", "PORT_DOWN", "4: ACTIVE" and the like. */
void gp_listing_set_state(gp_listing *listing, const char *text);

/* Sets the link from the advertised rate, the link layer, and whichever of the lanes (or 0), the
 * generation's name (or "") and a bond's whole speed (or 0) the tool gives; but only if just one
 * link fits them. */
void gp_listing_set_link(gp_listing *listing, double lanes, const char *generation,
                         double whole_gbps);

/* Names the adapter from its PCI identity, or from a description such as "MT4119" or "MT27800
 * Family [ConnectX-5]". One that the catalogue lacks stays unnamed. */
void gp_listing_identify(gp_listing *listing, const gp_catalogue *catalogue, double vendor,
                         double device);
void gp_listing_recognise(gp_listing *listing, const gp_catalogue *catalogue, const char *text);

/* The part of a listed adapter, or NULL. The catalogue may be NULL. */
const gp_part *gp_listing_part(const gp_catalogue *catalogue, const gp_listing *listing);

/* For lspci's description of a function, with no class before it: fills in the device, and returns
 * the class of an RDMA adapter or a GPU, or else 0. */
unsigned gp_guess_class(const gp_catalogue *catalogue, const char *description,
                        gp_pci_device *device);

/* Whether two tools call a device of one host the same, or give it the same PCI device. */
bool gp_listings_are_one_device(const gp_listing *a, const gp_listing *b);

/* Whether two of one tool's listings are of one device. A GUID tells that from a like device of
 * another node, and so do a host's name and a second command. */
bool gp_listings_repeat(const gp_listing *a, const gp_listing *b);

/* Its PCI address, or else its name, which may be one. */
static inline const char *gp_listing_address(const gp_listing *listing)
{
    return *listing->address.text ? listing->address.text : listing->name.text;
}

gp_link_layer gp_link_layer_named(const char *text);

/* Soft-RoCE and Soft-iWARP, by their usual names. */
bool gp_is_software_device(const char *name);

static inline bool gp_listing_is_card(const gp_listing *listing)
{
    return listing->kind == GP_RDMA_DEVICE || listing->kind == GP_NETWORK_CARD;
}

static inline gp_text gp_listing_name(const gp_listing *listing, bool with_host)
{
    return gp_device_name(with_host ? listing->host.text : "", listing->name.text,
                          listing->port.number);
}

/* It lasts as long as the listing stays where it is. */
static inline gp_source gp_listing_source(const gp_listing *listing, gp_listed_fact fact)
{
    const gp_place place = listing->places[listing->places[fact].file ? fact : GP_LISTED_DEVICE];
    return (gp_source){listing->host.text, listing->name.text, place.file, place.line,
                       listing->is_repeated};
}

static inline bool gp_listings_share_host(const gp_listing *a, const gp_listing *b)
{
    return a->end == b->end && strcmp(a->host.text, b->host.text) == 0;
}

#endif
