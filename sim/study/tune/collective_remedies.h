/* What NCCL's user or the fabric's owner can change for a collective. */
#ifndef GP_SIM_STUDY_TUNE_COLLECTIVE_REMEDIES_H
#define GP_SIM_STUDY_TUNE_COLLECTIVE_REMEDIES_H

#include "sim/study/tune/remedy.h"

void gp_propose_nccl(const gp_proposal *job);

/* For more than one node. */
void gp_propose_fabric(const gp_proposal *job);

#endif
