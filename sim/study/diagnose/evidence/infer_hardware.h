/* What figures show of a link, a slot or queue pairs that nobody stated. */
#ifndef GP_SIM_STUDY_DIAGNOSE_EVIDENCE_INFER_HARDWARE_H
#define GP_SIM_STUDY_DIAGNOSE_EVIDENCE_INFER_HARDWARE_H

#include "sim/study/diagnose/verdict/run_verdict.h"

/* Adds those to the `given` of runs whose systems are resolved, but not yet predicted. */
void gp_infer_hardware(const gp_parameter_sources *sources, gp_run_verdict *runs, size_t count);

#endif
