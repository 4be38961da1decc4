/* Keeps a polling loop from hanging, at almost no cost to it: now and then it looks at the clock,
 * the stop flag and the side channel. */
#ifndef GP_CALIBRATE_VERBS_ADAPTER_WATCHDOG_H
#define GP_CALIBRATE_VERBS_ADAPTER_WATCHDOG_H

#include "calibrate/verbs/adapter/endpoint.h"
#include "calibrate/verbs/side_channel/channel.h"

typedef struct gp_watchdog {
    const gp_endpoint *endpoint;
    gp_channel *channel;
    bool is_serving; /* the peer sets the pace, so a word from it is as good as progress */
    bool has_moved;
    uint32_t countdown;
    double moved_s, checked_s;
} gp_watchdog;

gp_watchdog gp_watchdog_start(const gp_endpoint *endpoint, gp_channel *channel, bool is_serving);

gp_status gp_watchdog_check(gp_watchdog *watchdog, bool is_idle, gp_error *error);

/* Call once in each pass of a loop. With events, an idle pass sleeps until the next. */
static inline gp_status gp_watchdog_tick(gp_watchdog *watchdog, bool has_moved, gp_error *error)
{
    watchdog->has_moved |= has_moved;
    return --watchdog->countdown ? GP_OK : gp_watchdog_check(watchdog, !has_moved, error);
}

/* Explains a failed completion, by the peer's death if that was it. */
gp_status gp_watchdog_fail(const gp_watchdog *watchdog, enum ibv_wc_status status, gp_error *error);

#endif
