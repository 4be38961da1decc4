#include "calibrate/import/text/lines.h"

#include <stdlib.h>
#include <string.h>

#include "calibrate/import/text/command_line.h"
#include "calibrate/import/text/streams.h"
#include "model/text/line_reader.h"
#include "model/text/tidy.h"

static const gp_text_limits LIMITS = {GP_MAX_LINE_BYTES, GP_MAX_INPUT_MIB};

/* Mailers wrap at 65 to 80 columns. */
enum {
    LEAST_WRAP_COLUMN = 65,
    MOST_WRAP_COLUMN = 80,
    WRAPPED_BYTES = 4096,
    MAX_WRAPPED_LINES = 32
};

struct gp_lines {
    gp_line_reader *file;
    bool repeats, keeps_order;
    gp_line line; /* the last one given */
    gp_line read; /* the last one read, which is still to be given if `is_waiting` */
    bool is_waiting;
    gp_prefix prefix; /* of `read` */
    gp_prefix_context context;
    gp_streams held;
    size_t held_columns;  /* of the line before `read`, if that had a tag; else 0 */
    size_t wrapped_lines; /* in `wrapped`, while its quotation mark is open */
    char wrapped[WRAPPED_BYTES];
    char text[GP_MAX_LINE_BYTES + 1];
};

/* Takes over `file`. */
static gp_status create(gp_line_reader *file, gp_lines **lines, gp_error *error)
{
    if (!(*lines = calloc(1, sizeof **lines))) {
        gp_line_reader_close(file);
        return GP_NO_MEMORY(error);
    }
    (*lines)->file = file;
    return GP_OK;
}

gp_status gp_lines_open(const char *path, gp_lines **lines, gp_error *error)
{
    gp_line_reader *file;
    GP_TRY(gp_line_reader_open(path, LIMITS, &file, error));
    return create(file, lines, error);
}

gp_status gp_lines_open_memory(const char *name, const void *bytes, size_t size, gp_lines **lines,
                               gp_error *error)
{
    gp_line_reader *file;
    GP_TRY(gp_line_reader_open_memory(name, bytes, size, LIMITS, &file, error));
    return create(file, lines, error);
}

/* Leaves `is_waiting` false at the end of the input. */
static gp_status read_line(gp_lines *lines, gp_error *error)
{
    char *whole;
    GP_TRY(gp_line_reader_next(lines->file, &whole, error));
    if (!whole)
        return GP_OK;
    const char *unquoted = gp_prefix_skip(whole, &lines->context, &lines->prefix);
    if (lines->prefix.is_syslog)
        gp_tidy_syslog_tabs(whole + (unquoted - whole));
    lines->read = (gp_line){.whole = whole,
                            .unquoted = unquoted,
                            .number = lines->file->number,
                            .is_unfinished = lines->file->is_unfinished,
                            .has_prefix = lines->prefix.exists,
                            .host = "",
                            .writer = ""};
    lines->is_waiting = true;
    return GP_OK;
}

/* Whether a mailer moved this, the end of a tagged line, to a line of its own. */
static bool continues_held_line(const gp_lines *lines)
{
    const char *word = lines->read.unquoted + strspn(lines->read.unquoted, " ");
    return lines->held_columns && lines->held_columns <= MOST_WRAP_COLUMN && *word &&
           !strchr("#-", *word) && !lines->read.has_prefix &&
           lines->held_columns + 1 + strcspn(word, " \t") > LEAST_WRAP_COLUMN;
}

static bool is_command(gp_lines *lines)
{
    gp_command command;
    gp_tidy_words(lines->read.unquoted, lines->text);
    return gp_command_parse(lines->text + (gp_scan(lines->text, "^C") ? 2 : 0), &command);
}

/* "node1:" may head what follows, while pdsh puts a space after it even on an empty line. */
static bool is_lone_name(const gp_lines *lines)
{
    const char *text = gp_tidy_skip_quoting(lines->read.whole);
    return *lines->prefix.host.text && strcmp(text + gp_name_length(text, "-._"), ":") == 0;
}

/* Sets the waiting line aside, or gives it, or first releases those that it ends. */
static gp_status route(gp_lines *lines, bool *is_given, gp_error *error)
{
    if (!lines->held.first && is_lone_name(lines)) {
        lines->read.unquoted = gp_tidy_skip_quoting(lines->read.whole);
        lines->read.has_prefix = false;
        lines->prefix = (gp_prefix){.number = -1, .inner_number = -1};
    }
    const bool is_tagged = !lines->keeps_order && (*lines->prefix.tag || lines->prefix.number >= 0);
    if (!is_tagged && lines->held.first && !lines->keeps_order && is_command(lines)) {
        lines->held_columns = 0;
        return gp_streams_sort(&lines->held, error);
    }
    const bool is_held = is_tagged || (!lines->keeps_order && continues_held_line(lines));
    lines->held_columns = is_tagged ? strlen(lines->read.whole) : 0;
    lines->is_waiting = false;
    if (is_held)
        return gp_streams_hold(&lines->held, &lines->read, is_tagged ? &lines->prefix : NULL,
                               error);
    lines->line = lines->read;
    lines->line.follows_tags = lines->held.first != NULL;
    *is_given = true;
    return GP_OK;
}

static gp_status advance(gp_lines *lines, bool *is_given, gp_error *error)
{
    for (*is_given = false; !*is_given;) {
        if (lines->held.is_sorted && (*is_given = gp_streams_next(&lines->held, &lines->line)))
            break;
        if (!lines->is_waiting)
            GP_TRY(read_line(lines, error));
        if (!lines->is_waiting && !lines->held.first)
            break;
        const gp_status status = lines->is_waiting ? route(lines, is_given, error)
                                                   : gp_streams_sort(&lines->held, error);
        if (status != GP_OK) {
            gp_error_locate(error, "%s", lines->file->name);
            return status;
        }
    }
    return GP_OK;
}

/* A spreadsheet saves a cell with a line break as several lines, between quotation marks. */
static void join_wrapped(gp_lines *lines)
{
    const char *text = lines->line.unquoted;
    bool is_open = lines->wrapped_lines > 0;
    for (const char *mark = text; (mark = strchr(mark, '"')); mark++)
        is_open = !is_open && (mark == text || strchr(",;|\t \"", mark[-1]));
    if (!is_open && !lines->wrapped_lines)
        return;
    const size_t used = lines->wrapped_lines ? strlen(lines->wrapped) : 0;
    const size_t room = sizeof lines->wrapped - used;
    const bool fits =
        (size_t)snprintf(lines->wrapped + used, room, "%s%s", used ? " " : "", text) < room &&
        lines->wrapped_lines < MAX_WRAPPED_LINES;
    lines->wrapped_lines = fits && is_open ? lines->wrapped_lines + 1 : 0;
    lines->line.wrapped = fits && !is_open ? lines->wrapped : NULL;
}

gp_status gp_lines_next(gp_lines *lines, const gp_line **line, gp_error *error)
{
    *line = NULL;
    /* A line that came only because the order was kept may now have to wait. */
    if (lines->repeats && !lines->line.stream && lines->line.has_prefix) {
        lines->is_waiting = true;
        lines->repeats = false;
    }
    if (!lines->repeats) {
        bool is_given;
        GP_TRY(advance(lines, &is_given, error));
        if (!is_given)
            return GP_OK;
        gp_tidy_words(lines->line.unquoted, lines->text);
        lines->line.text = lines->text;
        join_wrapped(lines);
    }
    lines->repeats = false;
    *line = &lines->line;
    return GP_OK;
}

void gp_lines_recognise(gp_lines *lines, bool (*starts_output)(const char *text))
{
    lines->context.starts_output = starts_output;
}

void gp_lines_keep_order(gp_lines *lines, bool keeps_order)
{
    lines->keeps_order = keeps_order;
}

void gp_lines_repeat(gp_lines *lines)
{
    lines->repeats = lines->line.number > 0;
}

const char *gp_lines_name(const gp_lines *lines)
{
    return lines->file->name;
}

void gp_lines_close(gp_lines *lines)
{
    if (!lines)
        return;
    gp_line_reader_close(lines->file);
    gp_streams_free(&lines->held);
    free(lines);
}
