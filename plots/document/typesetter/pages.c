#include "plots/document/typesetter/pages.h"

#include <cairo-pdf.h>
#include <math.h>
#include <stdbool.h>
#include <string.h>

enum { SIDE_MARGIN = 66, TOP_MARGIN = 70, FOOTER_GAP = 32, UNBROKEN_WORD_BYTES = 24 };
#define A4_WIDTH_POINTS 595.276
#define A4_HEIGHT_POINTS 841.89
#define LINE_SPACING 1.25

/* One of a line of text, a figure and a filled rectangle. */
typedef struct shape {
    RsvgRectangle place;
    PangoLayoutLine *line;
    const char *svg_path;
    const char *colour;
} shape;

gp_pages gp_pages_open(const char *path)
{
    cairo_t *cairo =
        cairo_create(cairo_pdf_surface_create(path, A4_WIDTH_POINTS, A4_HEIGHT_POINTS));
    const double points_per_pixel = A4_WIDTH_POINTS / (GP_TEXT_WIDTH + 2 * SIDE_MARGIN);
    cairo_scale(cairo, points_per_pixel, points_per_pixel);
    cairo_translate(cairo, SIDE_MARGIN, TOP_MARGIN);
    PangoContext *fonts = pango_cairo_create_context(cairo);
    pango_cairo_context_set_resolution(fonts, 72); /* so that a font's size is in pixels */
    pango_context_set_font_description(fonts, pango_font_description_from_string("Sans 13"));
    pango_context_set_round_glyph_positions(fonts, false);
    return (gp_pages){cairo, fonts, g_array_new(false, false, sizeof(shape)),
                      g_array_new(false, false, sizeof(gp_page_break))};
}

/* Pango would end a line within "Gb/s" or "--link", and add a hyphen to a long path. */
static void keep_words_whole(PangoLayout *layout)
{
    PangoAttrList *attributes = pango_layout_get_attributes(layout);
    pango_attr_list_insert(attributes, pango_attr_insert_hyphens_new(false));
    const char *text = pango_layout_get_text(layout);
    for (size_t start = 0, end; text[start]; start = end + strspn(text + end, " \n")) {
        end = start + strcspn(text + start, " \n");
        if (end - start > UNBROKEN_WORD_BYTES)
            continue;
        PangoAttribute *unbroken = pango_attr_allow_breaks_new(false);
        unbroken->start_index = (guint)start;
        unbroken->end_index = (guint)end;
        pango_attr_list_insert(attributes, unbroken);
    }
}

PangoLayout *gp_pages_layout(gp_pages *pages, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    PangoLayout *layout = pango_layout_new(pages->fonts);
    pango_layout_set_markup(layout, g_markup_vprintf_escaped(format, arguments), -1);
    va_end(arguments);
    pango_layout_set_wrap(layout, PANGO_WRAP_WORD_CHAR);
    pango_layout_set_auto_dir(layout, false); /* a Hebrew name must not turn a line around */
    keep_words_whole(layout);
    return layout;
}

double gp_pages_text(gp_pages *pages, PangoLayout *text, double left, double top, double width)
{
    pango_layout_set_width(text, pango_units_from_double(width));
    for (const GSList *lines = pango_layout_get_lines_readonly(text); lines; lines = lines->next) {
        PangoLayoutLine *line = lines->data;
        PangoRectangle size;
        pango_layout_line_get_extents(line, NULL, &size);
        const double height = line->length ? LINE_SPACING * pango_units_to_double(size.height) : 0;
        g_array_append_vals(pages->shapes, &(shape){{left, top, width, height}, .line = line}, 1);
        top += height;
    }
    return top;
}

/* It goes first, so that it lies behind the text. */
void gp_pages_fill(gp_pages *pages, RsvgRectangle place, const char *colour)
{
    g_array_prepend_vals(pages->shapes, &(shape){place, .colour = colour}, 1);
}

void gp_pages_figure(gp_pages *pages, RsvgRectangle place, const char *svg_path)
{
    g_array_append_vals(pages->shapes, &(shape){place, .svg_path = svg_path}, 1);
}

void gp_pages_allow_break(gp_pages *pages, gp_page_break place)
{
    g_array_append_val(pages->breaks, place);
}

static void draw_line(cairo_t *cairo, PangoLayoutLine *line, RsvgRectangle place)
{
    PangoRectangle size;
    pango_layout_line_get_extents(line, NULL, &size);
    const double baseline = place.height / 2 - pango_units_to_double(size.y + size.height / 2);
    cairo_move_to(cairo, place.x, place.y + baseline);
    pango_cairo_show_layout_line(cairo, line);
}

static void draw_fill(cairo_t *cairo, const char *colour, RsvgRectangle place)
{
    PangoColor rgb;
    pango_color_parse(&rgb, colour);
    cairo_set_source_rgb(cairo, rgb.red / 65535.0, rgb.green / 65535.0, rgb.blue / 65535.0);
    cairo_rectangle(cairo, place.x, place.y, place.width, place.height);
    cairo_fill(cairo);
}

static gp_status draw_figure(cairo_t *cairo, const char *path, RsvgRectangle place, gp_error *error)
{
    GError *cause = NULL;
    RsvgHandle *figure = rsvg_handle_new_from_file(path, &cause);
    return figure && rsvg_handle_render_document(figure, cairo, &place, &cause)
               ? GP_OK
               : GP_FAIL(error, "cannot draw %s: %s", path, cause->message);
}

/* Draws what ends after `from` and no later than `to`, moved down by `shift`. A rectangle is cut.
 */
static gp_status draw_between(gp_pages *pages, double from, double to, double shift,
                              gp_error *error)
{
    for (guint i = 0; i < pages->shapes->len; i++) {
        const shape *each = &g_array_index(pages->shapes, shape, i);
        RsvgRectangle place = each->place;
        const double top = fmax(place.y, from), bottom = place.y + place.height;
        if (bottom <= from || (each->colour ? top >= to : bottom > to))
            continue;
        place.y += shift;
        if (each->line)
            draw_line(pages->cairo, each->line, place);
        else if (each->svg_path)
            GP_TRY(draw_figure(pages->cairo, each->svg_path, place, error));
        else
            draw_fill(pages->cairo, each->colour,
                      (RsvgRectangle){place.x, top + shift, place.width, fmin(bottom, to) - top});
    }
    return GP_OK;
}

/* The top of the first line or figure that ends after `from`, or infinity. */
static double first_top_after(const gp_pages *pages, double from)
{
    double top = INFINITY;
    for (guint i = 0; i < pages->shapes->len; i++) {
        const shape *each = &g_array_index(pages->shapes, shape, i);
        if (!each->colour && each->place.y + each->place.height > from)
            top = fmin(top, each->place.y);
    }
    return top;
}

static bool cuts_figure(const gp_pages *pages, double y)
{
    for (guint i = 0; i < pages->shapes->len; i++) {
        const shape *each = &g_array_index(pages->shapes, shape, i);
        if (each->svg_path && each->place.y < y && y < each->place.y + each->place.height)
            return true;
    }
    return false;
}

/* The last break before `limit`. If that would leave half the page empty, as a very long paragraph
 * or row would, the page is filled and ends between two lines; but a tall figure keeps its heading.
 */
static gp_page_break break_before(const gp_pages *pages, double from, double limit)
{
    gp_page_break last = {0};
    for (guint i = 0; i < pages->breaks->len; i++)
        if (g_array_index(pages->breaks, gp_page_break, i).top <= limit)
            last = g_array_index(pages->breaks, gp_page_break, i);
    if (limit - last.top > 0.55 * GP_TEXT_HEIGHT && !(last.top > from && cuts_figure(pages, limit)))
        last.top = limit;
    return last;
}

gp_status gp_pages_write(gp_pages *pages, gp_error *error)
{
    gp_page_break start = {0};
    for (int number = 1; isfinite(first_top_after(pages, start.top)); number++) {
        const double shift = start.head_height - fmin(start.top, first_top_after(pages, start.top));
        const gp_page_break end = break_before(pages, start.top, GP_TEXT_HEIGHT - shift);
        GP_TRY(draw_between(pages, start.head_top, start.head_top + start.head_height,
                            -start.head_top, error));
        GP_TRY(draw_between(pages, start.top, end.top, shift, error));
        cairo_move_to(pages->cairo, 0, GP_TEXT_HEIGHT + FOOTER_GAP);
        pango_cairo_show_layout(
            pages->cairo, gp_pages_layout(pages, "<span color='#66717E'>Page %d</span>", number));
        cairo_show_page(pages->cairo);
        start = end;
    }
    cairo_surface_t *surface = cairo_get_target(pages->cairo);
    cairo_surface_finish(surface);
    const cairo_status_t status =
        cairo_status(pages->cairo) ? cairo_status(pages->cairo) : cairo_surface_status(surface);
    return status ? GP_FAIL(error, "cannot write the PDF: %s", cairo_status_to_string(status))
                  : GP_OK;
}
