/* Making an option of its `hardware`: the free settings, what to ask the vendor, how sure it is. */
#ifndef GP_SIM_STUDY_PLAN_EVALUATE_H
#define GP_SIM_STUDY_PLAN_EVALUATE_H

#include "sim/study/plan/option.h"

/* Fills `option` and sets `is_met` if its hardware meets the goal. `best` is the most that it could
 * give, either way. A goal whose `least` is zero always has it filled. GP_INVALID means that it
 * cannot run the user's settings. */
gp_status gp_option_try(const gp_goal *goal, gp_plan_option *option, gp_margin *best, bool *is_met,
                        gp_error *error);

/* The two halves of that, for one link. The first gives the option its best settings and their
 * bound; once those are simulated, the second takes it to the settings that the goal needs. */
gp_status gp_option_bound(const gp_goal *goal, gp_plan_option *option, gp_error *error);
gp_status gp_option_finish(const gp_goal *wanted, gp_plan_option *option, gp_error *error);

#endif
