/* goodput's own measurement table, also as a spreadsheet saves it. */
#ifndef GP_CALIBRATE_IMPORT_PASTE_MEASUREMENT_CSV_H
#define GP_CALIBRATE_IMPORT_PASTE_MEASUREMENT_CSV_H

#include "calibrate/import/paste/reading.h"
#include "calibrate/import/table/headings.h"

/* Reads the rows under the header that gp_headings_read has just found. It stops before a line that
 * `ends` picks out. Errors name their place. */
gp_status gp_measurement_csv_read(gp_reading *reading, gp_table *table, gp_table_ends *ends,
                                  gp_error *error);

#endif
