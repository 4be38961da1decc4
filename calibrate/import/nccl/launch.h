/* The command lines before a test, which are often many lines long. Zero it to start. */
#ifndef GP_CALIBRATE_IMPORT_NCCL_LAUNCH_H
#define GP_CALIBRATE_IMPORT_NCCL_LAUNCH_H

#include "calibrate/import/nccl/environment.h"
#include "calibrate/import/text/launch.h"

typedef struct gp_nccl_command {
    gp_nccl_environment environment;
    gp_launch launch;
    gp_word test; /* empty if it names none, and "?" if several */
    double nodes; /* as srun was told; or 0 */
} gp_nccl_command;

typedef struct gp_nccl_launch {
    gp_nccl_environment exported;
    gp_nccl_command command;
    bool continues, is_srun;
    bool is_used; /* a test has followed the command */
} gp_nccl_launch;

/* The first of nccl-tests' programs that the text names, without any "_mpi"; or empty. */
gp_word gp_nccl_test_named(const char *text);

/* Offers any line; `is_command` if it is known to be one. Prose that names a variable sets none. */
void gp_nccl_launch_note(gp_nccl_launch *launch, const char *text, bool is_command);

/* For a test that starts now. A command serves one test of each writer, and exports serve all. */
gp_nccl_command gp_nccl_launch_take(gp_nccl_launch *launch, bool is_writers_first);

#endif
