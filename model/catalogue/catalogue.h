/* The catalogue of parts. A part is a named set of settings, and takes those that it lacks from
 * the part that it is `like`. So one constant can serve every generation that shares its physics.
 */
#ifndef GP_MODEL_CATALOGUE_CATALOGUE_H
#define GP_MODEL_CATALOGUE_CATALOGUE_H

#include "model/settings/settings.h"

enum { GP_CATALOGUE_FORMAT = 1, GP_MAX_PARTS = 1000, GP_PART_TEXT_BYTES = 200 };

typedef enum gp_part_kind {
    GP_PART_HCA,
    GP_PART_HOST,
    GP_PART_SWITCH,
    GP_PART_LINK,
    GP_PART_CABLE, /* holds its reach as `cable` */
    GP_PART_SERVER,
    GP_PART_GPU,
    GP_PART_KINDS,
} gp_part_kind;

typedef struct gp_part {
    gp_part_kind kind;
    char name[GP_NAME_BYTES];
    char description[GP_PART_TEXT_BYTES];
    char typical_for[GP_PART_TEXT_BYTES]; /* "QDR, 40GbE", or "gen3" for a host */
    char pci_ids[GP_PART_TEXT_BYTES];     /* "15b3:1017, 15b3:1019" */
    gp_link sold_from[2]; /* an adapter's slowest model: InfiniBand, then Ethernet; or zeros */
    int parent;           /* index of the part that it is like, or -1 */
    bool is_family;       /* exists only to be inherited from */
    bool is_users;
    bool is_sold; /* an adapter or switch that can be bought new, or a part of the user's */
    bool has_price;
    double price; /* the user's, in any one currency; a part that is like this one has none */
    gp_settings own;
} gp_part;

/* Parts stand in the order of their files: oldest first, the user's last. */
typedef struct gp_catalogue {
    gp_part *parts;
    size_t count, capacity;
} gp_catalogue;

/* The built-in parts, with the constants fitted to published runs or, as the prior, without. */
gp_status gp_catalogue_load(gp_catalogue *catalogue, gp_error *error);
gp_status gp_catalogue_load_prior(gp_catalogue *catalogue, gp_error *error);

/* Adds a user's parts. A section that names a known part amends it. */
gp_status gp_catalogue_extend(gp_catalogue *catalogue, const char *path, gp_error *error);
void gp_catalogue_free(gp_catalogue *catalogue);

/* "hca", "host", "switch", "link", "cable", "server" or "gpu". */
const char *gp_part_kind_name(gp_part_kind kind);

/* A refusal suggests the nearest name. */
gp_status gp_catalogue_find(const gp_catalogue *catalogue, gp_part_kind kind, const char *name,
                            const gp_part **part, gp_error *error);

/* The next part after `after` (NULL to start) that is typical for "QDR", "100GbE" or "gen3".
 * The user's own parts, if any is, hide the built-in ones. */
const gp_part *gp_catalogue_typical(const gp_catalogue *catalogue, gp_part_kind kind,
                                    const char *generation, const gp_part *after);

/* Whether the part says so of itself, hidden or not. */
bool gp_part_is_typical_for(const gp_part *part, const char *generation);

/* The adapter or GPU with this PCI identity, or NULL. */
const gp_part *gp_catalogue_find_pci(const gp_catalogue *catalogue, unsigned vendor,
                                     unsigned device);

/* The part, or the ancestor, whose own value of a near-end setting applies; or NULL. */
const gp_part *gp_part_holder(const gp_catalogue *catalogue, const gp_part *part,
                              gp_setting setting);

/* That value; 0 if there is none. */
double gp_part_number(const gp_catalogue *catalogue, const gp_part *part, gp_setting setting);

/* Gives `settings` each value of the part that it lacks, at one end. */
void gp_part_fill(const gp_catalogue *catalogue, const gp_part *part, int end,
                  gp_settings *settings);

/* All of a part's values, its own and inherited, at the near end. */
gp_settings gp_part_values(const gp_catalogue *catalogue, const gp_part *part);

#endif
