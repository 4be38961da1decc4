/* What tells ucx_perftest's CSV from a user's table. */
#ifndef GP_CALIBRATE_IMPORT_BENCHMARKS_UCX_H
#define GP_CALIBRATE_IMPORT_BENCHMARKS_UCX_H

#include <stdbool.h>

bool gp_is_ucx_csv_header(const char *text);

#endif
