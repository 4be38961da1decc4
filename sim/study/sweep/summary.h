/* Settings that nobody varied, but that were assumed differently at different points of a sweep. */
#ifndef GP_SIM_STUDY_SWEEP_SUMMARY_H
#define GP_SIM_STUDY_SWEEP_SUMMARY_H

#include "sim/study/sweep/sweep.h"

enum { GP_WATCHED_SETTINGS = 14, GP_MAX_ASSUMED_VALUES = 24 };

typedef struct gp_assumed_value {
    double number;
    char text[GP_NAME_BYTES];
    size_t point; /* the first that has it */
} gp_assumed_value;

typedef struct gp_assumed {
    gp_setting setting;
    gp_assumed_value values[GP_MAX_ASSUMED_VALUES];
    size_t count;
    bool is_listed; /* a peer's setting is not, while it only repeats its twin */
} gp_assumed;

/* Zero it to start. */
typedef struct gp_assumptions {
    gp_assumed items[GP_WATCHED_SETTINGS];
} gp_assumptions;

/* Takes the resolved settings of each possible point, in order. */
void gp_assumptions_add(gp_assumptions *all, const gp_sweep *sweep, size_t point,
                        const gp_settings *resolved);

/* The next setting after `after` (NULL to start) that had several values; NULL after the last. */
const gp_assumed *gp_assumptions_next(const gp_assumptions *all, const gp_assumed *after);

/* "link", or "link and pcie": the axes with which it changes. */
gp_text gp_assumed_axes_text(const gp_sweep *sweep, const gp_assumed *assumed);

/* "4096 at 4xNDR, 1024 at 400GbE" or, if that has more than `letters`, "4096, 1024". */
gp_text gp_assumed_values_text(const gp_sweep *sweep, const gp_assumed *assumed, size_t letters);

/* A list of {setting, along, values}. NULL when memory runs out. */
json_t *gp_assumptions_json(const gp_sweep *sweep, const gp_assumptions *all);

#endif
