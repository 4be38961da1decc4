/* ibnetdiscover -p, a port to a line:
 *
 *     CA 134 1 0x000000000000001e 4x EDR - SW 17 10 0x0000000000000020 ( 'n1 HCA-1' - 'leaf1' )
 *     SW 17 37 0x0000000000000020 4x ??? 'leaf1'
 */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "calibrate/import/topology/format.h"

/* Returns what follows the port, or NULL. */
static const char *read_port(const char *text, gp_seen_port *port)
{
    char kind[3];
    int length = 0;
    if (sscanf(text, " %2[A-Z] %5u %5u 0x%16" SCNx64 "%n", kind, &port->lid, &port->number,
               &port->node.guid, &length) != 4 ||
        !strstr("CA SW RT", kind))
        return NULL;
    port->node.kind = strcmp(kind, "CA") == 0 ? GP_SEEN_ADAPTER : GP_SEEN_SWITCH;
    port->node.is_one_port = true;
    snprintf(port->node.key, sizeof port->node.key, "%s %" PRIx64, kind, port->node.guid);
    return text + length;
}

static bool starts(const char *line, const char *open)
{
    gp_seen_port port;
    const size_t length = strlen(open);
    return read_port(line, &port) && !(length > 0 && open[length - 1] == '-');
}

static gp_status read_record(gp_record *record, gp_error *error)
{
    gp_seen_link link = {0};
    const char *rest = read_port(record->text, &link.ends[0]);
    const char *open = strchr(record->text, '\''), *close = strrchr(record->text, '\'');
    if (!rest || open == close)
        return GP_OK;
    const char *dash = strstr(rest, " - ");
    if (!dash || dash > open) {
        record->is_taken = true;
        record->survey->unconnected_ports++;
        gp_seen_name(&link.ends[0].node, open + 1, close);
        return gp_survey_node(record->survey, &link.ends[0].node, error);
    }

    unsigned width;
    char speed[16];
    const char *between = strstr(open + 1, "' - '");
    if (sscanf(rest, "%2ux %15s", &width, speed) != 2 || !read_port(dash + 2, &link.ends[1]) ||
        !between || between + 4 >= close)
        return GP_OK;
    record->is_taken = true;
    gp_seen_name(&link.ends[0].node, open + 1, between);
    gp_seen_name(&link.ends[1].node, between + 5, close);
    GP_TRY(gp_seen_rate(&link, width, speed, error));
    return gp_survey_link(record->survey, &link, error);
}

const gp_cluster_format gp_ibnetdiscover_ports_format = {"ibnetdiscover -p", starts, read_record};
