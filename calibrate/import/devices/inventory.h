/* The devices that inventories list, the choice among them, and the hosts that they make up. */
#ifndef GP_CALIBRATE_IMPORT_DEVICES_INVENTORY_H
#define GP_CALIBRATE_IMPORT_DEVICES_INVENTORY_H

#include "calibrate/import/devices/notes.h"
#include "model/evidence/measurements.h"

enum { GP_MAX_DEVICES = 4096, GP_MAX_INVENTORY_TOOLS = 16 };
enum { GP_MAX_FLEET_DEVICES = 1000000 };

/* Zero it to start. */
typedef struct gp_inventory {
    bool is_of_fleet; /* it only gathers listings, which are then taken host by host */
    gp_listing *listings;
    size_t count, capacity;
    const char *tools[GP_MAX_INVENTORY_TOOLS + 1]; /* the listings', each once; ends with NULL */
    gp_word client; /* the host that ran a benchmark's client, if a prompt says */
    gp_notes notes;
    const gp_catalogue *catalogue; /* or NULL */
    gp_hosts ends[GP_ENDS];        /* the chosen listings, and the bridges above them */
} gp_inventory;

#define GP_EACH_LISTING(listing, inventory)                                                        \
    for (gp_listing * (listing) = (inventory)->listings;                                           \
         (listing) && (listing) != (inventory)->listings + (inventory)->count; (listing)++)

/* A listing that repeats an earlier one, or adds to it, is merged into it. */
gp_status gp_inventory_add(gp_inventory *inventory, const gp_listing *listing, gp_error *error);
void gp_inventory_free(gp_inventory *inventory);

/* The rest are steps, in their order, for an inventory that is not empty. The first marks each
 * listing's end, and whether it could be meant by `device`, which may be NULL, and by the runs. */
gp_status gp_inventory_choose(gp_inventory *inventory, const char *device,
                              const gp_measurements *runs, gp_warnings *warnings, gp_error *error);

/* Counts the PCIe links of the adapters that show as two devices. The next step does this first. */
void gp_inventory_count_links(gp_inventory *inventory);

/* Fills `ends`, and finds the faults that they show. */
gp_status gp_inventory_build_hosts(gp_inventory *inventory, gp_findings *findings,
                                   gp_warnings *warnings, gp_error *error);

/* These find what the listings of each host show together, once they are placed. The `stated` link
 * has a width of 0 unless the user gave one. */
void gp_inventory_check_ports(const gp_inventory *inventory, gp_link stated,
                              const gp_measurements *runs, gp_findings *findings,
                              gp_warnings *warnings);
void gp_inventory_check_slots(const gp_inventory *inventory, gp_link stated, gp_findings *findings);

/* What a placed listing says by itself. */
gp_settings gp_listing_settings(const gp_inventory *inventory, const gp_listing *listing);

/* The line that shows the narrowest link above a placed listing. */
gp_source gp_inventory_slot_source(const gp_inventory *inventory, const gp_listing *listing);

/* Adds a listed card or GPU to `hosts`, under its bridges, or joins it to its other functions. */
gp_status gp_inventory_enter_device(const gp_inventory *inventory, const gp_listing *listing,
                                    gp_hosts *hosts, uint32_t *at, gp_error *error);

/* The settings on which all that could be meant agree, over those of each end's `servers`. Where
 * several links have the advertised rate, `likely` gets the usual one. */
gp_settings gp_inventory_settings(const gp_inventory *inventory, const gp_settings servers[GP_ENDS],
                                  gp_settings ends[GP_ENDS], gp_settings *likely,
                                  gp_warnings *warnings);

/* Adds the far end's settings, but for repeats of the near end's. */
void gp_inventory_join_ends(gp_settings *settings, const gp_settings *peer, gp_warnings *warnings);

/* Whether the choice has left a listing among one tool's of one end. */
static inline bool gp_listing_is_meant(const gp_listing *listing, const char *tool, int end)
{
    return listing->is_chosen && listing->end == end && listing->tool == tool;
}

#endif
