#include "calibrate/import/fleet/hooks.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "calibrate/import/fleet/gaps.h"
#include "calibrate/import/fleet/hosts.h"
#include "calibrate/import/fleet/launchers.h"
#include "calibrate/import/fleet/path_words.h"
#include "calibrate/import/text/host_names.h"

static bool is_same(gp_word a, gp_word b)
{
    return strcasecmp(a.text, b.text) == 0;
}

static bool are_alike(gp_word a, gp_word b)
{
    return gp_compare_name_forms(a.text, b.text) == 0;
}

static gp_word tagged_host(gp_fleet_reader *state, const gp_line *line)
{
    if (strchr(line->host, '[') && line->tag)
        return gp_fleet_list_name(state, line->tag, strcspn(line->tag, " "));
    return gp_word_of(line->host, GP_NAME_BYTES);
}

/* dshbak and `clush -b` put a host list between two short rules; `tail` names each file. */
static bool read_caption(gp_fleet_reader *state, const char *text, gp_caption *caption)
{
    const size_t length = gp_name_length(text, "-._[],");
    const char *file = gp_scan(text, "==> ");
    if (state->file.follows_rule && isalnum((unsigned char)*text) &&
        (!text[length] || gp_scan(text + length, " (%n)$", NULL))) {
        *caption = (gp_caption){.hosts = {gp_fleet_list_name(state, text, length)}};
        return true;
    }
    if (file && strstr(file, " <==")) {
        const gp_text path = gp_text_of("%.*s", (int)(strstr(file, " <==") - file), file);
        const gp_path_names names = gp_path_names_of(&state->naming, path.text, false);
        *caption =
            (gp_caption){{names.hosts[GP_NEAR], names.hosts[GP_PEER]}, .devices = {names.device}};
        return true;
    }
    if (!text[length] && gp_fleet_meant(state->fleet, text) != GP_NO_HOST) {
        *caption = (gp_caption){.hosts = {gp_host_named(text, length)}};
        return true;
    }
    /* A script's trace of a command that is otherwise unknown, such as ibstat. */
    gp_command command;
    const gp_word remote = gp_ssh_host(text + (gp_scan(text, "+ ") ? 2 : 0));
    if (*remote.text && !gp_command_parse(text, &command)) {
        *caption = (gp_caption){.hosts = {remote}};
        return true;
    }
    /* A word alone is more often a part number, if it has capitals or an underscore. */
    const bool is_odd = !text[length] && (!islower((unsigned char)*text) || strchr(text, '_'));
    if (is_odd || !gp_caption_read(text, caption))
        return false;
    const char *host = caption->hosts->text;
    const bool is_index = gp_scan(host, "gpu%n$", NULL) && strlen(host) == strlen("gpu0");
    return !caption->is_loose || gp_fleet_meant(state->fleet, host) != GP_NO_HOST ||
           (!is_index && gp_is_usual_host_name(host));
}

/* "Server: n1" and "Client: n2" may be two lines, and a device may have a line of its own. */
static void join_captions(const gp_caption *last, bool are_adjacent, gp_caption *caption)
{
    if (!*caption->hosts->text && *caption->devices->text) {
        memcpy(caption->hosts, last->hosts, sizeof caption->hosts);
        caption->role = last->role;
    } else if (are_adjacent && caption->role != last->role && *last->hosts->text &&
               !*last->hosts[GP_PEER].text && *caption->hosts->text &&
               !*caption->hosts[GP_PEER].text) {
        const bool is_server = caption->role == GP_SERVER_SIDE || last->role == GP_CLIENT_SIDE;
        caption->hosts[is_server] = *caption->hosts;
        caption->hosts[!is_server] = *last->hosts;
        caption->role = GP_EITHER_SIDE;
    }
}

static gp_gap *open_gap(const gp_fleet_reader *state)
{
    return state->file.gap ? &state->gaps[state->file.gap - 1] : NULL;
}

static void start_stream(gp_reading *reading)
{
    gp_fleet_reader *state = reading->fleet->context;
    const gp_line *line = reading->line;
    const gp_word host =
        *line->host ? tagged_host(state, line) : gp_fleet_host_of_rank(state, line->writer);
    state->file.stream = line->stream;
    if (*host.text)
        gp_fleet_note_gap(
            reading, (gp_gap){GP_SILENT_TEXT, GP_LOG_EMPTY, {host.text}, .line = line->number});
    state->file.gap = *host.text ? state->gap_count : 0;
}

static void hear_output(gp_fleet_reader *state, const char *text)
{
    const bool is_banner = gp_scan(text, "* Waiting for client");
    state->file.is_server |= is_banner;
    gp_gap *gap = open_gap(state);
    if (!gap || gap->kind != GP_SILENT_TEXT || !text[strspn(text, "-=*# ")])
        return;
    gap->is_server |= is_banner;
    if (gap->absence == GP_LOG_EMPTY)
        gap->text = gp_string(&state->texts, "the output says '%.200s'", text);
    gap->absence = GP_LOG_UNREADABLE;
}

static bool hear(gp_reading *reading, const char *text, gp_caption *caption)
{
    gp_fleet_reader *state = reading->fleet->context;
    gp_file_state *file = &state->file;
    const gp_line *line = reading->line;
    file->gap = file->next_gap ? file->next_gap : file->gap;
    file->next_gap = 0;
    file->has_text = true;
    if (line->stream != file->stream)
        start_stream(reading);
    const bool is_caption = read_caption(state, text, caption),
               are_adjacent = file->follows_caption;
    const size_t dashes = strspn(text, "-");
    file->follows_rule = !text[dashes] && (dashes == 15 || dashes == 16) && !are_adjacent;
    file->follows_caption = is_caption;
    if (!is_caption) {
        gp_fleet_hear_launchers(reading, text);
        hear_output(state, text);
        return false;
    }
    join_captions(&reading->caption, are_adjacent, caption);
    const gp_word *hosts = caption->hosts;
    if (gp_scan(line->writer, "rank") && *hosts->text && !*hosts[GP_PEER].text && !caption->role) {
        gp_fleet_map_rank(reading, line->writer, *hosts);
        if (open_gap(state)) /* --hosts had only suggested one */
            open_gap(state)->kind = GP_NO_GAP;
    }
    if (are_adjacent && open_gap(state) && *caption->devices->text) /* the two are one */
        open_gap(state)->kind = GP_NO_GAP;
    gp_fleet_note_gap(reading,
                      (gp_gap){GP_SILENT_TEXT,
                               GP_LOG_EMPTY,
                               {hosts[GP_NEAR].text, hosts[GP_PEER].text},
                               {caption->devices[GP_NEAR].text, caption->devices[GP_PEER].text},
                               .line = line->number});
    file->next_gap = state->gap_count;
    return true;
}

/* A script or a loop that is typed at a prompt may run the tool anywhere. */
static bool is_typed_script(const gp_reading *reading)
{
    static const char *const SIGNS[] = {".sh",   "ssh ",   "bash ", "sbatch ", "cat ", "tail ",
                                        "pdsh ", "clush ", "srun ", "mpirun ", NULL};
    const char *words = gp_command_words(reading->typed.text);
    const bool names_host = *reading->node.text && strstr(words, reading->node.text) &&
                            !gp_scan(words, "for ") &&
                            (strstr(words, "ssh ") || *reading->command.launch.hosts->text);
    return !names_host && gp_holds_any(words, SIGNS);
}

/* In a host's own file, a caption that names one other host is of its peer, or of no host. */
static void weigh_caption(gp_reading *reading, const gp_path_names *names)
{
    const gp_word own = *names->hosts, named = reading->node;
    if (!is_same(named, *reading->caption.hosts) || *reading->caption.hosts[GP_PEER].text ||
        is_same(named, own) || is_same(named, names->hosts[GP_PEER]))
        return;
    gp_fleet_reader *state = reading->fleet->context;
    if (!are_alike(named, own) && (gp_path_naming_knows(&state->naming, named.text) ||
                                   !names->is_usual || strchr(named.text, '[')))
        return;
    const bool is_client = reading->caption.role == GP_CLIENT_SIDE || is_same(reading->peer, own);
    reading->node = is_client ? named : own;
    if (are_alike(named, own) && !*reading->peer.text)
        reading->peer = is_client ? own : named;
}

/* A pair of names outranks an address, or an interface's name, on the command line. */
static void take_peer(gp_reading *reading, const gp_word pair[GP_ENDS])
{
    for (int end = 0; end < GP_ENDS && *pair[GP_PEER].text; end++)
        if (is_same(reading->node, pair[end]) && !are_alike(reading->peer, pair[!end]))
            reading->peer = pair[!end];
}

/* Drops a host that the text gives, if it only says where the command was typed. */
static void weigh_node(gp_reading *reading, const gp_path_names *names)
{
    gp_fleet_reader *state = reading->fleet->context;
    if (reading->line && *reading->line->host) {
        if (strchr(reading->node.text, '['))
            reading->node = tagged_host(state, reading->line);
    } else if (*reading->caption.hosts->text) {
        if (names->is_sure)
            weigh_caption(reading, names);
    } else if (gp_scan(reading->writer.text, "rank")) {
        if (gp_lookup_find(&state->file.ranks, reading->writer.text))
            reading->node = (gp_word){""};
    } else if (is_typed_script(reading) && !is_same(reading->node, names->hosts[GP_PEER])) {
        state->file.script_host = reading->node;
        if (names->is_sure || strstr(reading->typed.text, "ssh "))
            reading->node = (gp_word){""};
    } else if (names->is_sure && names->is_usual && !gp_may_be_host(reading->node.text) &&
               !is_same(reading->peer, *names->hosts)) {
        reading->node = (gp_word){""}; /* new nodes may all be called "localhost" */
    }
}

static void name(gp_reading *reading)
{
    gp_fleet_reader *state = reading->fleet->context;
    gp_file_state *file = &state->file;
    const char *writer = reading->writer.text;
    const bool is_rank = gp_scan(writer, "rank%n$", NULL), is_file = *writer && !is_rank;
    const gp_path_names names =
        is_file ? gp_path_names_of(&state->naming, writer, false) : file->names;
    const gp_word *hosts = names.hosts;
    if (open_gap(state) && open_gap(state)->kind == GP_SILENT_TEXT)
        open_gap(state)->kind = GP_NO_GAP;
    weigh_node(reading, &names);
    if (!*reading->node.text && is_rank)
        reading->node = gp_fleet_host_of_rank(state, writer);
    file->has_unnamed_rank |= is_rank && !*reading->node.text;
    if (!*reading->node.text && (!is_rank || names.is_sure))
        reading->node = hosts[reading->preamble.is_server && *hosts[GP_PEER].text];
    take_peer(reading, hosts);
    take_peer(reading, reading->caption.hosts);
    file->uses_path |= !is_file && *hosts->text &&
                       (is_same(reading->node, *hosts) || is_same(reading->peer, *hosts));
    if (!*reading->caption.devices->text)
        *reading->caption.devices = names.device;
    reading->host = reading->node;
}

static void fail(gp_reading *reading, size_t line, const char *text)
{
    gp_fleet_reader *state = reading->fleet->context;
    const char *benchmark = gp_settings_name(&reading->run.settings, GP_SET_BENCHMARK);
    const bool is_server = reading->preamble.is_server;
    /* The server of a read takes no part in it, and prints no latency. */
    if (line == state->file.launcher_failure_line ||
        (is_server && gp_lists_word("ib_read_lat ib_atomic_lat", benchmark) && !reading->run.flags))
        return;
    gp_word peer = reading->peer, called;
    if (gp_scan_within(text, "Couldn't connect to %w:", &called) &&
        (!*peer.text || are_alike(peer, called)))
        peer = called;
    const gp_word *devices = reading->caption.devices;
    const char *device = *reading->run.device.text ? reading->run.device.text : devices->text;
    gp_gap gap = {GP_FAILURE,
                  GP_LOG_CRASHED,
                  {reading->node.text, peer.text},
                  {device, devices[GP_PEER].text},
                  text,
                  .line = line,
                  .is_server = is_server};
    if (reading->members && !*reading->node.text) {
        char *list = strdup(reading->members);
        for (char *space = list; space && (space = strchr(space, ' '));)
            *space = ',';
        peer = list ? gp_fleet_list_name(state, list, strlen(list)) : (gp_word){""};
        gap = (gp_gap){GP_FAILURE, GP_LOG_CRASHED, {peer.text}, .text = text, .line = line};
        free(list);
    }
    gp_fleet_note_gap(reading, gap);
}

gp_fleet_hooks gp_fleet_hooks_of(gp_fleet_reader *state)
{
    return (gp_fleet_hooks){hear, name, fail, state};
}
