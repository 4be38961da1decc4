/* The line layer under every reader: UTF-8 text a line at a time, without what terminals, mailers,
 * web pages, logs and launchers add to it. Lines that are tagged with a host, a rank or a file wait
 * for the next command line or the end, and then come one writer after another. */
#ifndef GP_CALIBRATE_IMPORT_TEXT_LINES_H
#define GP_CALIBRATE_IMPORT_TEXT_LINES_H

#include <stdbool.h>
#include <stdio.h>

#include "model/base/status.h"

enum { GP_MAX_LINE_BYTES = 64 * 1024, GP_MAX_INPUT_MIB = 1024 };

/* Three views of one line, valid until the next is read. None has its line end, a byte-order mark,
 * terminal escapes or control characters, and no-break spaces are plain ones. */
typedef struct gp_line {
    const char *whole;
    const char *unquoted; /* without mail quoting ("> > "), time stamps and tags */
    const char *text;     /* that, trimmed, with single spaces for tabs and runs of spaces, and
                             without Markdown bold or HTML's entities and line breaks */
    size_t number;        /* from 1 */
    bool is_unfinished;   /* the input ended without a line end, so it may have been cut short */
    bool has_prefix;      /* a time stamp or a tag */
    bool follows_tags;    /* tagged lines from above it are still to come */
    size_t stream;        /* another number for each writer; 0 for lines without a tag */
    const char *host;     /* as its tag names it, or empty */
    const char *writer;   /* its rank or file, where there are several; or empty */
    const char *wrapped;  /* if it closes a quoted cell: all the row's lines as one; else NULL */
} gp_line;

typedef struct gp_lines gp_lines;

/* "-" is standard input. */
gp_status gp_lines_open(const char *path, gp_lines **lines, gp_error *error);

/* Reads `size` bytes, which must outlive the reader, as a file called `name`. */
gp_status gp_lines_open_memory(const char *name, const void *bytes, size_t size, gp_lines **lines,
                               gp_error *error);

/* `*line` is NULL after the last. LF, CRLF and CR all end a line. */
gp_status gp_lines_next(gp_lines *lines, const gp_line **line, gp_error *error);

/* Lets the layer know a tag that is a plain word, by the tool's output that starts behind it. */
void gp_lines_recognise(gp_lines *lines, bool (*starts_output)(const char *text));

/* While this is on, lines come as they stand in the file, since a table's first cell may look like
 * a tag. */
void gp_lines_keep_order(gp_lines *lines, bool keeps_order);

/* Makes the next call of gp_lines_next give the last line again. */
void gp_lines_repeat(gp_lines *lines);

/* The path, or "standard input". */
const char *gp_lines_name(const gp_lines *lines);

/* Puts the file and the last line's number before an error's message. */
void gp_lines_locate(const gp_lines *lines, gp_error *error);

/* `lines` may be NULL. */
void gp_lines_close(gp_lines *lines);

#endif
