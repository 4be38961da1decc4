/* ibnetdiscover's topology file, with or without -f and -g:
 *
 *     sysimgguid=0x2b
 *     Switch 36 "S-0000000000000028" # "leaf1" base port 0 lid 10 lmc 0
 *     [19] "H-0000000000000082"[1](83) # "node1 HCA-1" lid 709 4xQDR
 */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "calibrate/import/topology/format.h"

/* A router ends no flows, and so counts as a switch. */
static gp_seen_kind kind_of_heading(const char *line)
{
    char word[8];
    int length = 0;
    if (sscanf(line, "%7[A-Za-z] %*4[0-9] \"%n", word, &length) != 1 || length == 0)
        return GP_SEEN_UNKNOWN;
    if (strcasecmp(word, "Switch") == 0 || strcasecmp(word, "Rt") == 0)
        return GP_SEEN_SWITCH;
    const bool is_adapter = strcasecmp(word, "Ca") == 0 || strcasecmp(word, "Hca") == 0;
    return is_adapter ? GP_SEEN_ADAPTER : GP_SEEN_UNKNOWN;
}

static bool is_attribute(const char *line)
{
    return strncmp(line, "vendid=", 7) == 0 || strncmp(line, "devid=", 6) == 0 ||
           strncmp(line, "sysimgguid=", 11) == 0;
}

static bool starts(const char *line, const char *open)
{
    (void)open;
    int length = 0;
    (void)sscanf(line, "[%*5[0-9]]%n", &length);
    /* "[1] 4242" is a shell's notice of a job, and "[1] see …" a footnote. */
    const bool is_port =
        length > 0 && (!line[length] || strchr("([\"", line[length + (line[length] == ' ')]));
    return is_port || is_attribute(line) || kind_of_heading(line) != GP_SEEN_UNKNOWN;
}

/* Attributes come before their node's heading. */
static void read_attribute(const char *text, gp_seen_node *node)
{
    if (*node->key)
        *node = (gp_seen_node){0};
    const uint64_t value = strtoull(strchr(text, '=') + 1, NULL, 16);
    if (*text == 's')
        node->system_guid = value;
    else
        *(*text == 'v' ? &node->pci_vendor : &node->pci_device) = (uint16_t)value;
}

/* Reads the first quoted text, such as "S-0002c90200404ad8", and returns what follows, or NULL. */
static const char *read_identity(const char *text, gp_seen_node *node)
{
    char letter;
    int length = 0, guid_length = 0;
    uint64_t guid;
    if (sscanf(text, "%*[^\"]\"%64[^\"]\"%n", node->key, &length) != 1 || length == 0)
        return NULL;
    if (sscanf(node->key, "%c-%16" SCNx64 "%n", &letter, &guid, &guid_length) == 2 &&
        !node->key[guid_length] && strchr("SHR", letter)) {
        node->guid = guid;
        node->kind = letter == 'H' ? GP_SEEN_ADAPTER : GP_SEEN_SWITCH;
    }
    return text + length;
}

/* Reads the description in a comment, and returns what follows it; NULL if there is none. */
static const char *read_description(const char *comment, gp_seen_node *node)
{
    const char *open = strchr(comment, '"'), *close = strrchr(comment, '"');
    if (open == close)
        return NULL;
    gp_seen_name(node, open + 1, close);
    return close + 1;
}

static gp_status read_heading(gp_record *record, gp_error *error)
{
    gp_seen_node node = *record->above.key ? (gp_seen_node){0} : record->above;
    const char *rest = read_identity(record->text, &node);
    if (!rest || (!read_description(rest, &node) && !record->is_final))
        return GP_OK;
    if (!*node.name && !node.guid)
        gp_seen_name(&node, node.key, node.key + strlen(node.key));
    node.kind = kind_of_heading(record->text);
    record->above = node;
    record->is_taken = true;
    return gp_survey_node(record->survey, &node, error);
}

static unsigned lid_at(const char *text)
{
    unsigned lid = 0;
    return text && sscanf(text, " lid %5u", &lid) == 1 ? lid : 0;
}

/* The "4xQDR" that ends a port's line, or NULL. */
static const char *find_rate(const char *text)
{
    for (const char *space = text; *space; space = strchrnul(space + 1, ' ')) {
        const size_t digits = strspn(space + 1, "0123456789");
        if (digits && space[1 + digits] == 'x')
            return space + 1;
    }
    return NULL;
}

static gp_status read_port(gp_record *record, gp_error *error)
{
    gp_seen_link link = {.ends[0].node = record->above, .lacks_speed = true};
    gp_seen_port *far = &link.ends[1];
    const char *rest = read_identity(record->text, &far->node);
    int length = 0;
    if (sscanf(record->text, "[%5u]", &link.ends[0].number) != 1 || !rest ||
        sscanf(rest, " [%5u]%n", &far->number, &length) != 1 || length == 0)
        return GP_OK;
    const char *comment = strchr(rest, '#');
    const char *tail = comment ? read_description(comment, &far->node) : NULL;
    const char *rate = tail ? find_rate(tail) : NULL;
    if (!rate && !record->is_final)
        return GP_OK;
    if (!*record->above.key)
        return GP_REFUSE(error, "this port has no 'Switch' or 'Ca' line above it");

    record->is_taken = true;
    link.ends[0].lid = lid_at(comment ? comment + 1 : NULL);
    far->lid = lid_at(tail);
    if (rate)
        GP_TRY(
            gp_seen_rate(&link, (unsigned)strtoul(rate, NULL, 10), strchr(rate, 'x') + 1, error));
    return gp_survey_link(record->survey, &link, error);
}

static gp_status read_record(gp_record *record, gp_error *error)
{
    if (*record->text == '[')
        return read_port(record, error);
    if (!is_attribute(record->text))
        return read_heading(record, error);
    read_attribute(record->text, &record->above);
    record->is_taken = true;
    return GP_OK;
}

const gp_cluster_format gp_ibnetdiscover_format = {"ibnetdiscover", starts, read_record};
