/* Printing a sweep's points as they come, and its progress. */
#ifndef GP_CLI_OUTPUT_SWEEP_H
#define GP_CLI_OUTPUT_SWEEP_H

#include <stdio.h>

#include "sim/study/sweep/sweep.h"

typedef enum cli_sweep_form { CLI_SWEEP_TABLE, CLI_SWEEP_CSV, CLI_SWEEP_JSON } cli_sweep_form;

/* Writes every point to `stream`, and warnings to standard error. `results`, unless NULL, has room
 * for every point and gets them too. */
gp_status cli_sweep_write(const gp_sweep *sweep, cli_sweep_form form, FILE *stream,
                          gp_sweep_result *results, gp_error *error);

/* Of the terminal that `stream` is, or else the usual width. */
int cli_terminal_columns(FILE *stream);

#endif
