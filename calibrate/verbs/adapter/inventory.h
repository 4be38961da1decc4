/* Turning what libibverbs, sysfs and libpci report into settings. */
#ifndef GP_VERBS_INVENTORY_H
#define GP_VERBS_INVENTORY_H

#include "calibrate/verbs/adapter/adapter.h"

/* Fills the rest of the node of an adapter whose port and GID are chosen. */
void gp_inventory_take(gp_adapter *adapter, const gp_catalogue *catalogue, gp_warnings *warnings);

#endif
