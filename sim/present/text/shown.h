/* What the inputs show of a run's cause, and what they rule out. */
#ifndef GP_SIM_PRESENT_TEXT_SHOWN_H
#define GP_SIM_PRESENT_TEXT_SHOWN_H

#include "sim/present/text/verdict.h"

/* The value of its setting or label in the run. */
const char *gp_shown_value(gp_strings *pool, const gp_run_verdict *run,
                           const gp_shown_cause *cause);

/* What shows it, and what it costs. */
const char *gp_shown_words(gp_strings *pool, const gp_run_verdict *run,
                           const gp_shown_cause *cause);

const char *gp_shown_cure(const gp_shown_cause *cause);

/* What another run rules out; or empty. */
const char *gp_cleared_words(gp_strings *pool, const gp_run_verdict *run);

#endif
