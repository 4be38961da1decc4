#include "cli/inputs.h"

#include <string.h>

#include "cli/output.h"
#include "model/benchmark.h"

gp_status cli_inputs_import(const cli_call *call, const char *const *paths, size_t count,
                            gp_import *inputs, gp_error *error)
{
    const gp_import_options options = {call->basis.catalogue, cli_value(call, "device"),
                                       cli_value(call, "peer-inventory")};
    GP_TRY(gp_import_files(paths, count, &options, inputs, error));
    gp_import_apply(inputs, &call->settings);
    return GP_OK;
}

static gp_status require_benchmarks(const gp_measurements *table, gp_error *error)
{
    for (const gp_measurement *row = table->rows; row != table->rows + table->row_count; row++) {
        const gp_run *run = &table->runs[row->run];
        if (gp_settings_has(&run->settings, GP_SET_BENCHMARK))
            continue;
        const char *example = strstr(gp_run_label(run, "tool"), "pingpong") ? "ibv_rc_pingpong"
                              : row->metric == GP_LATENCY                   ? "ib_write_lat"
                                                                            : "ib_write_bw";
        return GP_REFUSE(error,
                         "%s:%zu: the text does not say which benchmark gave this result; name it "
                         "with --benchmark, as in --benchmark %s",
                         run->file, row->line, example);
    }
    return GP_OK;
}

/* Respells a modelled benchmark's name as the model does. */
static bool is_modelled(gp_run *run, void *warnings)
{
    gp_settings *settings = &run->settings;
    const char *name = gp_settings_name(settings, GP_SET_BENCHMARK);
    const gp_benchmark *benchmark;
    if (gp_benchmark_find(name, &benchmark, NULL) != GP_OK) {
        gp_warn(warnings, "%s: %s is not modelled, so its results are skipped", run->file, name);
        return false;
    }
    if (*gp_run_label(run, "unmodelled")) {
        gp_warn(warnings, "%s: %s with %s is not modelled, so its results are skipped", run->file,
                name, gp_run_label(run, "unmodelled"));
        return false;
    }
    gp_settings_put_name(settings, GP_SET_BENCHMARK, benchmark->name,
                         settings->origin[GP_SET_BENCHMARK]);
    if (strcasecmp(gp_run_label(run, "link-layer"), "Ethernet") == 0 &&
        !gp_settings_has(settings, GP_SET_LINK))
        gp_warn(warnings,
                "%s: the run was over RoCE, at a speed that the text does not give; name it with "
                "--link, as in --link 100GbE",
                run->file);
    return true;
}

static gp_status keep_usable(const cli_call *call, gp_import *inputs, gp_error *error)
{
    gp_measurements *table = &inputs->measurements;
    if (!table->row_count)
        return GP_OK;
    const gp_benchmark *benchmark;
    if (gp_settings_has(&call->settings, GP_SET_BENCHMARK))
        GP_TRY(gp_benchmark_find(gp_settings_name(&call->settings, GP_SET_BENCHMARK), &benchmark,
                                 error));
    GP_TRY(require_benchmarks(table, error));
    GP_TRY(gp_measurements_keep_runs(table, is_modelled, &inputs->warnings, error));
    if (!table->row_count)
        return GP_REFUSE(error, "no result is from a benchmark that is modelled; 'goodput list "
                                "benchmarks' shows those that are");
    return GP_OK;
}

gp_status cli_inputs_read(const cli_call *call, gp_import *inputs, gp_error *error)
{
    GP_TRY(cli_inputs_import(call, call->operands, call->operand_count, inputs, error));
    const gp_status status = keep_usable(call, inputs, error);
    cli_print_warnings(&inputs->warnings);
    if (status != GP_OK)
        gp_import_free(inputs);
    return status;
}

gp_settings cli_inputs_settings(const cli_call *call, const gp_import *inputs)
{
    gp_settings settings = inputs->inventory;
    gp_settings_merge(&settings, &call->settings);
    return settings;
}
