/* What perftest's tables and its JSON share: the set-up of a run, and the unit of a bandwidth. */
#ifndef GP_CALIBRATE_IMPORT_BENCHMARKS_PERFTEST_SETUP_H
#define GP_CALIBRATE_IMPORT_BENCHMARKS_PERFTEST_SETUP_H

#include "calibrate/import/paste/run_builder.h"

/* Reads "RDMA_Write Bidirectional BW Test". With NULL, it only asks whether it is one. */
bool gp_perftest_title(gp_reading *reading, const char *text);

/* Reads one field of the header, such as "TX depth" and "128", and returns whether it is one. */
bool gp_perftest_field(gp_reading *reading, const char *key, const char *value);

/* Before the first row: fills in what only the echoed command line and the addresses say. */
void gp_perftest_complete(gp_reading *reading, bool is_latency);

/* Notes a command line that no output follows, which may be the server of the next run. */
void gp_perftest_silent_command(gp_reading *reading, const gp_command *command);

/* `printed` counts all queue pairs' messages. */
void gp_perftest_iterations(gp_reading *reading, double printed);

/* The unit, in bit/s, in which a bandwidth agrees with its message rate; 0 if that does not tell.
 */
double gp_perftest_implied_unit(double size_bytes, double bandwidth, double mpps);

/* A bandwidth that was rounded to zero gives way to its message rate. */
gp_measurement gp_perftest_bandwidth_row(double size_bytes, double bps, double mpps, size_t line);

#endif
