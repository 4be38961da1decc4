/* A calibration as text and as JSON. */
#ifndef GP_CLI_OUTPUT_CALIBRATION_H
#define GP_CLI_OUTPUT_CALIBRATION_H

#include <jansson.h>

#include "calibrate/fit/site/results.h"

/* `table` is the one that was fitted. */
void cli_print_calibration(const gp_calibration *calibration, const gp_measurements *table);

/* A new reference, or NULL when memory runs out. */
json_t *cli_calibration_json(const gp_calibration *calibration, const gp_measurements *table);

#endif
