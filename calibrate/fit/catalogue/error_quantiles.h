/* From held-out errors to the two ends of a 90% range. */
#ifndef GP_CALIBRATE_FIT_CATALOGUE_ERROR_QUANTILES_H
#define GP_CALIBRATE_FIT_CATALOGUE_ERROR_QUANTILES_H

#include "sim/study/uncertainty/range_table.h"

typedef struct gp_held_out_error {
    gp_error_kind kind;
    double ratio;  /* measured over predicted */
    double weight; /* a run's points share a weight of 1 */
    size_t source;
} gp_held_out_error;

/* By kind, and then by ratio. */
void gp_held_out_errors_sort(gp_held_out_error *errors, size_t count);

/* The 5% and 95% points of one kind of sorted errors, but for those of the source `left_out`
 * (SIZE_MAX for none). They are widened, the more the fewer sources there are, and reach 2% from 1.
 */
gp_factors gp_error_quantiles(const gp_held_out_error *errors, size_t count, gp_error_kind kind,
                              size_t left_out);

#endif
