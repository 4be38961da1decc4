#include "plots/gnuplot/figure.h"

#include <math.h>
#include <string.h>

enum { TEXT_ROWS = 25 };

/* An average in DejaVu Sans, which is wide. Gnuplot's own guess is far wider on an SVG. */
#define LETTER_PIXELS 7.2

static bool continues_character(char byte)
{
    return (byte & 0xC0) == 0x80;
}

gp_figure gp_figure_start(const char *template_name, int width, int height)
{
    return (gp_figure){template_name, template_name, width, height, .text_rows = TEXT_ROWS};
}

void gp_figure_free(gp_figure *figure)
{
    gp_buffer_free(&figure->script);
    gp_buffer_free(&figure->data);
}

static gp_text number_text(double number)
{
    return isfinite(number) ? gp_text_of("%.9g", number) : gp_text_of("NaN");
}

void gp_figure_text(gp_figure *figure, const char *variable, const char *text)
{
    gp_buffer_printf(&figure->script, "%s = ", variable);
    gp_buffer_put_gnuplot(&figure->script, text);
    gp_buffer_put(&figure->script, "\n");
}

void gp_figure_number(gp_figure *figure, const char *variable, double number)
{
    gp_figure_command(figure, "%s = %s", variable, number_text(number).text);
}

void gp_figure_element(gp_figure *figure, const char *array, size_t from_one, const char *text)
{
    gp_figure_text(figure, gp_text_of("%s[%zu]", array, from_one).text, text);
}

void gp_figure_make_room_for_key(gp_figure *figure, size_t entries, size_t longest_letters)
{
    enum { SAMPLE_PIXELS = 40, USUAL_LETTERS = 11, ROW_PIXELS = 18, AXIS_PIXELS = 59, EDGE = 4 };
    const double letters = fmax((double)longest_letters, USUAL_LETTERS);
    const double columns =
        fmax(1, floor(figure->width / (letters * LETTER_PIXELS + SAMPLE_PIXELS)));
    const int rows = (int)ceil((double)entries / columns);
    const int top = EDGE + ROW_PIXELS * rows;
    gp_figure_command(
        figure,
        "if (!is_text) {\n"
        "    set bmargin at screen screen_y(%d)\n"
        "    set key at screen screen_x(canvas_width / 2), screen_y(%d) center top vertical "
        "maxrows %d width 1 - %g * key_slack\n"
        "}",
        top + AXIS_PIXELS, top, rows, (double)longest_letters);
    figure->height += ROW_PIXELS * (rows - 1);
    figure->text_rows += (int)entries / 2;
}

double gp_figure_make_room_for_names(gp_figure *figure, size_t left_letters, size_t right_letters)
{
    enum { GAP_PIXELS = 14 };
    gp_figure_command(figure,
                      "if (!is_text) {\n"
                      "    set lmargin at screen screen_x(%.0f)\n"
                      "    set rmargin at screen screen_x(canvas_width - %.0f)\n"
                      "}",
                      GAP_PIXELS + LETTER_PIXELS * (double)left_letters,
                      GAP_PIXELS + LETTER_PIXELS * (double)right_letters);
    return figure->width - 2 * GAP_PIXELS - LETTER_PIXELS * (double)(left_letters + right_letters);
}

size_t gp_most_letters(size_t so_far, const char *text)
{
    size_t count = 0;
    for (; *text; text++)
        count += !continues_character(*text);
    return count > so_far ? count : so_far;
}

gp_text gp_shortened(const char *text, size_t letters)
{
    const size_t length = strlen(text);
    if (length <= letters)
        return gp_text_of("%s", text);
    size_t head = letters / 2, tail = length - (letters - head - 1);
    while (head > 0 && continues_character(text[head]))
        head--;
    while (continues_character(text[tail]))
        tail++;
    return gp_text_of("%.*s…%s", (int)head, text, text + tail);
}

void gp_figure_command(gp_figure *figure, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    gp_buffer_vprintf(&figure->script, format, arguments);
    va_end(arguments);
    gp_buffer_put(&figure->script, "\n");
}

void gp_figure_block(gp_figure *figure, const char *name, const char *column_names)
{
    gp_buffer_printf(&figure->data, "%s# %s\n# columns: %s\n", figure->data.length ? "\n\n" : "",
                     name, column_names);
}

void gp_figure_row(gp_figure *figure, const char *label, const double *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++)
        gp_buffer_printf(&figure->data, "%s%s", i ? " " : "", number_text(numbers[i]).text);
    if (label) {
        gp_buffer_put(&figure->data, " ");
        gp_buffer_put_gnuplot(&figure->data, label);
    }
    gp_buffer_put(&figure->data, "\n");
}
