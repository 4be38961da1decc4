/* The sizes of a sweep other than the one that is judged. */
#ifndef GP_SIM_STUDY_DIAGNOSE_SEARCH_OTHER_SIZES_H
#define GP_SIM_STUDY_DIAGNOSE_SEARCH_OTHER_SIZES_H

#include "sim/study/diagnose/verdict/context.h"

/* The row of the run's sweep with the highest rate, which may be the judged one. */
const gp_measurement *gp_peak_of_sweep(const gp_measurements *table, const gp_run_verdict *run);

/* A sweep can reach its plateau and still be far too slow on the way there. If several sizes are,
 * `worst` becomes the slowest of them for its range; otherwise NULL. */
gp_status gp_find_slow_sizes(const gp_run_context *context, const gp_run_verdict *run,
                             const gp_measurement **worst, gp_error *error);

/* Fills in the run's `other_sizes`. */
gp_status gp_judge_other_sizes(const gp_run_context *context, gp_run_verdict *run, gp_error *error);

#endif
