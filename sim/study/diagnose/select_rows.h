/* Which of a table's rows get a verdict, and what counts as falling short. */
#ifndef GP_SIM_STUDY_DIAGNOSE_SELECT_ROWS_H
#define GP_SIM_STUDY_DIAGNOSE_SELECT_ROWS_H

#include "sim/study/diagnose/diagnosis.h"

/* Guessed: how far repeats of a healthy run differ, with the rounding of a printed figure. */
#define GP_RUN_NOISE 0.025
/* A gap beyond this is never put down to noise, and sets two like runs apart. */
#define GP_NOTABLE_GAP 0.10

/* Whether a figure is slower than a range, by more than noise where that can excuse it. */
bool gp_falls_short(gp_metric metric, double measured, gp_estimate estimate);

/* Moves the slow end of a range up to `limit`, but not past its value. */
void gp_narrow_range(gp_metric metric, double limit, gp_estimate *estimate);

/* Each run's slowest repeat at the wanted size, else at its largest, after its fastest if that is a
 * clearly better one. Returns how many. The table has at most GP_MAX_DIAGNOSED_RUNS runs. */
size_t gp_rows_to_judge(const gp_measurements *table, double wanted_bytes,
                        const gp_measurement *rows[GP_MAX_RUN_VERDICTS]);

#endif
