/* Drawing figures with gnuplot. If it fails, the scripts and data are kept, the error says where,
 * and an earlier file stays as it was. `keep_folder`, unless NULL, gets them in any case. */
#ifndef GP_PLOTS_GNUPLOT_DRAW_H
#define GP_PLOTS_GNUPLOT_DRAW_H

#include "plots/gnuplot/figure.h"
#include "plots/gnuplot/gnuplot.h"

typedef enum gp_format { GP_SVG, GP_PNG, GP_PDF, GP_TEXT } gp_format;

/* By the extension, so that a command can refuse a wrong one before it starts its work. */
gp_status gp_format_of(const char *path, gp_format *format, gp_error *error);

/* One file of SVG, PNG or PDF, with the figures side by side. */
gp_status gp_draw_file(const gp_figure *figures, size_t count, const char *path,
                       const char *keep_folder, gp_error *error);

/* Appends a drawing in characters, for a terminal `columns` wide, to `text`. */
gp_status gp_draw_text(const gp_figure *figure, int columns, const char *keep_folder,
                       gp_buffer *text, gp_error *error);

/* The rest is for pages of several figures. */

typedef struct gp_canvas {
    gp_format format;
    int width, height;      /* pixels; for text, characters */
    double pixels_per_inch; /* in a PDF */
} gp_canvas;

/* Where a figure lies on a canvas, in pixels from the top left. */
typedef struct gp_place {
    double left, top, width, height;
} gp_place;

void gp_job_add_style(gp_job *job);

/* Adds the figure's script and data. If it `runs_alone`, returns what it will draw; else NULL. */
const gp_buffer *gp_job_add_figure(gp_job *job, const gp_figure *figure, gp_format format,
                                   bool is_titled, bool runs_alone);

/* Adds the opening of a script that draws NAME's file, which is returned in `result`. */
gp_buffer *gp_job_add_canvas(gp_job *job, const char *name, gp_canvas canvas,
                             const gp_buffer **result);

/* Makes that script, within a multiplot, draw a figure. */
void gp_canvas_place(gp_buffer *script, gp_canvas canvas, const gp_figure *figure, gp_place place);

#endif
