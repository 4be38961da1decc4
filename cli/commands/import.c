#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/inputs/files.h"
#include "cli/output/servers.h"
#include "cli/output/terminal.h"
#include "model/io/files.h"
#include "model/io/json.h"
#include "model/settings/scenario.h"
#include "sim/study/predict/predict.h"

/* What the inventories say, with the topologies of --server. */
static gp_settings read_settings(const cli_call *call, const gp_import *import)
{
    gp_settings read = import->inventory;
    for (gp_setting setting = 0; call->servers.count && setting < GP_SETTING_COUNT; setting++)
        if (call->settings.origin[setting] == GP_FROM_INVENTORY)
            gp_settings_copy(&read, setting, &call->settings, setting);
    return read;
}

static bool has_inventory(const cli_call *call, const gp_import *import)
{
    const gp_settings read = read_settings(call, import);
    for (gp_setting setting = 0; setting < GP_SETTING_COUNT; setting++)
        if (gp_settings_has(&read, setting))
            return true;
    return false;
}

static json_t *device_json(const gp_listing *device)
{
    static const char *const STATES[] = {NULL, "up", "down"};
    const gp_host_port *port = &device->port;
    return json_pack(
        "{s:s, s:o, s:o, s:s?, s:s?, s:o, s:o, s:o, s:o}", "tool", device->tool, "device",
        gp_json_text_or_null(device->name.text), "port",
        port->number ? json_integer(port->number) : json_null(), "state", STATES[port->state],
        "link_layer", gp_link_layer_name(port->layer), "advertised_bps",
        port->rate_gbps > 0 ? json_real(port->rate_gbps * 1e9) : json_null(), "hca",
        gp_json_text_or_null(device->pci.hca), "netdev", gp_json_text_or_null(device->netdev.text),
        "members",
        port->members > 1 || device->is_bond_of_kernel ? json_integer(port->members) : json_null());
}

static json_t *bridge_json(const gp_listing *bridge)
{
    const gp_pci_device *pci = &bridge->pci;
    return json_pack("{s:o, s:o, s:o}", "device", gp_json_text_or_null(bridge->name.text), "pcie",
                     gp_json_text_or_null(
                         gp_slot_is_stated(pci->trained) ? gp_slot_text(pci->trained).text : ""),
                     "acs_redirects",
                     pci->acs ? json_boolean(pci->acs == GP_ACS_REDIRECTS) : json_null());
}

static json_t *finding_json(const gp_finding *finding)
{
    return json_pack("{s:s, s:s, s:o, s:o}", "setting", gp_setting_name(finding->setting).text,
                     "value", finding->actual, "capable", gp_json_text_or_null(finding->capable),
                     "text", gp_json_text(finding->text));
}

static json_t *observation_json(const gp_finding *finding)
{
    const gp_source *source = &finding->source;
    return json_pack(
        "{s:s, s:s?, s:o, s:o, s:o, s:o, s:o, s:o}", "type", gp_finding_type_name(finding->type),
        "fault", finding->type < GP_FAILED_RUN ? gp_fault_kind_name(finding->kind) : NULL, "host",
        gp_json_text_or_null(source->host), "device", gp_json_text_or_null(source->device), "file",
        gp_json_text_or_null(source->file), "line",
        source->line ? json_integer((json_int_t)source->line) : json_null(), "text",
        gp_json_text(finding->text), "cure", gp_json_text_or_null(finding->cure));
}

/* Findings of the other types are among the warnings. */
static void print_observations(const gp_import *import)
{
    enum { MOST_PRINTED = 20 };
    size_t count = 0;
    GP_EACH_FINDING (finding, &import->findings)
        if ((finding->type == GP_SUGGESTS_FAULT || finding->type == GP_RULES_OUT_FAULT) &&
            count++ < MOST_PRINTED)
            fprintf(stderr, "%s:%zu: %s\n", finding->source.file, finding->source.line,
                    finding->text);
    if (count > MOST_PRINTED)
        fprintf(stderr, "--json lists %zu more observations.\n", count - MOST_PRINTED);
}

static json_t *summary_json(const cli_call *call, const gp_import *import)
{
    const gp_settings read = read_settings(call, import);
    json_t *devices = json_array(), *bridges = json_array(), *findings = json_array();
    GP_EACH_LISTING (device, &import->devices)
        if (gp_listing_is_card(device))
            devices = gp_json_append(devices, device_json(device));
        else if (device->kind == GP_BRIDGE)
            bridges = gp_json_append(bridges, bridge_json(device));
    json_t *observations = json_array();
    GP_EACH_FINDING (finding, &import->findings) {
        observations = gp_json_append(observations, observation_json(finding));
        if (finding->type == GP_SHOWS_FAULT && *finding->actual)
            findings = gp_json_append(findings, finding_json(finding));
    }
    return json_pack("{s:o, s:o, s:o, s:o, s:o, s:o, s:o}", "settings", gp_json_given(&read),
                     "devices", devices, "bridges", bridges, "servers",
                     cli_servers_json(&import->servers), "findings", findings, "observations",
                     observations, "warnings", gp_warnings_json(&import->warnings));
}

static gp_status print_and_release(json_t *value, size_t layout, gp_error *error)
{
    char *text = json_dumps(value, layout | JSON_REAL_PRECISION(12));
    json_decref(value);
    if (!text)
        return GP_NO_MEMORY(error);
    fputs(text, stdout);
    free(text);
    return GP_OK;
}

/* A row at a time, since a tree of two million would take gigabytes. */
static gp_status print_json(const cli_call *call, const gp_import *import, gp_error *error)
{
    const gp_measurements *table = &import->measurements;
    fputs("{\n  \"measurements\": [", stdout);
    for (size_t i = 0; i < table->row_count && !ferror(stdout); i++) {
        fputs(i ? ",\n    " : "\n    ", stdout);
        GP_TRY(print_and_release(gp_measurement_json(table, &table->rows[i]), 0, error));
    }
    fputs(table->row_count ? "\n  ]," : "],", stdout);
    GP_TRY(print_and_release(summary_json(call, import), JSON_INDENT(2) | JSON_EMBED, error));
    puts("}");
    return GP_OK;
}

static gp_status save_scenario(const char *path, const gp_settings *settings, gp_error *error)
{
    gp_output_file file;
    GP_TRY(gp_output_open(&file, path, error));
    gp_scenario_write(file.stream, settings);
    return gp_output_commit(&file, error);
}

static bool is_ini(const char *path)
{
    const char *extension = strrchr(path, '.');
    return extension && strcasecmp(extension, ".ini") == 0;
}

static gp_status write_results(const cli_call *call, const gp_import *import, gp_error *error)
{
    const char *output = cli_output_path(call), *scenario = cli_value(call, "scenario-output");
    const gp_measurements *table = &import->measurements;
    const gp_settings settings = cli_inputs_settings(call, import);
    if (scenario && !has_inventory(call, import))
        cli_print_warning("no inventory gave a setting for %s", scenario);
    if (scenario)
        GP_TRY(save_scenario(scenario, &settings, error));
    if (output && table->row_count && is_ini(output))
        cli_print_warning("%s is a scenario, which holds no results; they need a .csv", output);
    if (output && table->row_count && !is_ini(output))
        GP_TRY(gp_measurements_save_csv(output, table, error));
    else if (output)
        GP_TRY(save_scenario(output, &settings, error));

    if (call->json)
        return print_json(call, import, error);
    cli_print_servers(output || scenario || table->row_count ? stderr : stdout, &import->servers);
    print_observations(import);
    if (!output && table->row_count)
        return gp_measurements_write_csv(stdout, table, error);
    if (!output && !scenario)
        gp_scenario_write(stdout, &settings);
    return GP_OK;
}

/* Nothing is piped in or redirected from a file. */
static bool is_idle_input(void)
{
    struct stat input;
    return fstat(STDIN_FILENO, &input) != 0 || S_ISCHR(input.st_mode);
}

static gp_status run(cli_call *call, gp_error *error)
{
    static const char *const STANDARD_INPUT[] = {"-"};
    const bool reads_input = !call->operand_count && !(call->servers.count && is_idle_input());
    if (reads_input && isatty(STDIN_FILENO))
        fputs("Paste the text, then press Ctrl-D.\n", stderr);
    gp_import import;
    GP_TRY(cli_inputs_import(call, reads_input ? STANDARD_INPUT : call->operands,
                             reads_input ? 1 : call->operand_count, &import, error));
    cli_print_warnings(&import.warnings);
    gp_warnings_merge(&import.warnings, &call->server_warnings);
    gp_status status = GP_OK;
    for (size_t i = 0; status == GP_OK && i < call->servers.count; i++)
        status = gp_servers_add(&import.servers, &call->servers.items[i], error);
    if (status == GP_OK)
        status = write_results(call, &import, error);
    gp_import_free(&import);
    return status;
}

static const cli_option OPTIONS[] = {
    {"output", "FILE", "write to a file in place of standard output", false},
    {"scenario-output", "FILE", "write what the inventories say as a scenario", false},
    CLI_INPUT_OPTIONS,
    {0},
};

const cli_command cli_import_command = {
    .name = "import",
    .rank = 60,
    .summary = "read benchmark output and inventories into a table and a scenario",
    .operands = "[FILE...]",
    .most_operands = CLI_ANY_NUMBER,
    .examples = "# A benchmark's output, as a table\n"
                "ib_write_bw -a server | goodput import --link EDR --output run.csv\n"
                "# What a node's own tools say, as a scenario\n"
                "(ibv_devinfo -v; sudo lspci -vv) | goodput import --device mlx5_0 >node.ini\n"
                "# A node's sockets, PCIe switches and GPUs\n"
                "nvidia-smi topo -m | goodput import >server.ini\n"
                "# A whole mail thread\n"
                "goodput import thread.txt --output runs.csv --scenario-output site.ini\n",
    .description =
        "Reads perftest (also its JSON), ib_rdma_bw, qperf, ibv_*_pingpong, OSU, IMB, netperf, "
        "iperf, nccl-tests, rccl-tests, NCCL's log and the measurement CSV, and the inventories of "
        "lspci -vv, ibstat, ibstatus, "
        "ibv_devinfo, mlxlink, ibdev2netdev and /proc/net/bonding. It reads a node's topology from "
        "hwloc's or NCCL's XML, nvidia-smi topo -m and lspci -tv. It reads the counters of "
        "perfquery, ibqueryerrors, ethtool -S, rdma statistic, mlxlink and sysfs. One text may "
        "hold several, among "
        "prompts, prose and mail "
        "quoting. With no FILE, or with -, it reads standard input.\n"
        "The output is the measurement CSV, with the inventory and any settings that you give in "
        "each row; or a scenario, if there are only inventories. What the text does not say is "
        "left empty. Every command that takes measurements reads the same formats directly.",
    .options = OPTIONS,
    .takes_settings = true,
    .run = run,
};
