/* One run of an nccl-tests program, as far as it has been read, and the runs that it becomes. */
#ifndef GP_CALIBRATE_IMPORT_NCCL_TEST_H
#define GP_CALIBRATE_IMPORT_NCCL_TEST_H

#include "calibrate/import/nccl/launch.h"
#include "calibrate/import/nccl/log.h"
#include "calibrate/import/nccl/rank_list.h"
#include "calibrate/import/nccl/row.h"
#include "calibrate/import/paste/reading.h"

typedef struct gp_nccl_test {
    size_t first_line, stream;
    gp_word file; /* as grep names it, where there are several; or empty */
    gp_word name; /* as it prints it, or empty */
    gp_nccl_command command;
    gp_nccl_log log;
    gp_rank_list ranks;
    gp_nccl_headings headings;
    gp_nccl_row *rows;
    size_t row_count, row_capacity;
    bool has_empty_rows, has_ended;
    unsigned flags;
} gp_nccl_test;

/* Adds a run for each of its sweeps, while no reader is open. */
void gp_nccl_test_add_runs(gp_nccl_test *test, gp_reading *reading);

#endif
