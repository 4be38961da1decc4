/* What the inputs show of a run's cause and what they rule out, before any fault is fitted. */
#ifndef GP_SIM_STUDY_DIAGNOSE_EVIDENCE_H
#define GP_SIM_STUDY_DIAGNOSE_EVIDENCE_H

#include "sim/study/diagnose/run_verdict.h"

/* Sets the `shown` and `cleared` of one of `runs`, which have all been judged. */
gp_status gp_weigh_evidence(const gp_parameter_sources *sources, const gp_run_verdict *runs,
                            size_t count, gp_run_verdict *run, gp_error *error);

#endif
