/* Writing a table of measurements. Only settings that were given are written, never assumed ones.
 */
#ifndef GP_CALIBRATE_IMPORT_RESULT_WRITE_H
#define GP_CALIBRATE_IMPORT_RESULT_WRITE_H

#include <stdio.h>

#include "model/evidence/measurements.h"
#include "model/io/json.h"

/* The measurement CSV, which reads back as the same table. The caller checks the stream. */
gp_status gp_measurements_write_csv(FILE *stream, const gp_measurements *table, gp_error *error);

/* The same, to a file that is replaced whole or not at all. */
gp_status gp_measurements_save_csv(const char *path, const gp_measurements *table, gp_error *error);

/* {benchmark, size, goodput_bps or latency_s or message_rate_hz, …settings, spread, flags, labels},
 * and an array of those. NULL when out of memory. */
json_t *gp_measurement_json(const gp_measurements *table, const gp_measurement *row);
json_t *gp_measurements_json(const gp_measurements *table);

#endif
