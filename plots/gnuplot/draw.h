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

/* The rest is for documents. */

/* Adds the figure's script and data, and returns what the script will draw. */
const gp_buffer *gp_plot_job_add_figure(gp_plot_job *job, const gp_figure *figure, gp_format format,
                                        bool is_titled);

/* The first lines of NAME.gp, which say what it draws and change to its folder. */
void gp_script_start(gp_buffer *script, const char *name, gp_format format);

#endif
