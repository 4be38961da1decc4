/* Why one judged run is slow, in the light of the runs beside it. */
#ifndef GP_SIM_STUDY_DIAGNOSE_SEARCH_SLOW_RUN_H
#define GP_SIM_STUDY_DIAGNOSE_SEARCH_SLOW_RUN_H

#include "sim/study/diagnose/verdict/context.h"

/* Settles the verdict and causes of a run whose evidence has been weighed. */
gp_status gp_investigate(const gp_run_context *context, gp_run_verdict *run, gp_error *error);

#endif
