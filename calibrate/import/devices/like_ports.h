/* What other ports of the same model say about a port. */
#ifndef GP_CALIBRATE_IMPORT_DEVICES_LIKE_PORTS_H
#define GP_CALIBRATE_IMPORT_DEVICES_LIKE_PORTS_H

#include "calibrate/import/devices/inventory.h"

/* A faster port that this one should equal, or NULL: itself at another time, its namesake on a
 * host that has more fast ports, or its host's other rails. `words` says which. */
const gp_host_port *gp_faster_like_port(const gp_inventory *inventory, const gp_listing *own,
                                        const char **words);

/* If the port is down and its host is one rail short, how many are up; otherwise 0. `candidates`
 * counts the ports that could be the missing one. */
size_t gp_rails_beside_down_port(const gp_inventory *inventory, const gp_listing *own,
                                 size_t *candidates);

#endif
