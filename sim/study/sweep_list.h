/* Short sweeps whose results are kept: of any list of set-ups, or along one setting. */
#ifndef GP_SIM_STUDY_SWEEP_LIST_H
#define GP_SIM_STUDY_SWEEP_LIST_H

#include "sim/study/sweep.h"

/* The set-up of one point. It is called from several threads. */
typedef gp_settings gp_sweep_source(const void *context, size_t index);

/* Both run on all cores, and fill `count` results. An impossible point is marked, as in a sweep. */
gp_status gp_sweep_list(const gp_basis *basis, gp_sweep_source *source, const void *context,
                        size_t count, gp_sweep_result *results, gp_error *error);
gp_status gp_sweep_along(const gp_basis *basis, const gp_settings *given, gp_setting setting,
                         const double *values, size_t count, gp_sweep_result *results,
                         gp_error *error);

#endif
