/* goodput's own measurement table, also as a spreadsheet saves it. */
#ifndef GP_CALIBRATE_IMPORT_PASTE_MEASUREMENT_CSV_H
#define GP_CALIBRATE_IMPORT_PASTE_MEASUREMENT_CSV_H

#include "calibrate/import/paste/reading.h"
#include "calibrate/import/table/headings.h"

/* Whether `line`, the last one read, is such a table's header. */
gp_status gp_measurement_csv_starts(gp_lines *lines, const gp_line *line, gp_table_kind *kind,
                                    gp_error *error);

/* Reads the table whose header is the current line. It stops before a line that `ends_table` picks
 * out, or another header. Errors name their place. */
gp_status gp_measurement_csv_read(gp_reading *reading, bool (*ends_table)(const gp_line *line),
                                  gp_error *error);

#endif
