/* A network interface's own counters, which `ethtool -S` prints and sysfs lacks. */
#ifndef GP_CALIBRATE_VERBS_HOST_ETHTOOL_H
#define GP_CALIBRATE_VERBS_HOST_ETHTOOL_H

#include "model/evidence/counters.h"

/* Adds nothing if the driver offers none. It needs no root. */
void gp_ethtool_add_counters(const char *interface, gp_counters *counters);

#endif
