/* Values that the input states and the prediction allows for, but that hold the run back. */
#ifndef GP_SIM_STUDY_DIAGNOSE_EVIDENCE_COSTLY_SETTINGS_H
#define GP_SIM_STUDY_DIAGNOSE_EVIDENCE_COSTLY_SETTINGS_H

#include "sim/study/diagnose/verdict/context.h"

/* Shows each of a kind that is not shown yet. `slight` becomes the first whose cost is less than
 * notable, or has no name. */
gp_status gp_show_costly_settings(const gp_run_context *context, gp_run_verdict *run,
                                  gp_shown_cause *slight, gp_error *error);

/* Sets `without_fault` from the faults that findings show on the run's path. */
gp_status gp_predict_repaired(const gp_run_context *context, gp_run_verdict *run, gp_error *error);

#endif
