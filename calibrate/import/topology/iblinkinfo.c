/* iblinkinfo, which names a link's far end by LID alone:
 *
 *     Switch: 0x0000000000000030 leaf1:
 *        2 17[ ] ==( 4X 2.5 Gbps Active/ LinkUp)==> 4 1[ ] "n2 HCA-1" ( Could be 5.0 Gbps)
 *
 * An adapter's ports start with their GUID. With -l there are no headings, and each line has both
 * ends' GUIDs and names. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "calibrate/import/topology/format.h"

/* Returns where the heading's name starts, or NULL if the line is no heading. */
static const char *read_heading(const char *line, gp_seen_node *node)
{
    int length = 0;
    *node = (gp_seen_node){.kind = GP_SEEN_SWITCH};
    if (strncmp(line, "Switch", 6) == 0 &&
        sscanf(line + 6, "%*[: ]0x%16" SCNx64 "%n", &node->guid, &length) == 1)
        return line + 6 + length;
    node->kind = GP_SEEN_ADAPTER;
    return strncmp(line, "CA: ", 4) == 0 ? line + 4 : NULL;
}

/* Reads [GUID ["name"]] LID PORT[, and returns what follows, or NULL. */
static const char *read_port(const char *text, gp_seen_port *port)
{
    int length = 0;
    if (sscanf(text, " 0x%16" SCNx64 " %n", &port->node.guid, &length) == 1)
        text += length;
    const char *close = *text == '"' ? strchr(text + 1, '"') : NULL;
    if (close) {
        gp_seen_name(&port->node, text + 1, close);
        text = close + 1;
    }
    length = 0;
    if (sscanf(text, "%5u%*[ ]%5u[%n", &port->lid, &port->number, &length) != 2 || length == 0)
        return NULL;
    snprintf(port->node.key, sizeof port->node.key, "%u", port->lid);
    port->node.is_one_port = true;
    return text + length;
}

/* A wrapped line's second half may start like a port, with the far end. */
static bool starts(const char *line, const char *open)
{
    gp_seen_port port;
    return read_heading(line, &port.node) ||
           (read_port(line, &port) && (!*open || strstr(line, "==(") || !strchr(open, '[')));
}

/* A heading speaks for the ports of the first LID below it: grep may have dropped the next one. */
static void apply_heading(gp_seen_node *heading, gp_seen_node *node)
{
    if (*node->name)
        return;
    node->kind = node->guid ? GP_SEEN_ADAPTER : GP_SEEN_SWITCH;
    if (node->kind != heading->kind)
        return;
    if (node->kind == GP_SEEN_SWITCH) {
        if (*heading->key && strcmp(heading->key, node->key) != 0)
            return;
        memcpy(heading->key, node->key, sizeof heading->key);
        node->guid = heading->guid;
    }
    memcpy(node->name, heading->name, sizeof node->name);
}

/* "(Could be 4X Could be 10.0 Gbps)" */
static void read_remark(const char *remark, gp_seen_link *link)
{
    static const char MARK[] = "Could be ";
    for (const char *at = strstr(remark, MARK); at; at = strstr(at, MARK)) {
        at += strlen(MARK);
        gp_link better = link->could_be.width ? link->could_be : link->link;
        gp_seen_link parsed;
        unsigned width;
        char letter;
        if (sscanf(at, "%2u%c", &width, &letter) == 2 && letter == 'X' &&
            gp_seen_rate(&parsed, width, "", NULL) == GP_OK)
            better.width = parsed.link.width;
        else if (gp_seen_rate(&parsed, 1, at, NULL) == GP_OK && !parsed.lacks_speed)
            better.speed = parsed.link.speed;
        link->could_be = better;
    }
}

static gp_status read_link(gp_record *record, gp_seen_link *link, const char *state,
                           const char *far, gp_error *error)
{
    const char *rest = read_port(far, &link->ends[1]);
    const char *open = strchr(far, '"'), *close = strrchr(far, '"');
    if (open == close)
        return GP_OK;
    const bool is_active = strstr(state, "Active") && !strstr(far, "\"Port not available\"");
    unsigned width;
    char speed[16];
    if (is_active && (!rest || sscanf(state, "%2uX %15s", &width, speed) != 2 ||
                      !(strchr(close, ')') || record->is_final)))
        return GP_OK;

    record->is_taken = true;
    if (!is_active) {
        ++*(strstr(state, "Down/") ? &record->survey->unconnected_ports
                                   : &record->survey->inactive_ports);
        const bool is_switch = link->ends[0].node.kind == GP_SEEN_SWITCH && link->ends[0].lid;
        return is_switch ? gp_survey_node(record->survey, &link->ends[0].node, error) : GP_OK;
    }
    if (link->ends[0].lid == 0 || link->ends[1].lid == 0)
        return GP_REFUSE(error, "an end of this link has no LID to know it by; use ibnetdiscover");
    gp_seen_name(&link->ends[1].node, open + 1, close);
    GP_TRY(gp_seen_rate(link, width, strstr(state, "FDR10") ? "FDR10" : speed, error));
    read_remark(close, link);
    return gp_survey_link(record->survey, link, error);
}

static gp_status read_record(gp_record *record, gp_error *error)
{
    gp_seen_node heading;
    const char *name = read_heading(record->text, &heading);
    if (name) {
        const char *end = name + strlen(name);
        const bool has_colon = end[-1] == ':';
        gp_seen_name(&heading, name, end - has_colon);
        record->above = heading;
        record->is_taken = has_colon || record->is_final;
        return GP_OK;
    }
    gp_seen_link link = {0};
    const char *rest = read_port(record->text, &link.ends[0]);
    const char *state = rest ? strstr(rest, "==(") : NULL;
    const char *arrow = state ? strstr(state, "==>") : NULL;
    if (!arrow)
        return GP_OK;
    apply_heading(&record->above, &link.ends[0].node);
    const gp_text between = gp_text_of("%.*s", (int)(arrow - state - 3), state + 3);
    return read_link(record, &link, between.text, arrow + 3, error);
}

bool gp_iblinkinfo_link(const char *text, gp_seen_link *link)
{
    *link = (gp_seen_link){0};
    const char *state = strstr(text, "==("), *far = state ? strstr(state, "==>") : NULL;
    const char *open = far ? strchr(far, '"') : NULL, *close = strrchr(text, '"');
    unsigned width;
    char speed[16];
    if (!open || open == close || !read_port(text, &link->ends[0]) ||
        !read_port(far + 3, &link->ends[1]) || sscanf(state + 3, "%2uX %15s", &width, speed) != 2 ||
        gp_seen_rate(link, width, speed, NULL) != GP_OK)
        return false;
    gp_seen_name(&link->ends[1].node, open + 1, close);
    read_remark(close, link);
    return true;
}

const gp_cluster_format gp_iblinkinfo_format = {"iblinkinfo", starts, read_record};
