#include "calibrate/import/benchmarks/perftest_setup.h"

#include <math.h>
#include <string.h>

#include "calibrate/hardware/identity.h"
#include "model/base/names.h"

enum { BOTH_PORTS = 2 };

static const struct {
    const char *key;
    gp_setting setting;
    char letter;
    const char *option;
} FIELDS[] = {
    {"Number of qps", GP_SET_QPS, 'q', "qp"},
    {"TX depth", GP_SET_TX_DEPTH, 't', "tx-depth"},
    {"CQ Moderation", GP_SET_CQ_MOD, 'Q', "cq-mod"},
    {"Mtu", GP_SET_MTU, 'm', "mtu"},
    {"Max inline data", GP_SET_INLINE, 'I', "inline_size"},
    {"Outstand reads", GP_SET_OUTSTANDING_READS, 'o', "outs"},
    {"Post List", GP_SET_POST_LIST, 'l', "post_list"},
};

static const char *const ACCELERATOR_OPTIONS[] = {
    "--use_cuda", "--use_rocm", "--use_neuron", "--use_hl", "--use_mlu", "--use_opencl", NULL};

bool gp_perftest_title(gp_reading *reading, const char *text)
{
    static const char *const VERBS[][2] = {{"RDMA_Write", "write"}, {"RDMA Write", "write"},
                                           {"RDMA_Read", "read"},   {"RDMA Read", "read"},
                                           {"Send", "send"},        {"Atomic", "atomic"}};
    text += strspn(text, "-#| ");
    size_t verb = 0;
    while (verb < GP_COUNT(VERBS) && !gp_scan(text, VERBS[verb][0]))
        verb++;
    if (verb == GP_COUNT(VERBS) || strlen(text) >= 2 * (size_t)GP_NAME_BYTES)
        return false;
    const bool is_latency = gp_scan_within(text, "Latency"),
               is_bandwidth = gp_scan_within(text, "BW");
    const char *rest = gp_scan_within(text, "Test");
    if (is_latency == is_bandwidth || !rest || rest[strspn(rest, "-|: ")])
        return false;
    if (!reading)
        return true;
    gp_builder_name(reading,
                    gp_text_of("ib_%s_%s", VERBS[verb][1], is_latency ? "lat" : "bw").text);
    if (is_bandwidth)
        gp_settings_put(&reading->run.settings, GP_SET_BIDIRECTIONAL,
                        strcasestr(text, "Bidirectional") != NULL, GP_FROM_FILE);
    if (strcasestr(text, "Multicast"))
        reading->run.unmodelled = "multicast";
    if (strcasestr(text, "_imm"))
        gp_reading_warn(reading, reading->line->number,
                        "the run carries immediate data, and is read as a plain %s",
                        VERBS[verb][1]);
    return true;
}

/* XRC and DC put the same packets on the wire as RC, but for a few bytes of header. */
static void set_transport(gp_reading *reading, const char *name)
{
    const bool is_reliable = gp_same_name(name, "XRC") || gp_same_name(name, "DC");
    if (gp_settings_parse(&reading->run.settings, GP_SET_TRANSPORT, is_reliable ? "rc" : name,
                          GP_FROM_FILE, NULL) != GP_OK)
        reading->run.unmodelled = "a transport other than RC, UC or UD";
}

bool gp_perftest_field(gp_reading *reading, const char *key, const char *value)
{
    double number;
    for (size_t i = 0; i < GP_COUNT(FIELDS); i++) {
        if (gp_same_name(key, FIELDS[i].key) && gp_scan(value, "%n", &number)) {
            gp_builder_set(reading, FIELDS[i].setting, number);
            return true;
        }
    }
    const bool is_on = gp_same_name(value, "ON");
    if (gp_same_name(key, "Connection type") && *value)
        set_transport(reading, value);
    else if (gp_same_name(key, "Device"))
        reading->run.device = gp_word_of(value, GP_NAME_BYTES);
    else if (gp_same_name(key, "Link type"))
        reading->run.link_layer = gp_link_layer_name(gp_link_layer_named(value));
    else if (gp_same_name(key, "Dual-port"))
        gp_builder_set_option(reading, GP_SET_PORTS, is_on ? BOTH_PORTS : 0);
    else if (gp_same_name(key, "PCIe relax order") && gp_same_name(value, "OFF"))
        gp_builder_set(reading, GP_SET_RELAXED_ORDERING, 0);
    else if (gp_same_name(key, "rdma_cm QPs") && (is_on || gp_same_name(value, "OFF")))
        reading->run.rdma_cm = is_on ? "yes" : "no";
    else if (gp_same_name(key, "Test with events"))
        gp_builder_set(reading, GP_SET_EVENTS, 1);
    else if (gp_same_name(key, "cuda_device") || gp_same_name(key, "musa_device"))
        reading->run.uses_gpu = true;
    else if (gp_scan(key, "Use") && strcasestr(key, "memory"))
        reading->run.uses_gpu |= is_on;
    else
        return false;
    return true;
}

/* -q counts the queue pairs of each port, and the header those of both. */
static void take_dual_port(gp_reading *reading, const gp_command *command)
{
    if (gp_command_option(command, 'O', "dualport", NULL))
        gp_builder_set_option(reading, GP_SET_PORTS, BOTH_PORTS);
    if (gp_settings_has(&reading->run.settings, GP_SET_PORTS))
        gp_builder_set_option(reading, GP_SET_QPS,
                              BOTH_PORTS * fmax(1, gp_command_number(command, 'q', "qp")));
}

static gp_side side_started_by(const gp_command *command)
{
    return (gp_side){.benchmark = command->tool,
                     .role = !*command->tool.text                ? GP_EITHER_SIDE
                             : *gp_command_operand(command).text ? GP_CLIENT_SIDE
                                                                 : GP_SERVER_SIDE,
                     .buffer.is_on_gpu = gp_holds_any(command->arguments, ACCELERATOR_OPTIONS)};
}

void gp_perftest_silent_command(gp_reading *reading, const gp_command *command)
{
    const gp_side side = side_started_by(command);
    if (side.role != GP_SERVER_SIDE || !gp_scan(command->tool.text, "ib_"))
        return;
    gp_side_release(reading->last_side, reading->import);
    *reading->last_side = side;
}

static void take_gpu(gp_reading *reading, const gp_command *command, gp_shown_buffer *buffer)
{
    gp_shown_gpu *gpu = &reading->run.gpu;
    *gpu = reading->preamble.gpu;
    gp_word value;
    if (!*gpu->index.text &&
        (gp_command_option(command, 0, "use_cuda", &value) ||
         gp_command_option(command, 0, "use_rocm", &value)) &&
        gp_scan(value.text, "%n$", NULL))
        gpu->index = value;
    if (!*gpu->bus.text && gp_command_option(command, 0, "use_cuda_bus_id", &value) &&
        *value.text != '$')
        gpu->bus = value;
    buffer->gpu = gp_part_named_in(reading->catalogue, GP_PART_GPU, gpu->name.text);
}

static void take_buffer(gp_reading *reading, const gp_command *command)
{
    const gp_preamble *preamble = &reading->preamble;
    gp_run_builder *run = &reading->run;
    gp_side side = side_started_by(command);
    side.role = preamble->is_server ? GP_SERVER_SIDE : side.role;
    side.benchmark = gp_word_of(gp_settings_name(&run->settings, GP_SET_BENCHMARK), GP_NAME_BYTES);
    memcpy(side.psn, preamble->psn, sizeof side.psn);
    side.buffer.is_on_gpu = (side.buffer.is_on_gpu || run->uses_gpu || preamble->uses_gpu) &&
                            !preamble->has_host_buffer;
    if (side.buffer.is_on_gpu)
        take_gpu(reading, command, &side.buffer);
    run->is_last_side =
        gp_side_meet(reading->last_side, &side, reading->import, &run->settings, &run->flags);
}

static void take_options(gp_reading *reading, const gp_command *command)
{
    gp_builder_name(reading, command->tool.text);
    take_dual_port(reading, command);
    for (size_t i = 0; i < GP_COUNT(FIELDS); i++)
        gp_builder_set_option(reading, FIELDS[i].setting,
                              gp_command_number(command, FIELDS[i].letter, FIELDS[i].option));
    gp_builder_set_option(reading, GP_SET_BIDIRECTIONAL,
                          gp_command_option(command, 'b', "bidirectional", NULL));
    gp_builder_set_option(reading, GP_SET_EVENTS, gp_command_option(command, 'e', "events", NULL));
    gp_word value;
    if (!gp_settings_has(&reading->run.settings, GP_SET_INLINE) &&
        gp_command_option(command, 'I', "inline_size", &value) && strcmp(value.text, "0") == 0)
        gp_builder_set(reading, GP_SET_INLINE, 0);
    if (!gp_settings_has(&reading->run.settings, GP_SET_TRANSPORT) &&
        gp_command_option(command, 'c', "connection", &value) && *value.text != '$')
        set_transport(reading, value.text);
    if (!*reading->run.device.text && gp_command_option(command, 'd', "ib-dev", &value) &&
        *value.text != '$')
        reading->run.device = value;
    if (gp_command_option(command, 0, "disable_pcie_relaxed", NULL))
        gp_builder_set(reading, GP_SET_RELAXED_ORDERING, 0);
    if (gp_command_option(command, 0, "rate_limit", NULL))
        reading->run.unmodelled = "perftest's own rate limit";
}

void gp_perftest_complete(gp_reading *reading, bool is_latency)
{
    /* A command line counts only if it could have printed this. */
    const char *named = gp_settings_name(&reading->run.settings, GP_SET_BENCHMARK);
    const bool could_be = gp_scan(reading->command.tool.text, "ib_") &&
                          !gp_scan(reading->command.tool.text, "ib_rdma");
    const gp_command *command = gp_reading_command(reading, !could_be    ? " "
                                                            : *named     ? named
                                                            : is_latency ? "_lat"
                                                                         : "_bw");
    take_options(reading, command);
    take_buffer(reading, command);
    gp_builder_take_preamble(reading, command);
    reading->run.tool = "perftest";
}

void gp_perftest_iterations(gp_reading *reading, double printed)
{
    const double qps = reading->run.settings.number[GP_SET_QPS];
    if (qps > 0)
        gp_builder_set_option(reading, GP_SET_ITERATIONS, round(printed / qps));
}

double gp_perftest_implied_unit(double size_bytes, double bandwidth, double mpps)
{
    static const double UNITS[] = {GP_MIB_PER_SECOND, 1e9};
    const double bps = mpps * 1e6 * size_bytes * 8;
    /* The units are 119 times apart, so rounding cannot confuse them. */
    for (size_t i = 0; bps > 0 && i < GP_COUNT(UNITS); i++)
        if (fabs(bandwidth * UNITS[i] / bps - 1) < 0.5)
            return UNITS[i];
    return 0;
}

gp_measurement gp_perftest_bandwidth_row(double size_bytes, double bps, double mpps, size_t line)
{
    gp_measurement row = {.line = line, .size_bytes = size_bytes};
    row.metric = bps > 0 ? GP_GOODPUT : GP_MESSAGE_RATE;
    row.value = bps > 0 ? bps : mpps * 1e6;
    row.also[GP_MESSAGE_RATE] = bps > 0 ? mpps * 1e6 : 0;
    return row;
}
