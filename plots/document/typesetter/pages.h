/* Text, rectangles and figures are placed on one endless page, which is then cut into A4 pages.
 * Lengths are in pixels from the top left of its text area. Nothing is freed: the program ends. */
#ifndef GP_PLOTS_DOCUMENT_TYPESETTER_PAGES_H
#define GP_PLOTS_DOCUMENT_TYPESETTER_PAGES_H

#include <librsvg/rsvg.h>
#include <pango/pangocairo.h>

#include "model/base/status.h"

enum { GP_TEXT_WIDTH = 988, GP_TEXT_HEIGHT = 1424 };

/* Where a page may start. Within a table, the next page repeats the table's head. */
typedef struct gp_page_break {
    double top, head_top, head_height;
} gp_page_break;

typedef struct gp_pages {
    cairo_t *cairo;
    PangoContext *fonts;
    GArray *shapes, *breaks;
} gp_pages;

gp_pages gp_pages_open(const char *path);

/* `format` is Pango markup. Its arguments are escaped, and so may be anyone's text. */
PangoLayout *gp_pages_layout(gp_pages *pages, const char *format, ...) GP_PRINTF(2);

/* Wraps the text to `width`, leaves out empty lines, and returns where it ends. */
double gp_pages_text(gp_pages *pages, PangoLayout *text, double left, double top, double width);
void gp_pages_fill(gp_pages *pages, RsvgRectangle place, const char *colour);
void gp_pages_figure(gp_pages *pages, RsvgRectangle place, const char *svg_path);
void gp_pages_allow_break(gp_pages *pages, gp_page_break place);

gp_status gp_pages_write(gp_pages *pages, gp_error *error);

#endif
