/* A figure: a script of plots/templates, the values that it is given, and its data.
 *
 * The template runs after style.gp. It finds `data` (the data file), `is_text` (true on a text
 * terminal) and the figure's own variables. It draws one plot, and so that it can share a page it
 * sets no terminal and finds screen coordinates with screen_x(pixels) and screen_y(pixels), from
 * its own bottom left. Sizes are in CSS pixels; text is 13 high. */
#ifndef GP_PLOTS_GNUPLOT_FIGURE_H
#define GP_PLOTS_GNUPLOT_FIGURE_H

#include "model/base/units.h"
#include "plots/gnuplot/buffer.h"

/* Readable at half a desktop page, and at the full width of a phone. */
enum { GP_FIGURE_WIDTH = 480, GP_FIGURE_HEIGHT = 330 };

typedef struct gp_figure {
    const char *template_name; /* "ladder" for plots/templates/ladder.gp */
    const char *name;          /* of its files; the same, unless one template serves several */
    int width, height;
    int text_rows; /* its height on a text terminal */
    gp_text title; /* anyone's text, or empty; left out where a page has its own heading */
    gp_buffer script, data;
} gp_figure;

/* Nothing below can fail: a lack of memory shows when the figure is drawn (plots/gnuplot/draw.h).
 */
gp_figure gp_figure_start(const char *template_name, int width, int height);
void gp_figure_free(gp_figure *figure);

/* Variables for the template. The text may be anyone's. Whole numbers become integers. */
void gp_figure_text(gp_figure *figure, const char *variable, const char *text);
void gp_figure_number(gp_figure *figure, const char *variable, double number);
void gp_figure_element(gp_figure *figure, const char *array, size_t from_one, const char *text);

/* Lays the key out in as many columns as fit, and makes the figure taller by its rows. */
void gp_figure_make_room_for_key(gp_figure *figure, size_t entries, size_t longest_letters);

/* Sets the side margins of a plot whose rows have names on the left and notes on the right.
 * Returns the width that is left between them. */
double gp_figure_make_room_for_names(gp_figure *figure, size_t left_letters, size_t right_letters);

/* The greater of `so_far` and the number of characters in `text`. */
size_t gp_most_letters(size_t so_far, const char *text);

/* Anyone's text in at most `letters` characters, with an ellipsis for its middle. */
gp_text gp_shortened(const char *text, size_t letters);

/* A line of script, run before the template. It must hold nothing of the user's. */
void gp_figure_command(gp_figure *figure, const char *format, ...) GP_PRINTF(2);

/* Starts a block of data, which the template reads as `data index "NAME"`, or by number from 0.
 * No name may be the start of another, and a block needs at least one row. */
void gp_figure_block(gp_figure *figure, const char *name, const char *column_names);

/* A row: the numbers, then `label` unless it is NULL. The label may be anyone's text. */
void gp_figure_row(gp_figure *figure, const char *label, const double *numbers, size_t count);
#define GP_FIGURE_ROW(figure, label, ...)                                                          \
    gp_figure_row(figure, label, (const double[]){__VA_ARGS__},                                    \
                  sizeof((const double[]){__VA_ARGS__}) / sizeof(double))

#endif
