/* The timed loops. Work requests are built once; a pass only stores two addresses and posts. */
#ifndef GP_VERBS_TRAFFIC_H
#define GP_VERBS_TRAFFIC_H

#include "calibrate/verbs/adapter/watchdog.h"

typedef struct gp_verbs_traffic {
    gp_endpoint *endpoint;
    struct ibv_send_wr *requests; /* one post list */
    struct ibv_sge *pieces;
    uint32_t step_bytes, cycle_bytes;
    uint8_t turn; /* of a ping-pong of writes: the last byte of the latest message */
} gp_verbs_traffic;

/* Builds the requests for a connected endpoint, and fills its receive queues. Close the traffic
 * even after a failure. */
gp_status gp_verbs_traffic_open(gp_verbs_traffic *traffic, gp_endpoint *endpoint, gp_error *error);
void gp_verbs_traffic_close(gp_verbs_traffic *traffic);

typedef struct gp_span {
    double start_s, end_s;
} gp_span;

/* Keeps the send queues of one process's shares full. The span runs from the first post to the last
 * completion. */
gp_status gp_verbs_traffic_stream(const gp_verbs_traffic *shares, size_t count, uint64_t iterations,
                                  gp_watchdog *watchdog, gp_span *span, gp_error *error);

/* Sends one message at a time, and stores the time of each round trip. */
gp_status gp_verbs_traffic_ping(gp_verbs_traffic *traffic, uint64_t iterations,
                                gp_watchdog *watchdog, double *round_trips_s, gp_error *error);

/* The listener's part in a one-way run: answers pings or takes sends, until the client speaks. */
gp_status gp_verbs_traffic_serve(gp_verbs_traffic *shares, size_t count, gp_watchdog *watchdog,
                                 gp_error *error);

#endif
