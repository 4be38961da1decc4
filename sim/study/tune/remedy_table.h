/* The changes that an engineer would think of for a set-up, and how each is applied. */
#ifndef GP_SIM_STUDY_TUNE_REMEDY_TABLE_H
#define GP_SIM_STUDY_TUNE_REMEDY_TABLE_H

#include "sim/study/tune/evaluate.h"

/* Fills in each fix's changes, title and instructions. Nothing is simulated, and some of them may
 * turn out not to exist. */
void gp_remedies_list(const gp_catalogue *catalogue, const gp_settings *given,
                      const gp_prediction *prediction, gp_fixes *fixes);

/* OpenSM's max_op_vls for this many data lanes. */
int gp_vls_code(int vls);

/* How to set that many, and what it does to a fabric in use. */
gp_text gp_vls_instructions(int vls);

#endif
