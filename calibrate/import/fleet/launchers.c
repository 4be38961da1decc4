#include "calibrate/import/fleet/launchers.h"

#include <stdlib.h>
#include <string.h>

#include "calibrate/import/fleet/gaps.h"
#include "calibrate/import/fleet/hosts.h"
#include "model/text/host_list.h"

void gp_fleet_map_rank(gp_reading *reading, const char *rank, gp_word host)
{
    gp_fleet_reader *state = reading->fleet->context;
    gp_word *entry = gp_lookup_enter(&state->file.ranks, rank);
    if (entry)
        *entry = host;
    else
        reading->status = GP_NO_MEMORY(reading->error);
}

gp_word gp_fleet_host_of_rank(gp_fleet_reader *state, const char *writer)
{
    const gp_word *host = gp_lookup_find(&state->file.ranks, writer);
    double rank;
    if (host || (host = gp_lookup_find(&state->expected_ranks, writer)))
        return *host;
    if (state->file.ranks.tree || state->expected_ranks.tree || state->file.names.is_sure ||
        !gp_scan(writer, "rank%n$", &rank) || rank >= (double)state->expected.count)
        return (gp_word){""};
    gp_warn(state->warnings, "ranks are taken to be one on each host, in the order of --hosts");
    return gp_word_of(state->expected.items[(size_t)rank], GP_NAME_BYTES);
}

static int compare_names(const void *left, const void *right)
{
    return gp_host_name_compare(*(char *const *)left, *(char *const *)right);
}

/* Slurm deals ranks in its own order of the nodes. If any host has two, the last have no name. */
static void map_ranks(gp_reading *reading, const char *list, bool is_sorted)
{
    gp_fleet_reader *state = reading->fleet->context;
    gp_strings names = {0};
    gp_lookup_free(&state->file.ranks);
    if (reading->status == GP_OK)
        reading->status = gp_fleet_spread(state, list, &names, reading->error);
    if (is_sorted && names.count)
        qsort((void *)names.items, names.count, sizeof *names.items, compare_names);
    for (size_t i = 0; i < names.count; i++)
        gp_fleet_map_rank(reading, gp_text_of("rank%zu", i).text,
                          gp_word_of(names.items[i], GP_NAME_BYTES));
    gp_strings_end(&names, NULL);
}

/* The hosts that a parallel shell or a launcher is told to use should each answer. */
static void hear_launcher(gp_reading *reading, const char *text)
{
    static const char *const SHELLS[] = {"pdsh ", "clush ", NULL};
    static const char *const LAUNCHERS[] = {"srun ", "mpirun ", "mpiexec ", NULL};
    gp_fleet_reader *state = reading->fleet->context;
    const char *words = strstr(text, " -") ? gp_command_words(text) : "";
    const bool has_ranks = gp_starts_with_any(words, LAUNCHERS);
    const char *list =
        has_ranks || gp_starts_with_any(words, SHELLS) ? gp_launch_host_list(words) : "";
    list += strspn(list, "'\"");
    const size_t length = gp_name_length(list, "-._[],");
    if (!length || !strchr(" '\"", list[length]) || strstr(words, " --exclude") ||
        (strstr(words, " -x") && *words != 'm'))
        return;
    const gp_word name = gp_fleet_list_name(state, list, length);
    gp_fleet_note_gap(
        reading,
        (gp_gap){GP_SILENT_TEXT, GP_LOG_MISSING, {name.text}, .line = reading->line->number});
    if (has_ranks &&
        (strstr(words, " -l") || strstr(words, "-label") || strstr(words, "-tag-output")))
        map_ranks(reading, name.text, *words == 's');
}

/* These name the host that failed, whoever prints them. */
static void hear_launcher_failure(gp_reading *reading, const char *text)
{
    gp_fleet_reader *state = reading->fleet->context;
    const char *host = gp_scan(text, "pdsh@%w: ", NULL);
    host = host ? host : gp_scan(text, "clush: ");
    host = host ? host : gp_scan(text, "srun: error: ");
    const size_t length = host ? gp_name_length(host, "-._[],") : 0;
    if (!length || host[length] != ':' || !strpbrk(gp_word_of(host, length).text, "0123456789"))
        return;
    state->file.launcher_failure_line = reading->line->number;
    gp_fleet_note_gap(reading, (gp_gap){GP_FAILURE,
                                        GP_LOG_CRASHED,
                                        {gp_fleet_list_name(state, host, length).text},
                                        .text = gp_text_of("the output says '%s'", text).text,
                                        .line = reading->line->number});
}

void gp_fleet_hear_launchers(gp_reading *reading, const char *text)
{
    hear_launcher(reading, text);
    hear_launcher_failure(reading, text);
}
