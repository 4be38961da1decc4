/* Writing files so that a reader sees the old one or the whole new one, never a part, and so that a
 * program that is stopped leaves nothing behind. */
#ifndef GP_MODEL_IO_FILES_H
#define GP_MODEL_IO_FILES_H

#include <limits.h>
#include <stdbool.h>
#include <stdio.h>

#include "model/base/status.h"

/* Where writing to a path leads, after any symbolic links. It need not exist. */
typedef struct gp_destination {
    char path[PATH_MAX];
    int descriptor; /* that of a name such as /dev/stdout or /dev/fd/3, or else -1 */
    bool is_stream; /* a descriptor, a device or a pipe, which is written in place */
} gp_destination;

gp_destination gp_destination_of(const char *path);

typedef struct gp_output_file {
    FILE *stream;
    gp_destination destination;
} gp_output_file;

/* Opens a nameless file beside `path`. End it with one of the next two. */
gp_status gp_output_open(gp_output_file *file, const char *path, gp_error *error);

/* Checks every write so far, and puts the file in place. On failure the old file stays. */
gp_status gp_output_commit(gp_output_file *file, gp_error *error);
void gp_output_discard(gp_output_file *file);

/* Finds out before long work whether `path` can be written, and leaves an old file as it is. */
gp_status gp_output_check(const char *path, gp_error *error);

#endif
