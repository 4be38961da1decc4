#include "calibrate/verbs/side_channel/message.h"

#include <math.h>
#include <string.h>

static const uint8_t MAGIC[4] = {'G', 'P', 'U', 'T'};

enum { WORD = 4, LONG_WORD = 8, MOST_24_BITS = 0xffffff, MOST_STATIC_RATE = 63 };

/* The settings that a hello message carries, in order. */
static const gp_setting INVENTORY[] = {
    GP_SET_LINK,
    GP_SET_ROCE,
    GP_SET_HCA_VLS,
    GP_SET_HCA,
    GP_SET_PCIE,
    GP_SET_MPS,
    GP_SET_MRRS,
    GP_SET_NUMA_NODE,
    GP_SET_HCA_READS,
    GP_SET_HCA_MTU,
    GP_SET_ADAPTERS,
    GP_SET_PORTS,
    GP_SET_PCIE_LINKS,
    GP_SET_PLACEMENT,
    GP_SET_HOST,
    GP_SET_SOCKETS,
    GP_SET_SERVER_ADAPTERS,
    GP_SET_SERVER_GPUS,
    GP_SET_SERVER_ADAPTERS_PER_SWITCH,
    GP_SET_SERVER_UPLINK,
};

/* Each field is described once, by a call that writes it if there is an `out` and else reads it.
 * After a fault, reads give the least value allowed. */
typedef struct field_codec {
    uint8_t *out;
    const uint8_t *in;
    size_t at, length;
    const char *fault; /* the first field that was cut short or out of range */
} field_codec;

static uint64_t field(field_codec *codec, const char *name, size_t bytes, uint64_t value,
                      uint64_t least, uint64_t most)
{
    if (!codec->fault && codec->length - codec->at < bytes)
        codec->fault = name;
    if (codec->fault)
        return least;
    uint64_t read = 0;
    for (size_t left = bytes; left-- > 0; codec->at++) {
        if (codec->out)
            codec->out[codec->at] = (uint8_t)(value >> (8 * left));
        else
            read = read << 8 | codec->in[codec->at];
    }
    if (codec->out)
        return value;
    if (read < least || read > most)
        codec->fault = name;
    return codec->fault ? least : read;
}

static void word(field_codec *codec, const char *name, uint32_t *value, uint32_t least,
                 uint32_t most)
{
    *value = (uint32_t)field(codec, name, WORD, *value, least, most);
}

static void flag(field_codec *codec, const char *name, bool *value)
{
    *value = field(codec, name, WORD, *value, 0, 1);
}

static void text(field_codec *codec, const char *name, char *value, size_t room)
{
    const size_t length = field(codec, name, WORD, strnlen(value, room - 1), 0, room - 1);
    for (size_t i = 0; i < length; i++) {
        const bool printable = value[i] >= ' ' && value[i] <= '~';
        value[i] = (char)field(codec, name, 1, printable ? (uint8_t)value[i] : '?', ' ', '~');
    }
    value[length] = '\0';
}

/* A word whose bounds are those of a setting. */
static void setting_word(field_codec *codec, gp_setting setting, uint32_t *value)
{
    const gp_setting_row *row = gp_setting_describe(setting);
    word(codec, row->name, value, (uint32_t)row->minimum, (uint32_t)fmin(row->maximum, UINT32_MAX));
}

static void inventory_fields(field_codec *codec, gp_settings *inventory)
{
    for (size_t i = 0; i < GP_COUNT(INVENTORY); i++) {
        const char *name = gp_setting_describe(INVENTORY[i])->name;
        gp_text value = gp_settings_text(inventory, INVENTORY[i]);
        text(codec, name, value.text, GP_NAME_BYTES);
        if (!codec->out && !codec->fault && *value.text &&
            gp_settings_parse(inventory, INVENTORY[i], value.text, GP_FROM_INVENTORY, NULL) !=
                GP_OK)
            codec->fault = name;
    }
}

static void node_fields(field_codec *codec, gp_verbs_node *node)
{
    text(codec, "host name", node->host, sizeof node->host);
    text(codec, "device name", node->device, sizeof node->device);
    word(codec, "port", &node->port, 1, UINT8_MAX);
    word(codec, "port count", &node->port_count, 1, GP_VERBS_MOST_PORTS);
    text(codec, "port list", node->other_ports.text, sizeof node->other_ports.text);
    node->guid = field(codec, "GUID", LONG_WORD, node->guid, 0, UINT64_MAX);
    node->addressing =
        (gp_addressing)field(codec, "addressing", WORD, node->addressing, 0, GP_BY_IPV4);
    flag(codec, "software flag", &node->is_software);
    flag(codec, "atomics flag", &node->has_atomics);
    setting_word(codec, GP_SET_MTU, &node->mtu_bytes);
    setting_word(codec, GP_SET_MTU, &node->usual_mtu_bytes);
    setting_word(codec, GP_SET_HCA_READS, &node->most_reads);
    word(codec, "queue limit", &node->most_queue_depth, 1, UINT32_MAX);
    word(codec, "message limit", &node->most_message_bytes, 1, UINT32_MAX);
    inventory_fields(codec, &node->inventory);
}

static void hello_fields(field_codec *codec, gp_verbs_hello *hello)
{
    node_fields(codec, &hello->node);
    setting_word(codec, GP_SET_ADAPTERS, &hello->wanted.counts.adapters);
    setting_word(codec, GP_SET_PORTS, &hello->wanted.counts.ports);
    setting_word(codec, GP_SET_PCIE_LINKS, &hello->wanted.counts.links);
    flag(codec, "placement", &hello->wanted.is_far);
}

static void job_fields(field_codec *codec, gp_verbs_job *job)
{
    job->verb = (gp_opcode)field(codec, "verb", WORD, job->verb, GP_SEND, GP_ATOMIC);
    flag(codec, "latency flag", &job->is_latency);
    flag(codec, "bidirectional", &job->bidirectional);
    flag(codec, "events", &job->uses_events);
    setting_word(codec, GP_SET_SIZE, &job->size_bytes);
    setting_word(codec, GP_SET_MTU, &job->mtu_bytes);
    setting_word(codec, GP_SET_INLINE, &job->inline_bytes);
    setting_word(codec, GP_SET_PROCESSES, &job->processes);
    setting_word(codec, GP_SET_QPS, &job->qps);
    setting_word(codec, GP_SET_TX_DEPTH, &job->tx_depth);
    setting_word(codec, GP_SET_OUTSTANDING_READS, &job->outstanding_reads);
    setting_word(codec, GP_SET_CQ_MOD, &job->cq_mod);
    setting_word(codec, GP_SET_POST_LIST, &job->post_list);
    word(codec, "static rate", &job->static_rate, 0, MOST_STATIC_RATE);
    flag(codec, "rdma-cm", &job->connection.uses_cm);
    for (int end = 0; end < GP_ENDS; end++)
        flag(codec, "ordering flag", &job->connection.keeps_order[end]);
    flag(codec, "posting flag", &job->connection.uses_post_send);
    word(codec, "ack-timeout", &job->connection.ack_timeout, 1, 31);
    word(codec, "service-level", &job->connection.service_level, 0, 15);
    word(codec, "traffic-class", &job->connection.traffic_class, 0, UINT8_MAX);
}

static void address_fields(field_codec *codec, gp_verbs_address *address)
{
    word(codec, "LID", &address->lid, 0, UINT16_MAX);
    for (size_t i = 0; i < GP_GID_BYTES; i++)
        address->gid[i] = (uint8_t)field(codec, "GID", 1, address->gid[i], 0, UINT8_MAX);
    word(codec, "sequence number", &address->first_psn, 0, MOST_24_BITS);
    word(codec, "key", &address->rkey, 0, UINT32_MAX);
    address->buffer = field(codec, "buffer", LONG_WORD, address->buffer, 0, INT64_MAX);
    setting_word(codec, GP_SET_INLINE, &address->inline_bytes);
    word(codec, "rdma_cm port", &address->cm_port, 0, UINT16_MAX);
    address->cm_token = field(codec, "token", LONG_WORD, address->cm_token, 0, UINT64_MAX);
    word(codec, "queue pair count", &address->qp_count, 1, GP_VERBS_MOST_QPS);
    /* Queue pairs 0 and 1 are the subnet's management, and the last is multicast. */
    for (size_t i = 0; i < address->qp_count && i < GP_VERBS_MOST_QPS; i++)
        word(codec, "queue pair number", &address->qp_numbers[i], 2, MOST_24_BITS - 1);
}

/* By name, so that the ends need not know the same counters. An empty name ends the list. */
static void counter_fields(field_codec *codec, gp_counters *counters)
{
    flag(codec, "counters flag", &counters->has_any);
    for (size_t row = 0;; row++) {
        while (row < GP_COUNTERS && !counters->values[row])
            row++;
        const bool sends = codec->out && row < GP_COUNTERS;
        gp_text name = gp_text_of("%s", sends ? gp_counter_table[row].name : "");
        text(codec, "counter name", name.text, sizeof name.text);
        if (!*name.text)
            return;
        const uint64_t value =
            field(codec, "counter", LONG_WORD, sends ? counters->values[row] : 0, 0, UINT64_MAX);
        if (!codec->out)
            gp_counters_add(counters, name.text, value);
    }
}

static void body_fields(field_codec *codec, gp_message *message)
{
    const uint64_t most_iterations = (uint64_t)gp_setting_describe(GP_SET_ITERATIONS)->maximum;
    if (message->kind == GP_MESSAGE_HELLO)
        hello_fields(codec, &message->hello);
    else if (message->kind == GP_MESSAGE_JOB)
        job_fields(codec, &message->job);
    else if (message->kind == GP_MESSAGE_ADDRESS)
        address_fields(codec, &message->address);
    else if (message->kind == GP_MESSAGE_BATCH)
        message->iterations =
            field(codec, "iterations", LONG_WORD, message->iterations, 1, most_iterations);
    else if (message->kind == GP_MESSAGE_ELAPSED)
        message->elapsed_ns = field(codec, "time", LONG_WORD, message->elapsed_ns, 1, INT64_MAX);
    else if (message->kind == GP_MESSAGE_COUNTERS)
        counter_fields(codec, &message->counters);
    else if (message->kind == GP_MESSAGE_FAILURE)
        text(codec, "reason", message->reason, sizeof message->reason);
}

size_t gp_message_encode(const gp_message *message, uint8_t bytes[GP_MESSAGE_MOST_BYTES])
{
    gp_message copy = *message;
    field_codec body = {
        .out = bytes, .at = GP_MESSAGE_HEADER_BYTES, .length = GP_MESSAGE_MOST_BYTES};
    body_fields(&body, &copy);

    memcpy(bytes, MAGIC, sizeof MAGIC);
    field_codec header = {.out = bytes, .at = sizeof MAGIC, .length = GP_MESSAGE_HEADER_BYTES};
    field(&header, "version", WORD, GP_PROTOCOL_VERSION, 0, 0);
    field(&header, "kind", WORD, message->kind, 0, 0);
    field(&header, "length", WORD, body.at - GP_MESSAGE_HEADER_BYTES, 0, 0);
    return body.at;
}

static gp_status refuse_field(const field_codec *codec, gp_error *error)
{
    return GP_FAIL(error, "sent a message with a bad %s", codec->fault);
}

gp_status gp_message_decode(const uint8_t *bytes, size_t length, gp_message *message, size_t *used,
                            gp_error *error)
{
    *used = 0;
    if (length && memcmp(bytes, MAGIC, length < sizeof MAGIC ? length : sizeof MAGIC) != 0)
        return GP_FAIL(error, "is not 'goodput measure'; check the address and --tcp-port");
    if (length < sizeof MAGIC + WORD)
        return GP_OK;
    field_codec codec = {.in = bytes, .at = sizeof MAGIC, .length = length};
    const uint64_t version = field(&codec, "version", WORD, 0, 0, UINT32_MAX);
    if (version != GP_PROTOCOL_VERSION)
        return GP_FAIL(error,
                       "speaks version %u of the measuring protocol, and this goodput "
                       "version %d; install the same release on both nodes",
                       (unsigned)version, GP_PROTOCOL_VERSION);
    if (length < GP_MESSAGE_HEADER_BYTES)
        return GP_OK;
    const uint64_t kind = field(&codec, "kind", WORD, 0, 0, GP_MESSAGE_KINDS - 1);
    const size_t body_bytes =
        field(&codec, "length", WORD, 0, 0, GP_MESSAGE_MOST_BYTES - GP_MESSAGE_HEADER_BYTES);
    if (codec.fault)
        return refuse_field(&codec, error);
    if (length - codec.at < body_bytes)
        return GP_OK;

    memset(message, 0, sizeof *message);
    message->kind = (gp_message_kind)kind;
    codec.length = codec.at + body_bytes;
    body_fields(&codec, message);
    if (!codec.fault && codec.at != codec.length)
        codec.fault = "length";
    if (codec.fault)
        return refuse_field(&codec, error);
    if (message->kind == GP_MESSAGE_JOB && gp_verbs_job_check(&message->job, error) != GP_OK) {
        gp_error_locate(error, "asked for a bad run");
        return GP_FAILED;
    }
    *used = codec.length;
    return GP_OK;
}
