/* The loss ladder: from the rate that a link is sold as, down to the goodput. */
#ifndef GP_SIM_STUDY_PREDICTION_LOSS_BREAKDOWN_H
#define GP_SIM_STUDY_PREDICTION_LOSS_BREAKDOWN_H

#include "sim/study/predict/predict.h"

enum { GP_MAX_STEPS = 16 };

typedef struct gp_step {
    const char *name;   /* short and stable: "advertised", "coding", "pcie-source", "simulated" */
    const char *title;  /* for people: "PCIe, sender" */
    double limit_bps;   /* what this step alone would allow */
    double goodput_bps; /* what is left after it and all those above: it never rises */
    gp_text arithmetic; /* sentences, with their full stops */
    bool is_binding;    /* exactly one step is */
    bool is_next;       /* the limit that would bind without that one; at most one is */
} gp_step;

/* The first step is the advertised rate, and the last the predicted goodput. */
typedef struct gp_ladder {
    gp_step steps[GP_MAX_STEPS];
    size_t count;
} gp_ladder;

void gp_ladder_build(const gp_prediction *prediction, gp_ladder *ladder);

/* The step that is marked as next, or NULL. */
const gp_step *gp_ladder_next(const gp_ladder *ladder);

#endif
