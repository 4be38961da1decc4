/* The line layer and the reader of users' tables. */
#include <string.h>

#include "calibrate/import/table/table.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const REQUIRED[] = {"from|source", "to", NULL};
    gp_lines *lines;
    gp_table *table = NULL;
    MUST(gp_lines_open(fuzz_file(data, size).text, &lines, NULL) == GP_OK);
    if (gp_table_open(lines, REQUIRED, &table, NULL) == GP_OK) {
        for (int column = 0; column < gp_table_width(table); column++)
            gp_table_expect(table, column, (gp_figure_kind)(column % (GP_LISTED_FIGURES + 1)));
        gp_table_settle_numbers(table, GP_NO_COLUMN, GP_NO_COLUMN);
    }
    while (table && gp_table_next(table)) {
        for (int column = 0; column < gp_table_width(table); column++) {
            gp_text value;
            gp_error error = {""};
            MUST(gp_table_value(table, column, &value, &error) == GP_OK || *error.message);
            MUST(strlen(gp_table_cell(table, column)) <= size);
            MUST(strlen(gp_table_name(table, column)) + strlen(gp_table_unit(table, column)) <=
                 size);
        }
    }
    gp_table_close(table);
    gp_lines_close(lines);
    return 0;
}
