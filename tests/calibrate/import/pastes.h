/* What the import tests share. Each stops the test if the text is not treated as it expects. */
#ifndef GP_TESTS_IMPORT_PASTES_H
#define GP_TESTS_IMPORT_PASTES_H

#include "calibrate/import/import.h"
#include "tests/check.h"

#define MIB_PER_S (8.0 * 1024 * 1024)

/* The results last until the next call. */
const gp_import *paste(const char *text);
const gp_import *paste_for_device(const char *text, const char *device);
gp_import *paste_to_change(const char *text);
const char *paste_refusal(const char *text);

/* The text of tests/calibrate/import/pastes/NAME; it lasts until the next call. */
const char *fixture(const char *name);

gp_text row_setting(const gp_import *import, size_t row, gp_setting setting);
const gp_run *row_run(const gp_import *import, size_t row);
bool warns(const gp_import *import, const char *part);

#define CHECK_ROW(import, row, bytes, expected)                                                    \
    check_row(import, row, bytes, expected, __FILE__, __LINE__)
void check_row(const gp_import *import, size_t row, double bytes, double expected, const char *file,
               int line);

#endif
