/* The changes that an engineer would think of for a set-up: one row of a table for each. */
#ifndef GP_SIM_STUDY_TUNE_REMEDY_TABLE_H
#define GP_SIM_STUDY_TUNE_REMEDY_TABLE_H

#include "sim/study/tune/distance.h"
#include "sim/study/tune/remedy.h"

/* Lists a fix for each remedy that applies. None is simulated, and some may not exist. */
void gp_remedies_propose(const gp_catalogue *catalogue, const gp_settings *given,
                         const gp_prediction *prediction, const gp_cable_study *cable,
                         gp_fixes *fixes);

#endif
