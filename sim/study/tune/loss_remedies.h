/* The remedies for lost packets, and for a RoCE cable that its buffers cannot cover. */
#ifndef GP_SIM_STUDY_TUNE_LOSS_REMEDIES_H
#define GP_SIM_STUDY_TUNE_LOSS_REMEDIES_H

#include "sim/study/tune/distance.h"
#include "sim/study/tune/remedy.h"

void gp_propose_against_loss(const gp_proposal *job, const gp_cable_study *cable);

#endif
