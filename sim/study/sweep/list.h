/* Short sweeps whose results are kept: of any list of set-ups, or along one setting. */
#ifndef GP_SIM_STUDY_SWEEP_LIST_H
#define GP_SIM_STUDY_SWEEP_LIST_H

#include "sim/study/sweep/sweep.h"

/* Under a profile, a range costs two more simulations for each parameter. Without ranges, each
 * estimate's low and high are NAN. */
typedef enum gp_detail { GP_VALUES_ONLY, GP_WITH_RANGES } gp_detail;

/* The set-up of one point. It is called from several threads. */
typedef gp_settings gp_sweep_source(const void *context, size_t index);

/* Runs on all cores, and fills `count` results. An impossible point is marked, as in a sweep. */
gp_status gp_sweep_list(const gp_parameter_sources *sources, gp_detail detail,
                        gp_sweep_source *source, const void *context, size_t count,
                        gp_sweep_result *results, gp_error *error);

/* One set-up, with a setting that is to be varied. */
typedef struct gp_sweep_line {
    const gp_parameter_sources *sources;
    const gp_settings *given;
    gp_setting setting;
    gp_detail detail;
} gp_sweep_line;

gp_status gp_sweep_along(const gp_sweep_line *line, const double *values, size_t count,
                         gp_sweep_result *results, gp_error *error);

#endif
