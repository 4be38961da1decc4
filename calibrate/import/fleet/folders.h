/* Listing the files that paths stand for. */
#ifndef GP_CALIBRATE_IMPORT_FLEET_FOLDERS_H
#define GP_CALIBRATE_IMPORT_FLEET_FOLDERS_H

#include "model/base/strings.h"
#include "model/text/memory_files.h"

enum { GP_MAX_FLEET_FILES = 300000 };

/* Adds `path` to `files->items`, or for a folder all the files below it, in the order of their
 * names. What is hidden is left out, and a folder that is linked twice is listed once. An empty
 * folder is listed with a slash at its end. */
gp_status gp_list_files(const gp_memory_files *in_memory, const char *path, gp_strings *files,
                        gp_error *error);

#endif
