#include "plots/document/sheet.h"

#include <ctype.h>
#include <string.h>

#define LINE_SPACING 1.45

/* In ems, for DejaVu Sans: the usual sans-serif font on Linux, and one of the widest. */
static double letter_width(gp_type type, unsigned char byte)
{
    if ((byte & 0xC0) == 0x80)
        return 0;
    if (type.face == GP_FIXED)
        return 0.61;
    const double width = byte > 0x7f || strchr("mwMW%@=+<>#", byte) ? 0.95
                         : strchr(" iljI.,:;'/|", byte)             ? 0.32
                         : strchr("ftr-()", byte)                   ? 0.41
                         : isupper(byte)                            ? 0.72
                                                                    : 0.63;
    return type.face == GP_BOLD ? 1.14 * width : width;
}

double gp_type_width(gp_type type, const char *text)
{
    double ems = 0;
    for (; *text; text++)
        ems += letter_width(type, (unsigned char)*text);
    return ems * type.size;
}

/* The bytes that fit: whole words, or as much of one as there is room for. */
static size_t line_length(gp_type type, const char *text, double width)
{
    size_t length = 0, last_space = 0;
    for (double used = 0; text[length] && length + 1 < sizeof(gp_text); length++) {
        if (text[length] == ' ')
            last_space = length;
        const double more = type.size * letter_width(type, (unsigned char)text[length]);
        used += more;
        if (used > width + 0.01 && more > 0 && length > 0)
            return last_space ? last_space : length;
    }
    return length;
}

double gp_sheet_text(gp_sheet *sheet, gp_type type, const char *text, double left, double top,
                     double width)
{
    static const char *const FONTS[] = {"sans-serif", "sans-serif Bold", "monospace"};
    const double line_height = LINE_SPACING * type.size;
    double height = 0;
    while (*(text += strspn(text, " "))) {
        const size_t length = line_length(type, text, width);
        if (sheet->script) {
            gp_buffer_put(&sheet->marks, "set label ");
            gp_buffer_put_gnuplot(&sheet->marks, gp_text_of("%.*s", (int)length, text).text);
            gp_buffer_printf(&sheet->marks, " at %.1f,%.1f font \"%s,%g\" textcolor rgb %s\n", left,
                             top + height + line_height / 2, FONTS[type.face], type.size,
                             type.colour);
        }
        text += length;
        height += line_height;
    }
    return height;
}

void gp_sheet_fill(gp_sheet *sheet, gp_place place, const char *colour)
{
    if (sheet->script)
        gp_buffer_printf(
            &sheet->marks,
            "set object rectangle from %.1f,%.1f rto %.1f,%.1f behind fillcolor rgb %s "
            "fillstyle solid 1 noborder\n",
            place.left, place.top, place.width, place.height, colour);
}

void gp_sheet_figure(gp_sheet *sheet, const gp_figure *figure, double left, double top)
{
    if (sheet->script)
        gp_canvas_place(sheet->script, sheet->canvas, figure,
                        (gp_place){left, top, figure->width, figure->height});
}

void gp_sheet_open_page(gp_sheet *sheet)
{
    gp_buffer_printf(sheet->script, "\n# Page %d\nreset\nset multiplot\n", ++sheet->page);
}

void gp_sheet_close_page(gp_sheet *sheet)
{
    gp_buffer_printf(sheet->script,
                     "reset\nload \"style.gp\"\nset origin 0,0\nset size 1,1\nset margins 0,0,0,0\n"
                     "unset border\nunset tics\nunset grid\nunset key\n"
                     "set xrange [0:%d]\nset yrange [%d:0]\n",
                     sheet->canvas.width, sheet->canvas.height);
    gp_buffer_join(sheet->script, &sheet->marks);
    gp_buffer_put(sheet->script, "plot -1\nunset multiplot\n");
    gp_buffer_free(&sheet->marks);
}
