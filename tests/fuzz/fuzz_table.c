/* The line layer and the reader of users' tables. */
#include <string.h>

#include "calibrate/import/table/table.h"
#include "tests/fuzz/fuzz.h"

static void read_rows(gp_table *table, size_t size)
{
    for (int column = 0; column < table->width; column++)
        table->columns[column].figures = (gp_figure_kind)(column % (GP_LISTED_FIGURES + 1));
    gp_table_settle_numbers(table, GP_NO_COLUMN, GP_NO_COLUMN);
    while (gp_table_next(table)) {
        for (int column = 0; column < table->width; column++) {
            gp_text value;
            gp_error error = {""};
            MUST(gp_table_value(table, column, &value, &error) == GP_OK || *error.message);
            MUST(strlen(gp_table_cell(table, column)) <= size);
            MUST(strlen(table->columns[column].name) + strlen(table->columns[column].unit) <= size);
        }
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const REQUIRED[] = {"from|source", "to", NULL};
    gp_lines *lines;
    gp_table table;
    MUST(gp_lines_open(fuzz_file(data, size).text, &lines, NULL) == GP_OK);
    if (gp_table_open(&table, lines, REQUIRED, NULL) == GP_OK) {
        read_rows(&table, size);
        gp_table_close(&table, GP_OK, NULL);
    }
    gp_lines_close(lines);
    return 0;
}
