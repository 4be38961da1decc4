/* The remedies that lie inside a node, beyond one adapter's slot. */
#ifndef GP_SIM_STUDY_TUNE_NODE_REMEDIES_H
#define GP_SIM_STUDY_TUNE_NODE_REMEDIES_H

#include "sim/study/tune/remedy.h"

void gp_propose_cards(const gp_proposal *job);
void gp_propose_gpu_path(const gp_proposal *job, int end);
void gp_propose_host_path(const gp_proposal *job, int end);

#endif
