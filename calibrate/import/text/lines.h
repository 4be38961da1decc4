/* The lines of a paste, without what mailers, web pages, logs and launchers add to them. Lines that
 * are tagged with a host, a rank or a file wait for the next command line or the end, and then come
 * one writer after another. */
#ifndef GP_CALIBRATE_IMPORT_TEXT_LINES_H
#define GP_CALIBRATE_IMPORT_TEXT_LINES_H

#include <stdio.h>

#include "calibrate/import/text/line.h"
#include "model/base/status.h"

typedef struct gp_lines gp_lines;

/* "-" is standard input. */
gp_status gp_lines_open(const char *path, gp_lines **lines, gp_error *error);

/* Reads `size` bytes as a file called `name`. */
gp_status gp_lines_open_memory(const char *name, const void *bytes, size_t size, gp_lines **lines,
                               gp_error *error);

/* `*line` is NULL after the last. */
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

/* `lines` may be NULL. */
void gp_lines_close(gp_lines *lines);

#endif
