/* Noticing text that looks like a tool's output and that no reader took. */
#ifndef GP_CALIBRATE_IMPORT_PASTE_UNREAD_H
#define GP_CALIBRATE_IMPORT_PASTE_UNREAD_H

#include "calibrate/import/paste/reading.h"

/* Lines of one sort, among those that were left. */
typedef struct gp_unread_lines {
    size_t count, first_line;
    gp_word start;
} gp_unread_lines;

/* Lines that were left, with none between them that was read. */
typedef struct gp_unread_block {
    gp_unread_lines output; /* all that are neither prose nor a known tool's remarks */
    gp_unread_lines rows, pairs;
    size_t figures;    /* pairs whose value is a number */
    size_t results;    /* that the open run had before them */
    bool has_data;     /* some line of output has a number or a value */
    bool has_long_row; /* that may be one of the open run's */
    gp_word host;
} gp_unread_block;

/* One file's. Zero it to start. */
typedef struct gp_unread {
    gp_word command;  /* an unknown one, of whose output nothing has been read; or empty */
    bool is_harmless; /* the last command's output says nothing of a network */
    bool is_claimed;  /* the open reader's tool prints names and values that it has no use for */
    gp_unread_block block;
    size_t last_line, listed;
} gp_unread;

/* Each line that is not empty goes to one of these three. `words` follow the prompt. */
void gp_unread_command(gp_unread *state, gp_reading *reading, const char *words, bool is_known);
void gp_unread_taken(gp_unread *state, gp_reading *reading, bool claims_pairs);
void gp_unread_left(gp_unread *state, gp_reading *reading, const char *host, const char *text);

/* At the end of a writer's lines. */
void gp_unread_end(gp_unread *state, gp_reading *reading);

/* Warns of the first few of an import's, and counts the rest. */
void gp_unread_warn(gp_import *import);

#endif
