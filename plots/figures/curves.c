#include "plots/figures/curves.h"

#include <math.h>

gp_curves gp_curves_start(const char *name, int width, int height, gp_axis x, gp_axis y)
{
    gp_curves curves = {.figure = gp_figure_start("curves", width, height), .x = x, .y = y};
    curves.figure.name = name;
    gp_axis_hold(&curves.y, 0);
    gp_figure_command(&curves.figure, "array names[%d]", GP_MAX_CURVES);
    gp_figure_text(&curves.figure, "shade_name", "");
    gp_figure_text(&curves.figure, "here_name", "");
    return curves;
}

typedef enum block_kind { POINTS, LINE, BANDED_LINE } block_kind;

/* A missing block would renumber the rest and draw a warning, so it gets a row of no point. */
static void add_block(gp_curves *curves, const char *name, const gp_curve_point *points,
                      size_t count, block_kind kind)
{
    gp_figure_block(&curves->figure, gp_text_of("%s %zu", name, curves->count).text,
                    kind == POINTS ? "x, value (SI units)" : "x, value, low, high (SI units)");
    if (!count)
        GP_FIGURE_ROW(&curves->figure, NULL, NAN, NAN);
    for (const gp_curve_point *point = points; count--; point++) {
        const double row[] = {point->x, point->y.value, point->y.low, point->y.high};
        gp_figure_row(&curves->figure, NULL, row, kind == POINTS ? 2 : 4);
        gp_axis_hold(&curves->x, point->x);
        for (size_t i = 1; i < (kind == BANDED_LINE ? 4 : 2); i++)
            gp_axis_hold(&curves->y, row[i]);
    }
}

void gp_curves_add(gp_curves *curves, const gp_curve *curve)
{
    curves->count++;
    gp_figure_element(&curves->figure, "names", curves->count, curve->name);
    curves->key_letters = gp_most_letters(curves->key_letters, curve->name);
    add_block(curves, "curve", curve->points, curve->count, curve->has_band ? BANDED_LINE : LINE);
    add_block(curves, "measured", curve->measured, curve->measured_count, POINTS);
    add_block(curves, "knee", &curve->knee, curve->knee.x > 0, POINTS);
    curves->key_letters = gp_most_letters(curves->key_letters, curve->has_band ? "90% range" : "");
    curves->banded = curve->has_band ? curves->count : curves->banded;
    curves->has_measured |= curve->measured_count > 0;
    curves->has_knee |= curve->knee.x > 0;
}

void gp_curves_mark_here(gp_curves *curves, double x, double y, const char *name)
{
    add_block(curves, "here", &(gp_curve_point){x, {y, y, y}}, 1, POINTS);
    curves->has_here = true;
    gp_figure_text(&curves->figure, "here_name", name);
    curves->key_letters = gp_most_letters(curves->key_letters, name);
}

void gp_curves_shade_beyond(gp_curves *curves, double x, const char *name)
{
    gp_figure_number(&curves->figure, "shade_from", fmax(x, curves->x.low));
    gp_figure_text(&curves->figure, "shade_name", name);
    curves->key_letters = gp_most_letters(curves->key_letters, name);
    curves->has_shade = true;
}

gp_figure gp_curves_finish(gp_curves *curves, bool is_dotted)
{
    gp_figure *figure = &curves->figure;
    gp_figure_number(figure, "curves", (double)curves->count);
    if (!curves->has_here)
        add_block(curves, "here", NULL, 0, POINTS);
    gp_figure_number(figure, "banded", (double)curves->banded);
    gp_figure_number(figure, "has_measured", curves->has_measured);
    gp_figure_number(figure, "has_knee", curves->has_knee);
    gp_figure_number(figure, "has_here", curves->has_here);
    gp_figure_number(figure, "has_shade", curves->has_shade);
    gp_figure_number(figure, "is_dotted", is_dotted);
    gp_figure_x_axis(figure, &curves->x);
    gp_figure_y_axis(figure, &curves->y);
    gp_figure_make_room_for_key(figure,
                                curves->count + (curves->banded > 0) + curves->has_measured +
                                    curves->has_knee + curves->has_here + curves->has_shade,
                                curves->key_letters);
    return *figure;
}
