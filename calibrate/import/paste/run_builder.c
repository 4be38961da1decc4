#include "calibrate/import/paste/run_builder.h"

#include <math.h>
#include <string.h>

static const char *const ABORT_STARTS[] = {"^C",
                                           "Completion with error",
                                           "Completion wth error",
                                           "Failed status",
                                           "Failed to complete",
                                           "Failed to exchange data",
                                           "Failed to sync",
                                           "poll CQ failed",
                                           "Couldn't post",
                                           "Did not get Message",
                                           "Segmentation fault",
                                           "Killed",
                                           "Aborted",
                                           "Terminated",
                                           "Bus error",
                                           "mpirun noticed",
                                           "mpirun detected",
                                           "MPI_ABORT",
                                           "= BAD TERMINATION",
                                           "srun: error",
                                           "slurmstepd: error",
                                           "iperf3: interrupt",
                                           "iperf3: error",
                                           "iperf3: the client has",
                                           NULL};

static const char *const FLAG_MEANINGS[GP_RUN_FLAGS] = {
    "is a loopback: both ends are one port or host, so it says nothing about the network",
    "is over software RoCE, so it measures the processor and not an adapter",
    NULL, /* GPU memory, which the settings describe */
    "was aborted or interrupted; its whole rows are kept",
    "went over TCP sockets, so it says nothing about RDMA",
    "gave wrong results by its own check, so its times cannot be trusted",
};

void gp_builder_name(gp_reading *reading, const char *benchmark)
{
    if (*benchmark)
        gp_settings_put_name(&reading->run.settings, GP_SET_BENCHMARK, benchmark, GP_FROM_FILE);
}

void gp_builder_set(gp_reading *reading, gp_setting setting, double number)
{
    gp_error error;
    if (gp_settings_parse(&reading->run.settings, setting, gp_text_of("%.15g", number).text,
                          GP_FROM_FILE, &error) != GP_OK)
        gp_reading_warn(reading, reading->line ? reading->line->number : reading->run.first_line,
                        "%s; it is left out", error.message);
}

void gp_builder_set_option(gp_reading *reading, gp_setting setting, double number)
{
    if (number > 0 && !gp_settings_has(&reading->run.settings, setting))
        gp_builder_set(reading, setting, number);
}

void gp_builder_set_rails(gp_reading *reading, const gp_command *command, uint32_t rails)
{
    if (rails == 2 && strstr(command->ucx_devices.text, ":2")) /* a device's second port */
        gp_builder_set(reading, GP_SET_PORTS, rails);
    else if (rails > 1 && rails <= gp_setting_describe(GP_SET_ADAPTERS)->maximum)
        gp_settings_put(&reading->run.settings, GP_SET_ADAPTERS, rails, GP_FROM_INVENTORY);
}

void gp_builder_take_preamble(gp_reading *reading, const gp_command *command)
{
    const gp_preamble *preamble = &reading->preamble;
    const bool has_addresses = preamble->has_address[GP_NEAR] && preamble->has_address[GP_PEER];
    if (!reading->run.link_layer && has_addresses && preamble->lid[GP_NEAR] == 0 &&
        *preamble->gid[GP_NEAR])
        reading->run.link_layer = "Ethernet";
    const bool is_ethernet =
        reading->run.link_layer && strcmp(reading->run.link_layer, "Ethernet") == 0;
    /* Two ports of one host, cabled together, are also reached as "localhost". */
    if (has_addresses ? gp_preamble_is_loopback(preamble, is_ethernet)
                      : gp_is_localhost(gp_command_operand(command).text))
        reading->run.flags |= GP_RUN_LOOPBACK;
    for (int end = 0; end < GP_ENDS; end++)
        reading->run.addresses[end] = gp_preamble_address(preamble, end, is_ethernet);
    reading->run.role = preamble->is_server                ? GP_SERVER_SIDE
                        : *gp_command_server(command).text ? GP_CLIENT_SIDE
                                                           : GP_EITHER_SIDE;
    reading->preamble = (gp_preamble){0};
}

/* The same for all runs between two hosts, whichever end printed them. */
static gp_text pair_of(const gp_reading *reading)
{
    const gp_port_address *addresses = reading->run.addresses;
    const gp_text by_names = gp_pair_label(reading->node.text, reading->peer.text);
    return *by_names.text ? by_names
                          : gp_pair_label(addresses[GP_NEAR].text, addresses[GP_PEER].text);
}

/* What tells a fleet's reader who the peer was, and which two logs are of one run. */
static gp_status label_ends(const gp_reading *reading, gp_run *run, gp_error *error)
{
    const gp_port_address *near = reading->run.addresses, *peer = near + 1;
    const gp_word *devices = reading->caption.devices;
    const bool is_server = reading->run.role == GP_SERVER_SIDE;
    const bool is_second = is_server && *devices[GP_PEER].text;
    const gp_text psns[GP_ENDS] = {gp_text_of("%.0f", near->psn), gp_text_of("%.0f", peer->psn)};
    const char *const labels[][2] = {
        {"device", *reading->run.device.text ? "" : devices[is_second].text},
        {"peer-device", devices[!is_second].text},
        {GP_ADDRESS_LABEL, near->text},
        {GP_PEER_ADDRESS_LABEL, peer->text},
        {GP_PSN_LABEL, near->psn > 0 ? psns[GP_NEAR].text : ""},
        {GP_PEER_PSN_LABEL, peer->psn > 0 ? psns[GP_PEER].text : ""},
        {GP_ROLE_LABEL, is_server           ? "server"
                        : reading->run.role ? "client"
                                            : ""},
        {GP_MEMBERS_LABEL, reading->members},
    };
    for (size_t i = 0; i < GP_COUNT(labels); i++)
        if (labels[i][1] && *labels[i][1])
            GP_TRY(gp_run_set_label(run, labels[i][0], labels[i][1], error));
    return GP_OK;
}

static gp_status add_run(gp_reading *reading, gp_error *error)
{
    gp_measurements *table = &reading->import->measurements;
    if (!reading->run.is_last_side)
        gp_side_release(reading->last_side, reading->import);
    GP_TRY(gp_measurements_add_run(table, &reading->run.settings, gp_lines_name(reading->lines),
                                   error));
    reading->last_side->has_run = reading->run.is_last_side;
    gp_run *run = &table->runs[table->run_count - 1];
    snprintf(run->unit, sizeof run->unit, "%s", reading->run.unit ? reading->run.unit : "");
    const gp_launch *launch = reading->run.launch ? reading->run.launch : &reading->command.launch;
    const gp_text pair = pair_of(reading);
    const gp_text addresses =
        gp_pair_label(reading->run.addresses[GP_NEAR].text, reading->run.addresses[GP_PEER].text);
    const char *ucx = reading->command.ucx_devices.text;
    const gp_word ucx_device =
        gp_word_of(ucx, strchr(ucx, ',') || !strchr(ucx, ':') ? 0 : strcspn(ucx, ":"));
    const char *const labels[][2] = {
        {"tool",
         gp_settings_has(&reading->run.settings, GP_SET_BENCHMARK) ? NULL : reading->run.tool},
        {"device", *reading->run.device.text ? reading->run.device.text : ucx_device.text},
        {"link-layer", reading->run.link_layer},
        {"rdma-cm", reading->run.rdma_cm},
        {"gpu-name", reading->run.gpu.name.text},
        {"gpu-index", reading->run.gpu.index.text},
        {"gpu-bus", reading->run.gpu.bus.text},
        {"pair", pair.text},
        {"addresses",
         reading->fleet || strcmp(addresses.text, pair.text) == 0 ? "" : addresses.text},
        {"at-once", launch->at_once ? "yes" : ""},
        {"binding", launch->binding.text},
        {"folder", launch->folder.text},
        {"environment", launch->environment.text},
        {"unmodelled", reading->run.unmodelled},
    };
    for (size_t i = 0; i < GP_COUNT(labels); i++)
        if (labels[i][1] && *labels[i][1])
            GP_TRY(gp_run_set_label(run, labels[i][0], labels[i][1], error));
    if (reading->fleet)
        GP_TRY(label_ends(reading, run, error));
    return gp_reading_label(reading, run, error);
}

void gp_builder_add_row(gp_reading *reading, gp_measurement row)
{
    if (row.size_bytes > gp_setting_describe(GP_SET_SIZE)->maximum ||
        row.size_bytes != floor(row.size_bytes)) {
        gp_reading_warn(reading, row.line, "no message has %.15g bytes, so the row is left out",
                        row.size_bytes);
        return;
    }
    if (!(row.value > 0 && isfinite(row.value))) {
        gp_reading_failed_run(reading, row.line,
                              "a result of zero says nothing, so it is left out");
        return;
    }
    gp_measurements *table = &reading->import->measurements;
    if (reading->status == GP_OK && reading->run.row_count == 0) {
        reading->run.first_line = row.line;
        reading->status = add_run(reading, reading->error);
    }
    row.run = table->run_count - 1;
    if (reading->status == GP_OK)
        reading->status = gp_measurements_add_row(table, &row, reading->error);
    reading->run.row_count += reading->status == GP_OK;
    reading->found_some = true;
}

void gp_builder_drop_rows(gp_reading *reading)
{
    if (!reading->run.row_count || reading->status != GP_OK)
        return;
    gp_measurements *table = &reading->import->measurements;
    table->row_count -= reading->run.row_count;
    gp_measurements_drop_last_run(table);
    reading->run.row_count = 0;
    reading->last_side->has_run = false;
}

void gp_builder_expect_rows(gp_reading *reading, const char *what)
{
    if (!reading->run.row_count)
        gp_reading_failed_run(reading, reading->start_line, "%s", what);
}

bool gp_is_abort(const char *text)
{
    return gp_starts_with_any(text, ABORT_STARTS);
}

void gp_builder_close(gp_reading *reading)
{
    if (gp_is_software_device(reading->run.device.text))
        reading->run.flags |= GP_RUN_SOFTWARE_ROCE;
    if (reading->run.row_count && reading->status == GP_OK) {
        gp_measurements *table = &reading->import->measurements;
        table->runs[table->run_count - 1].flags = reading->run.flags;
        for (size_t i = 0; i < GP_RUN_FLAGS; i++)
            if (reading->run.flags & 1U << i && FLAG_MEANINGS[i])
                gp_reading_warn(reading, reading->run.first_line, "the run %s", FLAG_MEANINGS[i]);
        if (!reading->run.is_last_side)
            gp_measurements_join_last_run(table);
    }
    reading->run = (gp_run_builder){0};
}
