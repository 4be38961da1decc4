#include "calibrate/import/fleet/gaps.h"

#include <string.h>

#include "calibrate/import/fleet/hosts.h"
#include "model/base/array.h"

enum { MOST_FILES_WARNED_OF = 4 };

static const char *kept(gp_fleet_reader *state, const char *text)
{
    return text && *text ? gp_string(&state->texts, "%s", text) : "";
}

gp_status gp_fleet_add_gap(gp_fleet_reader *state, gp_gap gap, gp_error *error)
{
    if (state->gap_count == GP_MAX_GAPS)
        return GP_FAIL(error, "more than %d captions and failed runs; split the fleet",
                       GP_MAX_GAPS);
    GP_TRY(GP_ARRAY_GROW(state->gaps, state->gap_count, state->gap_capacity, error));
    for (int end = 0; end < GP_ENDS; end++) {
        gap.hosts[end] = kept(state, gap.hosts[end]);
        gap.devices[end] = kept(state, gap.devices[end]);
    }
    gap.text = kept(state, gap.text);
    gap.file = state->file.index;
    state->gaps[state->gap_count++] = gap;
    return GP_OK;
}

void gp_fleet_note_gap(gp_reading *reading, gp_gap gap)
{
    if (reading->status == GP_OK)
        reading->status = gp_fleet_add_gap(reading->fleet->context, gap, reading->error);
}

gp_text gp_fleet_layout(const char *path, const gp_path_names *names)
{
    const size_t length = strlen(path), most = sizeof(gp_text) / 2;
    gp_text layout = gp_text_of("%s", path + (length > most ? length - most : 0));
    for (int end = 0; end < GP_ENDS; end++) {
        const char *name = names->hosts[end].text;
        for (char *at = layout.text; *name && (at = strstr(at, name)); at++) {
            memmove(at + 1, at + strlen(name), strlen(at + strlen(name)) + 1);
            *at = strpbrk(name, "0123456789") ? '#' : '*';
        }
    }
    return layout;
}

static const char *file_of(const gp_fleet_reader *state, const gp_gap *gap)
{
    const char *path = state->files.items[gap->file];
    return strcmp(path, "-") == 0 ? "standard input" : path;
}

static gp_status add_failure(gp_fleet_reader *state, const gp_gap *gap, const char *name,
                             gp_error *error)
{
    gp_fleet *fleet = state->fleet;
    uint32_t near, peer;
    GP_TRY(gp_fleet_enter_host(state, name, &near, error));
    GP_TRY(gp_fleet_enter_peer(state, gap->hosts[GP_PEER], &peer, error));
    peer = peer == near ? GP_NO_HOST : peer;
    const char *text = gp_string(&fleet->texts, "%s", gap->text), *file = file_of(state, gap);
    gp_fleet_note(fleet, near, gap->absence, text, file, gap->line);
    gp_fleet_note(fleet, peer, gap->absence, text, file, gap->line);
    if (gap->absence == GP_LOG_MISSING)
        return GP_OK;
    GP_TRY(GP_ARRAY_GROW(fleet->failures, fleet->failure_count, fleet->failure_capacity, error));
    gp_fleet_failure *failure = &fleet->failures[fleet->failure_count++];
    const char *device = gp_fleet_device(fleet, gap->devices[GP_NEAR]);
    *failure = (gp_fleet_failure){.kind = gap->absence,
                                  .text = *text ? text : "there is no output",
                                  .source = {fleet->hosts[near].name, device,
                                             gp_string(&fleet->texts, "%s", file), gap->line}};
    const bool is_swapped = gap->is_server && peer != GP_NO_HOST;
    failure->ends[is_swapped] = (gp_fleet_end){near, device};
    failure->ends[!is_swapped] =
        (gp_fleet_end){peer, gp_fleet_device(fleet, gap->devices[GP_PEER])};
    return GP_OK;
}

static bool is_in_run(const gp_fleet *fleet, const char *name)
{
    const uint32_t host = gp_fleet_meant(fleet, name);
    return host != GP_NO_HOST && fleet->hosts[host].absence == GP_HAS_RUN;
}

/* A word that only looks like a tag or a caption names no host. Beside a host's results, any other
 * command may have been run on it. */
static bool is_lack(const gp_fleet_reader *state, const gp_gap *gap, const char *name)
{
    const gp_fleet *fleet = state->fleet;
    const bool is_of_run = *gap->hosts[GP_PEER] || *gap->devices[GP_NEAR];
    if (gap->absence == GP_LOG_MISSING)
        return true;
    if (!gp_path_naming_knows(&state->naming, name) && gp_fleet_meant(fleet, name) == GP_NO_HOST)
        return false;
    const uint32_t host = gp_fleet_meant(fleet, name);
    if (!is_in_run(fleet, name))
        return host == GP_NO_HOST || fleet->hosts[host].absence != GP_LOG_CRASHED || is_of_run;

    const bool has_printed = gp_lookup_find(&state->printers, name) != NULL;
    return !gap->is_server && gap->is_beside_runs &&
           (is_of_run || (gap->absence == GP_LOG_UNREADABLE && !has_printed));
}

static gp_status settle_text(gp_fleet_reader *state, const gp_gap *gap, gp_error *error)
{
    if (gap->kind == GP_FAILURE && !*gap->hosts[GP_NEAR])
        gp_findings_add(&state->fleet->findings, NULL,
                        (gp_finding){GP_NOT_UNDERSTOOD,
                                     .text = gp_string(
                                         &state->texts,
                                         "a run failed on a host that is not named: %s", gap->text),
                                     .source = {.file = file_of(state, gap), .line = gap->line}});
    gp_strings names = {0};
    gp_status status = gp_fleet_spread(state, gap->hosts[GP_NEAR], &names, error);
    for (size_t i = 0; status == GP_OK && i < names.count; i++)
        if (gap->kind == GP_FAILURE || is_lack(state, gap, names.items[i]))
            status = add_failure(state, gap, names.items[i], error);
    gp_strings_end(&names, NULL);
    return status;
}

/* Whether the file is called as "n1.log" is, and no other file of that host's holds runs. */
static bool is_only_log(const gp_fleet_reader *state, const char *path, const char *host)
{
    const char *name = basename(path);
    return *host && strncasecmp(name, host, strlen(host)) == 0 && name[strlen(host)] == '.' &&
           gp_lists_word("log txt out csv", name + strlen(host) + 1) &&
           !gp_lookup_find(&state->owners, host);
}

/* Many a host has an empty file of errors beside its log. So a file counts if its like gave other
 * hosts' runs, if it is its host's only log, or if its host has no run. */
static gp_status settle_file(gp_fleet_reader *state, gp_gap gap, bool has_evidence,
                             size_t *left_out, gp_error *error)
{
    const char *path = state->files.items[gap.file];
    const gp_path_names names = gp_path_names_of(&state->naming, path, true);
    const char *host = names.hosts[GP_NEAR].text;
    const bool is_like_logs =
        *host && gp_lookup_find(&state->layouts, gp_fleet_layout(path, &names).text);
    const bool is_host = *host && (gp_path_naming_knows(&state->naming, host) ||
                                   (names.is_sure && (!has_evidence || state->naming.has_pattern)));
    gap.hosts[GP_PEER] = names.hosts[GP_PEER].text;
    gap.devices[GP_NEAR] = names.device.text;
    if (gap.absence == GP_LOG_HAS_NO_RUN) { /* others of its like went on to a run */
        gap.absence = GP_LOG_CRASHED;
        return is_like_logs && !gap.is_server ? add_failure(state, &gap, host, error) : GP_OK;
    }
    const bool is_empty_log = gap.absence == GP_LOG_EMPTY && is_only_log(state, path, host);
    if ((is_like_logs && !gap.is_server) ||
        (is_host && (is_empty_log || !is_in_run(state->fleet, host))))
        return add_failure(state, &gap, host, error);
    if (!is_host || (gap.absence != GP_LOG_EMPTY && !gap.is_server))
        if ((*left_out)++ < MOST_FILES_WARNED_OF)
            gp_warn(state->warnings, "%s is left out: %s", file_of(state, &gap), gap.text);
    return GP_OK;
}

gp_status gp_fleet_settle_gaps(gp_fleet_reader *state, gp_error *error)
{
    for (size_t i = 0; i < state->gap_count; i++)
        if (state->gaps[i].kind == GP_FAILURE)
            GP_TRY(settle_text(state, &state->gaps[i], error));
    const bool has_evidence = state->fleet->host_count > 0;
    size_t left_out = 0;
    for (size_t i = 0; i < state->gap_count; i++) {
        if (state->gaps[i].kind == GP_SILENT_FILE)
            GP_TRY(settle_file(state, state->gaps[i], has_evidence, &left_out, error));
        else if (state->gaps[i].kind == GP_SILENT_TEXT)
            GP_TRY(settle_text(state, &state->gaps[i], error));
    }
    if (left_out > MOST_FILES_WARNED_OF)
        gp_warn(state->warnings, "%zu more files that give no result are left out",
                left_out - MOST_FILES_WARNED_OF);
    return GP_OK;
}
