/* Printing a sweep's points as they come, its progress, and its plot. */
#ifndef GP_CLI_OUTPUT_SWEEP_H
#define GP_CLI_OUTPUT_SWEEP_H

#include <stdio.h>

#include "plots/gnuplot/figure.h"
#include "sim/study/sweep/summary.h"

typedef enum cli_sweep_form { CLI_SWEEP_TABLE, CLI_SWEEP_CSV, CLI_SWEEP_JSON } cli_sweep_form;

/* Writes every point to `stream` and adds it to `summary`. Warnings go to standard error. */
gp_status cli_sweep_write(const gp_sweep *sweep, cli_sweep_form form, FILE *stream,
                          gp_sweep_summary *summary, gp_error *error);

/* As text, as wide as the terminal that `stream` is. */
gp_status cli_print_figure(const gp_figure *figure, FILE *stream, const char *keep_folder,
                           gp_error *error);

#endif
