/* The causes that the inputs show: findings, values that were read, and faster runs. */
#ifndef GP_SIM_STUDY_DIAGNOSE_EVIDENCE_SHOWN_H
#define GP_SIM_STUDY_DIAGNOSE_EVIDENCE_SHOWN_H

#include "sim/study/diagnose/verdict/context.h"

/* Fills in the `observed` of a run that has been judged, as have those near it. */
gp_status gp_weigh_evidence(const gp_run_context *context, gp_run_verdict *run, gp_error *error);

/* What findings say where there is no run. */
gp_observed gp_weigh_findings(const gp_findings *findings);

#endif
