/* Turning what libibverbs, sysfs and libpci report into settings. */
#ifndef GP_VERBS_INVENTORY_H
#define GP_VERBS_INVENTORY_H

#include "calibrate/verbs/adapter/adapter.h"

/* Fills the rest of the node of an adapter whose port and GID are chosen. */
void gp_inventory_take(gp_adapter *adapter, const gp_catalogue *catalogue, gp_warnings *warnings);

/* The port's link, whose width is 0 if it is not known. On RoCE, `ethernet` tells of any bond. */
gp_link gp_inventory_link(const char *device, uint32_t number, const struct ibv_port_attr *port,
                          gp_ethernet_port *ethernet);

#endif
