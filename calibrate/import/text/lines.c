#include "calibrate/import/text/lines.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "calibrate/import/text/command_line.h"
#include "calibrate/import/text/streams.h"
#include "model/text/tidy.h"

#define MAX_INPUT_BYTES ((size_t)GP_MAX_INPUT_MIB << 20)

/* Mailers wrap at 65 to 80 columns. */
enum {
    LEAST_WRAP_COLUMN = 65,
    MOST_WRAP_COLUMN = 80,
    WRAPPED_BYTES = 4096,
    MAX_WRAPPED_LINES = 32
};

struct gp_lines {
    FILE *stream;         /* NULL when reading from memory */
    const char *at, *end; /* what is still to be read, of `block` or of the memory */
    char *name;
    size_t bytes_read;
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
    char block[GP_MAX_LINE_BYTES];
    char whole[GP_MAX_LINE_BYTES + 1];
    char text[GP_MAX_LINE_BYTES + 1];
};

static gp_status create(const char *name, gp_lines **lines, gp_error *error)
{
    gp_lines *created = calloc(1, sizeof *created);
    if (!created || !(created->name = strdup(name))) {
        free(created);
        return GP_NO_MEMORY(error);
    }
    *lines = created;
    return GP_OK;
}

static gp_status refuse_size(const char *name, gp_error *error)
{
    return GP_REFUSE(error, "%s is larger than %d MiB; split it", name, GP_MAX_INPUT_MIB);
}

gp_status gp_lines_open(const char *path, gp_lines **lines, gp_error *error)
{
    const bool is_stdin = strcmp(path, "-") == 0;
    struct stat file;
    if (!is_stdin && stat(path, &file) == 0 && (size_t)file.st_size > MAX_INPUT_BYTES)
        return refuse_size(path, error);
    FILE *stream = is_stdin ? stdin : fopen(path, "re");
    if (!stream)
        return GP_REFUSE(error, "cannot read %s: %s", path, strerror(errno));
    const gp_status status = create(is_stdin ? "standard input" : path, lines, error);
    if (status == GP_OK)
        (*lines)->stream = stream;
    else if (!is_stdin)
        fclose(stream);
    return status;
}

gp_status gp_lines_open_memory(const char *name, const void *bytes, size_t size, gp_lines **lines,
                               gp_error *error)
{
    GP_TRY(create(name, lines, error));
    (*lines)->at = bytes;
    (*lines)->end = size ? (const char *)bytes + size : bytes;
    return GP_OK;
}

/* Afterwards `at` equals `end` only at the end of the input. */
static gp_status refill(gp_lines *lines, gp_error *error)
{
    if (lines->at != lines->end || !lines->stream)
        return GP_OK;
    const size_t count = fread(lines->block, 1, sizeof lines->block, lines->stream);
    if (ferror(lines->stream))
        return GP_REFUSE(error, "cannot read %s: %s", lines->name, strerror(errno));
    lines->at = lines->block;
    lines->end = lines->block + count;
    lines->bytes_read += count;
    return lines->bytes_read > MAX_INPUT_BYTES ? refuse_size(lines->name, error) : GP_OK;
}

/* A terminal's log doubles the CR of CRLF, so all CRs before an LF belong to it. */
static gp_status skip_line_end(gp_lines *lines, gp_error *error)
{
    for (int returns = 0; lines->at != lines->end; returns++) {
        if (*lines->at == '\n')
            lines->at++;
        else if (*lines->at == '\r' && returns < 2) {
            lines->at++;
            GP_TRY(refill(lines, error));
            continue;
        }
        break;
    }
    return GP_OK;
}

static gp_status read_raw(gp_lines *lines, size_t *length, bool *has_end, gp_error *error)
{
    for (*length = 0, *has_end = false;;) {
        GP_TRY(refill(lines, error));
        if (lines->at == lines->end)
            return GP_OK;
        const char *stop = lines->at;
        while (stop != lines->end && *stop != '\n' && *stop != '\r')
            stop++;
        const size_t count = (size_t)(stop - lines->at);
        if (*length + count > GP_MAX_LINE_BYTES)
            return GP_REFUSE(error,
                             "%s:%zu: the line is longer than %d bytes; is this a text file?",
                             lines->name, lines->read.number + 1, GP_MAX_LINE_BYTES);
        memcpy(lines->whole + *length, lines->at, count);
        *length += count;
        lines->at = stop;
        if (stop != lines->end) {
            *has_end = true;
            return skip_line_end(lines, error);
        }
    }
}

/* Says how to mend the files that people most often mistake for text. */
static gp_status check_signature(const gp_lines *lines, size_t length, gp_error *error)
{
    static const char *const SIGNATURES[][2] = {
        {"\xff\xfe", "is UTF-16; save it as UTF-8, or convert it with 'iconv -f UTF-16'"},
        {"\xfe\xff", "is UTF-16; save it as UTF-8, or convert it with 'iconv -f UTF-16'"},
        {"PK\x03\x04", "is a workbook or a zip archive; save the sheet as CSV"},
        {"\xd0\xcf\x11\xe0", "is a workbook; save the sheet as CSV"},
        {"\x1f\x8b", "is compressed; pipe it through zcat"},
    };
    for (size_t i = 0; i < GP_COUNT(SIGNATURES); i++) {
        const size_t bytes = strlen(SIGNATURES[i][0]);
        if (length >= bytes && memcmp(lines->whole, SIGNATURES[i][0], bytes) == 0)
            return GP_REFUSE(error, "%s %s", lines->name, SIGNATURES[i][1]);
    }
    return GP_OK;
}

/* Leaves `is_waiting` false at the end of the input. */
static gp_status read_line(gp_lines *lines, gp_error *error)
{
    size_t length;
    bool has_end;
    GP_TRY(read_raw(lines, &length, &has_end, error));
    if (!length && !has_end)
        return GP_OK;
    if (lines->read.number == 0)
        GP_TRY(check_signature(lines, length, error));
    gp_tidy_characters(lines->whole, length);
    const char *unquoted = gp_prefix_skip(lines->whole, &lines->context, &lines->prefix);
    if (lines->prefix.is_syslog)
        gp_tidy_syslog_tabs(lines->whole + (unquoted - lines->whole));
    lines->read = (gp_line){.whole = lines->whole,
                            .unquoted = unquoted,
                            .number = lines->read.number + 1,
                            .is_unfinished = !has_end,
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

/* Sets the waiting line aside, or gives it, or first releases those that it ends. */
static gp_status route(gp_lines *lines, bool *is_given, gp_error *error)
{
    const bool is_tagged = !lines->keeps_order && (*lines->prefix.tag || lines->prefix.number >= 0);
    if (!is_tagged && lines->held.first && !lines->keeps_order && is_command(lines)) {
        lines->held_columns = 0;
        return gp_streams_sort(&lines->held, error);
    }
    const bool is_held = is_tagged || (!lines->keeps_order && continues_held_line(lines));
    lines->held_columns = is_tagged ? strlen(lines->whole) : 0;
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
            gp_error_locate(error, "%s", lines->name);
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
    return lines->name;
}

void gp_lines_locate(const gp_lines *lines, gp_error *error)
{
    gp_error_locate(error, "%s:%zu", lines->name, lines->line.number);
}

void gp_lines_close(gp_lines *lines)
{
    if (!lines)
        return;
    if (lines->stream && lines->stream != stdin)
        fclose(lines->stream);
    gp_streams_free(&lines->held);
    free(lines->name);
    free(lines);
}
