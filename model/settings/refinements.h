/* Constants that refine a cost, as `doorbell-cost` does `post-cost`. */
#ifndef GP_MODEL_SETTINGS_REFINEMENTS_H
#define GP_MODEL_SETTINGS_REFINEMENTS_H

#include "model/settings/settings.h"

/* Whoever gives a cost means all of it, so a constant that refines that cost counts beside it only
 * if it is given too. */
bool gp_refinement_counts(const gp_settings *resolved, gp_setting refinement, int end);

/* For code that varies a `cost` to `factor` times its `resolved` value: gives its refinements in
 * proportion, so that they still count. Leaves those that are given already. */
void gp_scale_refinements(const gp_settings *resolved, gp_setting cost, double factor,
                          gp_origin origin, gp_settings *varied);

#endif
