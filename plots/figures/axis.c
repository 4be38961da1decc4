#include "plots/figures/axis.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { X_TICK_PIXELS = 66, Y_TICK_PIXELS = 34, MARGIN_PIXELS = 80 };

#define LEAST_DECIMAL 0.01 /* a plain number below it reads as 1e-3 */

gp_unit gp_unit_for(double value, gp_dimension dimension)
{
    const gp_unit unit = gp_largest_unit(value, dimension);
    return strcmp(unit.name, "us") == 0 ? (gp_unit){"µs", unit.scale} : unit;
}

gp_text gp_tick_text(double value, gp_dimension dimension)
{
    const gp_unit in = gp_unit_for(value, dimension);
    const double shown = strtod(gp_figures_text(value / in.scale, 3).text, NULL);
    if (!*in.name && shown > 0 && shown < LEAST_DECIMAL) {
        const double power = floor(log10(shown) + 1e-9);
        return gp_text_of("%.3ge%.0f", shown / pow(10, power), power);
    }
    return gp_text_of("%.10g%s%s", shown, *in.name && dimension != GP_SHARE ? " " : "", in.name);
}

gp_text gp_reading_text(double value, gp_dimension dimension)
{
    const gp_unit in = gp_unit_for(value, dimension);
    return gp_text_of("%s %s", gp_figures_text(value / in.scale, 3).text, in.name);
}

gp_axis gp_axis_start(const char *title, gp_dimension dimension, bool is_logarithmic)
{
    return (gp_axis){title, dimension, is_logarithmic, INFINITY, -INFINITY, NULL, 0};
}

gp_unit gp_axis_unit(const gp_axis *axis, double value)
{
    return axis->unit ? (gp_unit){axis->unit, gp_unit_scale(axis->unit, axis->dimension)}
                      : gp_unit_for(value, axis->dimension);
}

void gp_axis_hold(gp_axis *axis, double value)
{
    if (!isfinite(value) || (axis->is_logarithmic && value <= 0))
        return;
    axis->low = fmin(axis->low, value);
    axis->high = fmax(axis->high, value);
}

static void set_label(gp_figure *figure, char letter, const char *title, const char *unit_name)
{
    gp_figure_text(figure, gp_text_of("%c_label", letter).text,
                   *unit_name ? gp_text_of("%s (%s)", title, unit_name).text : title);
    /* Characters cannot be turned on their side, so there the label stands above the axis. */
    gp_figure_command(figure, "%s",
                      letter == 'x' ? "set xlabel x_label"
                                    : "if (is_text) { set label y_label at graph 0,1 offset -4,1 } "
                                      "else { set ylabel y_label }");
}

/* The least of 1, 2 and 5 times a power of ten that is at least `least`. */
static double round_step(double least)
{
    const double power = pow(10, floor(log10(least)));
    return power * (least <= power ? 1 : least <= 2 * power ? 2 : least <= 5 * power ? 5 : 10);
}

static void set_linear(gp_figure *figure, char letter, const gp_axis *axis, double ticks)
{
    const gp_unit in = gp_axis_unit(axis, fmax(fabs(axis->low), fabs(axis->high)));
    double low = axis->low / in.scale, high = axis->high / in.scale;
    if (high <= low)
        high = low + 1;
    const double step = fmax(round_step((high - low) / ticks), axis->dimension == GP_WHOLE);
    if (letter == 'y') {
        high = fmax(ceil(high / step) * step, high + 0.04 * (high - low));
        low = floor(low / step) * step;
    } else if (ceil(high / step) * step < 1.05 * high) {
        high = ceil(high / step) * step;
    }
    gp_figure_command(figure, "%c(value) = value / %.9e", letter == 'x' ? 'X' : 'Y', in.scale);
    gp_figure_command(figure, "set %crange [%.9g:%.9g]", letter, low, high);
    gp_figure_command(figure, "%c_step = %.9g; set %ctics %c_step", letter, step, letter, letter);
    set_label(figure, letter, axis->title, in.name);
}

/* Sizes are marked at powers of two, and all else at powers of ten; or, where there is room, also
 * at twice and five times those. */
static void set_logarithmic(gp_figure *figure, char letter, const gp_axis *axis, double ticks)
{
    const bool is_binary = axis->dimension == GP_BYTES || axis->dimension == GP_WHOLE;
    const double base = is_binary ? 2 : 10;
    /* Any span of five times holds two ticks. */
    const double room = fmax(sqrt(5 * axis->low / axis->high), letter == 'y' ? 1.25 : 1);
    const double low = axis->low / room, high = axis->high * room;
    const double powers = log(high / low) / log(base);
    int stride = (int)ceil(powers / ticks);
    stride += is_binary && stride == 3; /* 4 KiB, 64 KiB and 1 MiB are the familiar sizes */
    static const double MULTIPLES[] = {1, 2, 5};
    const size_t multiples = !is_binary && 3 * powers <= ticks + 1 ? GP_COUNT(MULTIPLES) : 1;

    gp_figure_command(figure, "%c(value) = value", letter == 'x' ? 'X' : 'Y');
    gp_figure_command(figure, "set logscale %c", letter);
    /* A hair wider, or rounding can drop a tick at the very end. */
    gp_figure_command(figure, "set %crange [%.6g:%.6g]", letter, low / 1.001, high * 1.001);
    gp_buffer_printf(&figure->script, "set %ctics (", letter);
    const char *comma = "";
    const int origin = axis->zero_at > 0 ? (int)round(log10(axis->zero_at)) : 0;
    for (int power = (int)floor(log(low) / log(base)); pow(base, power) <= high * 1.001; power++) {
        for (size_t i = 0; (power - origin) % stride == 0 && i < multiples; i++) {
            const double value = MULTIPLES[i] * pow(base, power);
            if (value < low / 1.001 || value > high * 1.001 ||
                (value > axis->zero_at && value < 9 * axis->zero_at))
                continue;
            gp_buffer_printf(&figure->script, "%s\"%s%s\" %.9g", comma,
                             value == axis->zero_at ? "0"
                                                    : gp_tick_text(value, axis->dimension).text,
                             axis->dimension == GP_SHARE ? "%" : "", value);
            comma = ", ";
        }
    }
    gp_buffer_put(&figure->script, ")\n");
    set_label(figure, letter, axis->title, "");
}

static void set_axis(gp_figure *figure, char letter, gp_axis axis, double ticks)
{
    if (axis.low > axis.high)
        axis.low = axis.high = 1;
    (axis.is_logarithmic ? set_logarithmic : set_linear)(figure, letter, &axis, fmax(ticks, 2));
}

void gp_figure_x_axis(gp_figure *figure, const gp_axis *axis)
{
    set_axis(figure, 'x', *axis, (double)(figure->width - MARGIN_PIXELS) / X_TICK_PIXELS);
}

void gp_figure_narrow_x_axis(gp_figure *figure, const gp_axis *axis, double plot_pixels)
{
    enum { FOUR_DIGIT_PIXELS = 38 };
    set_axis(figure, 'x', *axis, fmin((double)figure->width / 80, plot_pixels / FOUR_DIGIT_PIXELS));
}

void gp_figure_y_axis(gp_figure *figure, const gp_axis *axis)
{
    set_axis(figure, 'y', *axis, (double)(figure->height - MARGIN_PIXELS) / Y_TICK_PIXELS);
}
