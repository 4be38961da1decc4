#include "model/text/line_reader.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "model/text/memory_files.h"
#include "model/text/tidy.h"

static gp_status check_size(const char *name, size_t bytes, gp_text_limits limits, gp_error *error)
{
    if (bytes <= (size_t)limits.file_mib << 20)
        return GP_OK;
    return GP_REFUSE(error, "%s is larger than %d MiB; split it, if it is the file that you meant",
                     name, limits.file_mib);
}

static void close_stream(FILE *stream)
{
    if (stream != stdin)
        fclose(stream);
}

/* Takes over `stream`. */
static gp_status create(const char *name, FILE *stream, gp_text_limits limits,
                        gp_line_reader **reader, gp_error *error)
{
    if (!(*reader = malloc(sizeof **reader + limits.line_bytes + 1))) {
        close_stream(stream);
        return GP_NO_MEMORY(error);
    }
    **reader = (gp_line_reader){.stream = stream, .limits = limits};
    snprintf((*reader)->name, sizeof(*reader)->name, "%s", name);
    return GP_OK;
}

gp_status gp_line_reader_open(const char *path, gp_text_limits limits, gp_line_reader **reader,
                              gp_error *error)
{
    if (strcmp(path, "-") == 0)
        return create("standard input", stdin, limits, reader, error);
    struct stat file;
    if (stat(path, &file) == 0)
        GP_TRY(check_size(path, (size_t)file.st_size, limits, error));
    FILE *stream = fopen(path, "re");
    return stream ? create(path, stream, limits, reader, error)
                  : GP_REFUSE(error, "cannot read %s: %s", path, strerror(errno));
}

gp_status gp_line_reader_open_memory(const char *name, const void *bytes, size_t size,
                                     gp_text_limits limits, gp_line_reader **reader,
                                     gp_error *error)
{
    GP_TRY(check_size(name, size, limits, error));
    FILE *stream = gp_stream_of_bytes(bytes, size);
    return stream ? create(name, stream, limits, reader, error) : GP_NO_MEMORY(error);
}

/* A terminal's log doubles the CR of CRLF. With no LF after them, two CRs end two lines. */
static void skip_after_return(gp_line_reader *reader)
{
    int next = getc(reader->stream);
    const bool is_doubled = next == '\r';
    if (is_doubled)
        next = getc(reader->stream);
    if (next != '\n') {
        ungetc(next, reader->stream);
        reader->owes_empty_line = is_doubled;
    }
}

static gp_status read_raw(gp_line_reader *reader, size_t *length, gp_error *error)
{
    int byte;
    while ((byte = getc_unlocked(reader->stream)) != EOF && byte != '\n' && byte != '\r') {
        if (*length == reader->limits.line_bytes)
            return GP_REFUSE(error,
                             "%s:%zu: the line is longer than %zu bytes; is this a text file?",
                             reader->name, reader->number + 1, reader->limits.line_bytes);
        reader->text[(*length)++] = (char)byte;
    }
    if (byte == '\r')
        skip_after_return(reader);
    if (ferror(reader->stream))
        return GP_REFUSE(error, "cannot read %s: %s", reader->name, strerror(errno));
    reader->is_unfinished = byte == EOF;
    reader->bytes_read += *length + !reader->is_unfinished;
    return check_size(reader->name, reader->bytes_read, reader->limits, error);
}

/* Says how to mend the files that people most often mistake for text. */
static gp_status check_signature(const gp_line_reader *reader, size_t length, gp_error *error)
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
        if (length >= bytes && memcmp(reader->text, SIGNATURES[i][0], bytes) == 0)
            return GP_REFUSE(error, "%s %s", reader->name, SIGNATURES[i][1]);
    }
    return GP_OK;
}

gp_status gp_line_reader_next(gp_line_reader *reader, char **text, gp_error *error)
{
    size_t length = 0;
    *text = NULL;
    if (reader->owes_empty_line)
        reader->owes_empty_line = false;
    else
        GP_TRY(read_raw(reader, &length, error));
    if (!length && reader->is_unfinished)
        return GP_OK;
    if (reader->number++ == 0)
        GP_TRY(check_signature(reader, length, error));
    reader->had_nul = memchr(reader->text, '\0', length) != NULL;
    gp_tidy_characters(reader->text, length);
    *text = reader->text;
    return GP_OK;
}

void gp_line_reader_close(gp_line_reader *reader)
{
    close_stream(reader->stream);
    free(reader);
}
