/* The predictions of a call's scenarios, side by side. */
#ifndef GP_CLI_OUTPUT_COMPARISON_H
#define GP_CLI_OUTPUT_COMPARISON_H

#include "cli/call/command.h"
#include "model/io/json.h"
#include "sim/study/predict/predict.h"

void cli_print_comparison(const cli_call *call, const gp_prediction *predictions);

/* {"scenarios": […]}: each prediction with its "scenario" path; and "assumed_differences", the
 * names of settings in which they differ unasked. NULL when memory runs out. */
json_t *cli_comparison_json(const cli_call *call, const gp_prediction *predictions);

#endif
