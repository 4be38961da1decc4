#include "calibrate/verbs/adapter/batch.h"

#include <gsl/gsl_statistics_double.h>
#include <stdlib.h>

#include "calibrate/verbs/adapter/session.h"
#include "calibrate/verbs/side_channel/sockets.h"

gp_status gp_batch_of_pings(void *context, uint64_t iterations, gp_batch *batch, gp_error *error)
{
    gp_session *session = context;
    double *round_trips_s = malloc(iterations * sizeof *round_trips_s);
    if (!round_trips_s)
        return GP_NO_MEMORY(error);
    const double start_s = gp_now_s();
    const gp_status status =
        gp_verbs_traffic_ping(&session->traffic, iterations, round_trips_s, error);
    batch->elapsed_s = gp_now_s() - start_s;
    if (status == GP_OK)
        batch->value = gsl_stats_median(round_trips_s, 1, iterations) /
                       (gp_verbs_job_is_ping_pong(&session->endpoint.job) ? 2 : 1);
    free(round_trips_s);
    GP_TRY(status);
    return gp_channel_keep_alive(&session->channel, error);
}

/* Returns at about the moment when the listener hears of the batch, so that both start at once. */
static gp_status start_together(gp_channel *channel, uint64_t iterations, gp_error *error)
{
    const gp_message start = {.kind = GP_MESSAGE_BATCH, .iterations = iterations};
    const double arrival_s = gp_now_s() + gp_channel_round_trip_s(channel) / 2;
    GP_TRY(gp_channel_send(channel, &start, error));
    while (gp_now_s() < arrival_s)
        sched_yield();
    return GP_OK;
}

gp_status gp_batch_of_stream(void *context, uint64_t iterations, gp_batch *batch, gp_error *error)
{
    gp_session *session = context;
    const gp_verbs_job *job = &session->endpoint.job;
    const double bits = 8.0 * job->size_bytes * job->qps * (double)iterations;
    if (job->bidirectional)
        GP_TRY(start_together(&session->channel, iterations, error));
    GP_TRY(gp_verbs_traffic_stream(&session->traffic, iterations, &batch->elapsed_s, error));
    batch->value = bits / batch->elapsed_s;
    if (job->bidirectional) {
        gp_message reply;
        GP_TRY(gp_channel_expect(&session->channel, GP_MESSAGE_ELAPSED, &reply, error));
        batch->value += bits / (1e-9 * (double)reply.elapsed_ns);
    }
    return gp_channel_keep_alive(&session->channel, error);
}
