/* The changes that an engineer would think of for a set-up, and how each is applied. */
#ifndef GP_SIM_STUDY_REMEDIES_H
#define GP_SIM_STUDY_REMEDIES_H

#include "sim/study/fixes.h"

/* Fills in each fix's changes, title and instructions. Nothing is simulated, and some of them may
 * turn out not to exist. */
void gp_remedies_list(const gp_catalogue *catalogue, const gp_settings *given,
                      const gp_prediction *prediction, gp_fixes *fixes);

/* How to have OpenSM run no more than `vls` data lanes. */
gp_text gp_vls_instructions(int vls);

/* How to have a run use this MTU. */
gp_text gp_mtu_instructions(const gp_system *system, double mtu_bytes);

#endif
