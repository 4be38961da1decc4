/* A prediction as people read it. */
#ifndef GP_CLI_OUTPUT_PREDICTION_H
#define GP_CLI_OUTPUT_PREDICTION_H

#include "sim/study/predict/predict.h"

enum { CLI_LABEL_COLUMN = 14 };

/* The set-up, the three figures with their ranges, the bottleneck, the evidence and the assumed
 * inputs. Warnings are left to the caller. */
void cli_print_prediction(const gp_prediction *prediction);

/* The last part of that alone. */
void cli_print_assumptions(const gp_settings *resolved);

#endif
