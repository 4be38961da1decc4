#include "calibrate/import/import.h"

#include "calibrate/import/devices/repeats.h"
#include "calibrate/import/dispatch.h"
#include "calibrate/import/nccl/network.h"
#include "calibrate/import/paste/unread.h"
#include "calibrate/import/text/open.h"

typedef struct importer {
    gp_import *import;
    const gp_import_options *options;
    size_t files;
    bool found_some;
    gp_error why_empty;
    gp_side last_side;
    gp_nccl_log loose_log; /* NCCL's, where no table goes with it */
    gp_counter_readings counters;
} importer;

/* Takes over `lines`. A tool's output that gives no result, or is not understood, only warns, as
 * other files may have some. */
static gp_status read_file(importer *state, gp_lines *lines, int end, gp_error *error)
{
    gp_reading reading = {.import = state->import,
                          .catalogue = state->options->catalogue,
                          .last_side = &state->last_side,
                          .counters = &state->counters,
                          .progress = state->options->progress,
                          .lines = lines,
                          .file = state->files++,
                          .end = end,
                          .error = error};
    const size_t known_findings = state->import->findings.count;
    gp_status status = gp_dispatch_lines(&reading, &state->loose_log);
    state->found_some |= reading.found_some;
    state->why_empty = reading.last_warning;
    if (status == GP_OK && !reading.found_some && !*reading.last_warning.message) {
        gp_error_set(
            &state->why_empty,
            "%s holds nothing that can be read. These can: the output of perftest "
            "(ib_write_bw and the rest, also as JSON), ib_rdma_bw, qperf, ibv_*_pingpong, OSU, "
            "ucx_perftest, IMB, netperf, iperf, nccl-tests and rccl-tests; NCCL's log; a CSV with "
            "a 'measured' or 'bandwidth' column; "
            "port counters; lspci, ibstat, ibstatus, ibv_devinfo, mlxlink, ibdev2netdev, "
            "nvidia-smi topo, and "
            "hwloc's or NCCL's XML. A fabric's topology goes to 'goodput fabric', and an INI file "
            "after --scenario",
            gp_lines_name(lines));
        if (state->import->findings.count == known_findings)
            status = GP_REFUSE(error, "%s", state->why_empty.message);
    }
    gp_lines_close(lines);
    return status;
}

static gp_status read_path(importer *state, const char *path, int end, gp_error *error)
{
    gp_lines *lines;
    GP_TRY(gp_lines_open_from(state->options->files, path, &lines, error));
    return read_file(state, lines, end, error);
}

gp_status gp_import_settle_inventory(gp_import *import, const gp_import_options *options,
                                     gp_error *error)
{
    gp_inventory *devices = &import->devices;
    gp_warnings *warnings = &import->warnings;
    devices->catalogue = options->catalogue;
    if (devices->count)
        GP_TRY(
            gp_inventory_choose(devices, options->device, &import->measurements, warnings, error));
    GP_TRY(gp_inventory_build_hosts(devices, &import->findings, warnings, error));
    GP_TRY(gp_servers_join(&import->servers, devices, warnings, error));
    gp_settings servers[GP_ENDS];
    for (int end = 0; end < GP_ENDS; end++)
        servers[end] =
            gp_servers_settings(&import->servers, devices, end, options->catalogue, warnings);
    import->inventory =
        gp_inventory_settings(devices, servers, import->ends, &import->likely, warnings);
    gp_servers_place_runs(&import->servers, &import->measurements, warnings);
    return GP_OK;
}

static gp_status conclude(importer *state, gp_error *error)
{
    if (state->options->peer_path)
        GP_TRY(read_path(state, state->options->peer_path, GP_PEER, error));
    if (state->files && !state->found_some)
        return GP_REFUSE(error, "%s", state->why_empty.message);
    gp_import *import = state->import;
    gp_side_release(&state->last_side, import);
    GP_TRY(gp_import_settle_inventory(import, state->options, error));
    GP_TRY(gp_nccl_use_loose_log(&state->loose_log, import, error));
    GP_TRY(gp_counter_readings_judge(&state->counters, import, error));
    GP_TRY(gp_split_runs_at_repeats(&import->devices, &import->measurements, error));
    gp_unread_warn(import);
    return import->findings.texts.has_failed ? GP_NO_MEMORY(error) : GP_OK;
}

static gp_status finish(importer *state, gp_status status, gp_error *error)
{
    if (status == GP_OK)
        status = conclude(state, error);
    gp_counter_readings_free(&state->counters);
    if (status != GP_OK)
        gp_import_free(state->import);
    return status;
}

gp_status gp_import_files(const char *const *paths, size_t count, const gp_import_options *options,
                          gp_import *import, gp_error *error)
{
    *import = (gp_import){0};
    importer state = {.import = import, .options = options};
    gp_status status = GP_OK;
    for (size_t i = 0; status == GP_OK && i < count; i++)
        status = read_path(&state, paths[i], GP_NEAR, error);
    return finish(&state, status, error);
}

gp_status gp_import_memory(const char *name, const void *bytes, size_t size,
                           const gp_import_options *options, gp_import *import, gp_error *error)
{
    *import = (gp_import){0};
    importer state = {.import = import, .options = options};
    gp_lines *lines;
    GP_TRY(gp_lines_open_memory(name, bytes, size, &lines, error));
    return finish(&state, read_file(&state, lines, GP_NEAR, error), error);
}

void gp_import_free(gp_import *import)
{
    gp_measurements_free(&import->measurements);
    gp_inventory_free(&import->devices);
    gp_servers_free(&import->servers);
    gp_findings_end(&import->findings, NULL);
    *import = (gp_import){0};
}
