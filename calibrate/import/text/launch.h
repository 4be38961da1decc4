/* What a command line says of where and how a benchmark ran, which tells like runs apart. */
#ifndef GP_CALIBRATE_IMPORT_TEXT_LAUNCH_H
#define GP_CALIBRATE_IMPORT_TEXT_LAUNCH_H

#include "calibrate/import/text/scan.h"

/* Zero it to start. What the text does not show stays empty. */
typedef struct gp_launch {
    gp_word hosts[GP_ENDS]; /* that its launcher names, in order, if they are one or two */
    bool is_on_one_host;    /* an MPI launcher names one host for several ranks */
    bool at_once;           /* the line starts several runs in the background */
    gp_word binding;        /* such as "taskset -c 0" */
    gp_text environment;    /* the variables and options that tune a library */
    gp_word folder;         /* of the program */
} gp_launch;

/* Takes a launcher's hosts, any binding and the environment from a command line, or from a part of
 * one. */
void gp_launch_note(gp_launch *launch, const char *text);

/* The same of a line with no launcher, which names no hosts. */
void gp_launch_note_options(gp_launch *launch, const char *text);

/* `word` starts with the program, perhaps after its folder. */
void gp_launch_note_program(gp_launch *launch, const char *word);

/* What follows the first option that lists hosts, such as mpirun's "-H" or srun's and pdsh's "-w";
 * or an empty string. */
const char *gp_launch_host_list(const char *text);

#endif
