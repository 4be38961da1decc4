/* What a line looks like, whatever printed it. */
#ifndef GP_CALIBRATE_IMPORT_PASTE_LINE_SHAPE_H
#define GP_CALIBRATE_IMPORT_PASTE_LINE_SHAPE_H

#include <stdbool.h>
#include <stddef.h>

typedef enum gp_line_kind {
    GP_LINE_REMARK, /* a rule, a mail header, a login message, or a known tool's aside */
    GP_LINE_PROSE,
    GP_LINE_ROW,  /* mostly numbers */
    GP_LINE_PAIR, /* "name: value" or "name = value" */
    GP_LINE_OTHER,
} gp_line_kind;

typedef struct gp_line_shape {
    gp_line_kind kind;
    size_t words, numbers;
    bool has_figure; /* a pair's value is a number */
} gp_line_shape;

gp_line_shape gp_line_shape_of(const char *text);

/* Whether it starts as a remark does. Its shape may still be that of prose. */
bool gp_is_remark(const char *text);

/* Whether nothing that a command line prints could bear on a network, as with cd or uname. */
bool gp_is_harmless_command(const char *words);

#endif
