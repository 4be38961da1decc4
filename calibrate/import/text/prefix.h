/* What logs, launchers and grep put before every line of a tool's output. */
#ifndef GP_CALIBRATE_IMPORT_TEXT_PREFIX_H
#define GP_CALIBRATE_IMPORT_TEXT_PREFIX_H

#include "calibrate/import/text/scan.h"

enum { GP_TAG_BYTES = 256, GP_MAX_LEARNT_TAGS = 64 };

typedef struct gp_prefix {
    char tag[GP_TAG_BYTES]; /* all that tells the line's writer from others, but for `number` */
    gp_word host;           /* or empty */
    gp_word writer;         /* a rank or a file, or empty */
    long number;            /* of "12:", which is a rank or grep's line number; -1 for none */
    long inner_number;      /* a second one: a rank behind a line number, or a process */
    bool is_line_number;    /* no space follows its colon, so it is no rank */
    bool is_syslog;
    bool exists; /* there is more than mail quoting */
} gp_prefix;

/* What earlier lines have shown. Zero it to start. */
typedef struct gp_prefix_context {
    bool (*starts_output)(const char *text); /* or NULL */
    gp_word learnt[GP_MAX_LEARNT_TAGS];      /* plain words that stood before such a start */
    size_t learnt_count;
    bool was_numbered; /* the last line had a number */
} gp_prefix_context;

/* Returns what follows the line's mail quoting, time stamps and tags, in any order. */
const char *gp_prefix_skip(const char *line, gp_prefix_context *context, gp_prefix *prefix);

#endif
