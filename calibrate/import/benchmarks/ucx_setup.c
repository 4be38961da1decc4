#include "calibrate/import/benchmarks/ucx_setup.h"

#include <string.h>

enum { DEFAULT_BYTES = 8 };

/* How each description starts, and the test's names in the transport and the protocol layer. */
static const char *const TESTS[][3] = {
    {"active message latency", "am_lat", "ucp_am_lat"},
    {"active message bandwidth", "am_bw", "ucp_am_bw"},
    {"am latency", "am_lat", "ucp_am_lat"},
    {"am bandwidth", "am_bw", "ucp_am_bw"},
    {"put latency", "put_lat", "ucp_put_lat"},
    {"put bandwidth", "put_bw", "ucp_put_bw"},
    {"get latency", "get", "ucp_get"},
    {"get bandwidth", "get_bw", "ucp_get"},
    {"tag match latency", "tag_lat", "tag_lat"},
    {"tag match bandwidth", "tag_bw", "tag_bw"},
    {"tag sync match latency", "tag_sync_lat", "tag_sync_lat"},
    {"tag sync match bandwidth", "tag_sync_bw", "tag_sync_bw"},
    {"stream latency", "stream_lat", "stream_lat"},
    {"stream bandwidth", "stream_bw", "stream_bw"},
    {"atomic add latency", "add_lat", "add_lat"},
    {"atomic add", "add_mr", "ucp_add"},
    {"atomic fetch", "fadd", "ucp_fadd"},
    {"atomic swap", "swap", "ucp_swap"},
    {"atomic compare", "cswap", "ucp_cswap"},
};

bool gp_ucx_field(gp_ucx_setup *setup, const char *text)
{
    const char *description = gp_scan(text, "| Test: ");
    if (description)
        setup->description = gp_text_of("%s", description);
    return description || gp_scan(text, "| API: %w", &setup->api) ||
           gp_scan(text, "| Send memory: %w", &setup->memory[GP_NEAR]) ||
           gp_scan(text, "| Recv memory: %w", &setup->memory[GP_PEER]) ||
           gp_scan(text, "| Message size: %n", &setup->size_bytes) ||
           gp_scan(text, "| Window size: %n", &setup->window);
}

static gp_word test_of(const gp_ucx_setup *setup, const gp_command *command)
{
    for (size_t i = 0; i < GP_COUNT(TESTS); i++)
        if (gp_scan(setup->description.text, TESTS[i][0]))
            return gp_word_of(TESTS[i][gp_scan(setup->api.text, "transport") ? 1 : 2],
                              GP_NAME_BYTES);
    gp_word test = {""};
    gp_command_option(command, 't', NULL, &test);
    return gp_word_of(test.text, gp_name_length(test.text, "_"));
}

/* "-m cuda" is for both ends, and "-m cuda,host" for the sender and the receiver. */
static void take_memory(gp_ucx_setup *setup, gp_reading *reading, const gp_command *command)
{
    static const char *const ON_GPU[] = {"cuda", "rocm", "ze-device", "ze-managed", NULL};
    gp_word types;
    if (!*setup->memory[GP_NEAR].text && gp_command_option(command, 'm', NULL, &types)) {
        const char *comma = strchr(types.text, ',');
        setup->memory[GP_NEAR] = types;
        setup->memory[GP_PEER] = gp_word_of(comma ? comma + 1 : types.text, GP_NAME_BYTES);
    }
    gp_buffers_describe(
        (gp_shown_buffer){.is_on_gpu = gp_starts_with_any(setup->memory[GP_NEAR].text, ON_GPU)},
        (gp_shown_buffer){.is_on_gpu = gp_starts_with_any(setup->memory[GP_PEER].text, ON_GPU)},
        &reading->run.settings, &reading->run.flags);
}

/* UCX's list names ports as "mlx5_0:1". A stream is never split, nor is a transport layer's test.
 */
static void take_devices(gp_reading *reading, const gp_command *command, const char *test)
{
    gp_word devices = command->ucx_devices;
    gp_command_option(command, 'd', NULL, &devices);
    if (gp_starts_with_any(test, (const char *const[]){"tag_", "ucp_am_", NULL}))
        gp_builder_set_rails(reading, command, command->message_rails);
    if (command->rma_rails > 1 &&
        gp_starts_with_any(test, (const char *const[]){"ucp_put_bw", "ucp_get", NULL})) {
        gp_builder_set_rails(reading, command, command->rma_rails);
        gp_builder_set(reading, GP_SET_QPS, command->rma_rails);
    }
    if (strchr(devices.text, ':') && !strchr(devices.text, ','))
        reading->run.device = gp_word_of(devices.text, gp_name_length(devices.text, "_-"));
}

void gp_ucx_complete(gp_ucx_setup *setup, gp_reading *reading, double threads)
{
    const gp_command *command = gp_reading_command(reading, "ucx_");
    const gp_word test = test_of(setup, command);
    reading->run.tool = "ucx_perftest";
    if (*test.text)
        gp_builder_name(reading, gp_text_of("ucx_perftest:%s", test.text).text);
    setup->is_latency = *test.text ? strstr(test.text, "_lat") || strcmp(test.text, "get") == 0
                                   : setup->has_latency_heading;
    if (gp_command_option(command, 'b', NULL, NULL)) /* each test of a batch has its own */
        setup->size_bytes = 0;
    else if (setup->size_bytes == 0 && *command->tool.text)
        setup->size_bytes = gp_command_option(command, 's', NULL, NULL)
                                ? gp_command_number(command, 's', NULL)
                                : DEFAULT_BYTES;
    if (!setup->is_latency) {
        gp_builder_set_option(reading, GP_SET_TX_DEPTH, setup->window);
        gp_builder_set_option(reading, GP_SET_TX_DEPTH, gp_command_number(command, 'O', NULL));
        gp_builder_set_option(reading, GP_SET_PROCESSES, gp_command_number(command, 'T', NULL));
        gp_builder_set_option(reading, GP_SET_PROCESSES, threads > 1 ? threads : 0);
    }
    take_memory(setup, reading, command);
    take_devices(reading, command, test.text);
    if (command->launch.is_on_one_host || gp_command_option(command, 'l', NULL, NULL))
        reading->run.flags |= GP_RUN_LOOPBACK;
    gp_builder_take_preamble(reading, command);
}
