/* The verdict that needs no search: a figure against a healthy range, and against the ceiling. */
#ifndef GP_SIM_STUDY_DIAGNOSE_JUDGE_H
#define GP_SIM_STUDY_DIAGNOSE_JUDGE_H

#include "sim/study/diagnose/verdict/run_verdict.h"

/* Fills in the prediction, the healthy range and the ceiling, none of which depends on the figure.
 */
gp_status gp_predict_run(const gp_parameter_sources *sources, gp_run_verdict *run, gp_error *error);

/* The same, from a run with the same set-up and metric. */
void gp_share_prediction(const gp_run_verdict *like, gp_run_verdict *run);

void gp_judge_figure(gp_run_verdict *run);

#endif
