/* What each kind of event will read, so that the engine can fetch it ahead; see gp_timer_kind.
 * Whatever is left out here costs time, and changes no result. */
#ifndef GP_SIM_RUN_PREFETCH_H
#define GP_SIM_RUN_PREFETCH_H

#include "sim/node/node.h"

extern const gp_port_timers GP_SWITCH_PORT_TIMERS, GP_ADAPTER_PORT_TIMERS;

/* Does the same for the timers of a node, once its queue pairs are open. */
void gp_prefetch_for_node(gp_node *node);

#endif
