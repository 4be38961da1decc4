#include "model/io/ini_file.h"

#include <ini.h>
#include <stdio.h>
#include <string.h>

#include "model/base/names.h"
#include "model/base/units.h"
#include "model/text/line_reader.h"
#include "model/text/tidy.h"

/* A comment may be as long as the file. Other lines must fit inih's buffer. */
static const gp_text_limits LIMITS = {.line_bytes = 1 << 20, .file_mib = 1};

typedef struct reading {
    gp_line_reader *file;
    bool has_text;
    gp_ini_handler handler;
    void *context;
    gp_status status;
    gp_error *error;
} reading;

/* Hands inih each line without its indentation, which it would take for a continued value. */
static char *next_line(char *line, int capacity, void *stream)
{
    reading *state = stream;
    const gp_line_reader *file = state->file;
    char *whole = NULL;
    if (state->status == GP_OK)
        state->status = gp_line_reader_next(state->file, &whole, state->error);
    if (!whole)
        return NULL;
    const char *text = gp_tidy_skip_quoting(whole);
    text += strspn(text, " \t>");
    state->has_text |= *text != '\0';
    const size_t length = *text == ';' || *text == '#' ? 0 : strlen(text);
    if (file->had_nul)
        state->status =
            GP_REFUSE(state->error, "%s is UTF-16 or not text; save it as UTF-8", file->name);
    else if (length >= (size_t)capacity - 1)
        state->status = GP_REFUSE(state->error, "%s:%zu: the line is longer than %d bytes",
                                  file->name, file->number, capacity - 2);
    snprintf(line, (size_t)capacity, "%.*s", (int)length, text);
    return state->status == GP_OK ? line : NULL;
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
    if (state->status != GP_OK)
        gp_error_locate(state->error, "%s:%zu", state->file->name, state->file->number);
    return 1;
}

/* Takes over `file`. */
static gp_status parse(gp_line_reader *file, bool may_be_empty, gp_ini_handler handler,
                       void *context, gp_error *error)
{
    reading state = {.file = file, .handler = handler, .context = context, .error = error};
    const int bad_line = ini_parse_stream(next_line, &state, take_key, &state);
    if (bad_line != 0 && !file->had_nul)
        state.status =
            GP_REFUSE(error, "%s:%d: expected 'name = value', '[section]' or '# comment'",
                      file->name, bad_line);
    else if (state.status == GP_OK && !state.has_text && !may_be_empty)
        state.status =
            GP_REFUSE(error, "%s is empty; expected lines of 'name = value'", file->name);
    gp_line_reader_close(file);
    return state.status;
}

gp_status gp_ini_read_text(const char *name, const char *text, gp_ini_handler handler,
                           void *context, gp_error *error)
{
    gp_line_reader *file;
    GP_TRY(gp_line_reader_open_memory(name, text, strlen(text), LIMITS, &file, error));
    return parse(file, true, handler, context, error);
}

gp_status gp_ini_read_file(const gp_memory_files *files, const char *path, gp_ini_handler handler,
                           void *context, gp_error *error)
{
    gp_line_reader *file;
    const gp_memory_file *text = gp_memory_file_find(files, path);
    GP_TRY(text ? gp_line_reader_open_memory(path, text->bytes, text->size, LIMITS, &file, error)
                : gp_line_reader_open(path, LIMITS, &file, error));
    return parse(file, false, handler, context, error);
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
