/* The parser of the measuring side channel. */
#include <string.h>

#include "calibrate/verbs/runs/schedule.h"
#include "calibrate/verbs/side_channel/message.h"
#include "tests/fuzz/fuzz.h"

static void must_be_printable(const char *text)
{
    for (; *text; text++)
        MUST(*text >= ' ' && *text <= '~');
}

/* What an end goes on to do with a hello message. */
static void use_node(const gp_verbs_node *node)
{
    must_be_printable(gp_verbs_node_text(node).text);
    const gp_verbs_node nodes[GP_ENDS] = {*node, *node};
    const gp_settings joined = gp_verbs_nodes_settings(nodes, NULL), none = {0};
    for (gp_setting setting = 0; setting < GP_SETTING_COUNT; setting++)
        must_be_printable(gp_settings_text(&joined, setting).text);
    must_be_printable(gp_verbs_node_port_text(node).text);
    gp_schedule schedule;
    MUST(gp_verbs_nodes_check(nodes, NULL) == GP_OK);
    gp_schedule_make(&none, nodes, true, &schedule, NULL);
}

/* What the listener's allocations and loops rely on. */
static void use_job(const gp_verbs_job *job)
{
    must_be_printable(gp_verbs_job_text(job).text);
    MUST(job->size_bytes >= 1 && job->size_bytes <= GP_VERBS_MOST_BYTES);
    MUST(job->processes >= 1 && job->qps >= 1 && gp_verbs_job_all_qps(job) <= GP_VERBS_MOST_QPS);
    MUST((uint64_t)gp_verbs_job_all_qps(job) * job->tx_depth <= GP_VERBS_MOST_REQUESTS);
    MUST(job->post_list >= 1 && job->post_list <= job->cq_mod && job->cq_mod <= job->tx_depth);
    MUST(job->mtu_bytes >= 256 && job->mtu_bytes <= 4096);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    gp_message message, again;
    gp_error error;
    size_t used;
    if (gp_message_decode(data, size, &message, &used, &error) != GP_OK) {
        must_be_printable(error.message);
        return 0;
    }
    /* The channel's inbox would stall if it could fill without holding a message. */
    MUST(used <= size && (used || size < GP_MESSAGE_MOST_BYTES));
    if (!used)
        return 0;
    if (message.kind == GP_MESSAGE_HELLO)
        use_node(&message.hello.node);
    else if (message.kind == GP_MESSAGE_JOB)
        use_job(&message.job);
    else if (message.kind == GP_MESSAGE_FAILURE)
        must_be_printable(message.reason);

    /* Only settings and counters have more than one spelling. */
    uint8_t bytes[GP_MESSAGE_MOST_BYTES];
    const size_t length = gp_message_encode(&message, bytes);
    MUST(message.kind == GP_MESSAGE_HELLO || message.kind == GP_MESSAGE_COUNTERS ||
         (length == used && memcmp(bytes, data, used) == 0));
    MUST(gp_message_decode(bytes, length, &again, &used, NULL) == GP_OK && used == length);
    return 0;
}
