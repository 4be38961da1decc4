#include "calibrate/import/servers/draft.h"

#include <stdarg.h>

void gp_draft_start(gp_draft *draft, gp_reading *reading, gp_server_tool tool)
{
    uint32_t at = GP_NO_INDEX;
    draft->server =
        (gp_server){.tool = tool, .start = gp_reading_place(reading, 0), .end = reading->end};
    if (reading->status == GP_OK)
        reading->status = gp_hosts_add(&draft->server.tree, GP_COMPONENT_HOST, reading->host.text,
                                       &at, reading->error);
}

bool gp_draft_is_sound(const gp_draft *draft, const gp_reading *reading)
{
    return !draft->is_dropped && reading->status == GP_OK;
}

void gp_draft_drop(gp_draft *draft, gp_reading *reading, const char *format, ...)
{
    if (!gp_draft_is_sound(draft, reading))
        return;
    char what[GP_WARNING_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(what, sizeof what, format, arguments);
    va_end(arguments);
    draft->is_dropped = true;
    if (reading->start_line == 1 && draft->server.tool <= GP_NCCL)
        reading->status = GP_REFUSE(reading->error, "%s", what);
    else
        gp_reading_warn(reading, reading->line ? reading->line->number : reading->start_line, "%s",
                        what);
}

void gp_draft_end(gp_draft *draft, gp_reading *reading)
{
    if (gp_draft_is_sound(draft, reading)) {
        reading->found_some = true;
        reading->status = gp_servers_add(&reading->import->servers, &draft->server, reading->error);
    }
    gp_hosts_free(&draft->server.tree);
}

gp_status gp_draft_add_bridge(gp_hosts *tree, uint32_t *at, gp_error *error)
{
    return gp_hosts_add(tree, GP_COMPONENT_BRIDGE, "", at, error);
}
