/* Whether a port runs as fast as its card can. */
#ifndef GP_CALIBRATE_HARDWARE_ABILITY_H
#define GP_CALIBRATE_HARDWARE_ABILITY_H

#include "calibrate/hardware/finding.h"
#include "model/catalogue/catalogue.h"

/* The best rates that a tool gives for a port and its cable, as advertised; each may be 0. */
typedef struct gp_port_offers {
    double supported_gbps, enabled_gbps, cable_gbps;
} gp_port_offers;

typedef struct gp_port_context {
    const gp_catalogue *catalogue;
    const gp_part *part; /* or NULL */
    gp_port_offers offers;
    bool may_be_meant;          /* as the other ports suggest */
    const gp_host_port *faster; /* a port that this one should equal, or NULL */
    const char *faster_words;   /* "another listing shows it" */
} gp_port_context;

/* A part's best link on the fabric of `link`; its width is 0 if it has none. */
gp_link gp_part_best_link(const gp_catalogue *catalogue, const gp_part *part, gp_link link);

/* A rate below every model that is sold shows a fault, and so does one below that of a port which
 * it should equal. One below the best model's only suggests it. */
void gp_port_check_ability(const gp_component *port, const char *label,
                           const gp_port_context *context, gp_findings *findings,
                           gp_warnings *warnings);

#endif
