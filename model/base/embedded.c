#include "model/base/embedded.h"

#include <string.h>

const char *gp_embedded_text(const char *path)
{
    for (const gp_embedded_file *file = gp_embedded_files; file->path; file++)
        if (strcmp(file->path, path) == 0)
            return file->text;
    return NULL;
}
