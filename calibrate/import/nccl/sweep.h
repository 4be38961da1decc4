/* What the rows of one sweep show by themselves: which test printed them, and on how many ranks. */
#ifndef GP_CALIBRATE_IMPORT_NCCL_SWEEP_H
#define GP_CALIBRATE_IMPORT_NCCL_SWEEP_H

#include "calibrate/import/nccl/row.h"
#include "calibrate/import/result/ranks.h"

/* How many of the rows belong to the first one's sweep. */
size_t gp_nccl_sweep_length(const gp_nccl_row *rows, size_t count);

/* The tests that print such rows, as "all_gather_perf or alltoall_perf". `least_ranks` is what the
 * rest of the text shows. */
const char *gp_nccl_sweep_tests(const gp_nccl_row *rows, size_t count,
                                const gp_nccl_headings *headings, double least_ranks);

/* `test` is its name, or empty. */
gp_rank_range gp_nccl_sweep_ranks(const gp_nccl_row *rows, size_t count, const char *test);

#endif
