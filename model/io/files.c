#include "model/io/files.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "model/base/signals.h"

enum { DRAFT_ATTEMPTS = 100, MOST_LINKS = 40, COPY_BYTES = 1 << 16 };

static int descriptor_named(const char *path)
{
    int number = -1, length = 0;
    if (sscanf(path, "/dev/fd/%9d%n", &number, &length) != 1)
        (void)sscanf(path, "/proc/self/fd/%9d%n", &number, &length);
    return number >= 0 && !path[length] ? number : -1;
}

gp_destination gp_destination_of(const char *path)
{
    gp_destination found = {0};
    snprintf(found.path, sizeof found.path, "%s", path);
    /* Not realpath, which fails on a link to a file that is yet to be written. */
    for (int links = 0; links < MOST_LINKS; links++) {
        char target[PATH_MAX] = "";
        found.descriptor = descriptor_named(found.path);
        if (found.descriptor >= 0 || readlink(found.path, target, sizeof target - 1) < 0)
            break;
        const size_t kept = *target == '/' ? 0 : strlen(found.path) - strlen(basename(found.path));
        snprintf(found.path + kept, sizeof found.path - kept, "%s", target);
    }
    struct stat old;
    found.is_stream = found.descriptor >= 0 || (stat(path, &old) == 0 && !S_ISREG(old.st_mode));
    return found;
}

/* Unlike mkstemp, this leaves the permissions to the user's umask. Block signals around it. */
static FILE *open_draft(const char *path, char draft_path[PATH_MAX])
{
    for (int attempt = 0; attempt < DRAFT_ATTEMPTS; attempt++) {
        if (snprintf(draft_path, PATH_MAX, "%s.%ld-%d.part", path, (long)getpid(), attempt) >=
            PATH_MAX) {
            errno = ENAMETOOLONG;
            return NULL;
        }
        FILE *stream = fopen(draft_path, "w+xe");
        if (stream || errno != EEXIST)
            return stream;
    }
    return NULL;
}

/* NFS has no O_TMPFILE. Any file system removes an unlinked file, however its writer ends. */
static FILE *open_nameless(const char *path)
{
    char draft_path[PATH_MAX];
    const sigset_t mask = gp_signals_block();
    FILE *stream = open_draft(path, draft_path);
    if (stream)
        unlink(draft_path);
    gp_signals_restore(&mask);
    return stream;
}

/* Opening a descriptor's name anew would empty a log that it appends to. */
static FILE *open_descriptor(int descriptor)
{
    const int copy = fcntl(descriptor, F_DUPFD_CLOEXEC, 0);
    FILE *stream = copy < 0 ? NULL : fdopen(copy, "w");
    if (copy >= 0 && !stream)
        close(copy);
    return stream;
}

gp_status gp_output_open(gp_output_file *file, const char *path, gp_error *error)
{
    const gp_destination *to = &file->destination;
    file->destination = gp_destination_of(path);
    file->stream = to->descriptor >= 0 ? open_descriptor(to->descriptor)
                   : to->is_stream     ? fopen(path, "we")
                                       : open_nameless(to->path);
    return file->stream ? GP_OK : GP_FAIL(error, "cannot write %s: %s", path, strerror(errno));
}

/* These return 0 or an errno value. */
static int flush(FILE *stream)
{
    return fflush(stream) == 0 && !ferror(stream) ? 0 : errno ? errno : EIO;
}

static int close_after(FILE *stream, int cause)
{
    return fclose(stream) == 0 || cause ? cause : errno;
}

static int copy_to_disk(FILE *from, FILE *to)
{
    if (fseek(from, 0, SEEK_SET) != 0)
        return errno;
    char chunk[COPY_BYTES];
    while (!feof(from) && !ferror(from) && !ferror(to))
        fwrite(chunk, 1, fread(chunk, 1, sizeof chunk, from), to);
    const int cause = ferror(from) ? errno : flush(to);
    return cause || fsync(fileno(to)) == 0 ? cause : errno;
}

static int replace(const char *path, FILE *content)
{
    char draft_path[PATH_MAX];
    FILE *draft = open_draft(path, draft_path);
    if (!draft)
        return errno;
    struct stat old;
    if (stat(path, &old) == 0)
        fchmod(fileno(draft), old.st_mode & ACCESSPERMS);
    int cause = close_after(draft, copy_to_disk(content, draft));
    if (!cause && rename(draft_path, path) != 0)
        cause = errno;
    if (cause)
        unlink(draft_path);
    return cause;
}

gp_status gp_output_commit(gp_output_file *file, gp_error *error)
{
    const gp_destination *to = &file->destination;
    int cause = flush(file->stream);
    if (!cause && !to->is_stream) {
        const sigset_t mask = gp_signals_block();
        cause = replace(to->path, file->stream);
        gp_signals_restore(&mask);
    }
    cause = close_after(file->stream, cause);
    file->stream = NULL;
    return cause ? GP_FAIL(error, "cannot write %s: %s", to->path, strerror(cause)) : GP_OK;
}

void gp_output_discard(gp_output_file *file)
{
    if (file->stream)
        fclose(file->stream);
    file->stream = NULL;
}

gp_status gp_output_check(const char *path, gp_error *error)
{
    gp_output_file file;
    GP_TRY(gp_output_open(&file, path, error));
    gp_output_discard(&file);
    return GP_OK;
}
