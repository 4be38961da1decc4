/* An explanation as text that can be pasted into a ticket. */
#ifndef GP_CLI_OUTPUT_EXPLANATION_H
#define GP_CLI_OUTPUT_EXPLANATION_H

#include "model/base/strings.h"
#include "sim/study/diagnose/explain.h"

/* The verdict, what to check, and each run. */
void cli_print_diagnosis(const gp_diagnosis *diagnosis);

/* The loss breakdown, the cable and the fixes. */
void cli_print_explanation(const gp_explanation *explanation);

/* A bold line after an empty one. */
void cli_print_heading(const char *title);

/* Ends the list, and returns how many it had. */
size_t cli_print_sentences(gp_strings sentences, const char *bullet, int indent);

#endif
