/* What iperf's text and iperf3's JSON share. */
#ifndef GP_CALIBRATE_IMPORT_BENCHMARKS_IPERF_H
#define GP_CALIBRATE_IMPORT_BENCHMARKS_IPERF_H

#include "calibrate/import/paste/run_builder.h"

typedef struct gp_iperf_test {
    double size_bytes; /* or 0 */
    bool has_started, is_udp, has_several_streams;
} gp_iperf_test;

void gp_iperf_add_result(const gp_iperf_test *test, gp_reading *reading, double bps, size_t line);

/* One that started and has no result is a failed run. */
void gp_iperf_close(const gp_iperf_test *test, gp_reading *reading);

#endif
