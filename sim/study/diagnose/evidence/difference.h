/* Two runs that differ in one thing point to that thing. */
#ifndef GP_SIM_STUDY_DIAGNOSE_EVIDENCE_DIFFERENCE_H
#define GP_SIM_STUDY_DIAGNOSE_EVIDENCE_DIFFERENCE_H

#include "sim/study/diagnose/verdict/run_verdict.h"

/* Counts the things in which two comparable runs differ, apart from their hosts and cards. If there
 * is just one, and it names a cause, `cause` becomes that; otherwise it has no name. */
size_t gp_differences_between(const gp_run_verdict *run, const gp_run_verdict *faster,
                              gp_shown_cause *cause);

bool gp_have_same_label(const gp_run_verdict *a, const gp_run_verdict *b, const char *name);

/* Whether both have the label, with different texts. */
bool gp_differ_in_label(const gp_run_verdict *a, const gp_run_verdict *b, const char *name);

#endif
