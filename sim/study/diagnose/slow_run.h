/* Why one judged run is slow, in the light of the runs beside it. */
#ifndef GP_SIM_STUDY_DIAGNOSE_SLOW_RUN_H
#define GP_SIM_STUDY_DIAGNOSE_SLOW_RUN_H

#include "sim/study/diagnose/run_verdict.h"

/* Settles the verdict and causes of one of `runs`. Each has its prediction, and the verdict that
 * needs no search. */
gp_status gp_investigate(const gp_parameter_sources *sources, const gp_run_verdict *runs,
                         size_t count, gp_run_verdict *run, gp_error *error);

#endif
