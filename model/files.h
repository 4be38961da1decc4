/* Writing files so that a reader sees the old one or the whole new one, never a part. */
#ifndef GP_MODEL_FILES_H
#define GP_MODEL_FILES_H

#include <limits.h>
#include <stdio.h>

#include "model/status.h"

typedef struct gp_output_file {
    FILE *stream;
    char path[PATH_MAX];
    char draft_path[PATH_MAX]; /* empty for a device or a pipe, which is written in place */
} gp_output_file;

/* Opens a draft beside `path`. End it with one of the next two. */
gp_status gp_output_open(gp_output_file *file, const char *path, gp_error *error);

/* Checks every write so far, and puts the draft in place. On failure the old file stays. */
gp_status gp_output_commit(gp_output_file *file, gp_error *error);
void gp_output_discard(gp_output_file *file);

/* Finds out before long work whether `path` can be written, and leaves an old file as it is. */
gp_status gp_output_check(const char *path, gp_error *error);

#endif
