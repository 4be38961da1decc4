/* The far end: it does what one client asks, within the limits of job.h. */
#include <math.h>

#include "calibrate/verbs/adapter/session.h"
#include "calibrate/verbs/runs/timing.h"
#include "calibrate/verbs/side_channel/sockets.h"

static gp_status serve_batch(gp_session *session, uint64_t iterations, gp_error *error)
{
    const gp_verbs_job *job = &session->processes.job;
    if (!job->bidirectional || iterations % job->post_list)
        return gp_channel_out_of_turn(&session->channel, error);
    double elapsed_s;
    GP_TRY(gp_processes_stream(&session->processes, iterations, &elapsed_s, error));
    const gp_message reply = {.kind = GP_MESSAGE_ELAPSED,
                              .elapsed_ns = (uint64_t)fmax(1, 1e9 * elapsed_s)};
    return gp_channel_send(&session->channel, &reply, error);
}

static gp_status serve_run(gp_session *session, const gp_verbs_job *job, gp_error *error)
{
    if (gp_verbs_job_check_nodes(job, session->nodes, error) != GP_OK)
        return GP_FAILED;
    GP_TRY(gp_session_start_run(session, job, error));
    if (!job->bidirectional)
        GP_TRY(gp_processes_serve(&session->processes, error));
    for (;;) {
        gp_message message;
        GP_TRY(gp_channel_receive(&session->channel, &message, error));
        if (message.kind == GP_MESSAGE_END)
            break;
        if (message.kind != GP_MESSAGE_BATCH)
            return gp_channel_out_of_turn(&session->channel, error);
        GP_TRY(serve_batch(session, message.iterations, error));
    }
    const gp_message reply = {GP_MESSAGE_COUNTERS, .counters = gp_session_counters(session)};
    GP_TRY(gp_channel_send(&session->channel, &reply, error));
    gp_processes_close(&session->processes);
    return GP_OK;
}

static gp_status serve(gp_session *session, size_t *runs, gp_error *error)
{
    GP_TRY(gp_session_open(session, error));
    for (;; ++*runs) {
        gp_message message;
        GP_TRY(gp_channel_receive(&session->channel, &message, error));
        if (message.kind == GP_MESSAGE_BYE)
            return GP_OK;
        if (message.kind != GP_MESSAGE_JOB)
            return gp_channel_out_of_turn(&session->channel, error);
        GP_TRY(serve_run(session, &message.job, error));
    }
}

static gp_status accept_client(const gp_listener_options *options, gp_channel *channel,
                               gp_error *error)
{
    const gp_observer *observer = &options->end.observer;
    gp_tcp_listener listener;
    GP_TRY(gp_tcp_listener_open(&listener, options->address, options->end.tcp_port,
                                options->allowed, error));
    observer->note("listening on TCP port %u of %s, for %s", listener.port,
                   options->address ? options->address : "every address",
                   options->allowed ? options->allowed : "one client from any host");
    const double deadline_s = gp_now_s() + options->wait_s;
    gp_status status;
    for (;;) {
        gp_text refusal;
        status = gp_tcp_listener_accept(&listener, deadline_s, options->end.timeouts, channel,
                                        &refusal, error);
        if (status != GP_OK || channel->socket >= 0)
            break;
        observer->warn("%s", refusal.text);
    }
    gp_tcp_listener_close(&listener);
    return status;
}

gp_status gp_listen(const gp_listener_options *options, size_t *runs, gp_error *error)
{
    *runs = 0;
    GP_TRY(gp_adapters_check(&options->end.port, error));
    gp_session session = {.options = &options->end, .end = GP_PEER};
    GP_TRY(accept_client(options, &session.channel, error));
    const gp_status status = serve(&session, runs, error);
    gp_session_close(&session, status, error);
    return status;
}
