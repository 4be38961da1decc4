#include "model/text/line_reader.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "model/text/tidy.h"

static gp_status check_size(const char *name, size_t bytes, gp_text_limits limits, gp_error *error)
{
    if (bytes <= (size_t)limits.file_mib << 20)
        return GP_OK;
    return GP_REFUSE(error, "%s is larger than %d MiB; split it, if it is the file that you meant",
                     name, limits.file_mib);
}

static gp_status create(const char *name, gp_text_limits limits, gp_line_reader **reader,
                        gp_error *error)
{
    gp_line_reader *created = malloc(sizeof *created + limits.line_bytes + 1);
    char *copy = created ? strdup(name) : NULL;
    if (!copy) {
        free(created);
        return GP_NO_MEMORY(error);
    }
    *created = (gp_line_reader){.name = copy, .limits = limits};
    *reader = created;
    return GP_OK;
}

gp_status gp_line_reader_open(const char *path, gp_text_limits limits, gp_line_reader **reader,
                              gp_error *error)
{
    const bool is_stdin = strcmp(path, "-") == 0;
    struct stat file;
    if (!is_stdin && stat(path, &file) == 0)
        GP_TRY(check_size(path, (size_t)file.st_size, limits, error));
    GP_TRY(create(is_stdin ? "standard input" : path, limits, reader, error));
    if (((*reader)->stream = is_stdin ? stdin : fopen(path, "re")))
        return GP_OK;
    const int cause = errno;
    gp_line_reader_close(*reader);
    return GP_REFUSE(error, "cannot read %s: %s", path, strerror(cause));
}

gp_status gp_line_reader_open_memory(const char *name, const void *bytes, size_t size,
                                     gp_text_limits limits, gp_line_reader **reader,
                                     gp_error *error)
{
    GP_TRY(create(name, limits, reader, error));
    (*reader)->at = bytes;
    (*reader)->end = size ? (const char *)bytes + size : bytes;
    return GP_OK;
}

/* Afterwards `at` equals `end` only at the end of the input. */
static gp_status refill(gp_line_reader *reader, gp_error *error)
{
    if (reader->at != reader->end || !reader->stream)
        return GP_OK;
    const size_t count = fread(reader->block, 1, sizeof reader->block, reader->stream);
    if (ferror(reader->stream))
        return GP_REFUSE(error, "cannot read %s: %s", reader->name, strerror(errno));
    reader->at = reader->block;
    reader->end = reader->block + count;
    reader->bytes_read += count;
    return check_size(reader->name, reader->bytes_read, reader->limits, error);
}

/* A terminal's log doubles the CR of CRLF. With no LF after them, two CRs end two lines. */
static gp_status skip_line_end(gp_line_reader *reader, gp_error *error)
{
    int returns = 0;
    for (; returns < 2 && reader->at != reader->end && *reader->at == '\r'; returns++) {
        reader->at++;
        GP_TRY(refill(reader, error));
    }
    if (reader->at != reader->end && *reader->at == '\n')
        reader->at++;
    else
        reader->owes_empty_line = returns == 2;
    return GP_OK;
}

static gp_status read_raw(gp_line_reader *reader, size_t *length, gp_error *error)
{
    for (;;) {
        GP_TRY(refill(reader, error));
        reader->is_unfinished = reader->at == reader->end;
        if (reader->is_unfinished)
            return GP_OK;
        const char *stop = reader->at;
        while (stop != reader->end && *stop != '\n' && *stop != '\r')
            stop++;
        const size_t count = (size_t)(stop - reader->at);
        if (*length + count > reader->limits.line_bytes)
            return GP_REFUSE(error,
                             "%s:%zu: the line is longer than %zu bytes; is this a text file?",
                             reader->name, reader->number + 1, reader->limits.line_bytes);
        memcpy(reader->text + *length, reader->at, count);
        *length += count;
        reader->at = stop;
        if (stop != reader->end)
            return skip_line_end(reader, error);
    }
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
    if (reader->stream && reader->stream != stdin)
        fclose(reader->stream);
    free(reader->name);
    free(reader);
}
