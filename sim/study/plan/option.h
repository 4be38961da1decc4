/* What a plan asks of one set-up, and whether the set-up gives it. */
#ifndef GP_SIM_STUDY_PLAN_OPTION_H
#define GP_SIM_STUDY_PLAN_OPTION_H

#include "sim/study/plan/plan.h"

/* Speeds against the target, so 1 just meets it: at the slow end of a range, and at its centre. */
typedef struct gp_prospect {
    double sure, expected;
} gp_prospect;

typedef struct gp_goal {
    const gp_parameter_sources *sources;
    const gp_settings *given;
    gp_target target; /* of one link, where several share the user's */
    gp_prospect least;
} gp_goal;

static inline bool gp_goal_accepts(const gp_goal *goal, gp_prospect prospect)
{
    return prospect.sure >= goal->least.sure && prospect.expected >= goal->least.expected;
}

gp_prospect gp_prospect_of(const gp_goal *goal, const gp_prediction *prediction);

/* The best that `choices` could give, without simulating them. */
gp_status gp_goal_hope(const gp_goal *goal, const gp_settings *choices, gp_prospect *hope,
                       gp_error *error);

/* Sets the option's choices, settings and prediction. */
gp_status gp_goal_predict(const gp_goal *goal, const gp_settings *choices, gp_plan_option *option,
                          gp_error *error);

/* The same, but only if these choices are possible and meet the goal. */
gp_status gp_goal_take_if_met(const gp_goal *goal, const gp_settings *choices,
                              gp_plan_option *option, bool *is_taken, gp_error *error);

#endif
