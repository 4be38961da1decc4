/* Searching the catalogue for the least hardware that meets a target. */
#ifndef GP_SIM_STUDY_PLAN_PLAN_H
#define GP_SIM_STUDY_PLAN_PLAN_H

#include "sim/study/prediction/loss_breakdown.h"

enum { GP_MAX_PLAN_OPTIONS = 12, GP_MAX_WAYS_OUT = 3 };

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

/* "sure", "likely", "conditional" or "short". */
const char *gp_certainty_name(gp_certainty certainty);

typedef struct gp_plan_option {
    gp_settings settings; /* the user's and the choices: `predict` gives `prediction` for them */
    gp_settings choices;  /* what the search added */
    gp_prediction prediction;
    gp_loss_breakdown losses; /* for its bottleneck, and the next */
    double headroom; /* of the slow end of the range over the target: 0.1 is a tenth more */
    gp_certainty certainty;
    double chance;      /* of meeting the target, by the range; at most GP_SURE_CHANCE */
    int parallel_links; /* above 1 only with extenders; `prediction` is of one */
    bool is_sold;
    bool buffer_is_guess;       /* the longest cable's, and it matters */
    double buffer_to_ask_bytes; /* then, the least per port that meets the target; else 0 */
} gp_plan_option;

/* Of all its links together. */
gp_estimate gp_option_estimate(const gp_plan_option *option, gp_metric metric);

/* A setting of the user's without which the target can be met. */
typedef struct gp_way_out {
    gp_setting setting;
    gp_text value;
    gp_text flags; /* the choices that then meet it */
    int parallel_links;
} gp_way_out;

/* A plain value of about 350 KiB, with nothing to free. */
typedef struct gp_plan {
    gp_target target;
    gp_plan_option options[GP_MAX_PLAN_OPTIONS]; /* the sure ones, then cheaper ones that are not */
    size_t count, sure_count;

    /* Only when no option is sure: */
    gp_plan_option nearest; /* the best that the user's settings allow */
    gp_text obstacle;       /* in sentences */
    gp_way_out ways_out[GP_MAX_WAYS_OUT];
    size_t way_out_count;
} gp_plan;

/* Whatever is in `given` is fixed. A target that cannot be met is no failure, but settings that no
 * part can satisfy are refused. */
gp_status gp_plan_search(const gp_parameter_sources *sources, const gp_settings *given,
                         gp_target target, gp_plan *plan, gp_error *error);

#endif
