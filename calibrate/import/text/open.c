#include "calibrate/import/text/open.h"

gp_status gp_lines_open_from(const gp_memory_files *files, const char *path, gp_lines **lines,
                             gp_error *error)
{
    const gp_memory_file *text = gp_memory_file_find(files, path);
    return text ? gp_lines_open_memory(path, text->bytes, text->size, lines, error)
                : gp_lines_open(path, lines, error);
}
