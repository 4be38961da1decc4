#include "calibrate/verbs/adapter/session.h"

#include <unistd.h>

#include "calibrate/verbs/host/sysfs.h"
#include "calibrate/verbs/runs/timing.h"
#include "calibrate/verbs/side_channel/sockets.h"

/* The kernel repeats a reading of hw_counters for 10 ms, and up to a tick more. */
#define COUNTER_LIFE_S 0.02

/* Guessed: an interface loses its routes a moment before its RDMA port is marked as down. */
#define PORT_STATE_LAG_S 0.25

void gp_session_warn(const gp_session *session, const gp_warnings *warnings)
{
    for (size_t i = 0; i < warnings->count; i++)
        session->options->observer.warn("%s", warnings->text[i]);
}

static gp_status bind_to_ports(gp_session *session, bool is_far, gp_warnings *warnings,
                               gp_error *error)
{
    const gp_adapters *adapters = &session->adapters;
    gp_binding *binding = &session->binding;
    const gp_binding_request request = {session->end, session->options->cpu,
                                        session->options->numa_node, is_far};
    GP_TRY(gp_binding_open(binding, &adapters->machine, &request, error));
    for (size_t i = 0; i < adapters->count; i++)
        GP_TRY(gp_binding_add_port(binding, adapters->items[i].node.device, warnings, error));
    GP_TRY(gp_binding_choose_cpus(binding, 1, 1, session->processes.cpus, NULL, error));
    return gp_binding_pin(binding, session->processes.cpus[0], error);
}

static gp_status open_adapters(gp_session *session, gp_usage wanted, gp_error *error)
{
    const struct sockaddr_storage local = gp_channel_address(&session->channel, GP_NEAR);
    gp_port_choice choice = session->options->port;
    choice.wanted = wanted.counts;
    gp_warnings warnings = {0};
    GP_TRY(gp_adapters_open(&session->adapters, session->options->catalogue, &choice, &local,
                            &warnings, error));
    GP_TRY(bind_to_ports(session, wanted.is_far, &warnings, error));
    gp_verbs_node *node = &session->nodes[session->end];
    *node = session->adapters.node;
    gp_port_counts_record(session->adapters.counts, &node->inventory);
    gp_settings_put(&node->inventory, GP_SET_PLACEMENT, session->binding.placement,
                    GP_FROM_INVENTORY);
    gp_session_warn(session, &warnings);
    return GP_OK;
}

static gp_status send_hello(gp_session *session, gp_usage wanted, gp_error *error)
{
    const gp_message message = {GP_MESSAGE_HELLO, .hello = {session->nodes[session->end], wanted}};
    return gp_channel_send(&session->channel, &message, error);
}

static gp_status receive_hello(gp_session *session, gp_usage *wanted, gp_error *error)
{
    gp_message message;
    GP_TRY(gp_channel_expect(&session->channel, GP_MESSAGE_HELLO, &message, error));
    session->nodes[!session->end] = message.hello.node;
    *wanted = message.hello.wanted;
    return GP_OK;
}

/* Unless told otherwise, the listener is asked for as many ports as the client has named. */
static gp_status greet_listener(gp_session *session, gp_error *error)
{
    const gp_settings *asked = session->asked;
    const gp_port_counts one = {1, 1, 1};
    GP_TRY(open_adapters(session, gp_usage_asked(asked, GP_NEAR, one), error));
    GP_TRY(gp_usage_check_node(asked, &session->nodes[GP_NEAR], GP_NEAR, error));
    const gp_adapters *own = &session->adapters;
    gp_usage wanted = gp_usage_asked(asked, GP_PEER, own->count > 1 ? own->counts : one);
    GP_TRY(send_hello(session, wanted, error));
    GP_TRY(receive_hello(session, &wanted, error));
    return gp_usage_check_node(asked, &session->nodes[GP_PEER], GP_PEER, error);
}

static gp_status greet_client(gp_session *session, gp_error *error)
{
    gp_usage wanted;
    GP_TRY(receive_hello(session, &wanted, error));
    GP_TRY(open_adapters(session, wanted, error));
    return send_hello(session, wanted, error);
}

gp_status gp_session_open(gp_session *session, gp_error *error)
{
    session->processes = (gp_processes){&session->adapters, &session->binding, session->nodes,
                                        &session->channel, .end = session->end};
    GP_TRY(session->end == GP_NEAR ? greet_listener(session, error) : greet_client(session, error));
    GP_TRY(gp_verbs_nodes_check(session->nodes, error));
    session->options->observer.note(
        "measuring from %s to %s; this end starts with GID %u, core %u and NUMA node %u",
        gp_verbs_node_port_text(&session->nodes[GP_NEAR]).text,
        gp_verbs_node_port_text(&session->nodes[GP_PEER]).text,
        session->adapters.items->gid.gid_index, session->processes.cpus[0],
        session->binding.numa_nodes[0]->os_index);
    return GP_OK;
}

void gp_session_close(gp_session *session, gp_status status, gp_error *reason)
{
    if (status == GP_FAILED && session->adapters.count > 0)
        usleep((useconds_t)(1e6 * PORT_STATE_LAG_S));
    /* It shows only as a time-out or a failed completion, at whichever wait it strikes. */
    for (size_t i = 0; status != GP_OK && i < session->adapters.count; i++) {
        const gp_verbs_adapter *adapter = &session->adapters.items[i];
        if (!gp_adapter_is_up(adapter))
            gp_error_locate(reason, "the port %s:%u went down", adapter->node.device,
                            adapter->node.port);
    }
    /* First, so that our failure message does not queue behind its traffic. */
    gp_processes_close(&session->processes);
    gp_channel_close(&session->channel, status, reason);
    gp_binding_close(&session->binding);
    gp_adapters_close(&session->adapters);
}

static gp_counters read_counters(const gp_adapters *adapters)
{
    gp_counters counters = {0};
    for (size_t i = 0; i < adapters->count; i++)
        gp_sysfs_add_counters("/sys", adapters->items[i].node.device, adapters->items[i].node.port,
                              &counters);
    return counters;
}

gp_counters gp_session_counters(const gp_session *session)
{
    const double wait_s = session->counted_s + COUNTER_LIFE_S - gp_now_s();
    if (wait_s > 0)
        usleep((useconds_t)(1e6 * wait_s));
    const gp_counters now = read_counters(&session->adapters);
    return gp_counters_rise(&session->counters, &now);
}

gp_status gp_session_start_run(gp_session *session, const gp_verbs_job *job, gp_error *error)
{
    gp_channel *channel = &session->channel;
    gp_message message = {.kind = GP_MESSAGE_JOB, .job = *job};
    if (session->end == GP_NEAR)
        GP_TRY(gp_channel_send(channel, &message, error));
    session->counters = read_counters(&session->adapters);
    session->counted_s = gp_now_s();
    gp_warnings *warnings = &session->core_warnings;
    const size_t told = warnings->count;
    GP_TRY(gp_processes_open(&session->processes, job, warnings, error));
    for (size_t i = told; i < warnings->count; i++)
        session->options->observer.warn("%s", warnings->text[i]);
    return session->end == GP_NEAR ? gp_channel_expect(channel, GP_MESSAGE_READY, &message, error)
                                   : gp_channel_send_empty(channel, GP_MESSAGE_READY, error);
}
