/* Tells a credit deadlock from mere starvation: only a ring of waiting links never frees itself. */
#ifndef GP_SIM_RUN_DEADLOCK_H
#define GP_SIM_RUN_DEADLOCK_H

#include "sim/run/network.h"

/* Fails if a ring of links waited on one another all through the last batch. */
gp_status gp_check_deadlock(gp_network *network, gp_error *error);

#endif
