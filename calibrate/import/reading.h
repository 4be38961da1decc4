/* What the readers of one import share. */
#ifndef GP_IMPORT_READING_H
#define GP_IMPORT_READING_H

#include "calibrate/import/import.h"
#include "calibrate/import/lines.h"

typedef struct gp_reading {
    gp_import *import;
    const gp_import_options *options;
    gp_lines *lines;
    const gp_line *line;
} gp_reading;

/* A warning that starts with the file and a line's number. */
void gp_reading_warn(gp_reading *reading, size_t line, const char *format, ...) GP_PRINTF(3);

#endif
