#include "calibrate/import/import.h"

#include <stdlib.h>

#include "calibrate/import/measurement_csv.h"

static bool never(gp_reading *reading)
{
    (void)reading;
    return false;
}

static gp_status read_lines(gp_reading *reading, gp_error *error)
{
    const size_t rows_before = reading->import->measurements.row_count;
    for (bool found;;) {
        GP_TRY(gp_lines_next(reading->lines, &reading->line, error));
        if (!reading->line)
            break;
        GP_TRY(gp_measurement_csv_read(reading, never, &found, error));
    }
    if (reading->import->measurements.row_count == rows_before)
        return GP_REFUSE(error, "%s holds no measurements", gp_lines_name(reading->lines));
    return GP_OK;
}

gp_status gp_import_files(const char *const *paths, size_t count, const gp_import_options *options,
                          gp_import *import, gp_error *error)
{
    *import = (gp_import){0};
    gp_status status = GP_OK;
    for (size_t i = 0; status == GP_OK && i < count; i++) {
        gp_reading reading = {.import = import, .options = options};
        if ((status = gp_lines_open(paths[i], &reading.lines, error)) == GP_OK)
            status = read_lines(&reading, error);
        gp_lines_close(reading.lines);
    }
    if (status != GP_OK)
        gp_import_free(import);
    return status;
}

gp_status gp_import_memory(const char *name, const void *bytes, size_t size,
                           const gp_import_options *options, gp_import *import, gp_error *error)
{
    *import = (gp_import){0};
    gp_reading reading = {.import = import, .options = options};
    GP_TRY(gp_lines_open_memory(name, bytes, size, &reading.lines, error));
    const gp_status status = read_lines(&reading, error);
    gp_lines_close(reading.lines);
    if (status != GP_OK)
        gp_import_free(import);
    return status;
}

void gp_import_free(gp_import *import)
{
    gp_measurements_free(&import->measurements);
    free(import->devices);
    *import = (gp_import){0};
}
