#include "calibrate/query/inputs.h"

#include <math.h>
#include <string.h>

#include "calibrate/import/result/ranks.h"
#include "model/base/names.h"
#include "model/workload/benchmark.h"

gp_status gp_query_import(const gp_query *query, const char *const *paths, size_t count,
                          gp_import *inputs, gp_error *error)
{
    const gp_import_options options = {query->sources.catalogue, gp_query_value(query, "device"),
                                       gp_query_value(query, "peer-inventory"),
                                       query->sources.progress, &query->files};
    gp_progress_start(options.progress, "lines read", 0);
    GP_TRY(gp_import_files(paths, count, &options, inputs, error));
    gp_progress_start(options.progress, NULL, 0);
    gp_servers_place_runs(&query->servers, &inputs->measurements, &inputs->warnings);
    gp_import_apply(inputs, &query->settings);
    return GP_OK;
}

static gp_status check_benchmark(const gp_run *run, const gp_measurement *row, gp_error *error)
{
    const char *name = gp_settings_name(&run->settings, GP_SET_BENCHMARK);
    const char *tool = gp_run_label(run, "tool"); /* only where the text named no benchmark */
    const bool is_time = row->metric == GP_LATENCY;
    const char *example = strcmp(tool, "ibv_pingpong") == 0 ? "ibv_rc_pingpong"
                          : strcmp(tool, "imb") == 0        ? "imb_pingpong"
                          : strcmp(tool, "osu") == 0        ? (is_time ? "osu_latency" : "osu_bw")
                          : strcmp(tool, "qperf") == 0 ? (is_time ? "qperf:rc_lat" : "qperf:rc_bw")
                                                       : (is_time ? "ib_write_lat" : "ib_write_bw");
    const char *could_be = gp_run_label(run, "could-be");
    const gp_benchmark *benchmark;
    if (*could_be)
        return gp_benchmark_find(name, &benchmark, NULL) == GP_OK &&
                       gp_lists_word(could_be, benchmark->name)
                   ? GP_OK
                   : GP_REFUSE(error,
                               "%s:%zu: these rows could be from %s; say which with --benchmark",
                               run->file, row->line, could_be);
    if (!*name)
        return GP_REFUSE(error,
                         "%s:%zu: the text does not say which benchmark gave this result; name it "
                         "with --benchmark, as in --benchmark %s",
                         run->file, row->line, example);
    if (*tool && gp_benchmark_find(name, &benchmark, NULL) == GP_OK &&
        is_time != (benchmark->metric == GP_LATENCY))
        return GP_REFUSE(error, "%s:%zu: %s prints no %s, as this is; name a benchmark such as %s",
                         run->file, row->line, name, is_time ? "latency" : "bandwidth", example);
    return GP_OK;
}

/* perftest prints a small bandwidth to two places, as 0.18 Gb/s, and its message rate to six. */
static void restore_figures(const gp_run *run, gp_measurement *row)
{
    const double half_a_place_bps = 0.0051e9, rate_hz = row->also[GP_MESSAGE_RATE];
    const double finer_bps = rate_hz * row->size_bytes * 8;
    if (row->metric == GP_GOODPUT && row->value < 5e9 && rate_hz >= 1e5 &&
        fabs(finer_bps - row->value) <= fmin(half_a_place_bps, row->value / 2) &&
        strncmp(gp_settings_name(&run->settings, GP_SET_BENCHMARK), "ib_", 3) == 0)
        row->value = finer_bps;
}

/* Respells a modelled benchmark's name as the model does. */
static bool is_modelled(gp_run *run, void *warnings)
{
    gp_settings *settings = &run->settings;
    const char *name = gp_settings_name(settings, GP_SET_BENCHMARK);
    const gp_benchmark *benchmark;
    if (gp_benchmark_find(name, &benchmark, NULL) != GP_OK) {
        gp_nearest nearest = gp_nearest_start(name);
        for (benchmark = gp_benchmarks; benchmark->name; benchmark++)
            gp_nearest_offer(&nearest, benchmark->name);
        const bool is_slip = gp_nearest_is_slip(&nearest) && !strchr(name, ':');
        gp_warn(warnings, "%s: %s is not modelled, so its results are skipped%s%s", run->file, name,
                is_slip ? "; the nearest name is " : "", is_slip ? nearest.name : "");
        return false;
    }
    if (*gp_run_label(run, "unmodelled")) {
        gp_warn(warnings, "%s: %s with %s is not modelled, so its results are skipped", run->file,
                name, gp_run_label(run, "unmodelled"));
        return false;
    }
    if (benchmark->counts_pairs && !gp_settings_has(settings, GP_SET_PROCESSES)) {
        gp_warn(warnings,
                "%s: a run of %s does not say how many pairs it had, so its "
                "results are skipped; give --processes",
                run->file, name);
        return false;
    }
    gp_settings_put_name(settings, GP_SET_BENCHMARK, benchmark->name,
                         settings->origin[GP_SET_BENCHMARK]);
    return true;
}

/* The text may narrow a link down without naming it. */
static void assume_link(gp_run *run, gp_import *inputs)
{
    if (gp_settings_has(&run->settings, GP_SET_LINK))
        return;
    if (strcasecmp(gp_run_label(run, "link-layer"), "Ethernet") != 0) {
        gp_settings_merge(&run->settings, &inputs->likely);
        return;
    }
    gp_warn(&inputs->warnings,
            "%s: the run was over RoCE, at a speed that the text does not give; name it with "
            "--link, as in --link 100GbE",
            run->file);
    if (!gp_settings_has(&run->settings, GP_SET_ROCE))
        gp_settings_parse(&run->settings, GP_SET_ROCE, "v2", GP_FROM_DEFAULT, NULL);
}

static gp_status keep_usable(const gp_query *query, gp_import *inputs, gp_error *error)
{
    gp_measurements *table = &inputs->measurements;
    if (!table->row_count)
        return GP_OK;
    const gp_benchmark *benchmark;
    if (gp_settings_has(&query->settings, GP_SET_BENCHMARK))
        GP_TRY(gp_benchmark_find(gp_settings_name(&query->settings, GP_SET_BENCHMARK), &benchmark,
                                 error));
    for (gp_measurement *row = table->rows; row != table->rows + table->row_count; row++) {
        GP_TRY(check_benchmark(&table->runs[row->run], row, error));
        restore_figures(&table->runs[row->run], row);
    }
    GP_TRY(gp_measurements_keep_runs(table, is_modelled, &inputs->warnings, error));
    if (!table->row_count)
        return GP_REFUSE(error, "no result is from a benchmark that is modelled; 'goodput list "
                                "benchmarks' shows those that are");
    for (gp_run *run = table->runs; run != table->runs + table->run_count; run++) {
        if (gp_run_check_ranks(run, error) != GP_OK) {
            gp_error_locate(error, "%s", run->file);
            return GP_INVALID;
        }
        assume_link(run, inputs);
        if (gp_run_unmodelled_flags(run) & GP_RUN_GPU_MEMORY)
            gp_assume(&run->settings, GP_SET_MEMORY, GP_GPU_MEMORY, GP_FROM_DEFAULT);
    }
    return GP_OK;
}

gp_status gp_query_read_inputs(const gp_query *query, gp_import *inputs, gp_error *error)
{
    GP_TRY(gp_query_import(query, query->operands, query->operand_count, inputs, error));
    const gp_status status = keep_usable(query, inputs, error);
    gp_query_warn_all(query, &inputs->warnings);
    if (status != GP_OK)
        gp_import_free(inputs);
    return status;
}

gp_settings gp_query_set_up(const gp_query *query, const gp_import *inputs)
{
    gp_settings settings = inputs->likely;
    gp_settings_merge(&settings, &inputs->inventory);
    gp_settings_merge(&settings, &query->settings);
    return settings;
}
