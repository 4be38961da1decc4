/* What a measurement says about link credits. Lanes and buffers are seldom known, so over a long
 * cable the figure is better evidence than the description. */
#ifndef GP_SIM_STUDY_DIAGNOSE_SEARCH_CREDIT_FAULTS_H
#define GP_SIM_STUDY_DIAGNOSE_SEARCH_CREDIT_FAULTS_H

#include "sim/study/diagnose/verdict/run_verdict.h"

/* Whether the path is InfiniBand over a long cable that no extender serves. */
bool gp_may_lack_credits(const gp_prediction *prediction);

/* The changes that give the set-up credits to spare. */
gp_settings gp_ample_credits(const gp_prediction *prediction);

/* If a lack of credits can give the run's figure, makes that its first cause, and fills in
 * `lacks_credits`, `starved`, `with_one_lane` and `inferred`. */
gp_status gp_credits_try(const gp_parameter_sources *sources, gp_run_verdict *run, gp_error *error);

/* For a healthy run that was predicted to wait on credits: the least change that lets it not. */
gp_settings gp_credits_shown(const gp_parameter_sources *sources, const gp_run_verdict *run);

#endif
