/* Which cable, optic or range extender a length needs, from the catalogue's list of what is sold.
 */
#ifndef GP_MODEL_CATALOGUE_CABLE_TYPES_H
#define GP_MODEL_CATALOGUE_CABLE_TYPES_H

#include "model/catalogue/catalogue.h"

typedef struct gp_cable_need {
    const gp_part *type;     /* the shortest-reaching type that will do; NULL if none is sold */
    const gp_part *farthest; /* NULL if the catalogue lists no cable for the link at all */
} gp_cable_need;

/* In the order of the `medium` setting's choices. */
typedef enum gp_medium { GP_COPPER, GP_FIBRE, GP_ANY_MEDIUM } gp_medium;

/* A cable that does not run `between_switches` ends at an adapter, which takes fewer types. */
gp_cable_need gp_cable_needed(const gp_catalogue *catalogue, gp_link link, double length_m,
                              bool between_switches, gp_medium medium);

/* Of a cable type, or of a range extender; 0 if the catalogue gives none. */
double gp_part_reach_m(const gp_catalogue *catalogue, const gp_part *part);

/* The first range extender that is sold for this link and length, or NULL. */
const gp_part *gp_extender_sold(const gp_catalogue *catalogue, gp_link link, double length_m);

/* Refuses a length far beyond any copper cable's, if the system's cables are said to be copper. */
gp_status gp_check_copper(const gp_catalogue *catalogue, const gp_settings *settings,
                          double length_m, gp_error *error);

#endif
