/* Which of a table's rows get a verdict. */
#ifndef GP_SIM_STUDY_DIAGNOSE_VERDICT_SELECT_ROWS_H
#define GP_SIM_STUDY_DIAGNOSE_VERDICT_SELECT_ROWS_H

#include "model/evidence/measurements.h"

enum { GP_MAX_OTHER_SIZES = 32 };

/* Of each run's repeats at the wanted size, else at its largest: the fastest if it is better than
 * the slowest by more than noise, any that lie well apart between them, and the slowest. Free
 * `rows`, which are in the order of the runs. */
gp_status gp_rows_to_judge(const gp_measurements *table, double wanted_bytes,
                           const gp_measurement ***rows, size_t *count, gp_error *error);

/* The other sizes of a row's sweep, in the table's order and each at its fastest. Returns how many
 * there are; of more than the most, those nearest to the row in the table are taken. */
size_t gp_other_sizes_of(const gp_measurements *table, const gp_measurement *row,
                         const gp_measurement *others[GP_MAX_OTHER_SIZES]);

#endif
