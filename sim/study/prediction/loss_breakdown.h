/* From the rate that a link is sold as, step by step down to the goodput. */
#ifndef GP_SIM_STUDY_PREDICTION_LOSS_BREAKDOWN_H
#define GP_SIM_STUDY_PREDICTION_LOSS_BREAKDOWN_H

#include "sim/study/prediction/prediction.h"

/* A step is a gp_limit, or one of these. */
enum {
    GP_STEP_ADVERTISED = GP_LIMITS,
    GP_STEP_CODING,
    GP_STEP_LINK_OVERHEAD,
    GP_STEP_SIMULATED,
    GP_STEP_KINDS
};

typedef struct gp_loss_step {
    int kind;
    double limit_bps;   /* what this step alone would allow */
    double goodput_bps; /* what is left after it and all those above: it never rises */
    bool is_binding;    /* exactly one step is */
    bool is_next;       /* the limit that would bind without that one; at most one is */
} gp_loss_step;

/* The first step is the advertised rate, unless no link is used. The last is the prediction. */
typedef struct gp_loss_breakdown {
    gp_loss_step steps[GP_STEP_KINDS];
    size_t count;
} gp_loss_breakdown;

gp_loss_breakdown gp_loss_breakdown_of(const gp_prediction *prediction);

/* The step that is marked as next, or NULL. */
const gp_loss_step *gp_next_limit(const gp_loss_breakdown *losses);

#endif
