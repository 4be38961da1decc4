/* Texts that a library's caller hands over in place of files, each under the path it stands for. */
#ifndef GP_MODEL_TEXT_MEMORY_FILES_H
#define GP_MODEL_TEXT_MEMORY_FILES_H

#include <stdio.h>

#include "model/base/status.h"

typedef struct gp_memory_file {
    const char *path;
    const void *bytes;
    size_t size;
} gp_memory_file;

typedef struct gp_memory_files {
    gp_memory_file *items;
    size_t count;
} gp_memory_files;

/* Prepares the list for searching. Refuses two texts under one path. */
gp_status gp_memory_files_sort(gp_memory_files *files, gp_error *error);

/* NULL if `path` is to be read from the disk. `files` may be NULL. */
const gp_memory_file *gp_memory_file_find(const gp_memory_files *files, const char *path);

/* A stream that reads a copy of the bytes, or NULL if memory runs out. */
FILE *gp_stream_of_bytes(const void *bytes, size_t size);

#endif
