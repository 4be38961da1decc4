/* What a command line says of where and how a benchmark ran, which tells like runs apart. */
#ifndef GP_CALIBRATE_IMPORT_TEXT_LAUNCH_H
#define GP_CALIBRATE_IMPORT_TEXT_LAUNCH_H

#include "calibrate/import/text/scan.h"

/* Zero it to start. What the text does not show stays empty. */
typedef struct gp_launch {
    gp_word hosts;   /* as gp_host_pair gives them */
    gp_word binding; /* such as "taskset -c 0" */
    gp_word folder;  /* of the program */
} gp_launch;

/* Two different hosts in alphabetical order, as in "node1 node2"; otherwise empty. */
gp_word gp_host_pair(const char *one, const char *other);

/* Takes an MPI launcher's hosts and any binding from a command line, or from a part of one. */
void gp_launch_note(gp_launch *launch, const char *text);

/* `word` starts with the program, perhaps after its folder. */
void gp_launch_note_program(gp_launch *launch, const char *word);

/* The list after an MPI launcher's "-H" or "--host", up to a space; or an empty string. */
const char *gp_launch_host_list(const char *text);

#endif
