/* Faults that can give any rate: NUMA, loss and software. A fit shows nothing of them, so they are
 * offered only where other evidence leaves or suggests them. */
#ifndef GP_SIM_STUDY_DIAGNOSE_SEARCH_ANY_RATE_H
#define GP_SIM_STUDY_DIAGNOSE_SEARCH_ANY_RATE_H

#include "sim/study/diagnose/verdict/context.h"

/* Whether anything but the figure points to the other socket, or says what that costs. */
bool gp_may_be_numa(const gp_run_verdict *run);

/* Adds those that remain to a slow run whose hardware another figure has cleared. */
void gp_add_any_rate_causes(gp_run_verdict *run);

/* Puts credits first, if no cable is stated and a latency on the path is that of a long one. */
void gp_add_long_cable_cause(const gp_run_context *context, gp_run_verdict *run);

#endif
