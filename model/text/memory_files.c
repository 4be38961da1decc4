#include "model/text/memory_files.h"

#include <stdlib.h>
#include <string.h>

static int compare_paths(const void *a, const void *b)
{
    return strcmp(((const gp_memory_file *)a)->path, ((const gp_memory_file *)b)->path);
}

gp_status gp_memory_files_sort(gp_memory_files *files, gp_error *error)
{
    qsort(files->items, files->count, sizeof *files->items, compare_paths);
    for (size_t i = 1; i < files->count; i++)
        if (compare_paths(&files->items[i - 1], &files->items[i]) == 0)
            return GP_REFUSE(error, "two texts are called %.300s; give each a name of its own",
                             files->items[i].path);
    return GP_OK;
}

const gp_memory_file *gp_memory_file_find(const gp_memory_files *files, const char *path)
{
    if (!files || !files->count)
        return NULL;
    return bsearch(&(gp_memory_file){.path = path}, files->items, files->count,
                   sizeof *files->items, compare_paths);
}

FILE *gp_stream_of_bytes(const void *bytes, size_t size)
{
    FILE *stream = fmemopen(NULL, size + 1, "w+"); /* it adds a NUL */
    if (stream) {
        fwrite(bytes, 1, size, stream);
        rewind(stream);
    }
    return stream;
}
