#include "tests/calibrate/import/pastes.h"

#include <string.h>

static gp_import last;
static gp_error error;

static gp_status read_text(const char *text, const char *device)
{
    gp_import_free(&last);
    const gp_import_options options = {.catalogue = test_catalogue(), .device = device};
    return gp_import_memory("paste", text, strlen(text), &options, &last, &error);
}

const gp_import *paste_for_device(const char *text, const char *device)
{
    REQUIRE_OK(read_text(text, device));
    return &last;
}

const gp_import *paste(const char *text)
{
    return paste_for_device(text, NULL);
}

gp_import *paste_to_change(const char *text)
{
    paste(text);
    return &last;
}

const char *paste_refusal(const char *text)
{
    REQUIRE(read_text(text, NULL) == GP_INVALID);
    return error.message;
}

const char *fixture(const char *name)
{
    static char text[16 * 1024];
    FILE *stream = fopen(gp_text_of("tests/calibrate/import/pastes/%s", name).text, "re");
    REQUIRE(stream);
    text[fread(text, 1, sizeof text - 1, stream)] = '\0';
    fclose(stream);
    return text;
}

const gp_run *row_run(const gp_import *import, size_t row)
{
    REQUIRE(row < import->measurements.row_count);
    return &import->measurements.runs[import->measurements.rows[row].run];
}

gp_text row_setting(const gp_import *import, size_t row, gp_setting setting)
{
    return gp_settings_text(&row_run(import, row)->settings, setting);
}

bool warns(const gp_import *import, const char *part)
{
    for (size_t i = 0; i < import->warnings.count; i++)
        if (strstr(import->warnings.text[i], part))
            return true;
    return false;
}

void check_row(const gp_import *import, size_t row, double bytes, double expected, const char *file,
               int line)
{
    if (!test_check(row < import->measurements.row_count, file, line, "there is no row %zu", row))
        return;
    test_check_near(import->measurements.rows[row].size_bytes, bytes, 0, file, line, "the size");
    test_check_near(import->measurements.rows[row].value, expected, 1e-9, file, line, "the result");
}
