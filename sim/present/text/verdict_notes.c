#include "sim/present/text/verdict_notes.h"

#include <math.h>

#include "sim/present/text/fixes.h"
#include "sim/present/text/headroom.h"
#include "sim/present/text/settings.h"
#include "sim/present/text/shown.h"
#include "sim/study/diagnose/search/credit_faults.h"
#include "sim/study/whatif/override.h"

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
        !gp_is_accounted_for(run))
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
        gp_string(notes, "%s%s", gp_has_one_lane(run) ? "Only if the link runs more lanes: " : "",
                  gp_vls_instructions(pool, 1));
    if (!run->lacks_credits && run->prediction.bottleneck == GP_BY_CREDITS)
        gp_string(
            notes,
            "The cable is also short of credits%s, but that alone would not make it this slow.",
            gp_has_one_lane(run) ? "" : ", which fewer virtual lanes may cure");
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
              sizes->are_some_untried ? "the nearest " : "", sizes->tried,
              sizes->tried == 1 ? "" : "s", which);
}

static void note_suggestions(gp_strings *notes, gp_strings *pool, const gp_run_verdict *run)
{
    const gp_finding *listed[GP_MAX_FITTING];
    const size_t count = gp_suggested_causes(run, &run->observed, listed);
    for (size_t i = 0, next = 0; i < run->observed.suggested_count; i++) {
        if (next < count && listed[next] == run->observed.suggested[i])
            next++;
        else
            gp_string(notes, "%s", gp_finding_words(pool, run->observed.suggested[i]));
    }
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
    if (run->faster_card)
        gp_string(&notes,
                  "The same run on %s gave %s, so look first at %s: its slot, its cable, and its "
                  "distance from the run's memory.",
                  gp_run_label(run->faster_card->source, "device"),
                  gp_figure_as_printed(run, run->faster_card->measured).text,
                  gp_run_label(run->source, "device"));
    else if (run->faster && !gp_observed_by(&run->observed, GP_SHOWN_BY_DIFFERENCE))
        note_faster_run(&notes, pool, run);
    note_run_flags(&notes, gp_run_unmodelled_flags(run->source));
    if (!gp_link_is_known(&run->prediction.system))
        note_unknown_link(&notes, run);
    if (run->verdict > GP_FAULTY && gp_assumes_adapters(run))
        gp_string(&notes,
                  "Nothing counts a node's adapters, so the usual %u for its GPUs are assumed. "
                  "If it has fewer, give --adapters.",
                  run->prediction.system.nodes[GP_NEAR].server.adapters);
    if (run->verdict == GP_EXPLAINED || run->verdict == GP_UNEXPLAINED)
        note_cable(&notes, pool, run);
    if (run == diagnosis->worst)
        note_suggestions(&notes, pool, run);
    if (run->other_sizes.tried)
        note_other_sizes(&notes, pool, run);
    return notes;
}
