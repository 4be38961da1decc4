/* The line layer and the reader of users' tables. */
#include <string.h>

#include "calibrate/import/table.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const REQUIRED[] = {"from|source", "to", NULL};
    gp_lines *lines;
    gp_table *table = NULL;
    MUST(gp_lines_open(fuzz_file(data, size).text, &lines, NULL) == GP_OK);
    bool has_row = gp_table_open(lines, REQUIRED, &table, NULL) == GP_OK;
    while (has_row && gp_table_next(table, &has_row, NULL) == GP_OK && has_row) {
        for (int column = 0; column < gp_table_width(table); column++) {
            MUST(strlen(gp_table_cell(table, column)) <= size);
            MUST(strlen(gp_table_name(table, column)) + strlen(gp_table_unit(table, column)) <=
                 size);
        }
    }
    gp_table_close(table);
    gp_lines_close(lines);
    return 0;
}
