/* The predictions of several scenarios, side by side. */
#ifndef GP_CLI_OUTPUT_COMPARISON_H
#define GP_CLI_OUTPUT_COMPARISON_H

#include "sim/study/sweep/comparison.h"

void cli_print_comparison(const gp_comparison *comparison);

#endif
