#include "calibrate/import/fleet/read.h"

#include <stdlib.h>
#include <string.h>

#include "calibrate/import/dispatch.h"
#include "calibrate/import/fleet/folders.h"
#include "calibrate/import/fleet/gaps.h"
#include "calibrate/import/fleet/hooks.h"
#include "calibrate/import/fleet/hosts.h"
#include "calibrate/import/fleet/inventories.h"
#include "calibrate/import/fleet/runs.h"
#include "calibrate/import/import.h"
#include "calibrate/import/paste/run_builder.h"
#include "calibrate/import/paste/unread.h"
#include "calibrate/import/text/host_names.h"
#include "calibrate/import/text/open.h"

/* How much had been read. */
typedef struct progress {
    size_t runs, rows, listings, findings, counters, gaps;
} progress;

static progress progress_of(const gp_fleet_reader *state)
{
    const gp_import *import = &state->import;
    return (progress){import->measurements.run_count, import->measurements.row_count,
                      import->devices.count,          import->findings.count,
                      state->counters.count,          state->gap_count};
}

static gp_status refuse_unnamed(const gp_fleet_reader *state, const char *file, size_t line,
                                gp_error *error)
{
    const gp_word *rivals = state->file.names.rivals;
    if (state->file.has_unnamed_rank)
        return GP_REFUSE(
            error,
            "%s:%zu: nothing shows which host this rank ran on; have each rank print "
            "`hostname` first, or list the hosts in the order of the ranks with --hosts",
            file, line);
    if (*rivals->text)
        return GP_REFUSE(
            error,
            "%s: its host could be '%s' or '%s'; say where the name stands with --names, "
            "as in --names '{host}_*.log', or list the hosts with --hosts",
            file, rivals[0].text, rivals[1].text);
    return GP_REFUSE(
        error,
        "%s:%zu: nothing shows which host this run is of; a prompt, pdsh's prefix, a "
        "line such as 'host: n1' or a 'node' column would. If the path holds the name, "
        "say where with --names, as in --names '{host}.log'",
        file, line);
}

static gp_status enter_address(gp_lookup *seen, const gp_run *run, size_t *most, gp_error *error)
{
    const char *device = gp_run_label(run, "device");
    const gp_text port = gp_text_of("%s %s", device, gp_run_label(run, GP_ADDRESS_LABEL));
    size_t *uses = gp_lookup_enter(seen, port.text), *ports = gp_lookup_enter(seen, device);
    if (!uses || !ports)
        return GP_NO_MEMORY(error);
    *ports += (*uses)++ == 0;
    *most = *ports > *most ? *ports : *most;
    return GP_OK;
}

/* A name that no other file bears out, or that a script was started on, is not the host of the runs
 * if one of its devices has more addresses than a card has ports. */
static gp_status check_runs(const gp_fleet_reader *state, progress before, gp_error *error)
{
    enum { MOST_PORTS = 2 };
    const gp_measurements *table = &state->import.measurements;
    const gp_path_names *names = &state->file.names;
    gp_lookup seen = {.record_bytes = sizeof(size_t)};
    gp_status status = GP_OK;
    size_t most = 0;
    for (size_t i = before.rows; status == GP_OK && i < table->row_count; i++) {
        const gp_run *run = &table->runs[table->rows[i].run];
        const char *node = gp_run_label(run, "node");
        if (!names->is_sure && (strcmp(node, names->hosts->text) == 0 ||
                                strcmp(node, state->file.script_host.text) == 0))
            status = enter_address(&seen, run, &most, error);
        if (most > MOST_PORTS || (!*node && !*gp_run_label(run, GP_MEMBERS_LABEL)))
            status = refuse_unnamed(state, run->file, table->rows[i].line, error);
    }
    gp_lookup_free(&seen);
    return status;
}

/* Counters and text that was not understood have no reader to name them. */
static void name_loose_lines(gp_fleet_reader *state, progress before)
{
    const char *host = gp_string(&state->texts, "%s", state->file.names.hosts->text);
    for (size_t i = before.counters; i < state->counters.count; i++)
        if (!*state->counters.items[i].source.host)
            state->counters.items[i].source.host = host;
    for (size_t i = before.findings; i < state->import.findings.count; i++)
        if (!*state->import.findings.items[i].source.host)
            state->import.findings.items[i].source.host = host;
}

static bool has_failure(const gp_fleet_reader *state, progress before)
{
    for (size_t i = before.gaps; i < state->gap_count; i++)
        if (state->gaps[i].kind == GP_FAILURE)
            return true;
    return false;
}

static gp_status note_file(gp_fleet_reader *state, progress before, bool found_some,
                           const char *why_not, gp_error *error)
{
    const gp_file_state *file = &state->file;
    const progress now = progress_of(state);
    GP_TRY(check_runs(state, before, error));
    if (now.listings > before.listings && *file->names.rivals->text &&
        !*state->import.devices.listings[before.listings].host.text)
        return refuse_unnamed(state, state->files.items[file->index], 0, error);
    name_loose_lines(state, before);
    for (size_t i = before.gaps; i < now.gaps; i++)
        state->gaps[i].is_beside_runs = now.rows > before.rows;
    if (now.rows > before.rows && file->uses_path &&
        !gp_lookup_enter(&state->layouts,
                         gp_fleet_layout(state->files.items[file->index], &file->names).text))
        return GP_NO_MEMORY(error);
    if (now.rows > before.rows && !*file->names.hosts[GP_PEER].text &&
        !gp_lookup_enter(&state->owners, file->names.hosts->text))
        return GP_NO_MEMORY(error);
    if (now.rows > before.rows || has_failure(state, before))
        return GP_OK;
    for (size_t i = before.gaps; !found_some && i < now.gaps; i++) /* a mere list of hosts */
        if (state->gaps[i].absence <= GP_LOG_EMPTY)
            state->gaps[i].kind = GP_NO_GAP;
    const bool is_empty = !file->has_text && !*why_not;
    return gp_fleet_add_gap(state,
                            (gp_gap){GP_SILENT_FILE,
                                     found_some ? GP_LOG_HAS_NO_RUN
                                     : is_empty ? GP_LOG_EMPTY
                                                : GP_LOG_UNREADABLE,
                                     .text = *why_not     ? why_not
                                             : found_some ? "it holds no run"
                                             : is_empty   ? "it is empty"
                                                          : "it holds nothing that can be read",
                                     .is_server = file->is_server},
                            error);
}

static bool is_at_limit(const gp_fleet_reader *state)
{
    const gp_import *import = &state->import;
    return state->counters.count >= GP_MAX_COUNTER_READINGS ||
           import->measurements.run_count >= GP_MAX_RUNS ||
           import->measurements.row_count >= GP_MAX_MEASUREMENTS ||
           import->devices.count >= GP_MAX_FLEET_DEVICES ||
           import->servers.count >= GP_MAX_FLEET_SERVERS;
}

/* A fault in one host's file is that host's. In a file of many, it would lose the others. */
static gp_status take_fault(gp_fleet_reader *state, progress before, const gp_error *why,
                            gp_error *error)
{
    gp_measurements *table = &state->import.measurements;
    const gp_path_names *names = &state->file.names;
    const bool has_begun = table->run_count > before.runs || state->file.stream;
    if (is_at_limit(state) || (!names->is_sure && (has_begun || state->files.count == 1)))
        return GP_REFUSE(error, "%s", why->message);
    if (table->run_count > (table->row_count ? table->rows[table->row_count - 1].run + 1 : 0))
        gp_measurements_drop_last_run(table);
    if (!has_begun)
        return GP_OK;
    return gp_fleet_add_gap(state,
                            (gp_gap){GP_FAILURE,
                                     GP_LOG_UNREADABLE,
                                     {names->hosts[GP_NEAR].text, names->hosts[GP_PEER].text},
                                     {names->device.text},
                                     .text = why->message},
                            error);
}

static gp_status read_file(gp_fleet_reader *state, size_t index, gp_error *error)
{
    const char *path = state->files.items[index];
    gp_lookup_free(&state->file.ranks);
    state->file = (gp_file_state){index, gp_path_names_of(&state->naming, path, true),
                                  .ranks = {.record_bytes = sizeof(gp_word)}};
    const progress before = progress_of(state);
    const gp_fleet_hooks hooks = gp_fleet_hooks_of(state);
    gp_side last_side = {0};
    gp_nccl_log loose_log = {0};
    gp_error why = {""};
    gp_reading reading = {.import = &state->import,
                          .catalogue = state->options->catalogue,
                          .last_side = &last_side,
                          .counters = &state->counters,
                          .fleet = &hooks,
                          .progress = state->options->progress,
                          .file = index,
                          .error = &why};
    const bool is_empty_folder = path[strlen(path) - 1] == '/';
    gp_status status = is_empty_folder
                           ? GP_OK
                           : gp_lines_open_from(state->options->files, path, &reading.lines, &why);
    if (reading.lines)
        status = gp_dispatch_lines(&reading, &loose_log);
    gp_lines_close(reading.lines);
    gp_side_release(&last_side, &state->import);
    if (status == GP_FAILED)
        return GP_FAIL(error, "%s", why.message);
    if (status != GP_OK)
        GP_TRY(take_fault(state, before, &why, error));
    return note_file(state, before, reading.found_some, status == GP_OK ? "" : why.message, error);
}

/* Those of the readers, and of the counters, whose rises need the runs' names. */
static gp_status take_findings(gp_fleet_reader *state, gp_error *error)
{
    gp_import *import = &state->import;
    gp_fleet *fleet = state->fleet;
    gp_unread_warn(import);
    gp_warnings_merge(state->warnings, &import->warnings);
    import->measurements = fleet->table;
    gp_status status = gp_counter_readings_judge(&state->counters, import, error);
    import->measurements = (gp_measurements){0};
    GP_EACH_FINDING (finding, &import->findings) {
        gp_strings names = {0};
        if (status == GP_OK)
            status = gp_fleet_spread(state, finding->source.host, &names, error);
        for (size_t i = 0; i < names.count || !i; i++)
            gp_fleet_add_finding(
                fleet, names.count ? gp_fleet_meant(fleet, names.items[i]) : GP_NO_HOST, *finding);
        gp_strings_end(&names, NULL);
    }
    return status;
}

static gp_status read_fleet(gp_fleet_reader *state, const char *const *paths, size_t count,
                            gp_error *error)
{
    GP_TRY(gp_path_naming_start(&state->naming, state->options->names, error));
    GP_TRY(gp_fleet_expect_hosts(state, error));
    if (!(state->path_ends = calloc(count + 1, sizeof *state->path_ends)))
        return GP_NO_MEMORY(error);
    for (size_t i = 0; i < count; i++) {
        GP_TRY(gp_list_files(state->options->files, paths[i], &state->files, error));
        state->path_ends[i] = state->files.count;
    }
    GP_TRY(gp_path_naming_learn(&state->naming, &state->files, error));
    gp_progress *job = state->options->progress;
    gp_progress_start(job, "files", state->files.count);
    for (size_t i = 0; i < state->files.count; i++) {
        GP_TRY(read_file(state, i, error));
        GP_TRY(gp_progress_add(job, 1, error));
    }
    GP_TRY(gp_fleet_take_runs(state, error));
    GP_TRY(gp_fleet_enter_listed_hosts(state, error));
    GP_TRY(gp_fleet_pair_runs(state, error));
    GP_TRY(gp_fleet_settle_gaps(state, error));
    if (!state->fleet->host_count)
        return GP_REFUSE(
            error,
            "%s%s no benchmark's output, inventory or table that names a host. A table needs "
            "commas, semicolons, tabs or double spaces, and columns such as 'node,bandwidth "
            "(Gb/s)'",
            count == 1 ? *paths : "the paths", count == 1 ? " holds" : " hold");
    GP_TRY(gp_fleet_sort_hosts(state->fleet, error));
    GP_TRY(gp_fleet_use_inventories(state, error));
    GP_TRY(take_findings(state, error));
    const bool has_failed = state->texts.has_failed || state->long_lists.has_failed ||
                            state->import.findings.texts.has_failed ||
                            state->fleet->texts.has_failed ||
                            state->fleet->findings.texts.has_failed;
    return has_failed ? GP_NO_MEMORY(error) : GP_OK;
}

gp_status gp_fleet_read(const char *const *paths, size_t count, const gp_fleet_options *options,
                        gp_fleet *fleet, gp_warnings *warnings, gp_error *error)
{
    *fleet = (gp_fleet){.findings.parts_hosts = true};
    gp_fleet_reader state = {.options = options,
                             .fleet = fleet,
                             .warnings = warnings,
                             .import = {.devices.is_of_fleet = true, .servers.is_of_fleet = true},
                             .expected_ranks = {sizeof(gp_word)},
                             .layouts = {.compare = gp_compare_name_forms},
                             .printers = {.compare = strcasecmp},
                             .owners = {.compare = strcasecmp}};
    const gp_status status = read_fleet(&state, paths, count, error);
    gp_import_free(&state.import);
    gp_counter_readings_free(&state.counters);
    fleet->files = state.files;
    gp_strings *const pools[] = {&state.texts, &state.expected, &state.long_lists};
    for (size_t i = 0; i < GP_COUNT(pools); i++)
        gp_strings_end(pools[i], NULL);
    gp_lookup *const lookups[] = {&state.expected_ranks, &state.layouts, &state.printers,
                                  &state.owners, &state.file.ranks};
    for (size_t i = 0; i < GP_COUNT(lookups); i++)
        gp_lookup_free(lookups[i]);
    gp_path_naming_free(&state.naming);
    free(state.path_ends);
    free(state.gaps);
    if (status != GP_OK)
        gp_fleet_free(fleet);
    return status;
}
