#include "sim/present/text/verdict.h"

#include <math.h>
#include <string.h>

#include "sim/present/text/loss_steps.h"
#include "sim/present/text/prediction.h"
#include "sim/present/text/settings.h"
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
                     "The limit that the model expects (%s) is %s; 'goodput calibrate' "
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

static const char *cure_of(gp_strings *pool, const gp_run_verdict *run)
{
    if (run->with_one_lane == 0)
        return "Confirm that it runs one virtual lane, the free cure; beyond that only other "
               "hardware helps.";
    if (gp_has_one_lane(run))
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
    if (run->verdict > GP_FAULTY ||
        (!gp_used_network(run) && gp_falls_short(run->metric, run->measured, run->expected)))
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
    if (gp_is_held_to_repair(run))
        return gp_string(pool,
                         "%s is %s the %s that it would give without the fault. With the fault, %s "
                         "is expected.",
                         measured.text, distance_text(run, run->without_fault).text,
                         gp_figure_as_printed(run, run->without_fault).text, expected.text);
    if (run->verdict <= GP_FAULTY && fabs(run->measured / run->expected.value - 1) < 0.005)
        return gp_string(pool, "%s matches the expected %s.", measured.text, expected.text);
    const char *gap =
        gp_string(pool, "%s is %s the expected %s, %s.", measured.text,
                  distance_text(run, run->expected.value).text, expected.text, place_in_range(run));
    if (run->verdict == GP_EXPLAINED && gp_is_accounted_for(run))
        return gp_string(pool, "%s The input shows why.", gap);
    if (run->verdict == GP_EXPLAINED && run->causes->needs_next)
        return gp_string(pool, "%s No one fault agrees with all the figures, but two at once do.",
                         gap);
    if (run->verdict == GP_EXPLAINED)
        return gp_string(
            pool, "%s A known fault would give this figure, but only a check can confirm it.", gap);
    if (run->verdict == GP_UNEXPLAINED)
        return gp_string(pool, "%s No fault that the model knows gives just this figure%s.", gap,
                         run->needs_bad_guess
                             ? ", so a host, its slot or its adapter may be slower than assumed"
                             : "");
    return gap;
}
