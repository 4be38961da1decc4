/* The set-ups that a diagnosis has tried. Like runs ask about the same ones, so each is resolved
 * and simulated once. */
#ifndef GP_SIM_STUDY_DIAGNOSE_VERDICT_WHAT_IFS_H
#define GP_SIM_STUDY_DIAGNOSE_VERDICT_WHAT_IFS_H

#include "sim/study/prediction/prediction.h"

typedef struct gp_what_if {
    bool exists, are_ports_sold, is_predicted;
    gp_bottleneck bottleneck;
    double least_limit_bps, window_bps, ceiling_bps;
    gp_estimate estimate[GP_METRICS];
} gp_what_if;

/* Set `sources` to start. Several threads may ask at once. */
typedef struct gp_what_ifs {
    const gp_parameter_sources *sources;
    void *tree;
} gp_what_ifs;

/* The closed-form limits alone. */
gp_what_if gp_what_if_bounds(gp_what_ifs *tried, const gp_settings *given);

/* With the prediction too. A set-up that is refused does not exist, and is no failure. */
gp_status gp_what_if_predict(gp_what_ifs *tried, const gp_settings *given, gp_what_if *answer,
                             gp_error *error);

void gp_what_ifs_free(gp_what_ifs *tried);

/* Equal only for set-ups that are described alike, origins and all. */
uint64_t gp_set_up_hash(const gp_settings *given);

#endif
