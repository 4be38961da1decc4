#include "calibrate/verbs/adapter/session.h"

#include "calibrate/verbs/adapter/connect.h"
#include "calibrate/verbs/side_channel/sockets.h"

void gp_session_warn(const gp_session *session, const gp_warnings *warnings)
{
    for (size_t i = 0; i < warnings->count; i++)
        session->options->observer.warn("%s", warnings->text[i]);
}

static gp_status open_adapter(gp_session *session, gp_error *error)
{
    const gp_end_options *options = session->options;
    const struct sockaddr_storage local = gp_channel_address(&session->channel, GP_NEAR);
    gp_warnings warnings = {0};
    GP_TRY(gp_adapter_open(&session->adapter, options->catalogue, &options->port, &local, &warnings,
                           error));
    GP_TRY(gp_pin(session->adapter.node.device, options->cpu, session->end, &session->pinning,
                  &warnings, error));
    session->is_pinned = true;
    session->nodes[session->end] = session->adapter.node;
    gp_session_warn(session, &warnings);
    return GP_OK;
}

static gp_status receive_hello(gp_session *session, gp_error *error)
{
    gp_message message;
    GP_TRY(gp_channel_expect(&session->channel, GP_MESSAGE_HELLO, &message, error));
    session->nodes[!session->end] = message.node;
    return GP_OK;
}

gp_status gp_session_open(gp_session *session, gp_error *error)
{
    if (session->end == GP_PEER)
        GP_TRY(receive_hello(session, error));
    GP_TRY(open_adapter(session, error));
    const gp_message hello = {.kind = GP_MESSAGE_HELLO, .node = session->adapter.node};
    GP_TRY(gp_channel_send(&session->channel, &hello, error));
    if (session->end == GP_NEAR)
        GP_TRY(receive_hello(session, error));
    GP_TRY(gp_verbs_nodes_check(session->nodes, error));

    session->options->observer.note("measuring from %s to %s; this end uses GID %u and core %d",
                                    gp_verbs_node_port_text(&session->nodes[GP_NEAR]).text,
                                    gp_verbs_node_port_text(&session->nodes[GP_PEER]).text,
                                    session->adapter.gid.gid_index, session->pinning.cpu);
    return GP_OK;
}

void gp_session_close(gp_session *session, gp_status status, gp_error *reason)
{
    /* It shows only as a time-out or a failed completion, at whichever wait it strikes. */
    if (status != GP_OK && session->adapter.context && !gp_adapter_is_up(&session->adapter))
        gp_error_locate(reason, "the port %s:%u went down", session->adapter.node.device,
                        session->adapter.node.port);
    /* First, so that our failure message does not queue behind its traffic. */
    gp_session_end_run(session);
    gp_channel_close(&session->channel, status, reason);
    gp_adapter_close(&session->adapter);
    if (session->is_pinned)
        gp_unpin(&session->pinning);
}

gp_status gp_session_start_run(gp_session *session, const gp_verbs_job *job, gp_error *error)
{
    gp_channel *channel = &session->channel;
    gp_message message = {.kind = GP_MESSAGE_JOB, .job = *job};
    if (session->end == GP_NEAR)
        GP_TRY(gp_channel_send(channel, &message, error));
    GP_TRY(gp_endpoint_open(&session->endpoint, &session->adapter, job, session->end, error));
    GP_TRY(gp_connect(&session->endpoint, &session->nodes[!session->end], channel, error));
    GP_TRY(gp_verbs_traffic_open(&session->traffic, &session->endpoint, channel, error));
    return session->end == GP_NEAR ? gp_channel_expect(channel, GP_MESSAGE_READY, &message, error)
                                   : gp_channel_send_empty(channel, GP_MESSAGE_READY, error);
}

void gp_session_end_run(gp_session *session)
{
    gp_verbs_traffic_close(&session->traffic);
    gp_endpoint_close(&session->endpoint);
}
