/* What the cable's length does: by virtual lanes, behind range extenders, and moment by moment. */
#include <math.h>

#include "model/catalogue/cable_types.h"
#include "plots/figures/credit_timeline.h"
#include "plots/figures/curves.h"
#include "plots/report/sections.h"
#include "plots/report/words.h"
#include "sim/present/text/distance.h"
#include "sim/present/text/headroom.h"
#include "sim/study/sweep/reach.h"
#include "sim/study/whatif/override.h"

enum { MOST_MEASURED = 400 }; /* points on a curve */
enum { MOST_LANE_COUNTS = 5, MOST_PACKETS_ON_CABLES = 10000 };
#define UNSEEN_SHARE 0.015 /* about the width of a line */

static gp_curves start_curves(const char *name, gp_axis y)
{
    return gp_curves_start(name, GP_FIGURE_WIDTH, GP_FIGURE_HEIGHT,
                           gp_axis_start("Cable length", GP_METRES, true), y);
}

static gp_axis goodput_axis(void)
{
    return gp_axis_start("Goodput", GP_BIT_RATE, false);
}

/* A power of ten, well past the subject's own cable. */
static double longest_m(const gp_report *report, double usual_m)
{
    const double own_m = gp_longest_cable_m(&report->explanation.prediction.system);
    return fmin(fmax(usual_m, pow(10, ceil(log10(3 * fmax(1, own_m))))),
                gp_setting_describe(GP_SET_CABLE)->maximum);
}

/* Several ports or processes can keep so many packets on a long cable that its curve would take a
 * minute. It then ends at a lesser power of ten. */
static double affordable_m(const gp_report *report, double usual_m)
{
    const gp_prediction *prediction = &report->explanation.prediction;
    const gp_bounds *bounds = &prediction->bounds;
    const gp_workload *work = &prediction->system.work;
    if (!gp_report_streams(report) || (bounds->used.ports == 1 && work->processes == 1))
        return usual_m;
    const double packets_per_m = 2 * GP_FIBRE_S_PER_M *
                                 prediction->estimate[GP_MESSAGE_RATE].value *
                                 bounds->message.packets;
    return fmin(usual_m, pow(10, floor(log10(MOST_PACKETS_ON_CABLES / packets_per_m))));
}

static void mark_subject(const gp_report *report, gp_metric metric, gp_curves *curves)
{
    const gp_prediction *prediction = &report->explanation.prediction;
    const double own_m = gp_longest_cable_m(&prediction->system);
    if (own_m >= curves->x.low)
        gp_curves_mark_here(curves, own_m, prediction->estimate[metric].value, "this set-up");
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
static gp_text knee_text(const gp_reach *reach)
{
    const double length_m = reach->length_m[reach->knee];
    const double place_m = pow(10, floor(log10(length_m)) - 1);
    return gp_tick_text(place_m * round(length_m / place_m), GP_METRES);
}

static const char *knee_words(gp_strings *pool, const gp_reach *reach)
{
    return gp_typeset(
        pool, reach->knee < reach->count
                  ? gp_string(pool, "at %s", knee_text(reach).text)
                  : gp_string(pool, "beyond %s",
                              gp_tick_text(reach->length_m[reach->count - 1], GP_METRES).text));
}

/* How far the subject goes: to the knee of its curve, or on RoCE to the end of its headroom. */
static const char *reach_sentence(gp_report *report, const gp_reach *reach)
{
    gp_strings *pool = &report->pool;
    const gp_cable_study *cable = &report->explanation.cable;
    const bool has_knee = reach->knee < reach->count;
    const double holds_m = reach->length_m[has_knee ? reach->knee : reach->count - 1];
    if (cable->has_pfc && cable->loop.longest_full_m < holds_m)
        return gp_string(pool, "PFC keeps it lossless up to %s.",
                         gp_length_text(cable->loop.longest_full_m).text);
    if (!has_knee)
        return gp_string(pool, "The rate holds beyond %s.", gp_tick_text(holds_m, GP_METRES).text);
    if (reach->knee == 0)
        return "The rate falls from the first metres.";
    return gp_string(pool, "The rate holds up to about %s%s.", knee_text(reach).text,
                     cable->credit_limit_is_in_doubt ? ", unless the ports have more credits" : "");
}

/* Counts of lanes whose curves would lie on one another share one. */
typedef struct lane_curve {
    unsigned counts;    /* a bit for each */
    double credits_bps; /* what they allow over the longest cable drawn */
    gp_reach reach;
} lane_curve;

typedef struct lane_curves {
    lane_curve each[MOST_LANE_COUNTS]; /* the subject's first */
    size_t count, lane_counts;
} lane_curves;

static bool is_near(double a, double b)
{
    return fabs(a / b - 1) < UNSEEN_SHARE;
}

/* They have the same knee, if any, and fall as far. */
static bool coincide(const gp_reach *a, const gp_reach *b)
{
    const bool has_knee = a->knee < a->count;
    return has_knee == (b->knee < b->count) &&
           (!has_knee || is_near(a->length_m[a->knee], b->length_m[b->knee])) &&
           is_near(a->results[a->count - 1].estimate[GP_GOODPUT].value,
                   b->results[b->count - 1].estimate[GP_GOODPUT].value);
}

/* NAN if the set-up is impossible. */
static double credits_bps(const gp_report *report, const gp_settings *given, double length_m)
{
    const gp_parameter_sources *sources = report->request->sources;
    const gp_settings far = gp_varied(sources, given, GP_SET_CABLE, length_m);
    gp_system system;
    return gp_system_resolve(sources, &far, &system, NULL, NULL) == GP_OK
               ? gp_bounds_of(&system).limit_bps[GP_LIMIT_CREDITS]
               : NAN;
}

/* Lanes that have as many credits as an earlier count are not simulated again. */
static gp_status try_lanes(const gp_report *report, const gp_settings *given, unsigned lanes,
                           double until_m, lane_curves *all, gp_error *error)
{
    lane_curve *added = &all->each[all->count];
    added->credits_bps = credits_bps(report, given, until_m);
    size_t i = 0;
    while (i < all->count && all->each[i].credits_bps != added->credits_bps)
        i++;
    if (i == all->count) {
        GP_TRY(gp_reach_find(report->request->sources, given,
                             all->count ? GP_VALUES_ONLY : GP_WITH_RANGES, 1, until_m,
                             &added->reach, error));
        if (isnan(added->reach.results[0].estimate[GP_GOODPUT].value))
            return GP_OK;
        for (i = 0; i < all->count && !coincide(&all->each[i].reach, &added->reach);)
            i++;
    }
    all->each[i].counts |= 1U << lanes;
    all->count += i == all->count;
    all->lane_counts++;
    return GP_OK;
}

/* Lanes share a buffer only on InfiniBand, and an extender's is never short. */
static gp_status find_lane_curves(const gp_report *report, lane_curves *all, gp_error *error)
{
    const gp_system *system = &report->explanation.prediction.system;
    const gp_settings stream = gp_report_stream(report);
    const unsigned own = (unsigned)system->settings.number[GP_SET_VLS];
    const bool lanes_matter = system->protocol == GP_INFINIBAND && !gp_has_extenders(system);
    const double until_m = longest_m(report, affordable_m(report, lanes_matter ? 1e4 : 1e5));
    GP_TRY(try_lanes(report, &stream, own, until_m, all, error));
    for (unsigned lanes = 8; lanes_matter && lanes >= 1; lanes /= 2) {
        const gp_settings given = gp_varied(report->request->sources, &stream, GP_SET_VLS, lanes);
        if (lanes != own)
            GP_TRY(try_lanes(report, &given, lanes, until_m, all, error));
    }
    return GP_OK;
}

/* "1 VL", "1, 2, 4 VLs". */
static const char *lanes_words(gp_strings *pool, unsigned counts)
{
    const char *words = "";
    for (unsigned lanes = 1; counts >> lanes; lanes++)
        if (counts >> lanes & 1)
            words = gp_join(pool, words, ", ", gp_text_of("%u", lanes).text);
    return gp_string(pool, "%s VL%s", words, counts == 1U << 1 ? "" : "s");
}

/* The runs that differ from the subject only in their path, and have one of these lane counts. */
static size_t gather(const gp_report *report, unsigned counts, gp_curve_point *points)
{
    static const gp_setting FREE[] = {GP_SET_ITERATIONS, GP_SET_CABLE,  GP_SET_SWITCHES,
                                      GP_SET_VLS,        GP_SET_BUFFER, GP_SET_CREDIT_LIMIT};
    size_t count = 0;
    for (size_t i = 0;
         gp_report_streams(report) && i < report->diagnosis.count && count < MOST_MEASURED; i++) {
        const gp_run_verdict *run = &report->diagnosis.runs[i];
        const gp_system *system = &run->prediction.system;
        const gp_settings *lanes =
            gp_settings_has(&run->inferred, GP_SET_VLS) ? &run->inferred : &system->settings;
        gp_settings given = run->given;
        if (!gp_settings_has(&given, GP_SET_MTU))
            gp_settings_copy(&given, GP_SET_MTU, &report->subject, GP_SET_MTU);
        if (run->metric == GP_GOODPUT && counts >> (unsigned)lanes->number[GP_SET_VLS] & 1 &&
            gp_alike(&report->subject, &given, FREE, GP_COUNT(FREE)))
            points[count++] =
                (gp_curve_point){gp_longest_cable_m(system), {.value = run->measured}};
    }
    return count;
}

/* Returns where their knees are, in sentences. */
static const char *add_lane_curves(gp_report *report, const lane_curves *all, gp_curves *curves)
{
    gp_strings *pool = &report->pool;
    const char *knees = "";
    for (const lane_curve *each = all->each; each < all->each + all->count; each++) {
        const char *name = all->lane_counts > 1 ? lanes_words(pool, each->counts) : "predicted";
        gp_curve_point measured[MOST_MEASURED];
        add_reach(curves, &each->reach, GP_GOODPUT,
                  (gp_curve){.name = name,
                             .has_band = each == all->each,
                             .measured = measured,
                             .measured_count = gather(report, each->counts, measured)});
        knees = gp_join(pool, knees, "; ", knee_words(pool, &each->reach));
        knees = gp_join(pool, knees, " with ", all->count > 1 ? name : "");
    }
    knees = gp_string(pool, "The knee, where the rate has fallen by %g%%, is %s.",
                      100 * GP_KNEE_LOSS, knees);
    if (all->count == 1)
        return knees;
    return gp_string(pool,
                     "%s Virtual lanes (VLs) share a port's buffer, so fewer reach further%s. The "
                     "band is this set-up's range.",
                     knees, all->count < all->lane_counts ? ", up to a point" : "");
}

static gp_status add_cable_figure(gp_report *report, gp_error *error)
{
    lane_curves all = {0};
    GP_TRY(find_lane_curves(report, &all, error));
    if (!all.count)
        return GP_OK;
    gp_curves curves = start_curves("cable", goodput_axis());
    const char *caption = add_lane_curves(report, &all, &curves);
    if (gp_report_streams(report))
        mark_subject(report, GP_GOODPUT, &curves);
    if (gp_report_streams(report) && gp_report_has_long_cable(report))
        gp_report_prefix_answer(
            report, gp_typeset(&report->pool, reach_sentence(report, &all.each->reach)));
    const gp_cable_study *cable = &report->explanation.cable;
    if (cable->has_pfc && cable->loop.longest_full_m < curves.x.high) {
        gp_curves_shade_beyond(&curves, cable->loop.longest_full_m, "loss if congested");
        caption =
            gp_string(&report->pool,
                      "%s Past %s, the PFC headroom at hand is too small, so a buffer that fills "
                      "drops packets. The curve has only the drops that this run causes by itself.",
                      caption, gp_tick_text(cable->loop.longest_full_m, GP_METRES).text);
    }
    gp_document_add_figure(&report->document, gp_curves_finish(&curves, false),
                           "Goodput against cable length", "%s%s", caption,
                           gp_report_stream_note(report));
    return GP_OK;
}

/* Those of the subject, or else those that are sold, or else ones with no limit of credits. RoCE
 * has no credits and needs none, so it gets NULL. */
static gp_status find_extender(const gp_report *report, const gp_part **extender, gp_error *error)
{
    const gp_system *system = &report->explanation.prediction.system;
    const bool is_own = gp_has_extenders(system);
    *extender = report->explanation.cable.extender;
    if (!is_own && (*extender || report->explanation.cable.is_roce))
        return GP_OK;
    return gp_catalogue_find(
        report->request->sources->catalogue, GP_PART_SWITCH,
        is_own ? gp_settings_name(&system->settings, GP_SET_SWITCH) : "extender", extender, error);
}

static gp_status add_reads_figure(gp_report *report, gp_error *error)
{
    static const char *const BENCHMARKS[] = {"ib_write_bw", "ib_read_bw"};
    static const char *const NAMES[] = {"writes", "reads"};
    const gp_parameter_sources *sources = report->request->sources;
    const gp_part *extender;
    GP_TRY(find_extender(report, &extender, error));
    const double reach_m = extender ? gp_part_reach_m(sources->catalogue, extender) : 0;
    const double until_m = reach_m > 0 ? reach_m : longest_m(report, extender ? 1e6 : 1e5);
    gp_reach reaches[GP_COUNT(BENCHMARKS)];
    for (size_t i = 0; i < GP_COUNT(BENCHMARKS); i++) {
        gp_settings given = gp_report_under(report, BENCHMARKS[i]);
        if (extender) {
            gp_settings_put_name(&given, GP_SET_SWITCH, extender->name, GP_FROM_FLAG);
            gp_settings_unset(&given, GP_SET_BUFFER);
            gp_settings_unset(&given, GP_SET_CREDIT_LIMIT);
            gp_settings_unset(&given, GP_SET_PFC_HEADROOM);
        }
        GP_TRY(gp_reach_find(sources, &given, GP_VALUES_ONLY, 100, until_m, &reaches[i], error));
        if (isnan(reaches[i].results[0].estimate[GP_GOODPUT].value))
            return GP_OK;
    }
    gp_curves curves = start_curves("extender", goodput_axis());
    for (size_t i = 0; i < GP_COUNT(BENCHMARKS); i++)
        add_reach(&curves, &reaches[i], GP_GOODPUT, (gp_curve){.name = NAMES[i]});
    const bool is_sold = report->explanation.cable.extender != NULL;
    gp_document_add_figure(
        &report->document, gp_curves_finish(&curves, false),
        !extender ? "Reads against writes, by cable length"
        : is_sold ? "Reads against writes, behind range extenders"
                  : "Reads against writes, if buffers never ran short",
        "%sOnly so much can be in flight, and an adapter allows few reads at once. The knee is %s "
        "for ib_write_bw and %s for ib_read_bw, with their default message size and one queue "
        "pair%s.",
        !extender ? ""
        : is_sold ? "Range extenders have buffers sized to the cable. "
                  : "This is the limit that would remain with buffers sized to the cable. No range "
                    "extender is known to be sold for this link and length. ",
        knee_words(&report->pool, &reaches[0]), knee_words(&report->pool, &reaches[1]),
        gp_report_has_several_ports(report) ? ", which uses one port" : "");
    return GP_OK;
}

/* For a benchmark that waits for each answer, and so feels every metre. */
static gp_status add_latency_figure(gp_report *report, gp_error *error)
{
    gp_reach reach;
    GP_TRY(gp_reach_find(report->request->sources, &report->subject, GP_WITH_RANGES, 1,
                         longest_m(report, 1e4), &reach, error));
    gp_curves curves = start_curves("cable-latency", gp_axis_start("Latency", GP_SECONDS, true));
    add_reach(&curves, &reach, GP_LATENCY, (gp_curve){.name = "predicted", .has_band = true});
    mark_subject(report, GP_LATENCY, &curves);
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
    GP_TRY(gp_system_resolve(report->request->sources, &stream, &system, NULL, error));
    GP_TRY(gp_timeline_record(&system, &timeline, error));
    if (timeline.count < 2)
        return GP_OK;
    gp_document_add_figure(
        &report->document, gp_timeline_figure(&timeline), "Packets and credits on the long cable",
        "This is the start of a simulated run, at the port that sends on the %s cable. Each "
        "packet spends credits, which take %s to come back; with too few in hand, the port must "
        "wait. The wire is idle for %.0f%% of the time shown.%s%s",
        gp_tick_text(system.hops[timeline.hop].length_m, GP_METRES).text,
        gp_reading_text(timeline.round_trip_s, GP_SECONDS).text,
        100 * gp_timeline_idle_share(&timeline),
        gp_bounds_of(&system).tightest == GP_LIMIT_CREDITS
            ? ""
            : " In the long run, credits are not the tightest limit here.",
        gp_report_stream_note(report));
    return GP_OK;
}

static void add_loss_figure(gp_report *report)
{
    const gp_cable_study *cable = &report->explanation.cable;
    const gp_loss_costs *costs = &cable->loss_costs;
    gp_curves curves =
        gp_curves_start("loss", GP_FIGURE_WIDTH, GP_FIGURE_HEIGHT,
                        gp_axis_start("Share of packets lost", GP_NUMBER, true), goodput_axis());
    for (gp_loss_cure cure = 0; cure < GP_LOSS_CURES; cure++) {
        const char *name = gp_loss_cure_name(&report->pool, costs, cure);
        gp_curve_point points[GP_LOSS_DECADES];
        for (size_t i = 0; i < costs->count; i++)
            points[i] = (gp_curve_point){costs->share[i], {costs->goodput_bps[i][cure], NAN, NAN}};
        if (name)
            gp_curves_add(&curves,
                          &(gp_curve){.name = name, .points = points, .count = costs->count});
    }
    gp_document_add_figure(&report->document, gp_curves_finish(&curves, true),
                           "What loss would cost", "Each point is for the %s cable. %s",
                           gp_tick_text(cable->length_m, GP_METRES).text,
                           gp_loss_costs_note(&report->pool, cable));
}

static void add_findings(gp_report *report)
{
    const gp_cable_study *cable = &report->explanation.cable;
    gp_strings notes = gp_headroom_notes(&report->pool, cable);
    GP_DOCUMENT_ADD(&report->document, GP_BLOCK_PARAGRAPH, gp_cable_finding(&report->pool, cable));
    for (size_t i = 0; i < notes.count; i++)
        GP_DOCUMENT_ADD(&report->document, GP_BLOCK_PARAGRAPH, notes.items[i]);
    report->pool.has_failed |= gp_strings_end(&notes, NULL) != GP_OK;
}

gp_status gp_report_add_distance(gp_report *report, gp_error *error)
{
    const gp_cable_study *cable = &report->explanation.cable;
    if (gp_report_has_fault(report) && !cable->matters)
        return GP_OK;
    GP_DOCUMENT_ADD(&report->document, GP_BLOCK_HEADING, "Distance");
    if (cable->matters)
        add_findings(report);
    if (!gp_report_streams(report))
        GP_TRY(add_latency_figure(report, error));
    GP_TRY(add_cable_figure(report, error));
    if (gp_loss_cure_name(&report->pool, &cable->loss_costs, GP_UNCURED))
        add_loss_figure(report);
    if (cable->matters && !cable->is_roce)
        GP_TRY(add_timeline_figure(report, error));
    return add_reads_figure(report, error);
}
