#include <string.h>

#include "calibrate/verbs/runs/schedule.h"
#include "tests/check.h"

static const gp_verbs_node MODERN = {.host = "new",
                                     .device = "mlx5_0",
                                     .port = 1,
                                     .port_count = 1,
                                     .has_atomics = true,
                                     .mtu_bytes = 4096,
                                     .usual_mtu_bytes = 4096,
                                     .most_reads = 16,
                                     .most_queue_depth = 32768,
                                     .most_message_bytes = 1 << 30};
static const gp_verbs_node MODEST = {.host = "old",
                                     .device = "mthca0",
                                     .port = 1,
                                     .port_count = 1,
                                     .mtu_bytes = 1024,
                                     .usual_mtu_bytes = 1024,
                                     .most_reads = 2,
                                     .most_queue_depth = 16384,
                                     .most_message_bytes = 1 << 30};

static gp_schedule plan(const char *settings, const gp_verbs_node *peer, bool quick)
{
    const gp_settings asked = test_settings("%s", settings);
    gp_schedule schedule;
    gp_error error;
    REQUIRE_OK(
        gp_schedule_make(&asked, (gp_verbs_node[]){MODERN, *peer}, quick, &schedule, &error));
    return schedule;
}

static gp_error refusal(const char *settings)
{
    const gp_settings asked = test_settings("%s", settings);
    gp_schedule schedule;
    gp_error error = {"it was accepted"};
    CHECK(gp_schedule_make(&asked, (gp_verbs_node[]){MODERN, MODEST}, false, &schedule, &error) ==
          GP_INVALID);
    return error;
}

static size_t count_of(const gp_schedule *schedule, const char *text)
{
    size_t count = 0;
    for (size_t i = 0; i < schedule->count; i++)
        count += strcmp(gp_verbs_job_text(&schedule->jobs[i]).text, text) == 0;
    return count;
}

TEST(verbs_schedule, the_plan_varies_what_separates_the_parameters)
{
    const gp_schedule full = plan("", &MODERN, false), quick = plan("", &MODERN, true);
    static const char *const WANTED[] = {"ib_write_bw 64 KiB, mtu 4096",
                                         "ib_write_bw 64 KiB, mtu 512",
                                         "ib_write_bw 64 KiB, both ways, mtu 4096",
                                         "ib_write_bw 64 B, qps 4",
                                         "ib_read_bw 4 KiB, mtu 4096, reads 16",
                                         "ib_read_bw 4 KiB, mtu 4096, reads 1",
                                         "ib_send_bw 64 KiB, mtu 4096",
                                         "ib_write_lat 2 B, inline",
                                         "ib_read_lat 2 B",
                                         "ib_send_lat 2 B, inline"};
    for (size_t i = 0; i < GP_COUNT(WANTED); i++)
        CHECK_THAT(count_of(&full, WANTED[i]) == 1 && count_of(&quick, WANTED[i]) == 1, "lacks %s",
                   WANTED[i]);
    CHECK(2 * quick.count < full.count);
}

TEST(verbs_schedule, the_lesser_adapter_sets_the_limits)
{
    const gp_schedule schedule = plan("", &MODEST, false);
    for (const gp_verbs_job *job = schedule.jobs; job < schedule.jobs + schedule.count; job++)
        CHECK(job->mtu_bytes <= 1024 && job->outstanding_reads <= 2 && job->verb != GP_ATOMIC);
    CHECK_EQUAL(count_of(&schedule, "ib_write_bw 64 KiB, mtu 1024"), 1); /* of three alike */
}

static gp_verbs_job only_job(const char *settings)
{
    const gp_schedule schedule = plan(settings, &MODERN, false);
    CHECK_EQUAL(schedule.count, 1);
    return schedule.jobs[0];
}

TEST(verbs_schedule, one_run_has_the_defaults_of_perftest)
{
    const gp_verbs_job stream = only_job("benchmark=ib_write_bw size=8K");
    CHECK(stream.tx_depth == 128 && stream.cq_mod == 100 && !stream.inline_bytes);
    CHECK_EQUAL(only_job("benchmark=ib_write_bw size=8193").cq_mod, 1);
    CHECK_EQUAL(only_job("benchmark=ib_send_bw size=64 tx-depth=10").cq_mod, 10);
    CHECK_EQUAL(only_job("benchmark=ib_send_bw size=64 post-list=16").cq_mod, 16);
    CHECK_EQUAL(only_job("benchmark=ib_send_lat size=2").inline_bytes, 236);
    CHECK_EQUAL(only_job("benchmark=ib_write_lat size=2").inline_bytes, 220);
    CHECK_EQUAL(only_job("benchmark=ib_atomic_bw").size_bytes, 8);
}

TEST(verbs_schedule, settings_narrow_the_plan)
{
    const gp_schedule reads = plan("outstanding-reads=4 mtu=512", &MODERN, false);
    for (const gp_verbs_job *job = reads.jobs; job < reads.jobs + reads.count; job++)
        CHECK(gp_opcode_fetches(job->verb) && job->outstanding_reads == 4 && job->mtu_bytes == 512);
    const gp_schedule pings = plan("benchmark=ib_read_lat", &MODERN, false);
    CHECK(pings.count > 1);
    for (const gp_verbs_job *job = pings.jobs; job < pings.jobs + pings.count; job++)
        CHECK_TEXT(gp_verbs_job_benchmark(job).text, "ib_read_lat");
}

TEST(verbs_schedule, an_inventory_does_not_narrow_it)
{
    gp_settings probed = {0};
    gp_settings_put(&probed, GP_SET_MTU, 4096, GP_FROM_INVENTORY);
    gp_schedule schedule;
    gp_error error;
    REQUIRE_OK(gp_schedule_make(&probed, NULL, false, &schedule, &error));
    CHECK_EQUAL(count_of(&schedule, "ib_write_bw 64 KiB, mtu 256"), 1);
}

TEST(verbs_schedule, what_cannot_run_is_refused_with_the_reason)
{
    CHECK_TEXT(refusal("mtu=2048").message, "mtu is 2048, but old mthca0:1 allows at most 1024");
    CHECK_CONTAINS(refusal("outstanding-reads=4").message, "allows at most 2");
    CHECK_CONTAINS(refusal("benchmark=ib_atomic_lat").message, "old mthca0:1 has no atomics");
    CHECK_CONTAINS(refusal("benchmark=osu_bw").message, "cannot run osu_bw");
    CHECK_CONTAINS(refusal("transport=ud").message, "only the rc transport");
    CHECK_CONTAINS(refusal("benchmark=ib_write_bw outstanding-reads=2").message, "only to reads");
    CHECK_CONTAINS(refusal("benchmark=ib_read_bw inline=64").message, "takes no inline");
    CHECK_CONTAINS(refusal("benchmark=ib_write_lat events=yes").message, "takes no events");
    CHECK_CONTAINS(refusal("post-list=16 iterations=100").message, "multiple of post-list");
}

/* The listener must accept whatever a client plans. */
TEST(verbs_schedule, every_planned_job_is_valid)
{
    uint64_t seed = 4;
    size_t planned = 0;
    for (int i = 0; i < 200; i++) {
        const char *shape = PICK(&seed, "", "size=1", "size=8", "size=3M", "qps=64", "inline=100");
        const char *queue = PICK(&seed, "", "tx-depth=1", "tx-depth=7", "post-list=5", "cq-mod=3");
        const gp_settings asked = test_settings("%s %s %s", shape, queue,
                                                PICK(&seed, "", "bidirectional=yes", "events=yes"));
        gp_schedule schedule;
        if (gp_schedule_make(&asked, (gp_verbs_node[]){MODERN, MODEST}, i % 2, &schedule, NULL) !=
            GP_OK)
            continue;
        for (const gp_verbs_job *job = schedule.jobs; job < schedule.jobs + schedule.count; job++)
            CHECK(job->cq_mod >= 1 && job->cq_mod <= job->tx_depth &&
                  job->cq_mod % job->post_list == 0 && job->mtu_bytes <= 1024);
        planned++;
    }
    CHECK(planned > 150);
}

TEST(verbs_schedule, the_usual_mtu_holds_unless_another_is_asked_for)
{
    gp_verbs_node cautious = MODERN;
    cautious.usual_mtu_bytes = 2048;
    CHECK_EQUAL(plan("benchmark=ib_write_bw size=64K", &cautious, false).jobs[0].mtu_bytes, 2048);
    CHECK_EQUAL(plan("benchmark=ib_write_bw size=64K mtu=4096", &cautious, false).jobs[0].mtu_bytes,
                4096);
}

static gp_verbs_node with_ports(uint32_t count)
{
    gp_verbs_node node = MODERN;
    node.port_count = count;
    return node;
}

TEST(verbs_schedule, several_processes_or_ports_keep_only_bandwidth)
{
    const gp_verbs_node two = with_ports(2);
    const gp_schedule plans[] = {plan("processes=3", &MODERN, true), plan("", &two, true)};
    for (size_t i = 0; i < GP_COUNT(plans); i++) {
        CHECK(plans[i].count > 10);
        for (const gp_verbs_job *job = plans[i].jobs; job < plans[i].jobs + plans[i].count; job++)
            CHECK(!job->is_latency && job->processes == (i ? 1 : 3));
    }
    CHECK_CONTAINS(refusal("benchmark=ib_send_lat processes=2").message, "one message in flight");
    CHECK_CONTAINS(refusal("processes=33 qps=32").message, "at most 1024 qps");
    CHECK_CONTAINS(refusal("processes=5 size=256M").message, "need 5 buffers");
}

/* "NEAR-PEERxQPS" for each share. */
static gp_text dealt(uint32_t processes, uint32_t qps, uint32_t near_ports, uint32_t peer_ports)
{
    const gp_verbs_node nodes[] = {with_ports(near_ports), with_ports(peer_ports)};
    const gp_verbs_job job = {.processes = processes, .qps = qps};
    const uint32_t each = gp_verbs_shares_per_process(&job, nodes);
    gp_text text = {""};
    for (uint32_t i = 0; i < processes * each; i++) {
        const gp_verbs_share share = gp_verbs_job_share(&job, nodes, i);
        CHECK(share.process == i / each);
        text = gp_text_of("%s%s%u-%ux%u", text.text, i ? " " : "", share.ports[GP_NEAR],
                          share.ports[GP_PEER], share.qps);
    }
    return text;
}

TEST(verbs_schedule, queue_pairs_are_dealt_to_ports_in_turn)
{
    CHECK_TEXT(dealt(1, 1, 2, 2).text, "0-0x1");
    CHECK_TEXT(dealt(2, 8, 1, 1).text, "0-0x8 0-0x8");
    CHECK_TEXT(dealt(3, 1, 2, 2).text, "0-0x1 1-1x1 0-0x1");
    CHECK_TEXT(dealt(2, 3, 2, 2).text, "0-0x2 1-1x1 1-1x2 0-0x1");
    CHECK_TEXT(dealt(1, 7, 2, 3).text, "0-0x2 1-1x1 0-2x1 1-0x1 0-1x1 1-2x1");
}

static gp_error usage_refusal(const char *settings, const char *used)
{
    const gp_settings asked = test_settings("%s", settings);
    gp_verbs_node node = MODERN;
    node.inventory = test_settings("%s", used);
    gp_error error = {""};
    gp_usage_check_node(&asked, &node, GP_PEER, &error);
    return error;
}

TEST(verbs_schedule, an_end_must_use_what_was_asked_of_it)
{
    CHECK_TEXT(usage_refusal("", "adapters=2 placement=SYS").message, "");
    CHECK_CONTAINS(usage_refusal("adapters=2", "adapters=1").message, "give --peer-adapters 1");
    CHECK_TEXT(usage_refusal("adapters=2 peer-adapters=1", "adapters=1").message, "");
    CHECK_CONTAINS(usage_refusal("ports=1", "ports=2").message,
                   "ports is 1, but new mlx5_0:1 makes 2");
    CHECK_CONTAINS(usage_refusal("placement=SYS", "placement=NODE").message,
                   "--peer-placement NODE");
    CHECK_CONTAINS(usage_refusal("placement=PHB", "placement=SYS").message, "--peer-placement SYS");
    CHECK_TEXT(usage_refusal("placement=PHB", "placement=NODE").message, "");
}
