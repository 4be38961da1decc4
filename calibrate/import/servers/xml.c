/* hwloc's and NCCL's XML, by itself or within a paste. expat parses it, a line at a time. It reads
 * no other file, and a declaration of an entity is refused, so nothing can expand. */
#include "calibrate/import/servers/xml.h"

#include <expat.h>
#include <stdlib.h>
#include <string.h>

#include "model/text/tidy.h"

enum { MAX_XML_MIB = 8, MAX_DEPTH = 64, NEWEST_HWLOC = 3 };

typedef struct document {
    gp_draft draft;
    gp_reading *reading;
    XML_Parser parser;
    gp_xml_scope scopes[MAX_DEPTH + 1];
    size_t depth, bytes;
    size_t pending_bytes; /* since the parser last finished anything */
    bool is_complete;
} document;

gp_text gp_xml_text(const gp_xml_element *element, const char *name)
{
    const char **pair = element->attributes;
    while (*pair && strcasecmp(*pair, name) != 0)
        pair += 2;
    gp_text value = gp_text_of("%s", *pair ? pair[1] : "");
    gp_tidy_characters(value.text, strlen(value.text));
    return value;
}

unsigned gp_xml_number(const gp_xml_element *element, const char *name)
{
    const gp_text value = gp_xml_text(element, name);
    return (unsigned)strtoul(value.text, NULL, gp_scan(value.text, "0x") ? 16 : 10);
}

static void take_root(document *state, const gp_xml_element *root)
{
    const unsigned version = gp_xml_number(root, "version");
    if (strcasecmp(root->name, "system") == 0)
        state->draft.server.tool = GP_NCCL;
    else if (strcasecmp(root->name, "topology") != 0)
        gp_draft_drop(&state->draft, state->reading,
                      "this XML is a <%.40s>, not hwloc's <topology> or NCCL's <system>",
                      root->name);
    else if (version > NEWEST_HWLOC)
        gp_draft_drop(&state->draft, state->reading,
                      "this is hwloc's format %u, and the newest known is %d; export it with "
                      "'lstopo --export-xml-flags v2'",
                      version, NEWEST_HWLOC);
    root->scope->has_bit_types = version >= 3;
}

static gp_status take_element(document *state, const char *name, const char **attributes,
                              gp_error *error)
{
    if (state->depth == MAX_DEPTH)
        return GP_REFUSE(error, "the XML is nested more than %d deep, the limit", MAX_DEPTH);
    gp_xml_scope *parent = &state->scopes[state->depth++];
    parent[1] = *parent;
    const gp_xml_element element = {
        name, attributes, parent + 1, parent, &state->draft.server.tree, state->reading->catalogue};
    if (state->depth == 1) {
        take_root(state, &element);
        return state->reading->status;
    }
    GP_TRY((state->draft.server.tool == GP_NCCL ? gp_nccl_take : gp_hwloc_take)(&element, error));
    return gp_server_check_size(element.tree, error);
}

static void start_element(void *context, const char *name, const char **attributes)
{
    document *state = context;
    state->pending_bytes = 0;
    if (gp_draft_is_sound(&state->draft, state->reading))
        state->reading->status = take_element(state, name, attributes, state->reading->error);
    if (!gp_draft_is_sound(&state->draft, state->reading))
        XML_StopParser(state->parser, XML_FALSE);
}

static void end_element(void *context, const char *name)
{
    (void)name;
    document *state = context;
    if ((state->is_complete = --state->depth == 0))
        XML_StopParser(state->parser, XML_FALSE); /* what follows is another tool's */
}

static void take_other(void *context, const char *text, int length)
{
    document *state = context;
    state->pending_bytes = 0;
    if (length == (int)strlen("<!ENTITY") && strncmp(text, "<!ENTITY", (size_t)length) == 0) {
        state->reading->status = GP_REFUSE(
            state->reading->error, "the XML declares an entity, which no topology does; remove it");
        XML_StopParser(state->parser, XML_FALSE);
    }
}

static bool opens(const char *text)
{
    static const char *const STARTS[] = {"<?xml",
                                         "<!DOCTYPE topology",
                                         "<!DOCTYPE system",
                                         "<topology>",
                                         "<topology version",
                                         "<system>",
                                         "<system version",
                                         NULL};
    return *text == '<' && gp_starts_with_any(text, STARTS);
}

static void start(document *state, gp_reading *reading)
{
    state->reading = reading;
    gp_draft_start(&state->draft, reading, GP_HWLOC);
    if (!(state->parser = XML_ParserCreate("UTF-8"))) {
        reading->status = GP_NO_MEMORY(reading->error);
        return;
    }
    XML_SetUserData(state->parser, state);
    XML_SetElementHandler(state->parser, start_element, end_element);
    XML_SetDefaultHandler(state->parser, take_other);
}

/* expat reads an unfinished tag again with each line, so its length is limited too. */
static gp_status check_limits(document *state, size_t line_bytes, gp_error *error)
{
    if ((state->bytes += line_bytes + 1) > (size_t)MAX_XML_MIB << 20)
        return GP_REFUSE(error, "the XML is larger than %d MiB, the limit", MAX_XML_MIB);
    state->pending_bytes += line_bytes + 1;
    if (state->pending_bytes > GP_MAX_LINE_BYTES + 1)
        return GP_REFUSE(error, "a tag or a comment is longer than %d KiB, the limit",
                         GP_MAX_LINE_BYTES / 1024);
    return GP_OK;
}

static bool take(void *context, gp_reading *reading, const char *text)
{
    (void)text;
    document *state = context;
    if (reading->is_start)
        start(state, reading);
    if (state->is_complete || !gp_draft_is_sound(&state->draft, reading))
        return false;
    const char *line = reading->line->unquoted + strspn(reading->line->unquoted, " \t");
    if ((reading->status = check_limits(state, strlen(line), reading->error)) != GP_OK)
        return true;
    if ((XML_Parse(state->parser, line, (int)strlen(line), XML_FALSE) != XML_STATUS_OK ||
         XML_Parse(state->parser, "\n", 1, XML_FALSE) != XML_STATUS_OK) &&
        !state->is_complete)
        gp_draft_drop(&state->draft, reading, "the XML is malformed: %s; give the file as written",
                      XML_ErrorString(XML_GetErrorCode(state->parser)));
    return true;
}

static void close_document(void *context, gp_reading *reading)
{
    document *state = context;
    const gp_hosts *tree = &state->draft.server.tree;
    if (!state->is_complete)
        gp_draft_drop(&state->draft, reading, "the XML is cut short; give the whole file");
    else if (tree->count == 1)
        gp_draft_drop(&state->draft, reading, "the XML describes no processor and no device");
    XML_ParserFree(state->parser);
    gp_draft_end(&state->draft, reading);
}

const gp_reader gp_topology_xml_reader = {sizeof(document), opens, take, close_document};
