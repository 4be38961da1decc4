/* Describing the local node. */
#ifndef GP_VERBS_PROBE_H
#define GP_VERBS_PROBE_H

#include <stdio.h>

#include "calibrate/verbs/host/ports.h"
#include "model/catalogue/catalogue.h"

/* What could not be read is left unset, with a warning that says why. */
gp_status gp_probe(const gp_catalogue *catalogue, const gp_port_choice *choice, gp_verbs_node *node,
                   gp_warnings *warnings, gp_error *error);

/* Writes the evidence of all the chosen ports, whether or not they are up, as text for `import`. */
gp_status gp_probe_bundle(const gp_catalogue *catalogue, const gp_port_choice *choice, FILE *stream,
                          gp_warnings *warnings, gp_error *error);

#endif
