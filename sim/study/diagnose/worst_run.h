/* The run that a diagnosis speaks of. */
#ifndef GP_SIM_STUDY_DIAGNOSE_WORST_RUN_H
#define GP_SIM_STUDY_DIAGNOSE_WORST_RUN_H

#include "sim/study/diagnose/verdict/run_verdict.h"

/* Of at least one. It has the worst verdict, unless its cause also slows a run that has a worse. */
gp_run_verdict *gp_worst_run(gp_run_verdict *runs, size_t count);

#endif
