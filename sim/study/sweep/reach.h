/* How far a set-up reaches: its results against the length of its longest cable, and the knee. */
#ifndef GP_SIM_STUDY_SWEEP_REACH_H
#define GP_SIM_STUDY_SWEEP_REACH_H

#include "sim/study/sweep/list.h"

enum { GP_REACH_POINTS = 80 };

/* At the knee, goodput has fallen by this share: the least that stands clear of the ripple. */
#define GP_KNEE_LOSS 0.02

typedef struct gp_reach {
    size_t count;
    double length_m[GP_REACH_POINTS]; /* rising, and closer together where the curve bends */
    gp_sweep_result results[GP_REACH_POINTS];
    size_t knee; /* the last point that keeps the first one's goodput; `count` if all do */
} gp_reach;

/* The lengths must be allowed ones, above 0 and rising. The knee is found to 1% of its length. */
gp_status gp_reach_find(const gp_parameter_sources *sources, const gp_settings *given,
                        gp_detail detail, double shortest_m, double longest_m, gp_reach *reach,
                        gp_error *error);

#endif
