#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "calibrate/query/jobs/import.h"
#include "calibrate/query/server_summary.h"
#include "cli/call/job.h"
#include "cli/inputs/files.h"
#include "cli/output/terminal.h"
#include "model/io/files.h"
#include "model/io/json.h"
#include "model/settings/scenario.h"
#include "sim/study/predict/predict.h"

static bool has_inventory(const cli_call *call, const gp_import *import)
{
    const gp_settings read = gp_import_job_settings(&call->query, import);
    for (gp_setting setting = 0; setting < GP_SETTING_COUNT; setting++)
        if (gp_settings_has(&read, setting))
            return true;
    return false;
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
    GP_TRY(print_and_release(gp_import_job_json(&call->query, import), JSON_INDENT(2) | JSON_EMBED,
                             error));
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
    const gp_settings settings = gp_query_set_up(&call->query, import);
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
    gp_servers_write(output || scenario || table->row_count ? stderr : stdout, &import->servers);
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
    const bool reads_input =
        !call->query.operand_count && !(call->query.servers.count && is_idle_input());
    if (reads_input && isatty(STDIN_FILENO))
        fputs("Paste the text, then press Ctrl-D.\n", stderr);
    gp_import import;
    gp_status status =
        gp_import_job_run(&call->query, reads_input ? STANDARD_INPUT : call->query.operands,
                          reads_input ? 1 : call->query.operand_count, &import, error);
    cli_job_clear_line();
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
