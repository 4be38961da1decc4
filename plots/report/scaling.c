#include "plots/report/scaling.h"

#include <math.h>

#include "plots/figures/curves.h"
#include "sim/present/text/purchase.h"

enum { MOST_CURVES = 8, MOST_POINTS = 20, SIZE_STEP = 4 };
#define SMALLEST_BYTES 0x1p18
#define LARGEST_BYTES 0x1p34

typedef struct scale {
    gp_setting setting;
    double values[MOST_POINTS], own; /* the values rise, and include the plan's own */
    size_t count;
} scale;

gp_axis gp_bus_bandwidth_axis(void)
{
    gp_axis axis = gp_axis_start("Bus bandwidth", GP_BIT_RATE, false);
    axis.unit = "GB/s";
    return axis;
}

gp_text gp_option_label(const gp_purchase *purchase, size_t index)
{
    const gp_design *design = &purchase->options[index].design;
    const gp_text ratio = gp_text_of(", %.3g:1", design->tree.oversubscription);
    return gp_text_of("%zu. %s%s", index + 1, gp_link_text(design->link).text,
                      design->adds_adaptive      ? ", adaptive"
                      : design->tree.levels == 1 ? ""
                                                 : ratio.text);
}

static scale scale_of(gp_setting setting, double own, double first, double last, double factor)
{
    scale all = {setting, .own = own};
    for (int i = 0; first * pow(factor, i) <= last; i++) {
        const double value = first * pow(factor, i);
        if (own < value && (all.count == 0 || all.values[all.count - 1] < own))
            all.values[all.count++] = own;
        all.values[all.count++] = value;
    }
    if (all.values[all.count - 1] < own)
        all.values[all.count++] = own;
    return all;
}

/* A point that is impossible, such as more nodes than three levels hold, leaves a gap. */
static gp_status trace(const gp_parameter_sources *sources, const gp_purchase *purchase,
                       const gp_design *design, size_t benchmark, const scale *along,
                       gp_curve_point *points, gp_error *error)
{
    gp_run_length length = {0};
    for (size_t i = 0; i < along->count; i++) {
        const double x = along->values[i];
        gp_settings settings = gp_purchase_set_up(
            purchase, design, benchmark,
            along->setting == GP_SET_NODES ? (uint32_t)x : design->tree.need.nodes);
        gp_settings_put(&settings, along->setting, x, GP_FROM_FLAG);
        gp_prediction prediction;
        const gp_status status = gp_predict_next(sources, &settings, &length, &prediction, error);
        if (status == GP_FAILED)
            return status;
        points[i] = (gp_curve_point){x, status == GP_OK ? prediction.estimate[GP_GOODPUT]
                                                        : (gp_estimate){NAN, NAN, NAN}};
    }
    return GP_OK;
}

static gp_status add_figure(gp_report *report, const gp_purchase *purchase, size_t benchmark,
                            const scale *along, const char *caption, gp_error *error)
{
    const size_t count = purchase->count < MOST_CURVES ? purchase->count : MOST_CURVES;
    gp_curve_point points[MOST_CURVES][MOST_POINTS];
    gp_status status = GP_OK;
#pragma omp parallel for schedule(dynamic)
    for (size_t i = 0; i < count; i++) {
        gp_error own;
        if (trace(report->request->sources, purchase, &purchase->options[i].design, benchmark,
                  along, points[i], &own) != GP_OK) {
#pragma omp critical
            status = GP_FAIL(error, "%s", own.message);
        }
    }
    GP_TRY(status);
    const bool is_size = along->setting == GP_SET_SIZE;
    const gp_prediction *first = &purchase->options->predictions[benchmark];
    gp_curves curves = gp_curves_start(
        gp_string(&report->document.pool, "%s-%s", is_size ? "size" : "nodes",
                  purchase->benchmarks[benchmark]),
        GP_FIGURE_WIDTH, GP_FIGURE_HEIGHT,
        gp_axis_start(is_size ? "Size" : "Nodes", is_size ? GP_BYTES : GP_WHOLE, true),
        gp_bus_bandwidth_axis());
    for (size_t i = 0; i < count; i++)
        gp_curves_add(&curves, &(gp_curve){gp_option_label(purchase, i).text, points[i],
                                           along->count, .has_band = true});
    gp_curves_mark_here(&curves, along->own, first->estimate[GP_GOODPUT].value, "option 1");
    gp_document_add_figure(&report->document, gp_curves_finish(&curves, false),
                           gp_string(&report->pool, "%s against %s", gp_collective_title(first),
                                     is_size ? "size" : "the number of nodes"),
                           "%s", caption);
    return GP_OK;
}

gp_status gp_report_add_scaling(gp_report *report, const gp_purchase *purchase, gp_error *error)
{
    const gp_workload *work = &purchase->options->predictions->system.work;
    const scale sizes =
        scale_of(GP_SET_SIZE, work->size_bytes, SMALLEST_BYTES, LARGEST_BYTES, SIZE_STEP);
    const scale nodes = scale_of(GP_SET_NODES, work->nodes, 2, fmax(2 * work->nodes, 32), 2);
    GP_DOCUMENT_ADD(&report->document, GP_BLOCK_HEADING, "Other sizes, and other numbers of nodes");
    GP_DOCUMENT_ADD(
        &report->document, GP_BLOCK_PARAGRAPH,
        gp_join(&report->pool,
                "Options that give the same figures share a line. Bands are 90% ranges.", " ",
                purchase->count > MOST_CURVES ? "The first eight are drawn." : ""));
    const char *by_size =
        gp_string(&report->pool, "On all %s nodes. The size is the one that nccl-tests prints.",
                  gp_grouped_text(work->nodes).text);
    const char *by_nodes =
        gp_string(&report->pool, "At %s, on a tree that is sized afresh for each number of nodes.",
                  gp_bytes_text(work->size_bytes).text);
    for (size_t i = 0; i < purchase->benchmark_count; i++) {
        GP_TRY(add_figure(report, purchase, i, &sizes, by_size, error));
        GP_TRY(add_figure(report, purchase, i, &nodes, by_nodes, error));
    }
    return GP_OK;
}
