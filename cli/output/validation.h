/* A validation as text, CSV and JSON. */
#ifndef GP_CLI_OUTPUT_VALIDATION_H
#define GP_CLI_OUTPUT_VALIDATION_H

#include "calibrate/fit/validate/validation.h"
#include "model/io/json.h"

void cli_print_scores(const char *title, const gp_score scores[GP_CLASSES]);
void cli_print_baseline(const gp_validation *validation);
void cli_print_compared_runs(const gp_validation *validation);

/* Every row, or only those outside their range. */
void cli_print_compared_rows(const gp_validation *validation, bool only_misses);
void cli_print_validation_csv(const gp_validation *validation);

/* New references, or NULL when memory runs out. */
json_t *cli_scores_json(const gp_score scores[GP_CLASSES]);
json_t *cli_validation_json(const gp_validation *validation);

#endif
