/* Predictions for every combination of some settings' values, on all cores. */
#ifndef GP_SIM_STUDY_SWEEP_SWEEP_H
#define GP_SIM_STUDY_SWEEP_SWEEP_H

#include "sim/study/predict/predict.h"
#include "sim/study/sweep/axis.h"

enum { GP_MAX_AXES = 8, GP_MAX_SWEEP_POINTS = 10000000, GP_MAX_THREADS = 1024 };

/* Points are numbered from 0, with the last axis changing fastest. With no axes, `end` is 1. */
typedef struct gp_sweep {
    const gp_parameter_sources *sources;
    gp_settings base;
    gp_sweep_axis axes[GP_MAX_AXES];
    size_t axis_count;
    size_t first, end; /* the points to run: all of them, or one shard's */
    int threads;       /* 0 for one on each core; the results are the same */
} gp_sweep;

typedef struct gp_sweep_point {
    size_t index;
    gp_status status;         /* GP_INVALID if it is impossible */
    gp_error error;           /* then, why */
    gp_prediction prediction; /* otherwise */
} gp_sweep_point;

/* Is handed the points in order, on the caller's thread. */
typedef gp_status gp_point_taker(void *context, const gp_sweep_point *point, gp_error *error);

/* What a plot needs of a point. An impossible one has NAN for its estimates. */
typedef struct gp_sweep_result {
    gp_estimate estimate[GP_METRICS];
    gp_bottleneck bottleneck;
    gp_limit limit;
    bool may_reach_full_rate;
} gp_sweep_result;

void gp_sweep_free(gp_sweep *sweep);

/* `given` with one number changed, as by a flag. A cable's length replaces the longest, and the
 * path keeps its other cables, whether the user or the profile gave them. */
gp_settings gp_varied(const gp_parameter_sources *sources, const gp_settings *given,
                      gp_setting setting, double number);

/* Adds an axis, written as axis.h says. */
gp_status gp_sweep_vary(gp_sweep *sweep, const char *text, gp_error *error);

/* Narrows a whole sweep to a part of it: `shard` counts from 1 to `shards`. */
void gp_sweep_shard(gp_sweep *sweep, size_t shard, size_t shards);

/* Which of an axis's values a point has. */
size_t gp_sweep_coordinate(const gp_sweep *sweep, size_t axis, size_t point);
const gp_sweep_value *gp_sweep_value_at(const gp_sweep *sweep, size_t axis, size_t point);
gp_settings gp_sweep_settings(const gp_sweep *sweep, size_t point);

/* A name that is not known refuses the sweep; an impossible combination is only marked. If the job
 * is cancelled, it succeeds with the points before the first unfinished one. */
gp_status gp_sweep_run(const gp_sweep *sweep, gp_point_taker *take, void *context, gp_error *error);

gp_sweep_result gp_sweep_result_of(const gp_sweep_point *point);

bool gp_sweep_is_of_collectives(const gp_sweep *sweep);

#endif
