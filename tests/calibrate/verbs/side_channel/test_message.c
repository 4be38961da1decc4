#include <string.h>

#include "calibrate/verbs/side_channel/message.h"
#include "tests/check.h"

typedef struct encoded {
    uint8_t bytes[GP_MESSAGE_MOST_BYTES];
    size_t length;
} encoded;

static const gp_message JOB = {.kind = GP_MESSAGE_JOB,
                               .job = {.verb = GP_READ,
                                       .bidirectional = true,
                                       .size_bytes = 65536,
                                       .mtu_bytes = 2048,
                                       .processes = 3,
                                       .qps = 4,
                                       .tx_depth = 128,
                                       .outstanding_reads = 16,
                                       .cq_mod = 8,
                                       .post_list = 2,
                                       .static_rate = 3,
                                       .connection = {.uses_cm = true,
                                                      .keeps_order = {false, true},
                                                      .ack_timeout = 14,
                                                      .service_level = 5,
                                                      .traffic_class = 106}}};

static const gp_message ADDRESS = {.kind = GP_MESSAGE_ADDRESS,
                                   .address = {.lid = 0xbfff,
                                               .gid = {0xfe, 0x80, [15] = 1},
                                               .first_psn = 0xffffff,
                                               .rkey = 0xdeadbeef,
                                               .buffer = 0x7f0123456000,
                                               .cm_token = UINT64_MAX,
                                               .qp_count = 2,
                                               .qp_numbers = {2, 0xfffffe}}};

static gp_message hello_message(void)
{
    return (gp_message){
        .kind = GP_MESSAGE_HELLO,
        .hello.wanted = {{4, 2, 1}, true},
        .hello.node = {.host = "node1",
                       .device = "mlx5_0",
                       .port = 2,
                       .guid = 0xb8599f0300d4e1a2,
                       .has_atomics = true,
                       .mtu_bytes = 4096,
                       .usual_mtu_bytes = 2048,
                       .port_count = 2,
                       .other_ports = {"mlx5_1:1"},
                       .most_reads = 16,
                       .most_queue_depth = 32768,
                       .most_message_bytes = 1 << 30,
                       .inventory = test_settings(
                           "hca=connectx-6 link=2xHDR hca-vls=4 "
                           "pcie=gen3x16 mps=256 numa-node=0 adapters=2 placement=SYS")}};
}

static encoded encode(const gp_message *message)
{
    encoded out;
    out.length = gp_message_encode(message, out.bytes);
    return out;
}

static gp_message decode(const encoded *in)
{
    gp_message message;
    gp_error error;
    size_t used;
    REQUIRE_OK(gp_message_decode(in->bytes, in->length, &message, &used, &error));
    REQUIRE(used == in->length);
    return message;
}

static gp_error refusal_of_bytes(const void *bytes, size_t length)
{
    gp_message message;
    gp_error error = {"it was accepted"};
    size_t used;
    CHECK(gp_message_decode(bytes, length, &message, &used, &error) == GP_FAILED && used == 0);
    return error;
}

static gp_error refusal(const gp_message *message)
{
    const encoded out = encode(message);
    return refusal_of_bytes(out.bytes, out.length);
}

TEST(verbs_message, the_layout_is_as_the_header_says)
{
    static const uint8_t BATCH[] = "GPUT\0\0\0\3\0\0\0\4\0\0\0\10\0\0\0\1\2\3\4\5";
    const encoded out = encode(&(gp_message){.kind = GP_MESSAGE_BATCH, .iterations = 0x102030405});
    CHECK(out.length == 24 && memcmp(out.bytes, BATCH, 24) == 0);
    CHECK_EQUAL(decode(&out).iterations, 0x102030405);
}

TEST(verbs_message, what_is_sent_arrives)
{
    encoded out = encode(&JOB);
    const gp_verbs_job job = decode(&out).job;
    CHECK_TEXT(gp_verbs_job_text(&job).text,
               "ib_read_bw 64 KiB, both ways, mtu 2048, processes 3, qps 4, reads 16, list 2");
    CHECK(job.cq_mod == 8 && job.static_rate == 3 && job.connection.uses_cm);
    CHECK(job.connection.ack_timeout == 14 && job.connection.service_level == 5);
    CHECK(!job.connection.keeps_order[GP_NEAR] && job.connection.keeps_order[GP_PEER] &&
          !job.connection.uses_post_send);
    CHECK_EQUAL(job.connection.traffic_class, 106);

    out = encode(&ADDRESS);
    const gp_verbs_address address = decode(&out).address;
    CHECK(address.lid == 0xbfff && address.gid[1] == 0x80 && address.gid[15] == 1);
    CHECK(address.rkey == 0xdeadbeef && address.buffer == 0x7f0123456000);
    CHECK(address.cm_token == UINT64_MAX && address.qp_numbers[1] == 0xfffffe);

    const gp_message hello = hello_message();
    out = encode(&hello);
    const gp_verbs_node node = decode(&out).hello.node;
    const gp_usage wanted = decode(&out).hello.wanted;
    CHECK(wanted.counts.adapters == 4 && wanted.counts.ports == 2 && wanted.is_far);
    CHECK_TEXT(gp_verbs_node_text(&node).text, "node1 mlx5_0:2,mlx5_1:1");
    CHECK(node.guid == hello.hello.node.guid && node.has_atomics && node.most_reads == 16);
    CHECK(node.usual_mtu_bytes == 2048 && node.port_count == 2);
    for (gp_setting setting = 0; setting < GP_SETTING_COUNT; setting++)
        CHECK_TEXT(gp_settings_text(&node.inventory, setting).text,
                   gp_settings_text(&hello.hello.node.inventory, setting).text);
    CHECK(node.inventory.origin[GP_SET_LINK] == GP_FROM_INVENTORY);
}

TEST(verbs_message, counters_go_by_name_and_all_of_them_fit)
{
    gp_message message = {.kind = GP_MESSAGE_COUNTERS};
    encoded out = encode(&message);
    CHECK(!decode(&out).counters.has_any);
    for (size_t row = 0; row < GP_COUNTERS; row++)
        gp_counters_add(&message.counters, gp_counter_table[row].name, UINT64_MAX - row);
    out = encode(&message);
    const gp_counters arrived = decode(&out).counters;
    for (size_t row = 0; row < GP_COUNTERS; row++)
        CHECK(arrived.values[row] == UINT64_MAX - row);

    /* One that this end does not know, and then one that it does. */
    out = (encoded){"GPUT\0\0\0\3\0\0\0\12\0\0\0\46\0\0\0\1"
                    "\0\0\0\3new\0\0\0\0\0\0\0\7\0\0\0\3RTO\0\0\0\0\0\0\0\5\0\0\0\0",
                    54};
    const gp_counters known = decode(&out).counters;
    CHECK_EQUAL(gp_counters_retries(&known), 5);
}

TEST(verbs_message, the_largest_address_fits)
{
    gp_message message = ADDRESS;
    message.address.qp_count = GP_VERBS_MOST_QPS;
    for (uint32_t i = 0; i < GP_VERBS_MOST_QPS; i++)
        message.address.qp_numbers[i] = 100 + i;
    const encoded out = encode(&message);
    CHECK_EQUAL(decode(&out).address.qp_numbers[1023], 1123);
}

TEST(verbs_message, a_part_waits_and_a_short_or_long_body_is_refused)
{
    const gp_message messages[] = {hello_message(), JOB, ADDRESS};
    for (size_t i = 0; i < GP_COUNT(messages); i++) {
        encoded out = encode(&messages[i]);
        for (size_t length = 0; length < out.length; length++) {
            gp_message message;
            size_t used = 1;
            CHECK(gp_message_decode(out.bytes, length, &message, &used, NULL) == GP_OK && !used);
        }
        const size_t body_bytes = out.length - GP_MESSAGE_HEADER_BYTES;
        out.bytes[out.length] = 0;
        for (size_t claimed = 0; claimed <= body_bytes + 1; claimed++) {
            out.bytes[GP_MESSAGE_HEADER_BYTES - 2] = (uint8_t)(claimed >> 8);
            out.bytes[GP_MESSAGE_HEADER_BYTES - 1] = (uint8_t)claimed;
            if (claimed != body_bytes)
                CHECK_CONTAINS(refusal_of_bytes(out.bytes, out.length + 1).message, "with a bad");
        }
    }
}

TEST(verbs_message, a_bad_header_is_refused_before_any_body_comes)
{
    CHECK_CONTAINS(refusal_of_bytes("SSH-2.0", 7).message, "is not 'goodput measure'");
    CHECK_CONTAINS(refusal_of_bytes("GPUT\0\0\0\4", 8).message, "speaks version 4");
    CHECK_CONTAINS(refusal_of_bytes("GPUT\0\0\0\3\0\0\0\13\0\0\0\0", 16).message, "bad kind");
    /* 0x1ff1 is one more than 8192 less the header. */
    CHECK_CONTAINS(refusal_of_bytes("GPUT\0\0\0\3\0\0\0\0\0\0\x1f\xf1", 16).message, "bad length");
}

#define CHECK_REFUSED(original, member, value, words)                                              \
    do {                                                                                           \
        gp_message changed = (original);                                                           \
        changed.member = (value);                                                                  \
        CHECK_CONTAINS(refusal(&changed).message, words);                                          \
    } while (0)

TEST(verbs_message, a_job_cannot_ask_for_too_much)
{
    CHECK_REFUSED(JOB, job.size_bytes, 0, "bad size");
    CHECK_REFUSED(JOB, job.size_bytes, (1 << 28) + 1, "at most 256 MiB");
    CHECK_REFUSED(JOB, job.qps, 0, "bad qps");
    CHECK_REFUSED(JOB, job.qps, 1025, "at most 1024 qps");
    CHECK_REFUSED(JOB, job.processes, 0, "bad processes");
    CHECK_REFUSED(JOB, job.processes, 257, "at most 1024 qps");
    CHECK_REFUSED(JOB, job.tx_depth, 65537, "bad tx-depth");
    CHECK_REFUSED(JOB, job.mtu_bytes, 1500, "power of two");
    CHECK_REFUSED(JOB, job.post_list, 0, "bad post-list");
    CHECK_REFUSED(JOB, job.post_list, 3, "multiple of post-list");
    CHECK_REFUSED(JOB, job.cq_mod, 256, "above the tx-depth");
    CHECK_REFUSED(JOB, job.verb, GP_ATOMIC, "only a size of 8");
    CHECK_REFUSED(JOB, job.verb, GP_ACK, "bad verb");
    CHECK_REFUSED(JOB, job.is_latency, true, "one message in flight");
    CHECK_REFUSED(JOB, job.connection.ack_timeout, 0, "bad ack-timeout"); /* which means never */
    gp_message deep = JOB;
    deep.job.processes = 1;
    deep.job.tx_depth = 65536;
    CHECK_REFUSED(deep, job.qps, 5, "qps times tx-depth");
}

TEST(verbs_message, counts_and_numbers_stay_in_range)
{
    CHECK_REFUSED(ADDRESS, address.qp_count, 0, "queue pair count");
    CHECK_REFUSED(ADDRESS, address.qp_count, 1025, "queue pair count");
    CHECK_REFUSED(ADDRESS, address.qp_numbers[0], 1, "queue pair number");
    CHECK_REFUSED(hello_message(), hello.node.port_count, 0, "port count");
    CHECK_REFUSED(ADDRESS, address.lid, 0x10000, "LID");
    CHECK_REFUSED(hello_message(), hello.node.most_reads, 256, "hca-reads");
    CHECK_REFUSED(hello_message(), hello.node.inventory.number[GP_SET_HCA_VLS], 16, "bad hca-vls");
    CHECK_REFUSED((gp_message){.kind = GP_MESSAGE_BATCH}, iterations, 0, "iterations");
    CHECK_REFUSED((gp_message){.kind = GP_MESSAGE_ELAPSED}, elapsed_ns, 0, "time");
}

TEST(verbs_message, text_cannot_drive_a_terminal)
{
    encoded out = encode(&(gp_message){.kind = GP_MESSAGE_FAILURE, .reason = "a\033[2J\n"});
    CHECK_TEXT(decode(&out).reason, "a?[2J?");
    out.bytes[out.length - 1] = '\033';
    CHECK_CONTAINS(refusal_of_bytes(out.bytes, out.length).message, "bad reason");
}
