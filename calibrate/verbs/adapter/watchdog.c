#include "calibrate/verbs/adapter/watchdog.h"

#include <math.h>
#include <poll.h>
#include <time.h>

#include "calibrate/verbs/runs/timing.h"

enum { PASSES_PER_CHECK = 1024 };

static const double CHECK_EVERY_S = 0.01;

/* A software adapter needs the core that polls it. A sleep is this share of the wait so far, which
 * bounds the error that it adds. */
static const double SLEEP_SHARE = 0.02, SHORTEST_SLEEP_S = 50e-6, LONGEST_SLEEP_S = 1e-3;

void gp_watchdog_start(gp_watchdog *watchdog)
{
    watchdog->countdown = 1;
    watchdog->moved_s = watchdog->checked_s = gp_now_s();
}

/* A serving end has no pace of its own, so only the process that hears the client can time out. */
static bool has_timed_out(const gp_watchdog *watchdog, double now_s)
{
    const gp_channel *channel = watchdog->channel;
    if (watchdog->is_serving && !watchdog->tends_channel)
        return false;
    const double last_s = fmax(watchdog->moved_s, watchdog->is_serving ? channel->received_s : 0);
    return now_s - last_s > channel->timeouts.timeout_s;
}

/* The queue is armed again before the caller polls it, so no completion slips between. */
static gp_status sleep_until_event(const gp_watchdog *watchdog, gp_error *error)
{
    struct ibv_comp_channel *events = watchdog->endpoint->events;
    bool is_ready;
    GP_TRY(gp_wait_for(events->fd, POLLIN, CHECK_EVERY_S, &watchdog->channel->timeouts, &is_ready,
                       error));
    struct ibv_cq *queue;
    void *context;
    if (!is_ready || ibv_get_cq_event(events, &queue, &context) != 0)
        return GP_OK;
    ibv_ack_cq_events(queue, 1);
    return ibv_req_notify_cq(queue, 0) ? GP_FAIL(error, "cannot ask for completion events") : GP_OK;
}

gp_status gp_watchdog_check(gp_watchdog *watchdog, bool is_idle, gp_error *error)
{
    const gp_endpoint *endpoint = watchdog->endpoint;
    const bool is_software = endpoint->adapter->node.is_software;
    watchdog->countdown = endpoint->events || is_software ? 1 : PASSES_PER_CHECK;
    if (atomic_load_explicit(watchdog->is_over, memory_order_relaxed))
        return GP_FAIL(error, "another process has stopped");
    const double now_s = gp_now_s();
    if (watchdog->has_moved)
        watchdog->moved_s = now_s;
    watchdog->has_moved = false;

    if (now_s - watchdog->checked_s >= CHECK_EVERY_S) {
        gp_channel *channel = watchdog->channel;
        watchdog->checked_s = now_s;
        if (watchdog->tends_channel)
            GP_TRY(gp_channel_keep_alive(channel, error));
        if (is_idle && has_timed_out(watchdog, now_s))
            return GP_FAIL(error,
                           "nothing has come from %s for %s: it has stopped, or RDMA packets "
                           "do not reach it. If the path is only slow, raise --timeout",
                           channel->peer.text, gp_time_text(channel->timeouts.timeout_s).text);
    }
    if (is_idle && endpoint->events)
        return sleep_until_event(watchdog, error);
    const double sleep_s = fmin(SLEEP_SHARE * (now_s - watchdog->moved_s), LONGEST_SLEEP_S);
    if (is_idle && is_software && sleep_s >= SHORTEST_SLEEP_S)
        nanosleep(&(struct timespec){.tv_nsec = (long)(1e9 * sleep_s)}, NULL);
    return GP_OK;
}

gp_status gp_fail_completion(enum ibv_wc_status status, gp_error *error)
{
    return GP_FAIL(error, "a work request failed: %s%s", ibv_wc_status_str(status),
                   status == IBV_WC_RETRY_EXC_ERR
                       ? ". RDMA packets do not get through, or not in time: check --device, "
                         "--gid-index, the MTU of every hop, and that --pkey-index names the same "
                         "partition at both ends, with at least one a full member; or raise "
                         "--ack-timeout"
                       : "");
}
