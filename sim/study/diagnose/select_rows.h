/* Which of a table's rows get a verdict. */
#ifndef GP_SIM_STUDY_DIAGNOSE_SELECT_ROWS_H
#define GP_SIM_STUDY_DIAGNOSE_SELECT_ROWS_H

#include "model/evidence/measurements.h"

enum { GP_MAX_DIAGNOSED_RUNS = 200, GP_MAX_RUN_VERDICTS = 2 * GP_MAX_DIAGNOSED_RUNS };

/* Each run's slowest repeat at the wanted size, else at its largest, after its fastest if that is a
 * clearly better one. Returns how many. The table has at most GP_MAX_DIAGNOSED_RUNS runs. */
size_t gp_rows_to_judge(const gp_measurements *table, double wanted_bytes,
                        const gp_measurement *rows[GP_MAX_RUN_VERDICTS]);

#endif
