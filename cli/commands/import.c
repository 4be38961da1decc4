#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/inputs/files.h"
#include "cli/output/terminal.h"
#include "model/io/files.h"
#include "model/io/json.h"
#include "model/settings/scenario.h"
#include "sim/study/predict/predict.h"

static bool has_inventory(const gp_import *import)
{
    for (gp_setting setting = 0; setting < GP_SETTING_COUNT; setting++)
        if (gp_settings_has(&import->inventory, setting))
            return true;
    return false;
}

static json_t *text_or_null(const char *text)
{
    return text && *text ? gp_json_text(text) : json_null();
}

static json_t *device_json(const gp_listing *device)
{
    static const char *const STATES[] = {NULL, "up", "down"};
    const gp_host_port *port = &device->port;
    return json_pack("{s:s, s:o, s:o, s:s?, s:s?, s:o, s:o}", "tool", device->tool, "device",
                     text_or_null(device->name.text), "port",
                     port->number ? json_integer(port->number) : json_null(), "state",
                     STATES[port->state], "link_layer", gp_link_layer_name(port->layer),
                     "advertised_bps",
                     port->rate_gbps > 0 ? json_real(port->rate_gbps * 1e9) : json_null(), "hca",
                     text_or_null(device->pci.hca));
}

static json_t *finding_json(const gp_finding *finding)
{
    return json_pack("{s:s, s:s, s:o, s:o}", "setting", gp_setting_name(finding->setting).text,
                     "value", finding->actual, "capable", text_or_null(finding->capable), "text",
                     gp_json_text(finding->text));
}

static json_t *summary_json(const gp_import *import)
{
    json_t *devices = json_array(), *findings = json_array();
    GP_EACH_LISTING (device, &import->devices)
        if (device->kind != GP_BRIDGE)
            devices = gp_json_append(devices, device_json(device));
    for (size_t i = 0; i < import->findings.count; i++)
        findings = gp_json_append(findings, finding_json(&import->findings.items[i]));
    return json_pack("{s:o, s:o, s:o, s:o}", "settings", gp_json_given(&import->inventory),
                     "devices", devices, "findings", findings, "warnings",
                     gp_warnings_json(&import->warnings));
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
static gp_status print_json(const gp_import *import, gp_error *error)
{
    const gp_measurements *table = &import->measurements;
    fputs("{\n  \"measurements\": [", stdout);
    for (size_t i = 0; i < table->row_count && !ferror(stdout); i++) {
        fputs(i ? ",\n    " : "\n    ", stdout);
        GP_TRY(print_and_release(gp_measurement_json(table, &table->rows[i]), 0, error));
    }
    fputs(table->row_count ? "\n  ]," : "],", stdout);
    GP_TRY(print_and_release(summary_json(import), JSON_INDENT(2) | JSON_EMBED, error));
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
    if (scenario && !has_inventory(import))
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
        return print_json(import, error);
    if (!output && table->row_count)
        return gp_measurements_write_csv(stdout, table, error);
    if (!output && !scenario)
        gp_scenario_write(stdout, &settings);
    return GP_OK;
}

static gp_status run(cli_call *call, gp_error *error)
{
    static const char *const STANDARD_INPUT[] = {"-"};
    const bool has_files = call->operand_count > 0;
    if (!has_files && isatty(STDIN_FILENO))
        fputs("Paste the text, then press Ctrl-D.\n", stderr);
    gp_import import;
    GP_TRY(cli_inputs_import(call, has_files ? call->operands : STANDARD_INPUT,
                             has_files ? call->operand_count : 1, &import, error));
    cli_print_warnings(&import.warnings);
    const gp_status status = write_results(call, &import, error);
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
                "# A whole mail thread\n"
                "goodput import thread.txt --output runs.csv --scenario-output site.ini\n",
    .description =
        "Reads perftest (also its JSON), ib_rdma_bw, qperf, ibv_*_pingpong, OSU, IMB, netperf, "
        "iperf and the measurement CSV, and the inventories of lspci -vv, ibstat, ibstatus, "
        "ibv_devinfo and mlxlink. One text may hold several, among prompts, prose and mail "
        "quoting. With no FILE, or with -, it reads standard input.\n"
        "The output is the measurement CSV, with the inventory and any settings that you give in "
        "each row; or a scenario, if there are only inventories. What the text does not say is "
        "left empty. Every command that takes measurements reads the same formats directly.",
    .options = OPTIONS,
    .takes_settings = true,
    .run = run,
};
