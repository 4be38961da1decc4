#include "calibrate/import/paste/reading.h"

#include <stdarg.h>
#include <string.h>

void gp_reading_report(gp_reading *reading, bool is_failed_run, size_t line, const char *format,
                       ...)
{
    const char *file = gp_lines_name(reading->lines);
    char what[GP_WARNING_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(what, sizeof what, format, arguments);
    va_end(arguments);
    gp_import *import = reading->import;
    if (is_failed_run && reading->fleet) {
        reading->fleet->fail(reading, line, what);
        return;
    }
    if (is_failed_run)
        gp_findings_add(&import->findings, &import->warnings,
                        (gp_finding){GP_FAILED_RUN, .text = what,
                                     .source = {reading->node.text, "", file, line}});
    gp_warn(&import->warnings, "%s:%zu: %s", file, line, what);
    gp_error_set(&reading->last_warning, "%s:%zu: %s", file, line, what);
}

const gp_command *gp_reading_command(const gp_reading *reading, const char *part)
{
    static const gp_command NONE = {.valued = ""};
    return strstr(reading->command.tool.text, part) ? &reading->command : &NONE;
}

void gp_reading_name_hosts(gp_reading *reading, gp_word own, const gp_launch *launch)
{
    const gp_caption *caption = &reading->caption;
    /* Two hosts that each print a run need not have run it with each other. */
    const bool is_one_of_many = gp_scan(reading->writer.text, "rank") ||
                                (reading->line && *reading->line->host && *own.text);
    const gp_word *named = *launch->hosts->text && !is_one_of_many ? launch->hosts : caption->hosts;
    const bool is_server = reading->preamble.is_server && *named[GP_PEER].text;
    reading->node = *own.text ? own : named[is_server];
    reading->peer = gp_command_server(&reading->command);
    for (int end = 0; end < GP_ENDS && !*reading->peer.text; end++)
        if (strcmp(reading->node.text, named[end].text) == 0)
            reading->peer = named[!end];
    if (reading->fleet)
        reading->fleet->name(reading);
    if (*reading->node.text)
        reading->host = reading->node;
}

gp_status gp_reading_label(const gp_reading *reading, gp_run *run, gp_error *error)
{
    if (*reading->node.text)
        GP_TRY(gp_run_set_label(run, "node", reading->node.text, error));
    if (*reading->peer.text)
        GP_TRY(gp_run_set_label(run, "peer-node", reading->peer.text, error));
    return *reading->writer.text ? gp_run_set_label(run, "stream", reading->writer.text, error)
                                 : GP_OK;
}

gp_place gp_reading_place(gp_reading *reading, size_t line)
{
    if (!reading->path)
        reading->path =
            gp_string(&reading->import->findings.texts, "%s", gp_lines_name(reading->lines));
    return (gp_place){reading->path, line || !reading->line ? line : reading->line->number};
}

void gp_reading_mark(gp_reading *reading, gp_listing *listing, gp_listed_fact fact)
{
    listing->places[fact] = gp_reading_place(reading, 0);
}

void gp_reading_mark_any(gp_reading *reading, gp_listing *listing, const char *text,
                         const char *const starts[GP_LISTED_FACTS])
{
    for (gp_listed_fact fact = 0; fact < GP_LISTED_FACTS; fact++)
        if (starts[fact] && gp_scan(text, starts[fact]))
            gp_reading_mark(reading, listing, fact);
}

/* Any other command, such as ssh, ansible or cat, may print another host's devices. */
static bool is_run_directly(const gp_reading *reading, const char *tool)
{
    const char *words = gp_command_words(reading->typed.text);
    words = gp_scan(words, "sudo ") ? gp_scan(words, "sudo ") : words;
    return !*words || strncmp(words, tool, strcspn(tool, " ")) == 0;
}

void gp_reading_add_device(gp_reading *reading, const gp_listing *listing)
{
    gp_listing placed = *listing;
    placed.host = reading->host;
    placed.file = reading->file;
    placed.end = reading->end;
    placed.is_of_whole_list = *reading->typed.text && !strchr(reading->typed.text, '|') &&
                              !strstr(reading->typed.text, listing->name.text);
    if (!placed.places[GP_LISTED_DEVICE].file)
        placed.places[GP_LISTED_DEVICE] = gp_reading_place(reading, reading->start_line);
    if (is_run_directly(reading, listing->tool))
        placed.places[GP_LISTED_COMMAND] =
            gp_reading_place(reading, reading->typed_line ? reading->typed_line : 1);
    reading->found_some |= gp_listing_is_card(listing) || listing->pci.acs;
    if (reading->status == GP_OK)
        reading->status = gp_inventory_add(&reading->import->devices, &placed, reading->error);
}

void gp_reading_add_note(gp_reading *reading, gp_note note)
{
    note.host = reading->host;
    note.end = reading->end;
    note.place = gp_reading_place(reading, 0);
    reading->found_some = true;
    if (reading->status == GP_OK)
        reading->status = gp_notes_add(&reading->import->devices.notes, &note, reading->error);
}

void gp_reading_add_finding(gp_reading *reading, size_t line, gp_finding finding)
{
    const gp_place place = gp_reading_place(reading, line);
    finding.source =
        (gp_source){reading->node.text, finding.source.device, place.file, .line = place.line};
    reading->found_some = true;
    gp_findings_add(&reading->import->findings, &reading->import->warnings, finding);
}
