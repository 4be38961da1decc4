#include "model/files.h"

#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { DRAFT_ATTEMPTS = 100 };

/* Unlike mkstemp, this leaves the permissions to the user's umask. */
static FILE *open_draft(gp_output_file *file)
{
    for (int attempt = 0; attempt < DRAFT_ATTEMPTS; attempt++) {
        const int length = snprintf(file->draft_path, sizeof file->draft_path, "%s.%ld-%d.part",
                                    file->path, (long)getpid(), attempt);
        if (length >= (int)sizeof file->draft_path) {
            errno = ENAMETOOLONG;
            return NULL;
        }
        FILE *stream = fopen(file->draft_path, "wxe");
        if (stream || errno != EEXIST)
            return stream;
    }
    return NULL;
}

gp_status gp_output_open(gp_output_file *file, const char *path, gp_error *error)
{
    struct stat old;
    const bool exists = stat(path, &old) == 0;
    file->draft_path[0] = '\0';
    /* Resolved, so that a symbolic link stays one. */
    if (!exists || !S_ISREG(old.st_mode) || !realpath(path, file->path))
        snprintf(file->path, sizeof file->path, "%s", path);

    file->stream = exists && !S_ISREG(old.st_mode) ? fopen(path, "we") : open_draft(file);
    if (!file->stream)
        return GP_FAIL(error, "cannot write %s: %s", path, strerror(errno));
    if (exists && S_ISREG(old.st_mode))
        fchmod(fileno(file->stream), old.st_mode & ACCESSPERMS);
    return GP_OK;
}

gp_status gp_output_commit(gp_output_file *file, gp_error *error)
{
    const bool drafted = file->draft_path[0] != '\0';
    bool written = fflush(file->stream) == 0 && !ferror(file->stream) &&
                   (!drafted || fsync(fileno(file->stream)) == 0);
    int cause = errno;
    const bool closed = fclose(file->stream) == 0;
    file->stream = NULL;
    if (written && (!closed || (drafted && rename(file->draft_path, file->path) != 0))) {
        written = false;
        cause = errno;
    }
    if (written)
        return GP_OK;
    if (drafted)
        unlink(file->draft_path);
    return GP_FAIL(error, "cannot write %s: %s", file->path, strerror(cause));
}

void gp_output_discard(gp_output_file *file)
{
    if (!file->stream)
        return;
    fclose(file->stream);
    file->stream = NULL;
    if (file->draft_path[0])
        unlink(file->draft_path);
}

gp_status gp_output_check(const char *path, gp_error *error)
{
    gp_output_file file;
    GP_TRY(gp_output_open(&file, path, error));
    gp_output_discard(&file);
    return GP_OK;
}
