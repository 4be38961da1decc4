/* lspci -tv. A "+" opens a list of siblings, and a "\" ends it; each "|" at the start of a line
 * passes one list that is still open. */
#include <stdlib.h>
#include <string.h>

#include "calibrate/hardware/functions.h"
#include "calibrate/hardware/identity.h"
#include "calibrate/import/servers/draft.h"

enum { MAX_LISTS = 32, MAX_BRIDGES = 64, COLUMN_SLACK = 2 };

typedef struct bus {
    uint32_t at; /* its bridge or root bus; 0 for the list of root buses */
    unsigned domain, number, bridges;
    long column;
} bus;

typedef struct drawing {
    gp_draft draft;
    bus lists[MAX_LISTS];
    size_t open_lists;
    bool has_names;
} drawing;

static bool opens(const char *text)
{
    return gp_scan(text, "-+-[%x:%x]-", NULL, NULL) || gp_scan(text, "-[%x:%x]-", NULL, NULL);
}

/* Reads "[0000:e0]", "[c1-c6]" or "[0000:01-03]"; returns what follows, or NULL. */
static const char *scan_buses(const char *text, bus *own)
{
    double domain = own->domain, first;
    const char *rest = gp_scan(text, "[%x:", NULL) ? gp_scan(text, "[%x:%x", &domain, &first)
                                                   : gp_scan(text, "[%x", &first);
    if (!rest || !(rest = strchr(rest, ']')) || domain > UINT32_MAX || first > UINT8_MAX)
        return NULL;
    own->domain = (unsigned)domain;
    own->number = (unsigned)first;
    return rest + 1;
}

static gp_status add_function(gp_hosts *tree, const gp_reading *reading, uint32_t at,
                              const char *address, const char *description)
{
    gp_pci_device device = {0};
    const unsigned pci_class = gp_guess_class(reading->catalogue, description, &device);
    const size_t count = tree->count;
    if (strcasestr(description, "Intel") || strcasestr(description, "[AMD]"))
        gp_processor_identify(tree->components, description, 0, 0);
    GP_TRY(gp_hosts_enter_function(tree, NULL, address, pci_class, device.id, &at, reading->error));
    if (tree->count > count)
        tree->components[at].pci = device;
    return GP_OK;
}

/* Reads one function, and moves `own` behind it if it is a bridge. Returns what follows, or NULL.
 */
static const char *take_function(drawing *state, gp_reading *reading, const char *text, bus *own)
{
    gp_hosts *tree = &state->draft.server.tree;
    double device, function;
    const char *rest = gp_scan(text, "%x.%x", &device, &function);
    if (!rest || rest != text + strlen("00.0") || own->bridges == MAX_BRIDGES)
        return NULL;
    const gp_text address = gp_text_of("%04x:%02x:%02x.%x", own->domain, own->number,
                                       (unsigned)device, (unsigned)function);
    if (gp_scan(rest, "-[")) {
        own->bridges++;
        reading->status =
            gp_hosts_add(tree, GP_COMPONENT_BRIDGE, address.text, &own->at, reading->error);
        return scan_buses(rest + 1, own);
    }
    state->has_names |= *rest == ' ';
    if (*rest == ' ')
        reading->status = add_function(tree, reading, own->at, address.text, rest + 1);
    return "";
}

/* Follows a line from its first function or root bus; false if it cannot be read. */
static bool take_branch(drawing *state, gp_reading *reading, const char *text, bus own, long column)
{
    gp_hosts *tree = &state->draft.server.tree;
    for (const char *at = text; reading->status == GP_OK;) {
        at += strspn(at, "-");
        if (!*at)
            return true;
        if (*at == '+' && state->open_lists < MAX_LISTS) {
            own.column = column + (at++ - text);
            state->lists[state->open_lists++] = own;
        } else if (own.at) {
            at = take_function(state, reading, at, &own);
        } else if ((at = scan_buses(at, &own))) {
            reading->status =
                gp_hosts_add(tree, GP_COMPONENT_ROOT_BUS, "", &own.at, reading->error);
        }
        if (!at)
            return false;
    }
    return true;
}

/* Where lines were cut out, only the indentation shows that a list's start is missing. */
static bool is_misplaced(const bus *list, const char *line, long column)
{
    const char *gap = strstr(line, "  ");
    return gap && gap < line + column && !strchr(line, '\t') &&
           labs(column - list->column) > COLUMN_SLACK;
}

static bool take(void *context, gp_reading *reading, const char *text)
{
    drawing *state = context;
    const char *line = reading->line->unquoted, *mark = text + strspn(text, "| ");
    const long column = (long)strspn(line, "| \t");
    size_t depth = 0;
    for (const char *at = text; at != mark; at++)
        depth += *at == '|';
    bool is_read;
    if (reading->is_start) {
        gp_draft_start(&state->draft, reading, GP_LSPCI_TREE);
        is_read = take_branch(state, reading, text, (bus){0}, column);
    } else if (!gp_draft_is_sound(&state->draft, reading) || !strchr("+\\", *mark) || !*mark ||
               !(gp_scan(mark + 1, "-[") || gp_scan(mark + 1, "-%x.", NULL))) {
        return false;
    } else if ((is_read = depth < state->open_lists &&
                          !is_misplaced(&state->lists[depth], line, column))) {
        state->open_lists = depth + (*mark == '+');
        is_read = take_branch(state, reading, mark + 1, state->lists[depth], column + 1);
    }
    if (!is_read)
        gp_draft_drop(&state->draft, reading,
                      "this line does not fit into lspci's tree; paste the tree whole, without "
                      "grep or wrapping");
    if (reading->status == GP_OK)
        reading->status = gp_server_check_size(&state->draft.server.tree, reading->error);
    return true;
}

static void close_tree(void *context, gp_reading *reading)
{
    drawing *state = context;
    if (!state->has_names)
        gp_draft_drop(&state->draft, reading, "lspci's tree names no device; run 'lspci -tv'");
    if (state->open_lists && gp_draft_is_sound(&state->draft, reading))
        gp_reading_warn(reading, reading->start_line,
                        "lspci's tree is cut short, so the server may have more than is counted");
    gp_draft_end(&state->draft, reading);
}

const gp_reader gp_lspci_tree_reader = {sizeof(drawing), opens, take, close_tree};
