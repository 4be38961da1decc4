#include "sim/study/diagnose/evidence/shown.h"

#include <math.h>
#include <string.h>

#include "model/evidence/counters.h"
#include "sim/study/diagnose/evidence/cleared.h"
#include "sim/study/diagnose/evidence/costly_settings.h"
#include "sim/study/diagnose/evidence/difference.h"
#include "sim/study/diagnose/evidence/path.h"

/* Guessed: fewer messages than this time the start of a run, and not its rate. */
enum { FEWEST_ITERATIONS = 100 };
#define SHORTEST_RUN_S 0.01

static void clear_by_finding(const gp_finding *finding, gp_observed *observed)
{
    gp_observed_clear(observed,
                      (gp_clearing){GP_CLEARED_BY_INVENTORY,
                                    GP_KIND_BIT(finding->kind) & ~observed->suggested_kinds,
                                    .source = finding->source});
}

gp_observed gp_weigh_findings(const gp_findings *findings)
{
    gp_observed observed = {0};
    for (gp_finding_type type = GP_SHOWS_FAULT; type <= GP_RULES_OUT_FAULT; type++) {
        GP_EACH_FINDING (finding, findings) {
            if (finding->type != type)
                continue;
            if (type == GP_SHOWS_FAULT)
                gp_observed_show(&observed, gp_shown_by_finding(finding));
            else if (type == GP_SUGGESTS_FAULT)
                gp_observed_suggest(&observed, finding);
            else
                clear_by_finding(finding, &observed);
        }
    }
    return observed;
}

static bool is_of_slot(gp_fault_kind kind)
{
    return kind == GP_FAULT_PCIE_WIDTH || kind == GP_FAULT_PCIE_GENERATION ||
           kind == GP_FAULT_PCIE_PAYLOAD;
}

/* A slot may have trained low, and still carry all that a sound link does. */
static bool is_harmless(const gp_finding *finding, const gp_run_verdict *run)
{
    gp_slot slot;
    return is_of_slot(finding->kind) && gp_slot_parse(finding->actual, &slot, NULL) == GP_OK &&
           !(run->observed.faulty_kinds & GP_KIND_BIT(GP_FAULT_LINK_RATE)) &&
           gp_link_is_known(&run->prediction.system) && run->prediction.bottleneck != GP_BY_PCIE &&
           gp_slot_data_bps(slot) > (1 + GP_NOTABLE_GAP) * run->prediction.system.data_rate_bps;
}

static bool is_slower_link(const gp_finding *finding, const gp_run_verdict *run)
{
    gp_link link;
    return gp_link_parse(finding->actual, &link, NULL) == GP_OK &&
           gp_link_advertised_bps(link) < gp_link_advertised_bps(run->prediction.system.link);
}

/* Where inventories disagree, as those of two hosts may, the prediction has neither's value. */
static gp_shown_cause shown_of_run(const gp_finding *finding, const gp_run_verdict *run)
{
    gp_shown_cause cause = gp_shown_by_finding(finding);
    cause.accounts_for_rate |=
        is_of_slot(finding->kind) && run->verdict == GP_UNEXPLAINED &&
        !gp_settings_has(&run->given, gp_setting_at(finding->setting, GP_NEAR)) &&
        !gp_settings_has(&run->given, gp_setting_at(finding->setting, GP_PEER));
    cause.accounts_for_rate |= finding->kind == GP_FAULT_LINK_RATE &&
                               run->verdict == GP_UNEXPLAINED && is_slower_link(finding, run);
    return cause;
}

/* Whether the figure bears a suggestion out: it is what the part that the finding is of allows. */
static bool is_borne_out(const gp_finding *finding, const gp_run_verdict *run)
{
    const gp_bottleneck limit = run->prediction.bottleneck;
    if (run->prediction.system.work.pattern == GP_COLLECTIVE)
        return finding->kind == GP_FAULT_ONE_PORT &&
               run->given.origin[GP_SET_ADAPTERS] == GP_FROM_FILE &&
               (limit == GP_BY_LINK || limit == GP_BY_PCIE);
    if (run->verdict != GP_AS_EXPECTED || run->metric == GP_LATENCY || gp_shown_bps(run) == 0)
        return false;
    if (finding->kind == GP_FAULT_LINK_RATE)
        return limit == GP_BY_LINK;
    return limit == GP_BY_PCIE && (is_of_slot(finding->kind) || finding->kind == GP_FAULT_ONE_PORT);
}

static bool limits_run(const gp_finding *finding, const gp_run_verdict *run)
{
    return is_of_slot(finding->kind) == (run->prediction.bottleneck == GP_BY_PCIE);
}

/* Of several faults, the one that limits the run comes first. */
static void show_findings(const gp_run_context *context, gp_run_verdict *run)
{
    gp_observed *observed = &run->observed;
    GP_EACH_FINDING (finding, context->findings)
        if (finding->type == GP_SHOWS_FAULT && gp_finding_concerns(context, finding, run))
            observed->faulty_kinds |= GP_KIND_BIT(finding->kind);
    for (int is_late = 0; is_late < 2; is_late++) {
        GP_EACH_FINDING (finding, context->findings) {
            if (finding->type == GP_SHOWS_FAULT && limits_run(finding, run) != is_late &&
                observed->shown_count < GP_MAX_SHOWN &&
                gp_finding_concerns(context, finding, run) && !is_harmless(finding, run))
                gp_observed_show(observed, shown_of_run(finding, run));
        }
    }
}

static void show_suggestion(const gp_run_context *context, gp_run_verdict *run)
{
    GP_EACH_FINDING (finding, context->findings)
        if (finding->type == GP_SUGGESTS_FAULT && !run->observed.shown_count &&
            is_borne_out(finding, run) && gp_finding_concerns(context, finding, run)) {
            gp_observed_show(&run->observed, gp_shown_by_finding(finding));
            run->observed.shown->accounts_for_rate = false;
        }
}

/* Each PCIe link of an adapter has devices of its own, and a verbs benchmark opens one. */
static void show_one_device(gp_run_verdict *run)
{
    const gp_system *system = &run->prediction.system;
    const double links = system->settings.number[GP_SET_PCIE_LINKS];
    const gp_bounds *bounds = &run->prediction.bounds;
    const double link_bps =
        fmin(bounds->limit_bps[GP_LIMIT_SOURCE_PCIE], bounds->limit_bps[GP_LIMIT_SINK_PCIE]) /
        links;
    if (run->verdict == GP_UNEXPLAINED && links > 1 && bounds->used.slots[GP_NEAR] > 1 &&
        *gp_run_label(run->source, "device") && !gp_uses_library(run) &&
        run->metric == GP_GOODPUT && run->measured >= (1 - GP_MOST_SLOT_SHORTFALL) * link_bps &&
        run->measured <= (1 + GP_RUN_NOISE) * link_bps)
        gp_observed_show(&run->observed,
                         (gp_shown_cause){GP_SHOWN_BY_SET_UP, GP_FAULT_ONE_PORT, "pcie-links",
                                          "the run opened one device, and so used one of the "
                                          "adapter's {value} PCIe links",
                                          .source = gp_source_of_row(run, run->row),
                                          .without = run->expected.value,
                                          .accounts_for_rate = true});
}

/* Counters that were read before a run say nothing of it. */
static bool precedes(const gp_finding *finding, const gp_run_verdict *run)
{
    return finding->kind == GP_FAULT_LOSS && run->source->file &&
           strcmp(finding->source.file, run->source->file) == 0 &&
           finding->source.line < run->row->line &&
           !*gp_run_label(run->source, gp_counters_label(GP_NEAR));
}

/* One host's counters may be quiet while another's are not. */
static void weigh_other_findings(const gp_run_context *context, gp_run_verdict *run)
{
    GP_EACH_FINDING (finding, context->findings)
        if (finding->type == GP_SUGGESTS_FAULT && gp_finding_concerns(context, finding, run))
            gp_observed_suggest(&run->observed, finding);
    GP_EACH_FINDING (finding, context->findings)
        if (finding->type == GP_RULES_OUT_FAULT && gp_finding_concerns(context, finding, run) &&
            !precedes(finding, run))
            clear_by_finding(finding, &run->observed);
}

static bool has_gpu(const gp_run_verdict *run)
{
    const gp_node_spec *nodes = run->prediction.system.nodes;
    return nodes[GP_NEAR].buffer.gpus || nodes[GP_PEER].buffer.gpus;
}

static void show_unless_known(gp_shown_cause difference, gp_run_verdict *run)
{
    gp_observed *observed = &run->observed;
    /* That more in flight is faster is no news, where the model has it so. */
    if (gp_is_accounted_for(run) ||
        (difference.kind == GP_FAULT_WINDOW && run->verdict == GP_AS_EXPECTED))
        return;
    for (gp_shown_cause *known = observed->shown; known < observed->shown + observed->shown_count;
         known++) {
        if (known->kind == difference.kind) {
            known->accounts_for_rate = true;
            return;
        }
    }
    difference.source = gp_source_of_row(run, run->row);
    gp_observed_show(observed, difference);
}

/* Another card has its own slot, cable and distance from memory, so it names no one cause. */
static void show_difference(const gp_run_context *context, gp_run_verdict *run)
{
    GP_EACH_NEAR_RUN (other, context) {
        const gp_overlap overlap =
            gp_is_clearly_slower(run, other) ? gp_overlap_of(run, other) : GP_OTHER_HOSTS;
        if (overlap != GP_WHOLE_PATH && overlap != GP_OTHER_CARDS)
            continue;
        gp_shown_cause cause;
        const size_t differences = gp_differences_between(run, other, &cause);
        if (cause.name && (overlap == GP_WHOLE_PATH || cause.kind == GP_FAULT_ONE_PORT)) {
            show_unless_known(cause, run);
            return;
        }
        if (overlap == GP_OTHER_CARDS && differences == 0)
            run->faster_card = other;
    }
}

/* A GPU's path is one more thing that the verbs run did not cross, unless it had one too. */
static void show_library(const gp_run_context *context, gp_run_verdict *run)
{
    if (run->verdict != GP_UNEXPLAINED || !gp_uses_library(run) || run->observed.shown_count)
        return;
    GP_EACH_NEAR_RUN (other, context) {
        if (gp_uses_library(other) || !gp_fills_link(other) || has_gpu(run) != has_gpu(other) ||
            gp_overlap_of(run, other) != GP_WHOLE_PATH)
            continue;
        gp_observed_show(&run->observed,
                         (gp_shown_cause){GP_SHOWN_BY_VERBS, GP_FAULT_SOFTWARE, "benchmark",
                                          .faster = other, .accounts_for_rate = true,
                                          .source = gp_source_of_row(other, other->peak)});
        return;
    }
}

static void show_short_run(gp_run_verdict *run)
{
    const double iterations = run->given.number[GP_SET_ITERATIONS];
    if (run->verdict == GP_UNEXPLAINED && iterations > 0 && iterations < FEWEST_ITERATIONS &&
        gp_duration_s(run) < SHORTEST_RUN_S &&
        run->prediction.system.work.pattern != GP_COLLECTIVE &&
        !(run->observed.shown_kinds & GP_KIND_BIT(GP_FAULT_SHORT_RUN)))
        gp_observed_show(
            &run->observed,
            (gp_shown_cause){GP_SHOWN_BY_SET_UP, GP_FAULT_SHORT_RUN, "iterations",
                             "the run had only {value} iterations, too few to mean anything",
                             .source = gp_source_of_row(run, run->row), .accounts_for_rate = true});
}

static void show_sockets(gp_run_verdict *run)
{
    gp_observed_show(&run->observed,
                     (gp_shown_cause){GP_SHOWN_BY_SET_UP, GP_FAULT_SOFTWARE, "nccl-net",
                                      "NCCL used TCP sockets, and not RDMA",
                                      "Run 'ibv_devinfo' inside the job, and check NCCL_IB_HCA and "
                                      "NCCL_IB_DISABLE.",
                                      .source = gp_source_of_row(run, run->row),
                                      .without = run->expected.value, .is_fault = true});
}

gp_status gp_weigh_evidence(const gp_run_context *context, gp_run_verdict *run, gp_error *error)
{
    if (run->source->flags & GP_RUN_SOCKETS)
        show_sockets(run);
    if (run->verdict == GP_IMPOSSIBLE || !gp_used_network(run))
        return GP_OK;
    show_findings(context, run);
    GP_TRY(gp_predict_repaired(context, run, error));
    gp_shown_cause slight;
    GP_TRY(gp_show_costly_settings(context, run, &slight, error));
    show_difference(context, run);
    show_one_device(run);
    show_suggestion(context, run);
    if (slight.name && !run->observed.shown_count && run->verdict == GP_AS_EXPECTED)
        gp_observed_show(&run->observed, slight);
    show_short_run(run);
    show_library(context, run);
    gp_clear_by_runs(context, run);
    weigh_other_findings(context, run);
    return GP_OK;
}
