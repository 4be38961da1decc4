/* Reading a profile that may be in memory. */
#ifndef GP_MODEL_PROFILE_PROFILE_FILE_H
#define GP_MODEL_PROFILE_PROFILE_FILE_H

#include "model/profile/profile.h"
#include "model/text/memory_files.h"

gp_status gp_profile_read_from(const gp_memory_files *files, const char *path, gp_profile *profile,
                               gp_error *error);

#endif
