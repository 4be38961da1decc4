/* Three views of one line of a paste, valid until the next is read. */
#ifndef GP_CALIBRATE_IMPORT_TEXT_LINE_H
#define GP_CALIBRATE_IMPORT_TEXT_LINE_H

#include <stdbool.h>
#include <stddef.h>

enum { GP_MAX_LINE_BYTES = 64 * 1024, GP_MAX_INPUT_MIB = 1024 };

typedef struct gp_line {
    const char *whole;
    const char *unquoted; /* without mail quoting ("> > "), time stamps and tags */
    const char *text;     /* that, trimmed, with single spaces for tabs and runs of spaces, and
                             without Markdown bold or HTML's entities and line breaks */
    size_t number;        /* from 1 */
    bool is_unfinished;   /* the input ended without a line end, so it may have been cut short */
    bool has_prefix;      /* a time stamp or a tag */
    bool follows_tags;    /* tagged lines from above it are still to come */
    size_t stream;        /* another number for each writer; 0 for lines without a tag */
    const char *host;     /* as its tag names it, or empty */
    const char *writer;   /* its rank or file, where there are several; or empty */
    const char *tag;      /* all its tags, each with a space after it; or NULL */
    const char *wrapped;  /* if it closes a quoted cell: all the row's lines as one; else NULL */
} gp_line;

#endif
