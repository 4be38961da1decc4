/* Finding the faults that reproduce a slow measurement, and putting them in order. */
#ifndef GP_SIM_STUDY_DIAGNOSE_SEARCH_RANK_H
#define GP_SIM_STUDY_DIAGNOSE_SEARCH_RANK_H

#include "sim/study/diagnose/verdict/context.h"

/* Adds to a run's causes the faults of `set_up` that fit, and that nothing rules out. */
gp_status gp_causes_find(const gp_run_context *context, const gp_settings *set_up,
                         gp_run_verdict *run, gp_error *error);

#endif
