/* Opening a paste that may be in memory. */
#ifndef GP_CALIBRATE_IMPORT_TEXT_OPEN_H
#define GP_CALIBRATE_IMPORT_TEXT_OPEN_H

#include "calibrate/import/text/lines.h"
#include "model/text/memory_files.h"

/* `files` may be NULL. */
gp_status gp_lines_open_from(const gp_memory_files *files, const char *path, gp_lines **lines,
                             gp_error *error);

#endif
