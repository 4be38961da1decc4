/* Why one judged run is slow, in the light of the runs beside it. */
#ifndef GP_SIM_STUDY_DIAGNOSE_SLOW_RUN_H
#define GP_SIM_STUDY_DIAGNOSE_SLOW_RUN_H

#include "sim/study/diagnose/diagnosis.h"

/* Settles the verdict and causes of a run. Every run of `diagnosis` has its prediction, and the
 * verdict that needs no search. `run_flags` are GP_RUN_LOOPBACK and so on. */
gp_status gp_investigate(const gp_parameter_sources *sources, const gp_diagnosis *diagnosis,
                         unsigned run_flags, gp_run_verdict *run, gp_error *error);

/* Whether both are of one benchmark and size, and `run` is the slower by a notable gap. */
bool gp_is_clearly_slower(const gp_run_verdict *run, const gp_run_verdict *other);

#endif
