#include "model/io/ini_file.h"

#include <errno.h>
#include <ini.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "model/base/names.h"
#include "model/base/units.h"

enum { MAX_FILE_BYTES = 1 << 20 };

typedef struct reading {
    const char *rest;
    int line;
    gp_ini_handler handler;
    void *context;
    gp_status status;
    gp_error *error;
} reading;

static void blank_out(char *text, const char *character)
{
    while ((text = strstr(text, character)))
        memset(text, ' ', strlen(character));
}

/* Hands inih each line without its indentation, which it would take for a continued value. */
static char *next_line(char *line, int capacity, void *stream)
{
    reading *state = stream;
    if (!*state->rest || state->status != GP_OK)
        return NULL;
    const char *start = state->rest + strspn(state->rest, " \t>");
    const size_t length = strcspn(start, "\r\n");
    state->rest = start + length + (start[length] == '\r');
    state->rest += *state->rest == '\n';
    state->line++;
    const bool is_comment = *start == ';' || *start == '#';
    if (!is_comment && length >= (size_t)capacity - 1) {
        state->status = GP_REFUSE(state->error, "the line is longer than %d bytes", capacity - 2);
        return NULL;
    }
    snprintf(line, (size_t)capacity, "%.*s", is_comment ? 0 : (int)length, start);
    return line;
}

static char *bare_value(char *value)
{
    for (char *mark = value; (mark = strchr(mark, '#')); mark++)
        if (mark == value || mark[-1] == ' ' || mark[-1] == '\t')
            mark[0] = mark[1] = '\0';
    value = gp_trim(value);
    const size_t length = strlen(value);
    if (length < 2 || !strchr("\"'", value[0]) || value[length - 1] != value[0])
        return value;
    value[length - 1] = '\0';
    return value + 1;
}

static int take_key(void *user, const char *section, const char *key, const char *value)
{
    reading *state = user;
    gp_text section_copy = gp_text_of("%s", section), value_copy = gp_text_of("%s", value);
    const gp_ini_entry entry = {gp_trim(section_copy.text), key, bare_value(value_copy.text)};
    state->status = state->handler(state->context, &entry, state->error);
    return 1;
}

gp_status gp_ini_read_text(const char *name, const char *text, gp_ini_handler handler,
                           void *context, gp_error *error)
{
    reading state = {.rest = text, .handler = handler, .context = context, .error = error};
    const int bad_line = ini_parse_stream(next_line, &state, take_key, &state);
    if (bad_line != 0)
        return GP_REFUSE(error, "%s:%d: expected 'name = value', '[section]' or '# comment'", name,
                         bad_line);
    if (state.status != GP_OK)
        gp_error_locate(error, "%s:%d", name, state.line);
    return state.status;
}

static gp_status read_whole(const char *path, char *text, gp_error *error)
{
    FILE *stream = strcmp(path, "-") == 0 ? stdin : fopen(path, "re");
    if (!stream)
        return GP_REFUSE(error, "cannot read %s: %s", path, strerror(errno));
    const size_t length = fread(text, 1, MAX_FILE_BYTES + 1, stream);
    const int cause = ferror(stream) ? errno : 0;
    if (stream != stdin)
        fclose(stream);
    if (cause)
        return GP_REFUSE(error, "cannot read %s: %s", path, strerror(cause));
    if (length > MAX_FILE_BYTES)
        return GP_REFUSE(error, "%s is larger than 1 MiB, the limit for an INI file", path);
    if (memchr(text, '\0', length))
        return GP_REFUSE(error, "%s is UTF-16 or not text; save it as UTF-8", path);
    text[length] = '\0';
    blank_out(text, "\ufeff"); /* inih skips a byte-order mark, but not quoting behind one */
    blank_out(text, "\u00a0"); /* no-break spaces come with text copied from a web page */
    if (!text[strspn(text, " \t\r\n")])
        return GP_REFUSE(error, "%s is empty; expected lines of 'name = value'", path);
    return GP_OK;
}

gp_status gp_ini_read_file(const char *path, gp_ini_handler handler, void *context, gp_error *error)
{
    char *text = malloc(MAX_FILE_BYTES + 1);
    if (!text)
        return GP_NO_MEMORY(error);
    gp_status status = read_whole(path, text, error);
    if (status == GP_OK)
        status = gp_ini_read_text(path, text, handler, context, error);
    free(text);
    return status;
}

gp_status gp_format_check(const char *value, int newest_known, gp_error *error)
{
    double version = 0;
    if (gp_quantity_parse(value, GP_WHOLE, &version, NULL) != GP_OK || version < 1)
        return GP_REFUSE(error, "format: '%s' is not a version such as %d", value, newest_known);
    if (version > newest_known)
        return GP_REFUSE(error,
                         "this file is in format %.0f, from a newer goodput; this one reads up to "
                         "format %d, so upgrade it",
                         version, newest_known);
    return GP_OK;
}
