/* perftest calibrates its clock for each row, and complains on standard error if a stall spoils
 * that. This end's rate then counts as zero, which halves a two-way figure. The complaint stands
 * before the row on a terminal, before the header in a pipe, and after the table in some scripts'
 * logs. */
#ifndef GP_CALIBRATE_IMPORT_BENCHMARKS_PERFTEST_CLOCK_H
#define GP_CALIBRATE_IMPORT_BENCHMARKS_PERFTEST_CLOCK_H

#include "calibrate/import/paste/reading.h"

/* Of one run. Zero it to start. */
typedef struct gp_perftest_clock {
    bool has_failed, has_just_failed;
    size_t untimed_line; /* of the last row that was left out, or 0 */
    size_t zero_line;    /* of a row of zeros whose complaint may yet come, or 0 */
} gp_perftest_clock;

/* Takes the complaint from the preamble, which a run's first row empties. */
void gp_perftest_clock_start_row(gp_perftest_clock *clock, gp_reading *reading);

bool gp_perftest_clock_keeps_row(gp_perftest_clock *clock, gp_reading *reading, size_t line,
                                 bool is_zero);

/* Returns false if the clock left the run no row, and records it as failed. */
bool gp_perftest_clock_close(gp_perftest_clock *clock, gp_reading *reading, bool is_table_whole,
                             bool has_next_run);

#endif
