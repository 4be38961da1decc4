/* Keeps a polling loop from hanging, at almost no cost to it: now and then it looks at the clock,
 * the stop flag and the side channel. */
#ifndef GP_CALIBRATE_VERBS_ADAPTER_WATCHDOG_H
#define GP_CALIBRATE_VERBS_ADAPTER_WATCHDOG_H

#include <stdatomic.h>

#include "calibrate/verbs/adapter/endpoint.h"
#include "calibrate/verbs/side_channel/channel.h"

typedef struct gp_watchdog {
    const gp_endpoint *endpoint;
    gp_channel *channel;
    const atomic_bool *is_over; /* another process has ended the batch */
    bool tends_channel;         /* one process does; the others read only its name and time-outs */
    bool is_serving; /* the peer sets the pace, so a word from it is as good as progress */
    bool has_moved;
    uint32_t countdown;
    double moved_s, checked_s;
} gp_watchdog;

/* Set the first five members before this. */
void gp_watchdog_start(gp_watchdog *watchdog);

gp_status gp_watchdog_check(gp_watchdog *watchdog, bool is_idle, gp_error *error);

/* Call once in each pass of a loop. With events, an idle pass sleeps until the next. */
static inline gp_status gp_watchdog_tick(gp_watchdog *watchdog, bool has_moved, gp_error *error)
{
    watchdog->has_moved |= has_moved;
    return --watchdog->countdown ? GP_OK : gp_watchdog_check(watchdog, !has_moved, error);
}

gp_status gp_fail_completion(enum ibv_wc_status status, gp_error *error);

#endif
