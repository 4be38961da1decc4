/* Every adapter and switch has a fastest link, and a link trains to the least of them. */
#ifndef GP_MODEL_CATALOGUE_TOP_LINK_H
#define GP_MODEL_CATALOGUE_TOP_LINK_H

#include "model/catalogue/catalogue.h"

/* Whether an adapter or a switch can run a link. A switch that names no top rate runs any. */
bool gp_part_can_run(const gp_catalogue *catalogue, const gp_part *part, gp_link link);

/* Gives an unstated link the fastest rate that all the stated parts run, and refuses a link that
 * one of them cannot. */
gp_status gp_resolve_link(const gp_catalogue *catalogue, gp_settings *settings,
                          gp_warnings *warnings, gp_error *error);

#endif
