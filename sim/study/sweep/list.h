/* Short sweeps whose results are kept: of any list of set-ups, or along one setting. */
#ifndef GP_SIM_STUDY_SWEEP_LIST_H
#define GP_SIM_STUDY_SWEEP_LIST_H

#include "sim/study/sweep/sweep.h"

/* Under a profile, a range costs two more simulations for each parameter. Without ranges, each
 * estimate's low and high are NAN. */
typedef enum gp_detail { GP_VALUES_ONLY, GP_WITH_RANGES } gp_detail;

/* Runs on all cores, and fills `count` results. An impossible point is marked, as in a sweep. */
gp_status gp_sweep_list(const gp_parameter_sources *sources, gp_detail detail,
                        const gp_settings *set_ups, size_t count, gp_sweep_result *results,
                        gp_error *error);

/* The same for one set-up with each of some values of a setting. */
gp_status gp_sweep_along(const gp_parameter_sources *sources, gp_detail detail,
                         const gp_settings *given, gp_setting setting, const double *values,
                         size_t count, gp_sweep_result *results, gp_error *error);

#endif
