/* One option of a plan, and whether its prediction meets the target. */
#ifndef GP_SIM_STUDY_PLAN_OPTION_H
#define GP_SIM_STUDY_PLAN_OPTION_H

#include "sim/study/plan/hardware.h"
#include "sim/study/prediction/loss_breakdown.h"
#include "sim/study/tune/headroom.h"

typedef struct gp_target {
    gp_metric metric;
    double value; /* the least rate, or the longest latency */
} gp_target;

typedef enum gp_certainty {
    GP_SURE,        /* the slow end of the range meets the target */
    GP_LIKELY,      /* only the expected figure does */
    GP_CONDITIONAL, /* that does, if the vendor confirms the buffer among the choices */
    GP_SHORT,
} gp_certainty;

#define GP_SURE_CHANCE 0.95 /* above the slow end of a 90% range */

typedef struct gp_plan_option {
    gp_configuration hardware;
    gp_settings settings; /* the user's and the choices: `predict` gives `prediction` for them */
    gp_settings choices;  /* what the search added */
    gp_prediction prediction; /* of one link */
    gp_loss_breakdown losses; /* for its bottleneck, and the next */
    double headroom; /* of the slow end of the range over the target: 0.1 is a tenth more */
    gp_certainty certainty;
    double chance;              /* of meeting the target, by the range; at most GP_SURE_CHANCE */
    bool buffer_is_guess;       /* the longest cable's, and it matters */
    double buffer_to_ask_bytes; /* then, the least per port that meets the target; else 0 */
    gp_headroom_study pfc;      /* on a long RoCE cable; else zeros */
} gp_plan_option;

/* Of all its links together. */
gp_estimate gp_option_estimate(const gp_plan_option *option, gp_metric metric);

/* Speeds against the target, so 1 just meets it: at the slow end of a range, and at its centre. */
typedef struct gp_margin {
    double sure, expected;
} gp_margin;

typedef struct gp_goal {
    const gp_parameter_sources *sources;
    const gp_settings *given;
    gp_target target; /* of one link, where several share the user's */
    gp_margin least;
    bool trusts_bounds; /* changes are judged without simulating them */
} gp_goal;

static inline bool gp_goal_wants_sure(const gp_goal *goal)
{
    return goal->least.sure >= 1;
}

gp_margin gp_margin_of(const gp_goal *goal, const gp_prediction *prediction);
bool gp_goal_accepts(const gp_goal *goal, const gp_prediction *prediction);

/* The most that `choices` could give, without simulating them. */
gp_status gp_predict_bound(const gp_goal *goal, const gp_settings *choices, gp_prediction *bound,
                           gp_error *error);

/* Sets the option's settings and prediction from its choices. */
gp_status gp_option_predict(const gp_goal *goal, gp_plan_option *option, gp_error *error);

/* Gives the option these choices, but only if they are possible and meet the goal. */
gp_status gp_option_change_if_met(const gp_goal *goal, const gp_settings *choices,
                                  gp_plan_option *option, bool *is_taken, gp_error *error);

#endif
