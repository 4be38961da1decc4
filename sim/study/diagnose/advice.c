#include "sim/study/diagnose/advice.h"

#include <math.h>
#include <string.h>

#include "sim/present/text/prediction.h"
#include "sim/present/text/settings.h"
#include "sim/study/diagnose/credit_faults.h"
#include "sim/study/diagnose/select_rows.h"
#include "sim/study/predict/predict.h"
#include "sim/study/tune/remedy_table.h"
#include "sim/study/whatif/override.h"

static gp_text flags_of(const gp_settings *settings)
{
    gp_strings pool = {0};
    const gp_text flags = gp_text_of("%s", gp_flags_text(&pool, settings));
    (void)gp_strings_end(&pool, &(gp_error){""});
    return flags;
}

void gp_notes_add(gp_notes *notes, gp_text sentence)
{
    if (notes->count < GP_MAX_NOTES)
        notes->items[notes->count++] = sentence;
}

#define NOTE(notes, ...) gp_notes_add(notes, gp_text_of(__VA_ARGS__))

gp_text gp_figure_as_printed(const gp_run_verdict *run, double value)
{
    if (!*run->unit)
        return gp_metric_text(run->metric, value);
    const double scale = gp_unit_scale(run->unit, gp_metric_dimension(run->metric));
    return gp_text_of("%s %s", gp_figures_text(value / scale, 3).text, run->unit);
}

static double speed_of(const gp_run_verdict *run)
{
    return gp_speed_ratio(run->metric, run->measured, run->expected.value);
}

static bool is_in_range(const gp_run_verdict *run, double value)
{
    return value >= run->expected.low && value <= run->expected.high;
}

bool gp_beats_prediction(const gp_run_verdict *run)
{
    return speed_of(run) > 1 + GP_RUN_NOISE;
}

static gp_text reason_of(const gp_prediction *prediction)
{
    gp_strings pool = {0};
    const gp_text reason = gp_text_of("%s", gp_prediction_reason(&pool, prediction));
    (void)gp_strings_end(&pool, &(gp_error){""});
    return reason;
}

gp_text gp_verdict_reason(const gp_run_verdict *run)
{
    if (!gp_beats_prediction(run))
        return reason_of(&run->prediction);
    return gp_text_of("The limit that the model expects to bind (%s) is higher here than the "
                      "model has it; 'goodput calibrate' fits the model to your figures.",
                      gp_bottleneck_name(run->prediction.bottleneck));
}

/* "37% below" or "2.0% above" another figure. */
static gp_text distance_text(const gp_run_verdict *run, double from)
{
    const double share = run->measured / from - 1;
    return gp_text_of(fabs(share) < 0.095 ? "%.1f%% %s" : "%.0f%% %s", 100 * fabs(share),
                      share < 0 ? "below" : "above");
}

static gp_text cure_of(const gp_run_verdict *run)
{
    if (run->with_one_lane == 0)
        return gp_text_of("Confirm that it runs one virtual lane, the free cure; beyond that "
                          "only other hardware helps.");
    if (gp_speed_ratio(run->metric, run->with_one_lane, run->causes[0].predicted) >
        1 + GP_RUN_NOISE)
        return gp_text_of("The free cure is fewer virtual lanes: one would give %s.",
                          gp_figure_as_printed(run, run->with_one_lane).text);
    return gp_text_of("Try fewer virtual lanes first: that is free, and helps unless a lane "
                      "already has all the credits that it can advertise.");
}

static gp_text summary_of(const gp_run_verdict *run)
{
    gp_text measured = gp_figure_as_printed(run, run->measured);
    if (run->metric == GP_GOODPUT && strchr(run->unit, 'B'))
        measured =
            gp_text_of("%s (%s)", measured.text, gp_metric_text(GP_GOODPUT, run->measured).text);
    if (run->lacks_credits)
        return gp_text_of("%s is %s the %s that enough link credits would give. Check first "
                          "for a lack of them on the long cable. %s",
                          measured.text, distance_text(run, run->healthy.value).text,
                          gp_figure_as_printed(run, run->healthy.value).text, cure_of(run).text);
    const char *range = run->needs_bad_guess
                            ? "and in the set-up's range only if an assumption is wrong"
                            : "and outside its range";
    const gp_text gap = gp_text_of("%s is %s the expected %s", measured.text,
                                   distance_text(run, run->expected.value).text,
                                   gp_figure_as_printed(run, run->expected.value).text);
    switch (run->verdict) {
    case GP_IMPOSSIBLE:
        return gp_text_of(
            "%s is %s than this path %s, which is %s at best. It is no measurement of "
            "the path as described.",
            measured.text, run->metric == GP_LATENCY ? "less" : "more",
            run->metric == GP_LATENCY ? "takes" : "can carry",
            gp_figure_as_printed(run, run->best_possible).text);
    case GP_UNEXPLAINED:
        return gp_text_of("%s, %s. No fault that the model knows gives this figure.", gap.text,
                          range);
    case GP_EXPLAINED:
        return gp_text_of("%s, %s. %s would give this figure, but only a check can confirm it.",
                          gap.text, range,
                          run->cause_count == 1 ? "One fault" : "Any of these faults");
    default:
        if (fabs(speed_of(run) - 1) < 0.005)
            return gp_text_of("%s matches the expected %s.", measured.text,
                              gp_figure_as_printed(run, run->expected.value).text);
        return gp_text_of("%s, %s.", gap.text,
                          is_in_range(run, run->measured) ? "and within its range"
                          : speed_of(run) > 1             ? "better than its range, but possible"
                                                          : "within run-to-run noise of its range");
    }
}

static bool is_near_expected(const gp_run_verdict *run, double value)
{
    return fabs(value / run->expected.value - 1) < 0.03;
}

static bool would_fit(const gp_run_verdict *run, double value)
{
    return is_in_range(run, value) || is_near_expected(run, value);
}

static gp_status note_both_directions(const gp_parameter_sources *sources, gp_run_verdict *run,
                                      gp_error *error)
{
    const gp_settings change = gp_change_of(GP_SET_BIDIRECTIONAL, 1);
    const gp_settings both = gp_changed(&run->given, &change);
    if (run->prediction.system.work.bidirectional)
        return GP_OK;
    gp_prediction prediction;
    const gp_status status = gp_predict(sources, &both, 0, &prediction, error);
    if (status != GP_OK)
        return status == GP_INVALID ? GP_OK : status;
    const gp_estimate sum = prediction.estimate[run->metric];
    if (run->measured <= 1.02 * sum.high)
        NOTE(&run->next_checks,
             "Were both directions summed, as by perftest's -b or osu_bibw? That would give about "
             "%s; if so, add --bidirectional.",
             gp_figure_as_printed(run, sum.value).text);
    return GP_OK;
}

static gp_status advise_on_impossible(const gp_parameter_sources *sources, gp_run_verdict *run,
                                      gp_error *error)
{
    const double binary_mega = (1 << 20) / 1e6;
    gp_notes *checks = &run->next_checks;
    NOTE(checks, "Did both ends run on one host? Shared memory and loopback never touch the link, "
                 "so one node can beat two. Have each process print its host name.");
    if (run->metric == GP_LATENCY) {
        NOTE(checks, "Is the unit right, and the cable as long as described? Read and atomic tests "
                     "report a whole round trip, and the others half.");
        return GP_OK;
    }
    GP_TRY(note_both_directions(sources, run, error));
    const gp_notes others = *checks;
    checks->count = 0;
    if (would_fit(run, run->measured / 8))
        NOTE(checks, "Were bits taken for bytes? An eighth of the figure, %s, is as expected.",
             gp_figure_as_printed(run, run->measured / 8).text);
    else if (strcmp(run->unit, "MiB/s") == 0 && is_near_expected(run, run->measured / binary_mega))
        NOTE(checks,
             "Was MB/s (10^6) taken for MiB/s (2^20)? The figure would then be as expected.");
    for (size_t i = 0; i < others.count; i++)
        gp_notes_add(checks, others.items[i]);
    NOTE(checks, "Is the unit right, and is the hardware faster than described, or a second port "
                 "in use? 'goodput probe' reads the link and the slot.");
    return GP_OK;
}

static void list_unmodelled_checks(unsigned run_flags, gp_run_verdict *run)
{
    const bool is_roce = run->prediction.system.protocol != GP_INFINIBAND;
    gp_notes *checks = &run->next_checks;
    if (run->metric == GP_GOODPUT && would_fit(run, 8 * run->measured))
        NOTE(checks, "The unit: eight times the figure is as expected, so bytes may have been "
                     "taken for bits.");
    if (!gp_settings_given(&run->prediction.system.settings, GP_SET_PCIE))
        NOTE(checks,
             "The description: the slot was only assumed. Add the output of 'sudo lspci -vv' or "
             "'goodput probe' from both hosts, as two faults at once are not searched for.");
    NOTE(checks, "NUMA placement: read /sys/class/infiniband/DEV/device/numa_node, and rerun under "
                 "'numactl --cpunodebind=N --membind=N' at both ends.");
    NOTE(checks,
         "GPU path%s: 'nvidia-smi topo -m' should show PIX or PXB between GPU and adapter. "
         "Rerun from host memory to compare.",
         run_flags & GP_RUN_GPU_MEMORY ? "" : ", if the buffers are in GPU memory");
    NOTE(checks, "ACS and the IOMMU: 'sudo lspci -vv | grep ACSCtl' (SrcValid+ sends peer traffic "
                 "through the root complex), and iommu=pt in /proc/cmdline.");
    NOTE(checks, "PCIe relaxed ordering: rerun with and without perftest's "
                 "--disable_pcie_relaxed. Haswell and Broadwell Xeons need it off; 'sudo lspci "
                 "-vv' shows RlxdOrd+ where the adapter may use it.");
    NOTE(checks, "Error counters, before and after a run: %s.",
         is_roce ? "'ethtool -S DEV' for discards and pauses, and 'rdma statistic' for "
                   "retransmissions and congestion notices"
                 : "'ibqueryerrors' for symbol errors and link recoveries, and PortXmitWait in "
                   "'perfquery' for other traffic on the route");
    NOTE(checks, "The core: 'cpupower frequency-info' for frequency scaling, and 'top' for other "
                 "work on it.");
}

static void note_run_flags(unsigned run_flags, gp_notes *notes)
{
    if (run_flags & GP_RUN_LOOPBACK)
        NOTE(notes, "Both ends of this run were on one port, so it says nothing of the link.");
    if (run_flags & GP_RUN_SOFTWARE_ROCE)
        NOTE(notes, "This run used software RoCE, which a CPU bounds. The model is of hardware.");
    if (run_flags & GP_RUN_GPU_MEMORY)
        NOTE(notes, "This run used GPU memory, whose path to the adapter is not modelled.");
}

static void advise_on_cable(gp_run_verdict *run)
{
    const gp_credit_loop *loop = &run->prediction.bounds.credits;
    if (run->prediction.system.protocol != GP_INFINIBAND) {
        if (loop->at_hand_bytes < loop->needed_bytes)
            NOTE(&run->notes,
                 "Check the long cable first. Its PFC headroom is too small, so a pause loses "
                 "packets: look for discards in 'ethtool -S DEV'. The free cure is to give both "
                 "of its ports the cable's length, as with 'mlnx_qos --cable_len'.");
        return;
    }
    if (run->lacks_credits && run->cause_count > 1 && !run->has_short_run)
        NOTE(&run->notes, "Other faults give this figure too. If the same run is as slow over a "
                          "short cable, it is one of those.");
    if (run->with_one_lane > 0)
        gp_notes_add(&run->notes, gp_vls_instructions(1));
    if (!run->lacks_credits && run->prediction.bottleneck == GP_BY_CREDITS)
        NOTE(&run->notes, "The cable is also short of credits, which fewer virtual lanes may cure, "
                          "but that alone would not make it this slow.");
}

gp_status gp_advise(const gp_parameter_sources *sources, unsigned run_flags, gp_run_verdict *run,
                    gp_error *error)
{
    run->summary = summary_of(run);
    if (!gp_link_is_known(&run->prediction.system) && run->verdict == GP_AS_EXPECTED &&
        gp_may_lack_credits(&run->prediction))
        NOTE(&run->notes, "A faster link that is short of credits would give the same figure over "
                          "this cable; the free cure for that is fewer virtual lanes.");
    note_run_flags(run_flags, &run->notes);
    if (!gp_link_is_known(&run->prediction.system))
        NOTE(&run->notes,
             "Nothing names the link, so this verdict only holds if it is %s%s. Give --link, or "
             "add the output of 'ibstat'.",
             gp_link_text(run->prediction.system.link).text,
             gp_settings_has(&run->given, GP_SET_LINK) ? ", the slowest that can carry the figure"
                                                       : "");
    if (run->verdict == GP_IMPOSSIBLE)
        return advise_on_impossible(sources, run, error);
    if (run->verdict != GP_AS_EXPECTED) {
        advise_on_cable(run);
        list_unmodelled_checks(run_flags, run);
    }
    return GP_OK;
}

static gp_text differences(const gp_run_verdict *faster, const gp_run_verdict *slower)
{
    const gp_settings *theirs = &faster->prediction.system.settings;
    const gp_settings *ours = &slower->prediction.system.settings;
    gp_text list = {""};
    size_t count = 0;
    for (gp_setting setting = 0; setting < GP_SETTING_COUNT && count < 4; setting++) {
        if (gp_settings_same(&faster->given, setting, &slower->given, setting) ||
            gp_settings_same(theirs, setting, ours, setting))
            continue;
        list = gp_text_of(
            "%s%s%s (%s against %s)", list.text, count++ ? ", " : "", gp_setting_name(setting).text,
            gp_settings_has(ours, setting) ? gp_settings_text(ours, setting).text : "none",
            gp_settings_has(theirs, setting) ? gp_settings_text(theirs, setting).text : "none");
    }
    return list;
}

void gp_advise_comparison(const gp_run_verdict *faster, gp_run_verdict *slower)
{
    const gp_metric metric = slower->metric;
    const double measured_loss = 1 - gp_speed_ratio(metric, slower->measured, faster->measured);
    const double predicted_loss =
        1 - gp_speed_ratio(metric, slower->expected.value, faster->expected.value);
    const gp_text listed = differences(faster, slower);
    if (!*listed.text)
        NOTE(&slower->notes,
             "It is %.0f%% slower than %.80s, which is described alike and so shows what the "
             "set-up can do. "
             "Look first at what differed: the way of connecting, the hosts, or the placement.",
             100 * measured_loss, faster->name.text);
    else if (slower->lacks_credits)
        NOTE(&slower->notes, "It is %.0f%% slower than %.80s, and differs in %s.",
             100 * measured_loss, faster->name.text, listed.text);
    else
        NOTE(&slower->notes,
             "It is %.0f%% slower than %.80s, and differs in %s. For that the model expects %.0f%% "
             "%s.",
             100 * measured_loss, faster->name.text, listed.text, 100 * fabs(predicted_loss),
             predicted_loss >= 0 ? "slower" : "faster");
}

void gp_advise_on_disproof(gp_run_verdict *run)
{
    NOTE(&run->notes, "The figure shows %s than was assumed, so it is judged as with %s.",
         gp_settings_has(&run->inferred, GP_SET_MTU) ? "a larger MTU"
                                                     : "more buffer at hand for this cable",
         flags_of(&run->inferred).text);
    if (gp_settings_has(&run->inferred, GP_SET_CREDIT_LIMIT) &&
        run->prediction.system.link.speed < GP_HDR)
        NOTE(&run->notes, "That is more than an ordinary port of this rate can advertise. Is there "
                          "a range extender on the path, or is the cable shorter than described?");
}

void gp_advise_on_sizes(size_t other, size_t slow, double smallest_bytes, double largest_bytes,
                        gp_run_verdict *run)
{
    const gp_text smallest = gp_bytes_text(slow ? smallest_bytes : 0);
    const gp_text largest = gp_bytes_text(largest_bytes);
    const gp_text which =
        slow == 0 ? gp_text_of("none is slower than its range")
        : slow == 1
            ? gp_text_of("%s is slower than its range; --size judges it", largest.text)
            : gp_text_of(
                  "%zu between %s and %s are slower than their ranges; --size judges one of them",
                  slow, smallest.text, largest.text);
    NOTE(&run->notes, "This is the result at %s. Of %zu other size%s, %s.",
         gp_bytes_text(run->prediction.system.work.size_bytes).text, other, other == 1 ? "" : "s",
         which.text);
}
