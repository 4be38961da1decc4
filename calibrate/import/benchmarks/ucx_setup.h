/* The set-up of a run of ucx_perftest, from its server's description and its command line. */
#ifndef GP_CALIBRATE_IMPORT_BENCHMARKS_UCX_SETUP_H
#define GP_CALIBRATE_IMPORT_BENCHMARKS_UCX_SETUP_H

#include "calibrate/import/paste/run_builder.h"

/* Zero it to start. What the text leaves out stays empty, or 0. */
typedef struct gp_ucx_setup {
    gp_word api, memory[GP_ENDS];
    gp_text description;
    double size_bytes, window;
    bool has_latency_heading; /* in the layout that heads a bandwidth test's times "overhead" */
    bool is_latency;
} gp_ucx_setup;

/* Reads a line such as "| Message size: 8 |", and returns whether it is one. */
bool gp_ucx_field(gp_ucx_setup *setup, const char *text);

/* Before the first row: fills in `setup` from the command line, and the run from both. `threads` is
 * what the figures show, or 0. */
void gp_ucx_complete(gp_ucx_setup *setup, gp_reading *reading, double threads);

#endif
