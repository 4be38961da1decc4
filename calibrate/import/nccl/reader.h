/* The output of nccl-tests and rccl-tests, and NCCL's log. One rank prints the table while all
 * write to the log, perhaps each under its own tag. So this is no gp_reader: it hears every line,
 * and makes its runs only at the next command line or the end of the file. */
#ifndef GP_CALIBRATE_IMPORT_NCCL_READER_H
#define GP_CALIBRATE_IMPORT_NCCL_READER_H

#include "calibrate/import/nccl/test.h"

/* The parts of a test's output, in their order. */
typedef enum gp_nccl_part {
    GP_NCCL_NO_PART,
    GP_NCCL_VERSION,
    GP_NCCL_NAME,
    GP_NCCL_OPTIONS,
    GP_NCCL_RANKS,
    GP_NCCL_HEADINGS,
    GP_NCCL_ROWS,
    GP_NCCL_FOOTER,
} gp_nccl_part;

/* A line of the log that waits to be given to a test. */
typedef struct gp_nccl_line {
    gp_place start;
    size_t number, stream;
    char *text; /* empty for another writer's report of a failure */
} gp_nccl_line;

/* One file's. Zero it, and give it `loose`. */
typedef struct gp_nccl_reader {
    gp_nccl_log *loose; /* takes the logs that have no table, of all files */
    gp_nccl_launch launch;
    gp_nccl_test *tests;
    size_t test_count, test_capacity, row_count;
    gp_nccl_part part; /* that the last test has reached */
    gp_text row;       /* so far */
    size_t row_line;
    gp_nccl_line *held;
    size_t held_count, held_capacity;
} gp_nccl_reader;

/* Whether a test's output starts with this line. */
bool gp_nccl_opens(const char *text);

/* Returns whether the line was its own. */
bool gp_nccl_take_line(gp_nccl_reader *state, gp_reading *reading, const char *text);

/* Where another tool's output starts. */
void gp_nccl_end_test(gp_nccl_reader *state, gp_reading *reading);

/* Makes the runs, while no reader is open, and frees all that was held. */
void gp_nccl_flush(gp_nccl_reader *state, gp_reading *reading);

#endif
