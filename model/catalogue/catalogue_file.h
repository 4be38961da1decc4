/* Reading a user's catalogue file that may be in memory. */
#ifndef GP_MODEL_CATALOGUE_CATALOGUE_FILE_H
#define GP_MODEL_CATALOGUE_CATALOGUE_FILE_H

#include "model/catalogue/catalogue.h"
#include "model/text/memory_files.h"

gp_status gp_catalogue_extend_from(gp_catalogue *catalogue, const gp_memory_files *files,
                                   const char *path, gp_error *error);

#endif
