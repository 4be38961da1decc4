/* A run as a benchmark's reader builds it. Zero it to start. It enters the table with its first
 * row, so its settings come before that; flags may come later. */
#ifndef GP_CALIBRATE_IMPORT_PASTE_RUN_BUILDER_H
#define GP_CALIBRATE_IMPORT_PASTE_RUN_BUILDER_H

#include "calibrate/import/paste/reading.h"

#define GP_MIB_PER_SECOND (8.0 * 1024 * 1024)

typedef struct gp_run_builder {
    gp_settings settings;
    unsigned flags;
    const char *tool; /* for a run that names no benchmark */
    gp_word device;
    const char *link_layer; /* "InfiniBand", "Ethernet" or NULL */
    const char *rdma_cm;    /* "yes" if rdma_cm connected the queue pairs, "no", or NULL */
    const char *unmodelled; /* what about the run the model lacks, such as "multicast"; or NULL */
    const char *unit;       /* as in gp_run, or NULL */
    size_t first_line;
    size_t row_count;
} gp_run_builder;

void gp_builder_name(gp_run_builder *builder, const char *benchmark);

/* A value that the setting cannot take is left out, with a warning. */
void gp_builder_set(gp_run_builder *builder, gp_reading *reading, gp_setting setting,
                    double number);

/* From an echoed option, if it was given and the output has not said. */
void gp_builder_set_option(gp_run_builder *builder, gp_reading *reading, gp_setting setting,
                           double number);

/* Takes a loopback and GPU memory from the preamble, or from an echoed "localhost". */
void gp_builder_take_preamble(gp_run_builder *builder, gp_reading *reading,
                              const gp_command *command);

/* A row whose size is impossible, or whose value is zero, is left out with a warning. */
void gp_builder_add_row(gp_run_builder *builder, gp_reading *reading, gp_measurement row);

/* Whether a line says that a benchmark was interrupted or has failed. */
bool gp_is_abort(const char *text);

/* Ends the run, and warns of its flags. The builder is then as new. */
void gp_builder_close(gp_run_builder *builder, gp_reading *reading);

#endif
