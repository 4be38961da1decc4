#include "calibrate/import/paste/reading.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "model/base/array.h"

static bool add_failed_run(gp_import *import, const char *file, size_t line, const char *what)
{
    gp_failed_run *runs = gp_array_room(import->failed_runs, import->failed_run_count,
                                        &import->failed_run_capacity, sizeof *runs);
    if (!runs)
        return false;
    import->failed_runs = runs;
    gp_failed_run *run = &runs[import->failed_run_count++];
    *run = (gp_failed_run){strdup(file), line, strdup(what)};
    return run->file && run->what;
}

void gp_reading_report(gp_reading *reading, bool is_failed_run, size_t line, const char *format,
                       ...)
{
    const char *file = gp_lines_name(reading->lines);
    char *text;
    va_list arguments;
    va_start(arguments, format);
    const bool is_made = vasprintf(&text, format, arguments) >= 0;
    va_end(arguments);
    gp_import *import = reading->import;
    const bool is_kept = is_failed_run && import->failed_run_count < GP_MAX_RUNS;
    if (!is_made || (is_kept && !add_failed_run(import, file, line, text)))
        reading->status = GP_NO_MEMORY(reading->error);
    if (!is_made)
        return;
    gp_warn(&import->warnings, "%s:%zu: %s", file, line, text);
    gp_error_set(&reading->last_warning, "%s:%zu: %s", file, line, text);
    free(text);
}

const gp_command *gp_reading_command(const gp_reading *reading, const char *part)
{
    static const gp_command NONE = {.valued = ""};
    return strstr(reading->command.tool.text, part) ? &reading->command : &NONE;
}

gp_status gp_reading_label(const gp_reading *reading, gp_run *run, gp_error *error)
{
    if (*reading->node.text)
        GP_TRY(gp_run_set_label(run, "node", reading->node.text, error));
    return *reading->writer.text ? gp_run_set_label(run, "stream", reading->writer.text, error)
                                 : GP_OK;
}

void gp_reading_add_device(gp_reading *reading, const gp_listing *listing)
{
    gp_listing placed = *listing;
    placed.host = reading->host;
    placed.file = reading->file;
    placed.end = reading->is_of_peer ? GP_PEER : GP_NEAR;
    reading->found_some |= listing->kind != GP_BRIDGE;
    if (reading->status == GP_OK)
        reading->status = gp_inventory_add(&reading->import->devices, &placed, reading->error);
}
