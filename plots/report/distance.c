/* What the cable's length does: by virtual lanes, behind range extenders, and moment by moment. */
#include <math.h>

#include "plots/curves.h"
#include "plots/report/sections.h"
#include "plots/report/words.h"
#include "plots/timeline_figure.h"
#include "sim/study/sweep_reach.h"
#include "sim/study/whatif.h"

enum { MOST_LANE_COUNTS = 5 };

static gp_curves start_curves(const char *name, gp_axis y)
{
    return gp_curves_start(name, GP_FIGURE_WIDTH, GP_FIGURE_HEIGHT,
                           gp_axis_start("Cable length", GP_METRES, true), y);
}

static gp_axis goodput_axis(void)
{
    return gp_axis_start("Goodput", GP_BIT_RATE, false);
}

static double own_length_m(const gp_report *report)
{
    const gp_system *system = &report->explanation.prediction.system;
    return system->hops[system->longest_hop].length_m;
}

/* A power of ten, well past the subject's own cable. */
static double longest_m(const gp_report *report, double usual_m)
{
    return fmin(fmax(usual_m, pow(10, ceil(log10(3 * fmax(1, own_length_m(report)))))),
                gp_setting_describe(GP_SET_CABLE)->maximum);
}

static void add_reach(gp_curves *curves, const gp_reach *reach, gp_metric metric, gp_curve curve)
{
    gp_curve_point points[GP_REACH_POINTS];
    for (size_t i = 0; i < reach->count; i++)
        points[i] = (gp_curve_point){reach->length_m[i], reach->results[i].estimate[metric]};
    curve.points = points;
    curve.count = reach->count;
    if (metric == GP_GOODPUT && reach->knee < reach->count)
        curve.knee = points[reach->knee];
    gp_curves_add(curves, &curve);
}

/* "120 m": two figures, which is all that a knee deserves. */
static gp_text knee_words(const gp_reach *reach)
{
    if (reach->knee == reach->count)
        return gp_text_of("beyond %s",
                          gp_tick_text(reach->length_m[reach->count - 1], GP_METRES).text);
    const double length_m = reach->length_m[reach->knee];
    const double place_m = pow(10, floor(log10(length_m)) - 1);
    return gp_typeset(gp_text_of("at %s", gp_tick_text(place_m * round(length_m / place_m), GP_METRES).text));
}

/* The runs that differ from the subject only in their path, and have this many lanes. */
static size_t gather(const gp_report *report, double lanes, gp_curve_point *points)
{
    static const gp_setting FREE[] = {GP_SET_ITERATIONS, GP_SET_CABLE, GP_SET_SWITCHES, GP_SET_VLS};
    size_t count = 0;
    for (size_t i = 0; gp_report_streams(report) && i < report->diagnosis.count; i++) {
        const gp_judgement *run = &report->diagnosis.runs[i];
        const gp_system *system = &run->prediction.system;
        if (run->metric == GP_GOODPUT && system->settings.number[GP_SET_VLS] == lanes &&
            gp_report_alike(&report->subject, &run->given, FREE, GP_COUNT(FREE)))
            points[count++] = (gp_curve_point){system->hops[system->longest_hop].length_m,
                                               {.value = run->measured}};
    }
    return count;
}

/* Lanes share a buffer only on InfiniBand, and an extender's is never short. */
static size_t lane_counts(const gp_system *system, double counts[MOST_LANE_COUNTS])
{
    const double own = system->settings.number[GP_SET_VLS];
    size_t count = 0;
    counts[count++] = own;
    if (system->protocol == GP_INFINIBAND && system->settings.number[GP_SET_SWITCH_EXTENDS] == 0)
        for (int lanes = 8; lanes >= 1; lanes /= 2)
            if (lanes != own)
                counts[count++] = lanes;
    return count;
}

static gp_status add_lane_curves(const gp_report *report, gp_curves *curves, gp_buffer *knees,
                                 gp_error *error)
{
    const gp_settings stream = gp_report_stream(report);
    double lanes[MOST_LANE_COUNTS];
    const size_t count = lane_counts(&report->explanation.prediction.system, lanes);
    for (size_t i = 0; i < count; i++) {
        const gp_settings change = gp_change_of(GP_SET_VLS, lanes[i]);
        const gp_settings given = i ? gp_changed(&stream, &change) : stream;
        gp_reach reach;
        GP_TRY(gp_reach_find(report->request->basis, &given, 1, longest_m(report, 1e4), &reach,
                             error));
        if (isnan(reach.results[0].estimate[GP_GOODPUT].value))
            continue;
        const gp_text name = gp_text_of("%g VL%s", lanes[i], lanes[i] > 1 ? "s" : "");
        gp_curve_point measured[GP_MAX_DIAGNOSED_RUNS];
        add_reach(curves, &reach, GP_GOODPUT,
                  (gp_curve){.name = count > 1 ? name.text : "predicted",
                             .has_band = i == 0,
                             .measured = measured,
                             .measured_count = gather(report, lanes[i], measured)});
        gp_buffer_printf(knees, "%s%s%s%s", i ? ", " : "", knee_words(&reach).text,
                         count > 1 ? " with " : "", count > 1 ? name.text : "");
    }
    return GP_OK;
}

static gp_status add_cable_figure(gp_report *report, gp_error *error)
{
    const gp_cable_study *cable = &report->explanation.cable;
    gp_curves curves = start_curves("cable", goodput_axis());
    gp_buffer knees = {0};
    const gp_status status = add_lane_curves(report, &curves, &knees, error);
    if (gp_report_streams(report) && own_length_m(report) >= 1)
        gp_curves_mark_here(&curves, own_length_m(report),
                            report->explanation.prediction.estimate[GP_GOODPUT].value);
    const bool can_lose = cable->is_roce && cable->loop.longest_full_m < curves.x.high;
    if (can_lose)
        gp_curves_shade_beyond(&curves, cable->loop.longest_full_m, "loss if congested");
    const gp_text remark =
        can_lose ? gp_text_of(" Past %s, PFC headroom is too small: congestion would drop packets, "
                              "which the curve leaves out.",
                              gp_tick_text(cable->loop.longest_full_m, GP_METRES).text)
        : curves.count > 1
            ? gp_text_of(" Virtual lanes (VLs) share a port's buffer, so fewer reach further. The "
                         "band is this set-up's range.")
            : (gp_text){""};
    gp_document_add_figure(
        &report->document, gp_curves_finish(&curves, false), "Goodput against cable length",
        "The knee, where distance has cost %g%%, is %s.%s%s", 100 * GP_KNEE_LOSS,
        gp_document_text(&report->document, &knees), remark.text, gp_report_stream_note(report));
    gp_buffer_free(&knees);
    return status;
}

static gp_status add_extender_figure(gp_report *report, gp_error *error)
{
    static const char *const BENCHMARKS[] = {"ib_write_bw", "ib_read_bw"};
    static const char *const NAMES[] = {"writes", "reads"};
    gp_reach reaches[GP_COUNT(BENCHMARKS)];
    for (size_t i = 0; i < GP_COUNT(BENCHMARKS); i++) {
        gp_settings given = gp_report_under(report, BENCHMARKS[i]);
        gp_settings_put_name(&given, GP_SET_SWITCH, "extender", GP_FROM_FLAG);
        gp_settings_unset(&given, GP_SET_BUFFER);
        gp_settings_unset(&given, GP_SET_PFC_HEADROOM);
        GP_TRY(gp_reach_find(report->request->basis, &given, 100, longest_m(report, 1e6),
                             &reaches[i], error));
        if (isnan(reaches[i].results[0].estimate[GP_GOODPUT].value))
            return GP_OK;
    }
    gp_curves curves = start_curves("extender", goodput_axis());
    for (size_t i = 0; i < GP_COUNT(BENCHMARKS); i++)
        add_reach(&curves, &reaches[i], GP_GOODPUT, (gp_curve){.name = NAMES[i]});
    gp_document_add_figure(
        &report->document, gp_curves_finish(&curves, false),
        "Reads against writes, behind range extenders",
        "Extenders have buffers sized to the cable, so the limit becomes what can be in flight, "
        "and an adapter allows few reads at once. The knee is %s for ib_write_bw and %s for "
        "ib_read_bw, with their default message size and one queue pair.",
        knee_words(&reaches[0]).text, knee_words(&reaches[1]).text);
    return GP_OK;
}

/* For a benchmark that waits for each answer, and so feels every metre. */
static gp_status add_latency_figure(gp_report *report, gp_error *error)
{
    gp_reach reach;
    GP_TRY(gp_reach_find(report->request->basis, &report->subject, 1, longest_m(report, 1e4),
                         &reach, error));
    gp_curves curves = start_curves("cable-latency", gp_axis_start("Latency", GP_SECONDS, true));
    add_reach(&curves, &reach, GP_LATENCY, (gp_curve){.name = "predicted", .has_band = true});
    if (own_length_m(report) >= 1)
        gp_curves_mark_here(&curves, own_length_m(report),
                            report->explanation.prediction.estimate[GP_LATENCY].value);
    gp_document_add_figure(&report->document, gp_curves_finish(&curves, false),
                           "Latency against cable length",
                           "Light takes %g ns for each metre of fibre, each way, and no setting "
                           "changes that.",
                           GP_FIBRE_S_PER_M * 1e9);
    return GP_OK;
}

static gp_status add_timeline_figure(gp_report *report, gp_error *error)
{
    const gp_settings stream = gp_report_stream(report);
    gp_system system;
    gp_timeline timeline;
    GP_TRY(gp_system_resolve(report->request->basis, &stream, &system, NULL, error));
    GP_TRY(gp_timeline_record(&system, &timeline, error));
    if (timeline.count < 2)
        return GP_OK;
    gp_document_add_figure(
        &report->document, gp_timeline_figure(&timeline), "Packets and credits on the long cable",
        "The start of a run, from the simulator, at the port that sends on the %s cable. Each "
        "packet spends credits, which take %s to come back; with too few in hand, the port must "
        "wait. The wire is idle for %.0f%% of the time shown.%s",
        gp_tick_text(system.hops[timeline.hop].length_m, GP_METRES).text,
        gp_reading_text(timeline.round_trip_s, GP_SECONDS).text,
        100 * gp_timeline_idle_share(&timeline), gp_report_stream_note(report));
    return GP_OK;
}

gp_status gp_report_add_distance(gp_report *report, gp_error *error)
{
    const gp_cable_study *cable = &report->explanation.cable;
    GP_DOCUMENT_ADD(&report->document, GP_BLOCK_HEADING, "Distance");
    if (cable->matters)
        GP_DOCUMENT_ADD(&report->document, GP_BLOCK_PARAGRAPH, cable->finding.text);
    if (!gp_report_streams(report))
        GP_TRY(add_latency_figure(report, error));
    GP_TRY(add_cable_figure(report, error));
    GP_TRY(add_extender_figure(report, error));
    return cable->matters && !cable->is_roce ? add_timeline_figure(report, error) : GP_OK;
}
