/* The layer under every reader of users' files: UTF-8 text, a line at a time. LF, CRLF and CR all
 * end a line. None has a byte-order mark, terminal escapes or control characters but tabs, and
 * no-break spaces are plain ones. */
#ifndef GP_MODEL_TEXT_LINE_READER_H
#define GP_MODEL_TEXT_LINE_READER_H

#include <limits.h>
#include <stdbool.h>
#include <stdio.h>

#include "model/base/status.h"

typedef struct gp_text_limits {
    size_t line_bytes;
    int file_mib;
} gp_text_limits;

typedef struct gp_line_reader {
    char name[PATH_MAX]; /* the path, or "standard input" */
    size_t number;       /* of the last line, from 1 */
    bool is_unfinished;  /* no line end followed it, so it may have been cut short */
    bool had_nul;        /* it held a NUL, as terminals' logs may, and saved text does not */

    FILE *stream;
    gp_text_limits limits;
    size_t bytes_read;
    bool owes_empty_line;
    char text[];
} gp_line_reader;

/* "-" is standard input. */
gp_status gp_line_reader_open(const char *path, gp_text_limits limits, gp_line_reader **reader,
                              gp_error *error);

/* Reads `size` bytes as a file called `name`. */
gp_status gp_line_reader_open_memory(const char *name, const void *bytes, size_t size,
                                     gp_text_limits limits, gp_line_reader **reader,
                                     gp_error *error);

/* `*text` lasts until the next call, and is NULL after the last line. Errors name their place. */
gp_status gp_line_reader_next(gp_line_reader *reader, char **text, gp_error *error);

void gp_line_reader_close(gp_line_reader *reader);

#endif
