#include "sim/present/text/verdict.h"

#include <math.h>
#include <string.h>

#include "sim/present/text/fixes.h"
#include "sim/present/text/headroom.h"
#include "sim/present/text/loss_steps.h"
#include "sim/present/text/prediction.h"
#include "sim/present/text/settings.h"
#include "sim/study/diagnose/credit_faults.h"
#include "sim/study/whatif/override.h"

const char *gp_verdict_name(gp_verdict verdict)
{
    static const char *const NAMES[] = {"as-expected", "faulty", "explained", "unexplained",
                                        "impossible"};
    return NAMES[verdict];
}

const char *gp_run_name(gp_strings *pool, const gp_run_verdict *run)
{
    const char *label = gp_run_label(run->source, "case");
    if (*label)
        return run->has_repeat ? gp_string(pool, "%s, line %zu", label, run->row->line) : label;
    return run->source->file ? gp_string(pool, "%s:%zu", run->source->file, run->row->line)
                             : "the run";
}

const char *gp_printed_unit(const gp_run_verdict *run)
{
    const gp_benchmark *benchmark = run->prediction.system.work.benchmark;
    if (run->metric == run->row->metric &&
        gp_unit_scale(run->source->unit, gp_metric_dimension(run->metric)) != 0)
        return run->source->unit;
    if (benchmark->metric == run->metric)
        return benchmark->unit;
    return benchmark->pattern == GP_MPI_PING_PONG && run->metric == GP_GOODPUT ? "MB/s" : "";
}

gp_text gp_figure_as_printed(const gp_run_verdict *run, double value)
{
    const char *unit = gp_printed_unit(run);
    if (!*unit)
        return gp_metric_text(run->metric, value);
    const double scale = gp_unit_scale(unit, gp_metric_dimension(run->metric));
    return gp_text_of("%s %s", gp_figures_text(value / scale, 3).text, unit);
}

const char *gp_verdict_reason(gp_strings *pool, const gp_run_verdict *run)
{
    const double speed = gp_speed_ratio(run->metric, run->measured, run->expected.value);
    const bool is_short = speed < 1 - GP_NOTABLE_GAP;
    if (!is_short && !gp_beats_prediction(run))
        return gp_prediction_reason(pool, &run->prediction);
    return gp_string(pool,
                     "The limit that the model expects to bind (%s) is %s; 'goodput calibrate' "
                     "fits the model to your figures.",
                     gp_limit_name(run->prediction.cause.limit),
                     is_short ? "not reached, so something is slower here than the model has it"
                              : "higher here than the model has it");
}

/* "37% below" or "2.0% above" another figure. */
static gp_text distance_text(const gp_run_verdict *run, double from)
{
    const double share = run->measured / from - 1;
    return gp_text_of(fabs(share) < 0.095 ? "%.1f%% %s" : "%.0f%% %s", 100 * fabs(share),
                      share < 0 ? "below" : "above");
}

static bool has_one_lane(const gp_run_verdict *run)
{
    return run->prediction.system.settings.number[GP_SET_VLS] == 1;
}

static const char *cure_of(gp_strings *pool, const gp_run_verdict *run)
{
    if (run->with_one_lane == 0)
        return "Confirm that it runs one virtual lane, the free cure; beyond that only other "
               "hardware helps.";
    if (has_one_lane(run))
        return gp_string(pool,
                         "That takes more than the one virtual lane that is described, so confirm "
                         "the count: one would give %s.",
                         gp_figure_as_printed(run, run->with_one_lane).text);
    if (gp_speed_ratio(run->metric, run->with_one_lane, run->causes[0].predicted) >
        1 + GP_RUN_NOISE)
        return gp_string(pool, "The free cure is fewer virtual lanes: one would give %s.",
                         gp_figure_as_printed(run, run->with_one_lane).text);
    return "Try fewer virtual lanes first: that is free, and helps unless a lane already has all "
           "the credits that it can advertise.";
}

/* A slot that nobody stated and that gives the figure is as likely as a lack of credits. */
static const char *assumed_slot(gp_strings *pool, const gp_run_verdict *run)
{
    for (const gp_likely_cause *cause = run->causes; cause < run->causes + run->cause_count;
         cause++)
        if (cause->setting == GP_SET_PCIE && gp_gives_figure(run, cause) &&
            !gp_settings_given(&run->prediction.system.settings, GP_SET_PCIE))
            return gp_string(pool, " But the slot was only assumed, and %s gives this figure too.",
                             cause->value);
    return "";
}

static const char *overflow_cure(gp_strings *pool, const gp_run_verdict *run)
{
    const gp_credit_loop *loop = &run->prediction.bounds.credits;
    if (!run->prediction.system.congestion.has_pfc)
        return gp_string(
            pool, "PFC is off, so any full buffer drops them. The free cure is to turn it on%s.",
            gp_cable_matters(&run->prediction) ? ", with the headroom that the long cable needs"
                                               : "");
    return gp_string(pool, "a pause needs %s of PFC headroom on the long cable, which %s %s. %s",
                     gp_bytes_text(loop->needed_bytes).text,
                     gp_settings_given(&run->prediction.system.settings, GP_SET_PFC_HEADROOM)
                         ? "has"
                         : "is taken to have",
                     gp_bytes_text(loop->at_hand_bytes).text,
                     run->headroom.lossless_m >= run->headroom.length_m
                         ? gp_string(pool, "The free cure is to set %.0f KiB.",
                                     run->headroom.to_set_bytes / 1024)
                         : "Its port's buffer cannot hold that much.");
}

static const char *place_in_range(const gp_run_verdict *run)
{
    if (run->verdict > GP_FAULTY)
        return run->needs_bad_guess ? "and in the set-up's range only if an assumption is wrong"
                                    : "and outside its range";
    if (run->measured >= run->expected.low && run->measured <= run->expected.high)
        return "and within its range";
    return gp_speed_ratio(run->metric, run->measured, run->expected.value) > 1
               ? "better than its range, but possible"
               : "within run-to-run noise of its range";
}

const char *gp_verdict_summary(gp_strings *pool, const gp_run_verdict *run)
{
    const gp_text expected = gp_figure_as_printed(run, run->expected.value);
    gp_text measured = gp_figure_as_printed(run, run->measured);
    if (run->metric != run->row->metric)
        measured =
            gp_text_of("%s of busbw (%s)", measured.text, gp_time_text(run->row->value).text);
    else if (run->metric == GP_GOODPUT && strchr(gp_printed_unit(run), 'B') &&
             run->prediction.system.work.pattern != GP_COLLECTIVE)
        measured =
            gp_text_of("%s (%s)", measured.text, gp_metric_text(GP_GOODPUT, run->measured).text);
    if (run->lacks_credits)
        return gp_string(pool,
                         "%s is %s the %s that enough link credits would give. Check first "
                         "for a lack of them on the long cable. %s%s",
                         measured.text, distance_text(run, run->healthy.value).text,
                         gp_figure_as_printed(run, run->healthy.value).text, cure_of(pool, run),
                         assumed_slot(pool, run));
    if (run->overflows)
        return gp_string(
            pool,
            "%s is %s the %s that this path gives without loss. Check first for lost packets: %s",
            measured.text, distance_text(run, run->healthy.value).text,
            gp_figure_as_printed(run, run->healthy.value).text, overflow_cure(pool, run));
    if (run->verdict == GP_IMPOSSIBLE)
        return gp_string(pool,
                         "%s is %s than this path %s, which is %s at best. It is no measurement of "
                         "the path as described%s.",
                         measured.text, run->metric == GP_LATENCY ? "less" : "more",
                         run->metric == GP_LATENCY ? "takes" : "can carry",
                         gp_figure_as_printed(run, run->best_possible).text,
                         run->more_parts_count
                             ? ", though several ports, adapters or PCIe links could give it"
                             : "");
    if (run->verdict <= GP_FAULTY && fabs(run->measured / run->expected.value - 1) < 0.005)
        return gp_string(pool, "%s matches the expected %s.", measured.text, expected.text);
    const char *gap =
        gp_string(pool, "%s is %s the expected %s, %s.", measured.text,
                  distance_text(run, run->expected.value).text, expected.text, place_in_range(run));
    if (run->verdict == GP_EXPLAINED && run->differs_from)
        return gp_string(pool, "%s A faster run shows why.", gap);
    if (run->verdict == GP_EXPLAINED)
        return gp_string(pool, "%s %s would give this figure, but only a check can confirm it.",
                         gap, run->cause_count == 1 ? "One fault" : "Any of these faults");
    if (run->verdict == GP_UNEXPLAINED)
        return gp_string(pool, "%s No fault that the model knows gives this figure%s%s.", gap,
                         run->cause_count ? " except loss, which can give any" : "",
                         run->needs_bad_guess
                             ? ", so a host, its slot or its adapter may be slower than assumed"
                             : "");
    return gap;
}

static void note_typed_cable(gp_strings *notes, const gp_run_verdict *run)
{
    const char *figure = run->typed_figure;
    const gp_text cable = gp_quantity_exact(run->typed_cable_m, GP_METRES);
    if (run->given.number[GP_SET_CABLE] < run->typed_cable_m)
        gp_string(notes,
                  "%s is read as measured over a short cable, and the slower figure over %s. If "
                  "both were over that, type %s@%s.",
                  figure, cable.text, figure, cable.text);
    else
        gp_string(notes,
                  "%s is read as measured over %s too, as it is too slow for a short cable. If "
                  "it was over one, type %s@3m.",
                  figure, cable.text, figure);
}

static const char *what_figure_shows(const gp_run_verdict *run)
{
    if (run->shown_spread.count)
        return "more ports or PCIe links in use";
    if (run->shown_slot.lanes)
        return "a faster slot";
    if (gp_settings_has(&run->inferred, GP_SET_ALGORITHM) ||
        gp_settings_has(&run->inferred, GP_SET_SHARP))
        return "a faster algorithm";
    if (gp_settings_has(&run->inferred, GP_SET_SERVER_ADAPTERS_PER_SWITCH))
        return "fewer adapters under one PCIe switch";
    return gp_settings_has(&run->inferred, GP_SET_MTU) ? "a larger MTU"
                                                       : "more buffer at hand for this cable";
}

static void note_one_port(gp_strings *notes, const gp_run_verdict *run)
{
    const uint32_t ports = run->prediction.bounds.used.ports;
    if (run->shown_slot.lanes)
        gp_string(
            notes,
            "The figure is about what one of the %u ports carries. Nothing names the slot, so "
            "it is judged as with --pcie %s, which could carry them all.",
            ports, gp_slot_text(run->shown_slot).text);
    else if (run->verdict <= GP_FAULTY)
        gp_string(notes,
                  "The figure is also about what one of the %u ports carries, so read each port's "
                  "counters to confirm that all are in use.",
                  ports);
}

static void note_inference(gp_strings *notes, gp_strings *pool, const gp_run_verdict *run)
{
    const char *flags = gp_flags_text(pool, &run->inferred);
    const bool shows_one_port = gp_shows_one_port(run) && !run->shown_spread.count;
    if (shows_one_port)
        note_one_port(notes, run);
    if (run->lacks_credits || !*flags || (shows_one_port && run->shown_slot.lanes))
        return;
    gp_string(notes, "The figure shows %s than was assumed, so it is judged as with %s.",
              what_figure_shows(run), flags);
    if (gp_settings_has(&run->inferred, GP_SET_CREDIT_LIMIT) &&
        run->prediction.system.link.speed < GP_HDR)
        gp_string(notes, "That is more than an ordinary port of this rate can advertise. Is there "
                         "a range extender on the path, or is the cable shorter than described?");
}

static void note_ruled_out(gp_strings *notes, gp_strings *pool, const gp_run_verdict *run)
{
    const char *list = "";
    for (const gp_fault *fault = gp_faults; fault->title; fault++)
        if (run->ruled_out >> (fault - gp_faults) & 1)
            list = gp_join(pool, list, ", ", fault->title);
    if (*list && run->verdict > GP_FAULTY && !run->lacks_credits && !run->overflows &&
        !run->differs_from)
        gp_string(notes, "None of these alone gives the figure: %s.", list);
}

static const char *differences(gp_strings *pool, const gp_run_verdict *run)
{
    const gp_settings *theirs = &run->faster->prediction.system.settings;
    const gp_settings *ours = &run->prediction.system.settings;
    const char *list = "";
    for (gp_setting setting = 0; setting < GP_SETTING_COUNT; setting++)
        if (!gp_settings_same(&run->faster->given, setting, &run->given, setting) &&
            !gp_settings_same(theirs, setting, ours, setting))
            list = gp_join(
                pool, list, ", ",
                gp_string(pool, "%s (%s against %s)", gp_setting_name(setting).text,
                          gp_settings_has(ours, setting) ? gp_settings_text(ours, setting).text
                                                         : "none",
                          gp_settings_has(theirs, setting) ? gp_settings_text(theirs, setting).text
                                                           : "none"));
    return list;
}

static void note_faster_run(gp_strings *notes, gp_strings *pool, const gp_run_verdict *run)
{
    const gp_run_verdict *faster = run->faster;
    const double predicted_loss =
        1 - gp_speed_ratio(run->metric, run->expected.value, faster->expected.value);
    const char *listed = differences(pool, run);
    const char *gap =
        gp_string(pool, "It is %.0f%% slower than %s",
                  100 * (1 - gp_speed_ratio(run->metric, run->measured, faster->measured)),
                  gp_run_name(pool, faster));
    if (!*listed)
        gp_string(notes,
                  "%s, which is described alike and so shows what the set-up can do. Look first "
                  "at what differed: the way of connecting, the hosts, or the placement.",
                  gap);
    else if (run->lacks_credits)
        gp_string(notes, "%s, and differs in %s.", gap, listed);
    else
        gp_string(notes, "%s, and differs in %s. For that the model expects %.0f%% %s.", gap,
                  listed, 100 * fabs(predicted_loss), predicted_loss >= 0 ? "slower" : "faster");
}

static void note_run_flags(gp_strings *notes, unsigned run_flags)
{
    if (run_flags & GP_RUN_LOOPBACK)
        gp_string(notes, "Both ends of this run were on one port, so it says nothing of the link.");
    if (run_flags & GP_RUN_SOFTWARE_ROCE)
        gp_string(notes,
                  "This run used software RoCE, which a CPU bounds. The model is of hardware.");
    if (run_flags & GP_RUN_SOCKETS)
        gp_string(notes, "This run went over TCP sockets. The expected figure is that of RDMA.");
    if (run_flags & GP_RUN_GPU_MEMORY)
        gp_string(notes, "This run used GPU memory, which is assumed at both ends; --memory, "
                         "--peer-memory and --gpu describe it.");
}

static void note_unknown_link(gp_strings *notes, const gp_run_verdict *run)
{
    if (run->verdict <= GP_FAULTY && gp_may_lack_credits(&run->prediction))
        gp_string(notes, "A faster link that is short of credits would give the same figure over "
                         "this cable; the free cure for that is fewer virtual lanes.");
    gp_string(notes,
              "Nothing names the link, so this verdict only holds if it is %s%s. Give --link, or "
              "add the output of 'ibstat'.",
              gp_link_text(run->prediction.system.link).text,
              gp_settings_has(&run->given, GP_SET_LINK) ? ", the slowest that can carry the figure"
                                                        : "");
}

static void note_cable(gp_strings *notes, gp_strings *pool, const gp_run_verdict *run)
{
    if (run->headroom.to_set_bytes > 0)
        gp_string(notes,
                  "PFC headroom is too small for the long cable, so a pause loses packets. %s",
                  gp_headroom_instructions(pool, run->headroom.length_m,
                                           gp_follows_rule(&run->headroom)));
    if (run->prediction.system.protocol != GP_INFINIBAND)
        return;
    if (run->lacks_credits && run->cause_count > 1 && !run->has_short_run)
        gp_string(notes, "Other faults give this figure too. If the same run is as slow over a "
                         "short cable, it is one of those.");
    if (run->with_one_lane > 0)
        gp_string(notes, "%s%s", has_one_lane(run) ? "Only if the link runs more lanes: " : "",
                  gp_vls_instructions(pool, 1));
    if (!run->lacks_credits && run->prediction.bottleneck == GP_BY_CREDITS)
        gp_string(
            notes,
            "The cable is also short of credits%s, but that alone would not make it this slow.",
            has_one_lane(run) ? "" : ", which fewer virtual lanes may cure");
}

static void note_other_sizes(gp_strings *notes, gp_strings *pool, const gp_run_verdict *run)
{
    const gp_other_sizes *sizes = &run->other_sizes;
    const gp_text largest = gp_bytes_text(sizes->largest_bytes);
    const char *which = "none is slower than its range";
    if (sizes->slow == 1)
        which = gp_string(pool, "%s is slower than its range; --size judges it", largest.text);
    else if (sizes->slow)
        which = gp_string(
            pool, "%zu between %s and %s are slower than their ranges; --size judges one of them",
            sizes->slow, gp_bytes_text(sizes->smallest_bytes).text, largest.text);
    gp_string(notes, "This is the result at %s. Of %s%zu other size%s, %s.",
              gp_bytes_text(run->prediction.system.work.size_bytes).text,
              sizes->untried ? "the first " : "", sizes->tried, sizes->tried == 1 ? "" : "s",
              which);
}

gp_strings gp_verdict_notes(gp_strings *pool, const gp_diagnosis *diagnosis,
                            const gp_run_verdict *run)
{
    gp_strings notes = {0};
    for (size_t i = 0; run == diagnosis->worst && i < diagnosis->count; i++)
        if (diagnosis->runs[i].typed_figure)
            note_typed_cable(&notes, &diagnosis->runs[i]);
    note_inference(&notes, pool, run);
    note_ruled_out(&notes, pool, run);
    if (run->faster && !run->differs_from)
        note_faster_run(&notes, pool, run);
    note_run_flags(&notes, gp_run_unmodelled_flags(run->source));
    if (!gp_link_is_known(&run->prediction.system))
        note_unknown_link(&notes, run);
    if (run->verdict == GP_EXPLAINED || run->verdict == GP_UNEXPLAINED)
        note_cable(&notes, pool, run);
    if (run->other_sizes.tried)
        note_other_sizes(&notes, pool, run);
    return notes;
}

gp_strings gp_diagnosis_findings(gp_strings *pool, const gp_diagnosis *diagnosis)
{
    gp_strings findings = {0};
    for (size_t i = 0; i < diagnosis->count; i++) {
        const unsigned flags = diagnosis->runs[i].source->flags;
        if (flags & (GP_RUN_ABORTED | GP_RUN_LOOPBACK))
            gp_string(&findings, "%s: the run %s.", gp_run_name(pool, &diagnosis->runs[i]),
                      flags & GP_RUN_ABORTED ? "stopped early" : "never crossed the link");
        if (flags & (GP_RUN_SOCKETS | GP_RUN_WRONG_RESULTS))
            gp_string(&findings, "%s: the run %s.", gp_run_name(pool, &diagnosis->runs[i]),
                      flags & GP_RUN_SOCKETS ? "went over TCP sockets, and not RDMA"
                                             : "gave wrong results by its own check");
        const gp_run_verdict *run = &diagnosis->runs[i];
        for (const gp_shown_cause *cause = run->shown; cause < run->shown + run->shown_count;
             cause++)
            if (gp_is_shown_fault(run, cause))
                gp_string(&findings, "%s: the run had %s.", gp_run_name(pool, run),
                          cause->by == GP_SHOWN_ACS ? "ACS on" : "no GPUDirect");
    }
    for (size_t i = 0; i < diagnosis->input_fault_count; i++)
        gp_string(&findings, "%s", diagnosis->input_faults[i]);
    return findings;
}
