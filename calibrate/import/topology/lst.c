/* The .lst files of ibdiagnet and OpenSM, a link to a line. Numbers are hexadecimal:
 *
 *     { SW Ports:24 SystemGUID:… NodeGUID:… PortGUID:… VenID:… DevID:… Rev:… {name} LID:… PN:… }
 *     { CA … } PHY=4x LOG=ACT SPD=10
 *
 * The lines are so long that mailers break them inside words, so fields are read without spaces. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "calibrate/import/topology/format.h"

typedef struct packed {
    char text[GP_RECORD_BYTES];
    const char *source[GP_RECORD_BYTES]; /* where each character stands in the record */
} packed;

static bool starts(const char *line, const char *open)
{
    int length = 0;
    (void)sscanf(line, "{ %*6[A-Za-z-] Ports:%n", &length);
    const char *first_end = strstr(open, "PN:");
    const bool awaits_far_end = first_end && !strstr(first_end, "{");
    return length > 0 && !awaits_far_end;
}

/* Returns what follows the port, or NULL. */
static const char *read_port(const packed *record, const char *at, gp_seen_port *port)
{
    gp_seen_node *node = &port->node;
    const char *fields = strstr(at, "SystemGUID:"), *device = strstr(at, "DevID:");
    const char *open = device ? strchr(device, '{') : NULL;
    const char *close = open ? strstr(open, "}LID:") : NULL;
    if (*at != '{' || !fields || !close || fields > device)
        return NULL;
    /* The D of DevID is a hexadecimal digit too. */
    const gp_text identity = gp_text_of("%.*s", (int)(device - fields), fields);
    int length = 0;
    if (sscanf(identity.text, "SystemGUID:%16" SCNx64 "NodeGUID:%16" SCNx64 "%*[^V]VenID:%8x",
               &node->system_guid, &node->guid, &node->pci_vendor) != 3 ||
        sscanf(device, "DevID:%4x", &node->pci_device) != 1 ||
        sscanf(close, "}LID:%4xPN:%3x}%n", &port->lid, &port->number, &length) != 2 || length == 0)
        return NULL;
    node->kind = strncmp(at, "{CA", 3) == 0 ? GP_SEEN_ADAPTER : GP_SEEN_SWITCH;
    snprintf(node->key, sizeof node->key, "%" PRIx64, node->guid);
    gp_seen_name(node, record->source[open - record->text] + 1,
                 record->source[close - record->text]);
    return close + length;
}

static gp_status read_record(gp_record *record, gp_error *error)
{
    packed line = {0};
    for (size_t from = 0, to = 0; record->text[from]; from++) {
        if (record->text[from] != ' ') {
            line.source[to] = &record->text[from];
            line.text[to++] = record->text[from];
        }
    }
    gp_seen_link link = {0};
    const char *rest = read_port(&line, line.text, &link.ends[0]);
    rest = rest ? read_port(&line, rest, &link.ends[1]) : NULL;
    unsigned width;
    char state[4], speed[16] = "";
    if (!rest || sscanf(rest, "PHY=%2uxLOG=%3s", &width, state) != 2)
        return GP_OK;
    const char *label = strstr(rest, "SPD=");
    if (label && label[4])
        (void)sscanf(line.source[label + 4 - line.text], "%15s", speed);
    else if (!record->is_final)
        return GP_OK;

    record->is_taken = true;
    if (strcmp(state, "ACT") != 0) {
        record->survey->inactive_ports++;
        return GP_OK;
    }
    GP_TRY(gp_seen_rate(&link, width, speed, error));
    return gp_survey_link(record->survey, &link, error);
}

const gp_cluster_format gp_lst_format = {"a .lst file", starts, read_record};
