/* Lost packets as the cause of a slow run. Some rate of loss gives any figure, so a fit shows
 * nothing: the set-up decides how likely it is. */
#ifndef GP_SIM_STUDY_DIAGNOSE_SEARCH_LOSS_FAULTS_H
#define GP_SIM_STUDY_DIAGNOSE_SEARCH_LOSS_FAULTS_H

#include "sim/study/diagnose/verdict/run_verdict.h"

/* Whether a buffer can overflow, a long cable carries RoCE, or some loss was stated. Only then does
 * loss explain a figure. */
bool gp_is_prone_to_loss(const gp_prediction *prediction);

/* Sets `fitting_loss`, and on a path that is prone to loss adds that to the causes. Where a buffer
 * can overflow, it follows only those that give the figure outright; elsewhere it comes last. */
gp_status gp_loss_try(const gp_parameter_sources *sources, gp_run_verdict *run, gp_error *error);

#endif
