/* The near end: it works through the schedule, and turns each run into a row. */
#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "calibrate/hardware/static_rate.h"
#include "calibrate/verbs/adapter/session.h"
#include "calibrate/verbs/runs/schedule.h"
#include "calibrate/verbs/runs/timing.h"
#include "calibrate/verbs/side_channel/sockets.h"

enum { FULL_PLAN_S = 60, QUICK_PLAN_S = 10, LONGEST_RUN_S = 5, REPEATS = 5, QUICK_REPEATS = 3 };
enum { STEADY_ROUND_TRIPS = 20 }; /* in a shorter batch, the start and end cost over 5% */
enum { FIGURES = 6 };             /* of a result; the spread is far larger than the last of them */

static const double UNSTEADY_SPREAD = 0.05;

typedef struct client_state {
    const gp_client_options *options;
    gp_session session;
    gp_settings setup; /* the inventories under the user's settings */
    gp_timing timing;
    uint32_t static_rate;
    double fastest_bps; /* one way, so far */
    gp_measurements *table;
    uint64_t iterations; /* of the current run, in all its batches */
    size_t skipped, unsteady, brief, narrow, lossy;
    gp_warnings warnings;
} client_state;

static gp_link link_of(const client_state *client)
{
    const bool is_known = gp_settings_has(&client->setup, GP_SET_LINK);
    const bool is_ethernet = gp_verbs_node_is_ethernet(&client->session.adapters.node);
    return is_known ? gp_link_decode(client->setup.number[GP_SET_LINK])
                    : (gp_link){is_ethernet ? GP_ETHERNET : GP_SDR, 1};
}

static gp_status record_path(client_state *client, gp_run *run, gp_error *error)
{
    const gp_endpoint *endpoint = client->session.processes.endpoints;
    const double rate_bps = gp_static_rate_bps(endpoint->path_rate, link_of(client));
    const gp_text rate = gp_quantity_exact(rate_bps, GP_BIT_RATE);
    if (rate_bps > 0 && rate_bps < gp_link_data_bps(link_of(client)) && !client->static_rate) {
        gp_settings_put(&run->settings, GP_SET_RATE_LIMIT, rate_bps, GP_FROM_FILE);
        gp_warn(&client->warnings, "the path record limits the rate to %s, on a port of %s",
                rate.text, gp_link_text(link_of(client)).text);
    }
    if (!gp_is_asked(&client->options->asked, GP_SET_PACKET_OVERHEAD))
        gp_addressing_record(endpoint->path_addressing, &run->settings);
    GP_TRY(gp_run_set_label(run, "path-record-mtu", gp_text_of("%u", endpoint->path_mtu_bytes).text,
                            error));
    return gp_run_set_label(run, "path-record-rate", rate_bps > 0 ? rate.text : "", error);
}

static gp_status record_counters(const client_state *client, const gp_counters rises[GP_ENDS],
                                 gp_run *run, gp_error *error)
{
    const gp_verbs_job *job = &client->session.processes.job;
    for (int end = GP_NEAR; end < GP_ENDS; end++)
        GP_TRY(gp_run_set_counters(run, end, &rises[end], error));
    const double senders = job->bidirectional || gp_verbs_job_is_ping_pong(job) ? 2 : 1;
    const double messages = senders * gp_verbs_job_all_qps(job) * (double)client->iterations;
    return gp_run_set_label(run, GP_COUNTED_MESSAGES_LABEL, gp_text_of("%.0f", messages).text,
                            error);
}

static gp_status record_ends(const gp_verbs_node nodes[GP_ENDS], gp_run *run, gp_error *error)
{
    static const char *const HOSTS[] = {"node", "peer-node"};
    static const char *const DEVICES[] = {"device", "peer-device"};
    const gp_text source =
        gp_text_of("goodput measure from %s to %s", gp_verbs_node_text(&nodes[GP_NEAR]).text,
                   gp_verbs_node_text(&nodes[GP_PEER]).text);
    GP_TRY(gp_run_set_label(run, "source", source.text, error));
    GP_TRY(gp_run_set_label(run, "pair",
                            gp_pair_label(nodes[GP_NEAR].host, nodes[GP_PEER].host).text, error));
    for (int end = GP_NEAR; end < GP_ENDS; end++) {
        const gp_verbs_node *node = &nodes[end];
        GP_TRY(gp_run_set_label(run, HOSTS[end], node->host, error));
        if (node->port_count > 1) /* the run is of no one port; the source lists them */
            continue;
        const gp_text port = gp_text_of("%s:%u", node->device, node->port);
        GP_TRY(
            gp_run_set_label(run, DEVICES[end], node->port > 1 ? port.text : node->device, error));
    }
    return GP_OK;
}

static gp_status record(client_state *client, const gp_timed *timed,
                        const gp_counters rises[GP_ENDS], gp_error *error)
{
    const gp_session *session = &client->session;
    const gp_verbs_job *job = &session->processes.job;
    gp_measurements *table = client->table;
    gp_settings settings = client->setup;
    gp_verbs_job_record(job, timed->iterations, &settings);
    GP_TRY(gp_measurements_add_run(table, &settings, NULL, error));
    gp_run *run = &table->runs[table->run_count - 1];
    run->flags = gp_verbs_nodes_flags(session->nodes);
    GP_TRY(record_ends(session->nodes, run, error));
    GP_TRY(gp_run_set_label(
        run, "posted-by",
        session->processes.endpoints->queues->builder ? "ibv_wr" : "ibv_post_send", error));
    if (job->connection.uses_cm)
        GP_TRY(record_path(client, run, error));
    GP_TRY(record_counters(client, rises, run, error));
    const gp_measurement row = {.run = table->run_count - 1,
                                .size_bytes = job->size_bytes,
                                .metric = job->is_latency ? GP_LATENCY : GP_GOODPUT,
                                .value = gp_round_to_figures(timed->median, FIGURES),
                                .spread = gp_round_to_figures(timed->spread, 2)};
    return gp_measurements_add_row(table, &row, error);
}

static void note_changes(const gp_verbs_job *asked, const gp_verbs_job *granted,
                         gp_warnings *warnings)
{
    if (granted->inline_bytes < asked->inline_bytes)
        gp_warn(warnings, "the adapters inline %u bytes, not %u; the rows say so",
                granted->inline_bytes, asked->inline_bytes);
    if (granted->mtu_bytes < asked->mtu_bytes)
        gp_warn(warnings, "the path record lowers the MTU to %u; the rows say so",
                granted->mtu_bytes);
    if (granted->outstanding_reads != asked->outstanding_reads)
        gp_warn(warnings, "the adapter rounds %u outstanding reads to %u; the rows say so",
                asked->outstanding_reads, granted->outstanding_reads);
}

/* A driver may accept a static rate that its adapter cannot keep to. */
static void check_rate_limit(client_state *client, const gp_verbs_job *job, double goodput_bps)
{
    const double limit_bps = gp_static_rate_bps(job->static_rate, link_of(client));
    if (limit_bps > 0 && goodput_bps > gp_verbs_job_all_qps(job) * limit_bps)
        gp_warn(&client->warnings,
                "the adapter ignores the rate-limit of %s; do not fit these rows",
                gp_rate_text(limit_bps).text);
}

/* The median latency of that many messages. */
static gp_status batch_of_pings(gp_session *session, uint64_t iterations, gp_batch *batch,
                                gp_error *error)
{
    double *round_trips_s = malloc(iterations * sizeof *round_trips_s);
    if (!round_trips_s)
        return GP_NO_MEMORY(error);
    const double start_s = gp_now_s();
    const gp_status status =
        gp_processes_ping(&session->processes, iterations, round_trips_s, error);
    batch->elapsed_s = gp_now_s() - start_s;
    if (status == GP_OK)
        batch->value = gsl_stats_median(round_trips_s, 1, iterations) /
                       (gp_verbs_job_is_ping_pong(&session->processes.job) ? 2 : 1);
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

/* The goodput of that many on each queue pair; both ways, the sum of what each end timed. */
static gp_status batch_of_stream(gp_session *session, uint64_t iterations, gp_batch *batch,
                                 gp_error *error)
{
    const gp_verbs_job *job = &session->processes.job;
    const double bits = 8.0 * job->size_bytes * gp_verbs_job_all_qps(job) * (double)iterations;
    if (job->bidirectional)
        GP_TRY(start_together(&session->channel, iterations, error));
    GP_TRY(gp_processes_stream(&session->processes, iterations, &batch->elapsed_s, error));
    batch->value = bits / batch->elapsed_s;
    if (job->bidirectional) {
        gp_message reply;
        GP_TRY(gp_channel_expect(&session->channel, GP_MESSAGE_ELAPSED, &reply, error));
        batch->value += bits / (1e-9 * (double)reply.elapsed_ns);
    }
    return gp_channel_keep_alive(&session->channel, error);
}

static gp_status run_batch(void *context, uint64_t iterations, gp_batch *batch, gp_error *error)
{
    client_state *client = context;
    gp_session *session = &client->session;
    client->iterations += iterations;
    return session->processes.job.is_latency ? batch_of_pings(session, iterations, batch, error)
                                             : batch_of_stream(session, iterations, batch, error);
}

static gp_status end_run(gp_session *session, gp_counters rises[GP_ENDS], gp_error *error)
{
    gp_message reply;
    GP_TRY(gp_channel_send_empty(&session->channel, GP_MESSAGE_END, error));
    rises[GP_NEAR] = gp_session_counters(session);
    GP_TRY(gp_channel_expect(&session->channel, GP_MESSAGE_COUNTERS, &reply, error));
    rises[GP_PEER] = reply.counters;
    return GP_OK;
}

static bool is_brief(const client_state *client, const gp_verbs_job *job, const gp_timed *timed)
{
    const double bits =
        8.0 * job->size_bytes * gp_verbs_job_all_qps(job) * (double)timed->iterations;
    const double batch_s = bits * (job->bidirectional ? 2 : 1) / timed->median;
    return !job->is_latency && !client->timing.iterations &&
           batch_s < STEADY_ROUND_TRIPS * gp_channel_round_trip_s(&client->session.channel);
}

static gp_status measure_job(client_state *client, gp_verbs_job *job, gp_error *error)
{
    gp_session *session = &client->session;
    job->connection = client->options->connection;
    job->static_rate = client->static_rate;
    GP_TRY(gp_verbs_job_check_nodes(job, session->nodes, error));
    client->narrow += gp_verbs_job_all_qps(job) <
                      MAX(session->nodes[GP_NEAR].port_count, session->nodes[GP_PEER].port_count);
    GP_TRY(gp_session_start_run(session, job, error));
    note_changes(job, &session->processes.job, &client->warnings);
    *job = session->processes.job;

    gp_timed timed;
    gp_counters rises[GP_ENDS];
    client->iterations = 0;
    GP_TRY(gp_time_job(job, &client->timing, run_batch, client, &timed, error));
    GP_TRY(end_run(session, rises, error));
    client->lossy +=
        gp_counters_retries(&rises[GP_NEAR]) + gp_counters_retries(&rises[GP_PEER]) > 0;
    client->brief += is_brief(client, job, &timed);
    client->unsteady += timed.spread > UNSTEADY_SPREAD;
    if (!job->is_latency && !job->bidirectional) {
        client->fastest_bps = fmax(client->fastest_bps, timed.median);
        check_rate_limit(client, job, timed.median);
    }
    return record(client, &timed, rises, error);
}

/* Whether one message on each queue pair would outlast the run. A size that was asked for is run
 * whatever it takes. */
static bool is_too_large(const client_state *client, const gp_verbs_job *job)
{
    const double bits = 8.0 * job->size_bytes * gp_verbs_job_all_qps(job) * job->post_list;
    return client->fastest_bps > 0 && !gp_is_asked(&client->options->asked, GP_SET_SIZE) &&
           bits / client->fastest_bps > fmax(1, client->timing.duration_s);
}

static gp_status measure_schedule(client_state *client, gp_schedule *schedule, gp_error *error)
{
    const gp_observer *observer = &client->options->end.observer;
    for (size_t i = 0; i < schedule->count; i++) {
        gp_verbs_job *job = &schedule->jobs[i];
        if (is_too_large(client, job)) {
            client->skipped++;
            continue;
        }
        gp_status status = measure_job(client, job, error);
        if (status == GP_OK)
            status = observer->measured(observer->context, i + 1, schedule->count,
                                        gp_verbs_job_text(job).text, error);
        if (status != GP_OK) {
            gp_error_locate(error, "%s", gp_verbs_job_text(job).text);
            return status;
        }
        gp_processes_close(&client->session.processes);
    }
    return gp_channel_send_empty(&client->session.channel, GP_MESSAGE_BYE, error);
}

static gp_timing timing_of(const gp_client_options *options, size_t runs)
{
    const double plan_s = options->quick ? QUICK_PLAN_S : FULL_PLAN_S;
    const double longest_s = options->quick ? 1 : LONGEST_RUN_S;
    const bool is_counted = gp_is_asked(&options->asked, GP_SET_ITERATIONS);
    return (gp_timing){
        .duration_s =
            options->duration_s ? options->duration_s : fmin(plan_s / (double)runs, longest_s),
        .iterations = is_counted ? (uint64_t)options->asked.number[GP_SET_ITERATIONS] : 0,
        .repeats = options->repeats ? options->repeats
                   : options->quick ? QUICK_REPEATS
                                    : REPEATS,
        .may_repeat_less = !options->repeats,
    };
}

/* The peer may name a part from a catalogue that we lack. */
static void forget_unknown_part(client_state *client, gp_part_kind kind, gp_setting setting)
{
    const gp_setting peer = gp_setting_at(setting, GP_PEER);
    const gp_part *part;
    if (gp_catalogue_find(client->options->end.catalogue, kind,
                          gp_settings_name(&client->setup, peer), &part, NULL) != GP_OK)
        gp_settings_unset(&client->setup, peer);
}

static void describe_setup(client_state *client)
{
    const gp_verbs_node *nodes = client->session.nodes;
    const gp_settings *asked = &client->options->asked;
    gp_warnings warnings = {0};
    client->setup = gp_verbs_nodes_settings(nodes, &warnings);
    forget_unknown_part(client, GP_PART_HCA, GP_SET_HCA);
    forget_unknown_part(client, GP_PART_HOST, GP_SET_HOST);

    /* A user's setting holds at both ends, so the peer's inventory must make way for it. */
    for (gp_setting setting = GP_SET_HCA; setting < GP_SET_PEER; setting++)
        if (gp_is_asked(asked, setting))
            gp_settings_unset(&client->setup, gp_setting_at(setting, GP_PEER));
    gp_settings stated = *asked; /* what was probed just now outranks an older probe's scenario */
    gp_settings_merge(&stated, &client->setup);
    client->setup = stated;
    if (gp_is_asked(asked, GP_SET_NUMA_NODE) && client->options->end.numa_node < 0)
        gp_warn(&warnings,
                "numa-node only records where the adapter is; --bind-numa moves the run");
    if (nodes[GP_NEAR].port_count != nodes[GP_PEER].port_count)
        gp_warn(&warnings,
                "the two ends use %u and %u devices, so each must reach all of the other end's",
                nodes[GP_NEAR].port_count, nodes[GP_PEER].port_count);
    if (gp_verbs_nodes_flags(nodes) & GP_RUN_LOOPBACK)
        gp_warn(&warnings, "both ends use the same port, so no packet crosses a cable");
    gp_session_warn(&client->session, &warnings);
}

static gp_status measure_all(client_state *client, gp_error *error)
{
    const gp_client_options *options = client->options;
    GP_TRY(gp_session_open(&client->session, error));
    describe_setup(client);
    if (gp_is_asked(&options->asked, GP_SET_RATE_LIMIT))
        GP_TRY(gp_static_rate_find(options->asked.number[GP_SET_RATE_LIMIT], link_of(client),
                                   &client->static_rate, error));
    gp_schedule schedule;
    GP_TRY(
        gp_schedule_make(&options->asked, client->session.nodes, options->quick, &schedule, error));
    client->timing = timing_of(options, schedule.count);
    return measure_schedule(client, &schedule, error);
}

static void sum_up(client_state *client)
{
    if (client->skipped)
        gp_warn(&client->warnings,
                "runs left out, as one message would outlast them at %s: %zu. "
                "A longer --duration brings them back",
                gp_rate_text(client->fastest_bps).text, client->skipped);
    if (client->narrow)
        gp_warn(&client->warnings,
                "runs with fewer queue pairs than ports: %zu. A queue pair uses one port, so give "
                "--qps or --processes to fill them all",
                client->narrow);
    if (client->lossy)
        gp_warn(&client->warnings,
                "runs in which a port sent packets again: %zu. The path loses packets, or delays "
                "them beyond --ack-timeout; the rows have the counters",
                client->lossy);
    if (client->unsteady)
        gp_warn(&client->warnings,
                "runs whose repeats spread by over %.0f%%: %zu. Is something "
                "else using the nodes or the path?",
                100 * UNSTEADY_SPREAD, client->unsteady);
    if (client->brief)
        gp_warn(&client->warnings,
                "runs whose batches last fewer than %d round trips: %zu. They read below the "
                "path's steady rate, which a fit allows for; a longer --duration shows it",
                STEADY_ROUND_TRIPS, client->brief);
}

gp_status gp_measure(const gp_client_options *options, gp_measurements *table, gp_error *error)
{
    GP_TRY(gp_adapters_check(&options->end.port, error));
    client_state client = {
        .options = options,
        .session = {.options = &options->end, .end = GP_NEAR, .asked = &options->asked},
        .table = table};
    GP_TRY(gp_tcp_connect(options->host, options->end.tcp_port, options->end.timeouts,
                          &client.session.channel, error));
    const gp_status status = measure_all(&client, error);
    gp_session_close(&client.session, status, error);
    sum_up(&client);
    gp_session_warn(&client.session, &client.warnings);
    return status;
}
