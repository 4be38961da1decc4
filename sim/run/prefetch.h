/* What each kind of event will read, so that the engine can fetch it ahead; see gp_timer_kind.
 * Whatever is left out here costs time, and changes no result. */
#ifndef GP_SIM_RUN_PREFETCH_H
#define GP_SIM_RUN_PREFETCH_H

#include "sim/net/port.h"

/* A switch port's timers. */
extern const gp_timer_kind GP_SENT_TIMER, GP_WAKE_TIMER, GP_ARRIVAL_TIMER;

/* Tells the timers of an adapter's port, and of its node, what they will read instead. */
void gp_foresee_adapter(gp_port *port);

#endif
