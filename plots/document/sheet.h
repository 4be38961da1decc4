/* Setting text and rectangles on the pages of a PDF, as a gnuplot script. Lengths are in pixels
 * from the top left of an A4 page, drawn large enough to hold two figures side by side. */
#ifndef GP_PLOTS_DOCUMENT_SHEET_H
#define GP_PLOTS_DOCUMENT_SHEET_H

#include "plots/gnuplot/draw.h"

enum { GP_SHEET_WIDTH = 1120, GP_SHEET_HEIGHT = 1584 };
#define GP_SHEET_PIXELS_PER_INCH (GP_SHEET_WIDTH / 8.268)

typedef struct gp_type {
    double size;
    const char *colour; /* a variable of style.gp */
    enum { GP_REGULAR, GP_BOLD, GP_FIXED } face;
} gp_type;

/* Without a script, it only measures. */
typedef struct gp_sheet {
    gp_buffer *script;
    gp_canvas canvas;
    gp_buffer marks; /* the page's text and rectangles, which are drawn after its figures */
    int page;
} gp_sheet;

/* The width of text on one line. It errs on the wide side, since the font is the system's. */
double gp_type_width(gp_type type, const char *text);

/* Wraps anyone's text to `width`, and returns its height; 0 if it is empty. */
double gp_sheet_text(gp_sheet *sheet, gp_type type, const char *text, double left, double top,
                     double width);
void gp_sheet_fill(gp_sheet *sheet, gp_place place, const char *colour);
void gp_sheet_figure(gp_sheet *sheet, const gp_figure *figure, double left, double top);

void gp_sheet_open_page(gp_sheet *sheet);
void gp_sheet_close_page(gp_sheet *sheet);

#endif
