/* What is kept of a sweep as its points go by. */
#ifndef GP_SIM_STUDY_SWEEP_SUMMARY_H
#define GP_SIM_STUDY_SWEEP_SUMMARY_H

#include "sim/study/sweep/sweep.h"

enum { GP_WATCHED_SETTINGS = 23 };

typedef struct gp_assumed_value {
    gp_text text;
    size_t point; /* the first that has it */
} gp_assumed_value;

/* A setting that nobody varied, and the values that were assumed for it. */
typedef struct gp_assumed {
    gp_setting setting;
    gp_assumed_value *values;
    size_t count, capacity;
    bool is_listed; /* a peer's setting is not, while it only repeats its twin */
    bool changes_along[GP_MAX_AXES];
} gp_assumed;

static inline bool gp_assumed_changes(const gp_assumed *assumed)
{
    return assumed->count > 1 && assumed->is_listed;
}

/* Zero it to start. */
typedef struct gp_sweep_summary {
    gp_sweep_result *results; /* NULL, or allocated room for every point */
    size_t count, impossible;
    gp_assumed assumed[GP_WATCHED_SETTINGS];
} gp_sweep_summary;

/* Takes the points in order. */
gp_status gp_sweep_summary_add(gp_sweep_summary *summary, const gp_sweep *sweep,
                               const gp_sweep_point *point, gp_error *error);
void gp_sweep_summary_free(gp_sweep_summary *summary);

#endif
