/* How much is known of a cause: what the inputs show, what they rule out, and what only fits. `run`
 * is NULL where there are only findings. The caller ends each list with gp_strings_end. */
#ifndef GP_SIM_PRESENT_TEXT_SHOWN_H
#define GP_SIM_PRESENT_TEXT_SHOWN_H

#include "sim/present/text/verdict.h"

/* A sentence, with the file and line. */
const char *gp_finding_words(gp_strings *pool, const gp_finding *finding);

/* The name and value of its setting or label; either may be empty. */
const char *gp_shown_name(gp_strings *pool, const gp_shown_cause *cause);
const char *gp_shown_value(gp_strings *pool, const gp_run_verdict *run,
                           const gp_shown_cause *cause);

/* What shows it and where, and what it costs. */
const char *gp_shown_words(gp_strings *pool, const gp_run_verdict *run,
                           const gp_shown_cause *cause);

/* The faults that need no figure. */
gp_strings gp_diagnosis_findings(gp_strings *pool, const gp_diagnosis *diagnosis);

/* The shown causes of the worst run, and then the rest of those faults. */
gp_strings gp_shown_sentences(gp_strings *pool, const gp_diagnosis *diagnosis);

/* What is ruled out and by what, in one paragraph; or empty. */
const char *gp_cleared_words(gp_strings *pool, const gp_run_verdict *run,
                             const gp_observed *observed);

/* At most three. */
gp_strings gp_fitting_sentences(gp_strings *pool, const gp_run_verdict *run,
                                const gp_observed *observed);

/* The first cause that is shown, or else the likeliest; or empty. */
const char *gp_first_cause_words(gp_strings *pool, const gp_run_verdict *run);

/* "Run '…' on both hosts, and add …"; or empty. */
const char *gp_next_command_words(gp_strings *pool, const gp_run_verdict *run);

#endif
