/* What to check after a verdict: each likely cause, and then what the model leaves out. */
#ifndef GP_SIM_PRESENT_TEXT_CHECKS_H
#define GP_SIM_PRESENT_TEXT_CHECKS_H

#include "sim/present/text/verdict.h"

/* "Has the PCIe slot trained at gen3x4, not gen3x8?" */
const char *gp_cause_question(gp_strings *pool, const gp_run_verdict *run,
                              const gp_likely_cause *cause);

/* The command that would confirm it, and what to look for. */
const char *gp_cause_check(gp_strings *pool, const gp_run_verdict *run,
                           const gp_likely_cause *cause);

/* A list of sentences, to be ended with gp_strings_end. */
gp_strings gp_next_checks(const gp_run_verdict *run);

#endif
