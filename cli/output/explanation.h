/* An explanation as text that can be pasted into a ticket. */
#ifndef GP_CLI_OUTPUT_EXPLANATION_H
#define GP_CLI_OUTPUT_EXPLANATION_H

#include "sim/study/diagnose/explain.h"

/* The verdict, each run, and what to check. */
void cli_print_diagnosis(const gp_diagnosis *diagnosis);

/* The loss breakdown, the cable and the fixes. */
void cli_print_explanation(const gp_explanation *explanation);

/* A bold line after an empty one. */
void cli_print_heading(const char *title);

#endif
