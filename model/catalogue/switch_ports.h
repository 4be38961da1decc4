/* How many ports a switch has at a link, which may be slower than its fastest. */
#ifndef GP_MODEL_CATALOGUE_SWITCH_PORTS_H
#define GP_MODEL_CATALOGUE_SWITCH_PORTS_H

#include "model/catalogue/catalogue.h"

/* The switch itself if it has a port count. For one of no stated generation, such as `spectrum`,
 * its oldest generation on sale that gives the link 64 ports, or else its newest; or NULL. */
const gp_part *gp_switch_generation(const gp_catalogue *catalogue, const gp_part *part,
                                    gp_link link);

/* The ports of the switch of resolved settings, at their link; 0 if that is not known. */
uint32_t gp_switch_ports_at(const gp_catalogue *catalogue, const gp_settings *parts);

#endif
