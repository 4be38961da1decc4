/* The predictions of several scenarios, side by side. */
#ifndef GP_CLI_OUTPUT_COMPARISON_H
#define GP_CLI_OUTPUT_COMPARISON_H

#include "sim/study/sweep/comparison.h"

/* Of at most CLI_MAX_SCENARIOS. */
void cli_print_comparison(const gp_comparison *comparison);

#endif
