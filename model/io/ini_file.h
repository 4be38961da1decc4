/* INI files: scenarios, catalogues and profiles. inih parses; this adds places to the errors. */
#ifndef GP_MODEL_IO_INI_FILE_H
#define GP_MODEL_IO_INI_FILE_H

#include "model/text/memory_files.h"

typedef struct gp_ini_entry {
    const char *section; /* empty before the first */
    const char *key;
    const char *value; /* without a comment or enclosing quotes */
} gp_ini_entry;

typedef gp_status (*gp_ini_handler)(void *context, const gp_ini_entry *entry, gp_error *error);

/* Calls `handler` for each key until one fails; the error then starts with the file and line.
 * `files` may be NULL. */
gp_status gp_ini_read_file(const gp_memory_files *files, const char *path, gp_ini_handler handler,
                           void *context, gp_error *error);
gp_status gp_ini_read_text(const char *name, const char *text, gp_ini_handler handler,
                           void *context, gp_error *error);

/* Checks the value of a `format` key: a file from a later version of goodput is refused. */
gp_status gp_format_check(const char *value, int newest_known, gp_error *error);

#endif
