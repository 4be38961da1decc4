/* The loss breakdown, as a waterfall and as a table of its arithmetic. */
#include <math.h>
#include <string.h>

#include "plots/figures/agreement.h"
#include "plots/figures/axis.h"
#include "plots/report/sections.h"
#include "plots/report/words.h"
#include "sim/present/text/collective.h"
#include "sim/present/text/loss_steps.h"
#include "sim/present/text/pattern.h"

enum { ROW_PIXELS = 32, FRAME_PIXELS = 96 };
enum { TOTAL, LOSS, BINDING_LOSS };

/* A smaller share of the rate above it could not be seen. */
#define LEAST_LOSS 0.001

#define BARS                                                                                       \
    "Each bar shows how much of the remaining rate is lost at that step. Steps that lose nothing " \
    "are only in the table."

typedef struct waterfall {
    gp_figure figure;
    const gp_workload *work;
    gp_unit unit; /* of the losses, so that they can be compared */
    size_t rows, name_letters, note_letters;
} waterfall;

static gp_text loss_words(const gp_workload *work, double loss_bps, gp_unit unit)
{
    const double loss = loss_bps / unit.scale;
    if (loss <= 0)
        return gp_text_of("0 %s", unit.name);
    return loss < 0.01
               ? gp_text_of("−%s", gp_work_value_words(work, GP_GOODPUT, loss_bps).text)
               : gp_text_of("−%s %s", gp_figures_text(loss, loss < 1 ? 2 : 3).text, unit.name);
}

static void add_bar(waterfall *fall, const char *title, double from_bps, double to_bps, int kind)
{
    const gp_text note = kind == TOTAL ? gp_work_value_words(fall->work, GP_GOODPUT, to_bps)
                                       : loss_words(fall->work, to_bps - from_bps, fall->unit);
    fall->rows++;
    GP_FIGURE_ROW(&fall->figure, title, (double)fall->rows, from_bps, to_bps, kind);
    gp_figure_text(&fall->figure, gp_text_of("notes[%zu]", fall->rows).text, note.text);
    fall->name_letters = gp_most_letters(fall->name_letters, title);
    fall->note_letters = gp_most_letters(fall->note_letters, note.text);
}

/* Of two equal limits, such as the slots at both ends, the first takes the whole loss. */
static bool is_bottleneck(const gp_loss_breakdown *losses, const gp_loss_step *step)
{
    for (const gp_loss_step *each = losses->steps; each < losses->steps + losses->count; each++)
        if (each->is_binding && step->kind < GP_LIMITS &&
            fabs(step->limit_bps / each->limit_bps - 1) < 10 * LEAST_LOSS)
            return true;
    return step->is_binding;
}

static gp_figure waterfall_of(const gp_prediction *prediction, const gp_loss_breakdown *losses)
{
    const gp_loss_step *first = losses->steps, *last = &losses->steps[losses->count - 1];
    const gp_workload *work = &prediction->system.work;
    gp_axis axis = work->pattern == GP_COLLECTIVE ? gp_metric_axis(GP_GOODPUT, true)
                                                  : gp_axis_start("Rate", GP_BIT_RATE, false);
    waterfall fall = {.figure = gp_figure_start("ladder", GP_FIGURE_WIDTH, FRAME_PIXELS),
                      .work = work,
                      .unit = gp_axis_unit(&axis, first->goodput_bps)};
    gp_figure_command(&fall.figure, "array notes[%d]", GP_STEP_KINDS + 1);
    gp_figure_block(&fall.figure, "steps",
                    "row, from, to (bit/s), kind (0 a total, 1 a loss, 2 the bottleneck's), name");
    const char *rest = gp_uneven_share_bps(&prediction->system, &prediction->bounds) > 0
                           ? "uneven sharing"
                           : "waiting";
    add_bar(&fall, gp_step_title(prediction, first), 0, first->goodput_bps, TOTAL);
    for (const gp_loss_step *step = first + 1; step <= last; step++)
        if (step->is_binding || step->goodput_bps < (1 - LEAST_LOSS) * step[-1].goodput_bps)
            add_bar(&fall, step == last ? rest : gp_step_title(prediction, step), step->goodput_bps,
                    step[-1].goodput_bps, is_bottleneck(losses, step) ? BINDING_LOSS : LOSS);
    add_bar(&fall, gp_step_title(prediction, last), 0, last->goodput_bps, TOTAL);

    fall.figure.height += ROW_PIXELS * (int)fall.rows;
    gp_figure_number(&fall.figure, "rows", (double)fall.rows);
    gp_axis_hold(&axis, 0);
    gp_axis_hold(&axis, first->goodput_bps);
    const double plot_pixels =
        gp_figure_make_room_for_names(&fall.figure, fall.name_letters, fall.note_letters);
    gp_figure_narrow_x_axis(&fall.figure, &axis, plot_pixels);
    gp_figure_make_room_for_key(&fall.figure, 3, strlen("bottleneck"));
    return fall.figure;
}

static void add_table(gp_report *report)
{
    gp_document *document = &report->document;
    const gp_prediction *prediction = &report->explanation.prediction;
    const gp_loss_breakdown *losses = &report->explanation.losses;
    GP_DOCUMENT_ADD(document, GP_BLOCK_HEAD_ROW, "Step", "Allows", "Leaves", "Why");
    for (const gp_loss_step *step = losses->steps; step < losses->steps + losses->count; step++) {
        const char *title = gp_step_title(prediction, step), *mark = gp_step_mark(step);
        GP_DOCUMENT_ADD(
            document, GP_BLOCK_ROW,
            *mark ? gp_string(&report->pool, "%s (%s)", title, mark) : title,
            gp_step_allows(&prediction->system.work, losses, step).text,
            gp_work_figure_text(&prediction->system.work, GP_GOODPUT, step->goodput_bps).text,
            gp_typeset(&report->pool, gp_step_arithmetic(&report->pool, prediction, step)));
    }
}

void gp_report_add_loss_breakdown(gp_report *report)
{
    const gp_prediction *prediction = &report->explanation.prediction;
    const gp_loss_breakdown *losses = &report->explanation.losses;
    const double advertised_bps = losses->steps[0].goodput_bps;
    const double goodput_bps = prediction->estimate[GP_GOODPUT].value;
    GP_DOCUMENT_ADD(&report->document, GP_BLOCK_HEADING, "Where the rate goes");
    if (prediction->system.work.pattern == GP_COLLECTIVE)
        gp_document_add_figure(&report->document, waterfall_of(prediction, losses),
                               "From the links' rate to the bus bandwidth",
                               "Of the %s at the top, the collective gets %s%%. " BARS,
                               gp_bus_rate_text(advertised_bps).text,
                               gp_figures_text(100 * goodput_bps / advertised_bps, 2).text);
    else
        gp_document_add_figure(
            &report->document, waterfall_of(prediction, losses),
            "From the advertised rate to the goodput",
            "Of the advertised %s, %s%% arrives as data. " BARS " %s",
            gp_value_words(GP_GOODPUT, advertised_bps).text,
            gp_figures_text(100 * goodput_bps / advertised_bps, 2).text,
            gp_typeset(&report->pool, gp_pattern_words(&report->pool, prediction)));
    add_table(report);
}
