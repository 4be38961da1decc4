#include "calibrate/verbs/runs/schedule.h"

#include <string.h>
#include <sys/param.h>

enum { K = 1024, M = K * K, NOT_INLINE = -1 };

/* Specified: perftest's defaults, so that its results and ours compare. */
enum { TX_DEPTH = 128, CQ_MOD = 100, LARGEST_MODERATED = 8 * K };
enum { WRITE_INLINE = 220, SEND_INLINE = 236 };

/* A standard run. Zero means the default. */
typedef struct standard_run {
    gp_opcode verb;
    bool is_latency, is_quick, both_ways, events;
    uint32_t size, mtu, qps, depth, reads, list;
    int inline_bytes;
} standard_run;

#define BW(opcode, bytes) .verb = GP_##opcode, .size = (bytes)
#define LAT(opcode, bytes) BW(opcode, bytes), .is_latency = true
#define QUICK .is_quick = true

/* clang-format off */
static const standard_run STANDARD[] = {
    /* The plateau gives the link or the slot; the knee and the floor give the cost of a message.
     * The first is small enough for any link, and shows which sizes the link has time for. */
    {BW(WRITE, 4 * K), QUICK}, {BW(WRITE, 64 * K), QUICK}, {BW(WRITE, M), QUICK},
    {BW(WRITE, 2)}, {BW(WRITE, 64), QUICK}, {BW(WRITE, 256)}, {BW(WRITE, 512)},
    {BW(WRITE, K), QUICK}, {BW(WRITE, 2 * K)}, {BW(WRITE, 8 * K)}, {BW(WRITE, 16 * K)},
    {BW(READ, 2)}, {BW(READ, 256)}, {BW(READ, K)}, {BW(READ, 4 * K), QUICK}, {BW(READ, 16 * K)},
    {BW(READ, 64 * K), QUICK}, {BW(READ, M)},
    {BW(SEND, 2)}, {BW(SEND, 256), QUICK}, {BW(SEND, K)}, {BW(SEND, 4 * K)},
    {BW(SEND, 64 * K), QUICK},
    /* Latency: the fixed delays, the step where inlining ends, and the slope of each stage. */
    {LAT(WRITE, 2), QUICK}, {LAT(WRITE, 2), .inline_bytes = NOT_INLINE}, {LAT(WRITE, 64)},
    {LAT(WRITE, 192)}, {LAT(WRITE, 256), QUICK}, {LAT(WRITE, K)}, {LAT(WRITE, 4 * K), QUICK},
    {LAT(WRITE, 16 * K)}, {LAT(WRITE, 64 * K)},
    {LAT(READ, 2), QUICK}, {LAT(READ, K)}, {LAT(READ, 4 * K)}, {LAT(READ, 64 * K)},
    {LAT(SEND, 2), QUICK}, {LAT(SEND, 2), .events = true}, {LAT(SEND, 256)}, {LAT(SEND, 4 * K)},
    /* Both ways at once: what the directions share in the slot and in the adapter. */
    {BW(WRITE, 64), .both_ways = true}, {BW(WRITE, 4 * K), .both_ways = true},
    {BW(WRITE, 64 * K), .both_ways = true, QUICK}, {BW(READ, 64 * K), .both_ways = true},
    {BW(SEND, 64 * K), .both_ways = true},
    /* The MTU changes the cost of the link and its credits, and not that of the slot. */
    {BW(WRITE, 64 * K), .mtu = 256}, {BW(WRITE, 64 * K), .mtu = 512, QUICK},
    {BW(WRITE, 64 * K), .mtu = K}, {BW(WRITE, 64 * K), .mtu = 2 * K},
    {BW(READ, 64 * K), .mtu = 512},
    /* A small window shows the round trip under load. */
    {BW(READ, 4 * K), .reads = 1, QUICK}, {BW(READ, 4 * K), .reads = 2},
    {BW(READ, 4 * K), .reads = 4}, {BW(READ, 64 * K), .reads = 1}, {BW(WRITE, 4 * K), .depth = 1},
    /* Lists spare the core, and more queue pairs spare the one: what is left is the adapter. */
    {BW(WRITE, 64), .qps = 4, QUICK}, {BW(WRITE, 64), .list = 16},
    {BW(WRITE, 64), .qps = 16, .list = 16}, {BW(WRITE, 64), .inline_bytes = 64},
    {BW(WRITE, 64 * K), .qps = 4}, {BW(READ, 64), .qps = 8},
    {BW(ATOMIC, 8), QUICK}, {LAT(ATOMIC, 8)},
};
/* clang-format on */
_Static_assert(GP_COUNT(STANDARD) <= GP_MOST_JOBS, "the schedule has no room");

static const gp_verbs_node UNLIMITED = {.port_count = 1,
                                        .has_atomics = true,
                                        .mtu_bytes = 4 * K,
                                        .usual_mtu_bytes = 4 * K,
                                        .most_reads = UINT8_MAX,
                                        .most_queue_depth = UINT32_MAX,
                                        .most_message_bytes = UINT32_MAX};

/* The asked value, else the run's own, else the default. */
static uint32_t choose(const gp_settings *asked, gp_setting setting, uint32_t own, uint32_t usual)
{
    return gp_is_asked(asked, setting) ? (uint32_t)MIN(asked->number[setting], UINT32_MAX)
           : own                       ? own
                                       : usual;
}

static uint32_t usual_inline(const standard_run *run)
{
    if (run->inline_bytes)
        return run->inline_bytes == NOT_INLINE ? 0 : (uint32_t)run->inline_bytes;
    if (!run->is_latency || gp_opcode_fetches(run->verb))
        return 0;
    return run->verb == GP_WRITE ? WRITE_INLINE : SEND_INLINE;
}

static gp_verbs_job job_of(const standard_run *run, const gp_settings *asked,
                           const gp_verbs_node *near, const gp_verbs_node *peer)
{
    const uint32_t mtu = MIN(near->usual_mtu_bytes, peer->usual_mtu_bytes);
    const uint32_t reads = MIN(near->most_reads, peer->most_reads);
    gp_verbs_job job = {
        .verb = run->verb,
        .is_latency = run->is_latency,
        .bidirectional = choose(asked, GP_SET_BIDIRECTIONAL, run->both_ways, false),
        .uses_events = choose(asked, GP_SET_EVENTS, run->events, false),
        .size_bytes = choose(asked, GP_SET_SIZE, run->size, 0),
        .mtu_bytes = choose(asked, GP_SET_MTU, MIN(run->mtu, mtu), mtu),
        .inline_bytes = choose(asked, GP_SET_INLINE, 0, usual_inline(run)),
        .processes = choose(asked, GP_SET_PROCESSES, 0, 1),
        .qps = choose(asked, GP_SET_QPS, run->qps, 1),
        .tx_depth = choose(asked, GP_SET_TX_DEPTH, run->depth, run->is_latency ? 1 : TX_DEPTH),
        .outstanding_reads = choose(asked, GP_SET_OUTSTANDING_READS, MIN(run->reads, reads), reads),
        .post_list = choose(asked, GP_SET_POST_LIST, run->list, 1),
    };
    const uint32_t moderated = job.size_bytes > LARGEST_MODERATED ? 1 : CQ_MOD;
    job.cq_mod = choose(asked, GP_SET_CQ_MOD, job.post_list > 1 ? job.post_list : 0,
                        MIN(moderated, job.tx_depth));
    return job;
}

static bool is_same_job(const gp_verbs_job *a, const gp_verbs_job *b)
{
    return strcmp(gp_verbs_job_text(a).text, gp_verbs_job_text(b).text) == 0;
}

static gp_status add_run(const standard_run *run, const gp_settings *asked,
                         const gp_verbs_node nodes[GP_ENDS], gp_schedule *schedule, gp_error *error)
{
    const gp_verbs_job job = job_of(run, asked, &nodes[GP_NEAR], &nodes[GP_PEER]);
    if (gp_is_asked(asked, GP_SET_OUTSTANDING_READS) && !gp_opcode_fetches(job.verb))
        return GP_REFUSE(error, "outstanding-reads applies only to reads and atomics");
    GP_TRY(gp_verbs_job_check(&job, error));
    GP_TRY(gp_verbs_job_check_nodes(&job, nodes, error));
    for (int end = 0; end < GP_ENDS; end++)
        if (gp_asked_at(asked, GP_SET_RELAXED_ORDERING, end, false) &&
            !gp_verbs_job_relaxes_order(&job, end))
            return GP_REFUSE(error, "%s watches its last byte, so it takes no relaxed-ordering",
                             gp_verbs_job_benchmark(&job).text);
    if (job.is_latency && asked->number[GP_SET_ITERATIONS] > GP_MOST_LATENCY_SAMPLES)
        return GP_REFUSE(error, "a latency run takes at most %d iterations",
                         GP_MOST_LATENCY_SAMPLES);
    if (gp_is_asked(asked, GP_SET_ITERATIONS) &&
        (uint64_t)asked->number[GP_SET_ITERATIONS] % job.post_list)
        return GP_REFUSE(error, "iterations must be a multiple of post-list");
    for (size_t i = 0; i < schedule->count; i++)
        if (is_same_job(&schedule->jobs[i], &job))
            return GP_OK;
    schedule->jobs[schedule->count++] = job;
    return GP_OK;
}

/* The plain run of the benchmark that was asked for. */
static gp_status find_asked_run(const gp_settings *asked, standard_run *run, gp_error *error)
{
    const gp_benchmark *benchmark;
    GP_TRY(gp_benchmark_find(gp_settings_name(asked, GP_SET_BENCHMARK), &benchmark, error));
    if (benchmark->pattern == GP_COLLECTIVE)
        return GP_REFUSE(error,
                         "measure cannot run %s, which needs GPUs and NCCL; run nccl-tests, and "
                         "give its output to 'goodput explain' or 'goodput calibrate'",
                         benchmark->name);
    const gp_verbs_job job = {.verb = benchmark->verb,
                              .is_latency = benchmark->metric == GP_LATENCY};
    if (job.verb == GP_WRITE_IMMEDIATE ||
        strcmp(gp_verbs_job_benchmark(&job).text, benchmark->name) != 0)
        return GP_REFUSE(error,
                         "measure cannot run %s: it runs ib_write_bw, ib_read_bw, "
                         "ib_send_bw, ib_atomic_bw and their _lat forms",
                         benchmark->name);
    *run = (standard_run){.verb = job.verb, .is_latency = job.is_latency};
    return GP_OK;
}

gp_status gp_schedule_make(const gp_settings *asked, const gp_verbs_node nodes[GP_ENDS], bool quick,
                           gp_schedule *schedule, gp_error *error)
{
    const gp_verbs_node unlimited[GP_ENDS] = {UNLIMITED, UNLIMITED};
    nodes = nodes ? nodes : unlimited;
    schedule->count = 0;
    GP_TRY(gp_usage_check(asked, error));
    if (gp_is_asked(asked, GP_SET_TRANSPORT) && asked->number[GP_SET_TRANSPORT] != GP_RC)
        return GP_REFUSE(error,
                         "measure runs only the rc transport; for %s, run perftest and "
                         "import its output",
                         gp_settings_text(asked, GP_SET_TRANSPORT).text);
    const bool is_named = gp_is_asked(asked, GP_SET_BENCHMARK);
    standard_run named = {0};
    if (is_named)
        GP_TRY(find_asked_run(asked, &named, error));
    if (is_named && (gp_is_asked(asked, GP_SET_SIZE) || named.verb == GP_ATOMIC)) {
        named.size = GP_ATOMIC_BYTES;
        return add_run(&named, asked, nodes, schedule, error);
    }

    /* If no run is left, the likeliest reason is that of the first one that could be meant. */
    gp_error first_refusal = {""};
    const bool wants_reads = gp_is_asked(asked, GP_SET_OUTSTANDING_READS) && !is_named;
    for (const standard_run *run = STANDARD; run < STANDARD + GP_COUNT(STANDARD); run++) {
        if ((quick && !run->is_quick) || (wants_reads && !gp_opcode_fetches(run->verb)) ||
            (is_named && (run->verb != named.verb || run->is_latency != named.is_latency)))
            continue;
        add_run(run, asked, nodes, schedule, *first_refusal.message ? NULL : &first_refusal);
    }
    return schedule->count ? GP_OK : GP_REFUSE(error, "%s", first_refusal.message);
}
