#include "calibrate/verbs/runs/job.h"

#include <sys/param.h>

gp_text gp_verbs_job_benchmark(const gp_verbs_job *job)
{
    static const char *const VERBS[] = {
        [GP_SEND] = "send", [GP_WRITE] = "write", [GP_READ] = "read", [GP_ATOMIC] = "atomic"};
    return gp_text_of("ib_%s_%s", VERBS[job->verb], job->is_latency ? "lat" : "bw");
}

static void mention(gp_text *text, bool applies, const char *name, uint32_t value)
{
    if (applies)
        *text = gp_text_of("%s, %s %u", text->text, name, value);
}

gp_text gp_verbs_job_text(const gp_verbs_job *job)
{
    gp_text text = gp_text_of(
        "%s %s%s%s", gp_verbs_job_benchmark(job).text, gp_bytes_text(job->size_bytes).text,
        job->bidirectional ? ", both ways" : "", job->uses_events ? ", events" : "");
    mention(&text, job->size_bytes > 256, "mtu", job->mtu_bytes);
    mention(&text, job->processes > 1, "processes", job->processes);
    mention(&text, job->qps > 1, "qps", job->qps);
    mention(&text, !job->is_latency && job->tx_depth != 128, "depth", job->tx_depth);
    mention(&text, !job->is_latency && gp_opcode_fetches(job->verb), "reads",
            job->outstanding_reads);
    mention(&text, job->post_list > 1, "list", job->post_list);
    if (job->size_bytes <= job->inline_bytes)
        text = gp_text_of("%s, inline", text.text);
    return text;
}

/* After this many queue pairs, both ends are back at their first ports. */
static uint32_t period_of(const gp_verbs_node nodes[GP_ENDS])
{
    uint32_t period = nodes[GP_NEAR].port_count;
    while (period % nodes[GP_PEER].port_count)
        period += nodes[GP_NEAR].port_count;
    return period;
}

uint32_t gp_verbs_shares_per_process(const gp_verbs_job *job, const gp_verbs_node nodes[GP_ENDS])
{
    return MIN(job->qps, period_of(nodes));
}

gp_verbs_share gp_verbs_job_share(const gp_verbs_job *job, const gp_verbs_node nodes[GP_ENDS],
                                  uint32_t index)
{
    const uint32_t shares = gp_verbs_shares_per_process(job, nodes);
    const uint32_t process = index / shares, own = index % shares, first = process * job->qps + own;
    return (gp_verbs_share){
        .process = process,
        .qps = howmany(job->qps - own, shares),
        .ports = {first % nodes[GP_NEAR].port_count, first % nodes[GP_PEER].port_count}};
}

static gp_status check_limits(const gp_verbs_job *job, gp_error *error)
{
    if (job->size_bytes > GP_VERBS_MOST_BYTES)
        return GP_REFUSE(error, "measure takes a size of at most %s",
                         gp_bytes_text(GP_VERBS_MOST_BYTES).text);
    if (gp_verbs_job_all_qps(job) > GP_VERBS_MOST_QPS)
        return GP_REFUSE(error, "measure takes at most %d qps, over all processes",
                         GP_VERBS_MOST_QPS);
    if ((uint64_t)gp_verbs_job_all_qps(job) * job->tx_depth > GP_VERBS_MOST_REQUESTS)
        return GP_REFUSE(error, "processes times qps times tx-depth is above %d; lower one of them",
                         GP_VERBS_MOST_REQUESTS);
    if (job->mtu_bytes & (job->mtu_bytes - 1))
        return GP_REFUSE(error, "an mtu of %u is not a power of two", job->mtu_bytes);
    return GP_OK;
}

gp_status gp_verbs_job_check(const gp_verbs_job *job, gp_error *error)
{
    if (job->verb != GP_SEND && job->verb != GP_WRITE && !gp_opcode_fetches(job->verb))
        return GP_REFUSE(error, "measure runs only sends, writes, reads and atomics");
    GP_TRY(check_limits(job, error));
    const gp_text name = gp_verbs_job_benchmark(job);
    if (job->is_latency &&
        (job->bidirectional || gp_verbs_job_all_qps(job) > 1 || job->tx_depth > 1))
        return GP_REFUSE(error,
                         "%s has one message in flight, so it takes no bidirectional, "
                         "processes, qps or tx-depth",
                         name.text);
    if (job->verb == GP_WRITE && job->is_latency && job->uses_events)
        return GP_REFUSE(error, "%s watches memory, so it takes no events", name.text);
    if (job->verb == GP_ATOMIC && job->size_bytes != GP_ATOMIC_BYTES)
        return GP_REFUSE(error, "%s takes only a size of %d", name.text, GP_ATOMIC_BYTES);
    if (gp_opcode_fetches(job->verb) && job->inline_bytes)
        return GP_REFUSE(error, "%s sends no data, so it takes no inline", name.text);
    if (job->post_list > job->tx_depth || job->cq_mod > job->tx_depth)
        return GP_REFUSE(error, "post-list and cq-mod cannot be above the tx-depth of %u",
                         job->tx_depth);
    if (job->cq_mod % job->post_list)
        return GP_REFUSE(error, "cq-mod must be a multiple of post-list");
    return GP_OK;
}

static gp_status check_most(const char *setting, uint32_t value, uint32_t most,
                            const gp_verbs_node *node, gp_error *error)
{
    return value <= most ? GP_OK
                         : GP_REFUSE(error, "%s is %u, but %s allows at most %u", setting, value,
                                     gp_verbs_node_text(node).text, most);
}

static gp_status check_node(const gp_verbs_job *job, const gp_verbs_node *node, gp_error *error)
{
    if (job->verb == GP_ATOMIC && !node->has_atomics)
        return GP_REFUSE(error, "%s has no atomics", gp_verbs_node_text(node).text);
    if (node->port_count > 1 && job->is_latency)
        return GP_REFUSE(error, "%s has one message in flight, so it takes only one port",
                         gp_verbs_job_benchmark(job).text);
    if (node->port_count > 1 && job->connection.uses_cm)
        return GP_REFUSE(error, "--rdma-cm follows the one address of the TCP connection, so it "
                                "takes only one port");
    if (node->port_count > 1 && job->uses_events && job->qps > 1)
        return GP_REFUSE(error, "with events a process waits for only one port; give --processes "
                                "in place of --qps");
    GP_TRY(check_most("mtu", job->mtu_bytes, node->mtu_bytes, node, error));
    GP_TRY(check_most("size", job->size_bytes, node->most_message_bytes, node, error));
    GP_TRY(check_most("tx-depth", job->tx_depth, node->most_queue_depth, node, error));
    return check_most("outstanding-reads", job->outstanding_reads, node->most_reads, node, error);
}

gp_status gp_verbs_job_check_nodes(const gp_verbs_job *job, const gp_verbs_node nodes[GP_ENDS],
                                   gp_error *error)
{
    GP_TRY(check_node(job, &nodes[GP_NEAR], error));
    GP_TRY(check_node(job, &nodes[GP_PEER], error));
    const uint32_t buffers = job->processes * gp_verbs_shares_per_process(job, nodes);
    if ((uint64_t)buffers * job->size_bytes > GP_VERBS_MOST_BUFFER_BYTES)
        return GP_REFUSE(error,
                         "these processes and ports need %u buffers, which may hold %s together; "
                         "give a smaller size",
                         buffers, gp_bytes_text(GP_VERBS_MOST_BUFFER_BYTES).text);
    return GP_OK;
}

void gp_verbs_job_record(const gp_verbs_job *job, uint64_t iterations, gp_settings *settings)
{
    const struct {
        gp_setting setting;
        double value;
    } used[] = {
        {GP_SET_TRANSPORT, GP_RC},
        {GP_SET_MTU, job->mtu_bytes},
        {GP_SET_QPS, job->qps},
        {GP_SET_PROCESSES, job->processes},
        {GP_SET_TX_DEPTH, job->tx_depth},
        {GP_SET_OUTSTANDING_READS, job->outstanding_reads},
        {GP_SET_INLINE, job->inline_bytes},
        {GP_SET_CQ_MOD, job->cq_mod},
        {GP_SET_POST_LIST, job->post_list},
        {GP_SET_ITERATIONS, (double)iterations},
        {GP_SET_BIDIRECTIONAL, job->bidirectional},
        {GP_SET_EVENTS, job->uses_events},
        {GP_SET_ACK_TIMEOUT, gp_ack_timeout_s(job->connection.ack_timeout)},
        {GP_SET_RETRY_COUNT, GP_RETRIES},
        {GP_SET_RELAXED_ORDERING, gp_verbs_job_relaxes_order(job, GP_NEAR)},
        {gp_setting_at(GP_SET_RELAXED_ORDERING, GP_PEER), gp_verbs_job_relaxes_order(job, GP_PEER)},
    };
    gp_settings_put_name(settings, GP_SET_BENCHMARK, gp_verbs_job_benchmark(job).text,
                         GP_FROM_FILE);
    for (size_t i = 0; i < GP_COUNT(used); i++)
        gp_settings_put(settings, used[i].setting, used[i].value, GP_FROM_FILE);
    gp_settings_unset(settings, GP_SET_SIZE);
    if (!gp_opcode_fetches(job->verb))
        gp_settings_unset(settings, GP_SET_OUTSTANDING_READS);
}
