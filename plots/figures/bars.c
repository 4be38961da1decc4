#include "plots/figures/bars.h"

#include <math.h>

#include "plots/figures/agreement.h"
#include "sim/present/text/prediction.h"

enum { ROW_PIXELS = 34, FRAME_PIXELS = 100, FRAME_TEXT_ROWS = 7, PIXELS_PER_NAME_LETTER = 22 };

/* A bottleneck is of a rate, and would mislead beside a latency. */
static gp_text note_of(const gp_bar *bar, const char *cause, const gp_axis *axis)
{
    if (isnan(bar->estimate.value))
        return gp_text_of("impossible");
    const gp_unit in = gp_axis_unit(axis, bar->estimate.value);
    const gp_text value =
        gp_text_of("%s %s", gp_figures_text(bar->estimate.value / in.scale, 3).text, in.name);
    return axis->dimension == GP_SECONDS
               ? value
               : gp_text_of("%s, %s", value.text,
                            cause ? cause : gp_bottleneck_label(bar->bottleneck));
}

gp_figure gp_bars_figure(const char *name, int width, gp_metric metric, const gp_bar *bars,
                         size_t count)
{
    const gp_axis axis = gp_axis_start(gp_metric_title(metric), gp_metric_dimension(metric), false);
    return gp_bars_figure_along(name, width, axis, bars, NULL, count);
}

gp_figure gp_bars_figure_along(const char *name, int width, gp_axis axis, const gp_bar *bars,
                               const char *const *causes, size_t count)
{
    gp_figure figure = gp_figure_start("bars", width, FRAME_PIXELS + ROW_PIXELS * (int)count);
    figure.name = name;
    figure.text_rows = FRAME_TEXT_ROWS + (int)count + 1;
    gp_axis_hold(&axis, 0);
    gp_figure_command(&figure, "array notes[%zu]", count);
    gp_figure_block(&figure, "bars", "row, value, low, high (SI units), muted, name");
    size_t name_letters = 0, note_letters = 0;
    for (size_t i = 0; i < count; i++) {
        const gp_estimate *estimate = &bars[i].estimate;
        const gp_text label =
            gp_shortened(bars[i].name.text, (size_t)width / PIXELS_PER_NAME_LETTER);
        GP_FIGURE_ROW(&figure, label.text, (double)i + 1, estimate->value, estimate->low,
                      estimate->high, bars[i].is_muted);
        const gp_text note = note_of(&bars[i], causes ? causes[i] : NULL, &axis);
        gp_figure_element(&figure, "notes", i + 1, note.text);
        name_letters = gp_most_letters(name_letters, label.text);
        note_letters = gp_most_letters(note_letters, note.text);
        gp_axis_hold(&axis, 1.02 * estimate->high);
    }
    gp_figure_number(&figure, "rows", (double)count);
    const double plot_pixels = gp_figure_make_room_for_names(&figure, name_letters, note_letters);
    gp_figure_narrow_x_axis(&figure, &axis, plot_pixels);
    return figure;
}
