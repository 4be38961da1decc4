/* Making an option of one build: its free settings, what it asks of the vendor, how sure it is. */
#ifndef GP_SIM_STUDY_PLAN_EVALUATE_H
#define GP_SIM_STUDY_PLAN_EVALUATE_H

#include "sim/study/plan/configurations.h"
#include "sim/study/plan/option.h"

/* Fills `option` and sets `is_met` if the build meets the goal. `hope` is the best that it could
 * give, either way. GP_INVALID means that it cannot run the user's settings. */
gp_status gp_option_try(const gp_goal *goal, const gp_build *build, gp_plan_option *option,
                        gp_prospect *hope, bool *is_met, gp_error *error);

/* Fills `option` with the best that the build gives, however far that is from the target. */
gp_status gp_option_at_best(const gp_goal *goal, const gp_build *build, gp_plan_option *option,
                            gp_error *error);

/* Whether a headroom or buffer that the user fixed is too small for RoCE to stay lossless. */
bool gp_would_drop(const gp_prediction *prediction);

#endif
