/* The top of the report, for a reader who goes no further: the answer and its doubts. */
#include <string.h>

#include "plots/figures/agreement.h"
#include "plots/figures/bars.h"
#include "plots/report/sections.h"
#include "plots/report/words.h"
#include "sim/present/text/collective.h"
#include "sim/present/text/cures.h"
#include "sim/present/text/evidence.h"
#include "sim/present/text/loss_steps.h"
#include "sim/present/text/prediction.h"
#include "sim/present/text/settings.h"
#include "sim/present/text/shown.h"

enum { MOST_FINDINGS = 20, TITLE_LETTERS = 300 };

static const char *counting_of(const gp_workload *work, gp_metric metric)
{
    const bool is_round_trip = work->benchmark->reports_round_trip;
    if (work->pattern == GP_COLLECTIVE)
        return metric == GP_GOODPUT ? " of bus bandwidth" : "";
    if (metric != GP_LATENCY)
        return work->bidirectional || is_round_trip ? ", both ways summed" : "";
    return is_round_trip || gp_opcode_fetches(work->verb) ? ", there and back" : ", one way";
}

static gp_text ports_words(const gp_prediction *prediction)
{
    const uint32_t ports = gp_port_count(&prediction->system.nodes[GP_NEAR].server);
    const uint32_t used = prediction->bounds.used.ports;
    if (prediction->system.work.pattern == GP_COLLECTIVE)
        return (gp_text){""};
    if (used < ports)
        return gp_text_of(" from %u of the %u ports", used, ports);
    return ports > 1 ? gp_text_of(" over %u ports", ports) : (gp_text){""};
}

static void add_headline(gp_report *report)
{
    const gp_prediction *prediction = &report->explanation.prediction;
    const gp_workload *work = &prediction->system.work;
    const gp_metric metric = work->benchmark->metric;
    const gp_estimate estimate = prediction->estimate[metric];
    const char *answer =
        gp_string(&report->pool, "Expect %s%s%s%s (90%% range: %s)",
                  metric == GP_LATENCY ? "a latency of " : "",
                  gp_work_value_words(work, metric, estimate.value).text,
                  metric == GP_LATENCY ? "" : ports_words(prediction).text,
                  counting_of(work, metric), gp_work_range_words(work, metric, estimate).text);
    GP_DOCUMENT_ADD(&report->document, GP_BLOCK_ANSWER, answer,
                    gp_typeset(&report->pool, gp_prediction_reason(&report->pool, prediction)));
}

static void add_tiles(gp_report *report)
{
    const gp_prediction *prediction = &report->explanation.prediction;
    const gp_workload *work = &prediction->system.work;
    const bool is_collective = work->pattern == GP_COLLECTIVE;
    for (gp_metric metric = 0; metric < GP_METRICS; metric++) {
        if (is_collective && metric == GP_MESSAGE_RATE) {
            GP_DOCUMENT_ADD(&report->document, GP_BLOCK_TILE, "Algorithm",
                            gp_algorithm_name(prediction->system.collective.algorithm),
                            gp_join(&report->pool,
                                    gp_nccl_protocol_name(prediction->system.collective.protocol),
                                    " ", "protocol"));
            continue;
        }
        const gp_estimate estimate = prediction->estimate[metric];
        const char *counting =
            metric == GP_LATENCY ? counting_of(&prediction->system.work, metric) : "";
        GP_DOCUMENT_ADD(
            &report->document, GP_BLOCK_TILE,
            gp_join(&report->pool, gp_metric_axis(metric, is_collective).title, "", counting),
            gp_work_value_words(work, metric, estimate.value).text,
            gp_work_range_words(work, metric, estimate).text);
    }
    const gp_loss_step *next = gp_next_limit(&report->explanation.losses);
    GP_DOCUMENT_ADD(
        &report->document, GP_BLOCK_TILE, "Bottleneck",
        gp_capitalised(
            &report->pool,
            gp_limit_is_of_collective(prediction->cause.limit)
                ? gp_step_title(prediction, &(gp_loss_step){.kind = (int)prediction->cause.limit})
                : gp_bottleneck_label(prediction->bottleneck)),
        next ? gp_string(&report->pool, "next: %s", gp_step_title(prediction, next)) : "");
}

static void add_verdict(gp_report *report)
{
    static const char *const LEADS[] = {
        [GP_AS_EXPECTED] = "Measured as expected",
        [GP_FAULTY] = "Measured as expected, apart from that",
        [GP_EXPLAINED] = "Measured slower than expected, as a known fault would be",
        [GP_UNEXPLAINED] = "Measured slower than expected, for no known reason",
        [GP_IMPOSSIBLE] = "Measured faster than this set-up can be",
    };
    const gp_run_verdict *run = report->diagnosis.worst;
    const gp_system *system = &run->prediction.system;
    gp_strings *pool = &report->pool;
    const char *lead = LEADS[gp_diagnosis_verdict(&report->diagnosis)];
    const char *words = gp_typeset(pool, gp_verdict_summary(pool, run));
    if (!gp_link_is_known(system))
        lead = gp_string(pool, "%s, if the link is %s", lead, gp_link_text(system->link).text);
    if (report->diagnosis.count > 1)
        words = gp_string(pool, "The worst of %zu runs is %s: %s", report->diagnosis.count,
                          gp_run_name(pool, run), words);
    const char *flags = gp_flags_text(pool, &run->inferred);
    if (*flags)
        words = gp_string(pool, "%s That run is modelled as its figure suggests, with %s.", words,
                          flags);
    GP_DOCUMENT_ADD(&report->document, GP_BLOCK_CAUTION, gp_string(pool, "%s.", lead), words);
}

static void add_caution(gp_report *report, const char *lead, const char *words)
{
    if (*words)
        GP_DOCUMENT_ADD(&report->document, GP_BLOCK_CAUTION, lead, words);
}

static gp_status add_cautions(gp_report *report, const char *lead, gp_strings sentences,
                              gp_error *error)
{
    for (size_t i = 0; i < sentences.count && i < MOST_FINDINGS; i++)
        add_caution(report, lead, sentences.items[i]);
    if (sentences.count > MOST_FINDINGS)
        add_caution(report, lead,
                    gp_string(&report->pool, "'goodput explain' lists %zu more.",
                              sentences.count - MOST_FINDINGS));
    return gp_strings_end(&sentences, error);
}

static gp_status add_diagnosis(gp_report *report, gp_error *error)
{
    gp_strings *pool = &report->pool;
    const gp_diagnosis *diagnosis = &report->diagnosis;
    const gp_run_verdict *run = diagnosis->worst;
    const gp_observed *observed = gp_diagnosis_observed(diagnosis);
    const gp_cures cures = gp_cures_for(run, observed);
    GP_TRY(add_cautions(report, gp_diagnosis_has_faults(diagnosis) ? "Faulty." : "Shown:",
                        gp_shown_sentences(pool, diagnosis), error));
    if (run)
        add_verdict(report);
    add_caution(report, "Ruled out:", gp_cleared_words(pool, run, observed));
    if (!run || run->verdict > GP_FAULTY)
        GP_TRY(add_cautions(report, run ? "Would fit:" : "Suggested:",
                            gp_fitting_sentences(pool, run, observed), error));
    add_caution(report, "Next:", run ? gp_next_command_words(pool, run) : "");
    add_caution(report, "Cure:", gp_cures_words(pool, &cures));
    return GP_OK;
}

void gp_report_add_warning(gp_report *report, const char *lead, const char *warning)
{
    GP_DOCUMENT_ADD(&report->document, GP_BLOCK_CAUTION, lead,
                    gp_string(&report->pool, "%s.", warning));
}

static bool is_finding(const gp_findings *findings, const char *warning)
{
    GP_EACH_FINDING (finding, findings)
        if (finding->type == GP_SHOWS_FAULT && strcmp(finding->text, warning) == 0)
            return true;
    return false;
}

static void add_doubts(gp_report *report)
{
    const gp_prediction *prediction = &report->explanation.prediction;
    GP_DOCUMENT_ADD(
        &report->document, GP_BLOCK_CAUTION,
        "Ranges:", gp_string(&report->pool, "%s.", gp_evidence_summary(&report->pool, prediction)));
    gp_warnings warnings = prediction->warnings;
    gp_warnings_merge(&warnings, report->request->warnings);
    for (size_t i = 0; i < warnings.count; i++)
        if (!is_finding(report->diagnosis.findings, warnings.text[i]))
            gp_report_add_warning(report, "Note:", warnings.text[i]);
}

static const char *title_of(gp_strings *pool, const gp_report_request *request,
                            const gp_system *system)
{
    if (request->title)
        return gp_string(pool, "%s", gp_shortened(request->title, TITLE_LETTERS).text);
    if (request->scenario_count > 1)
        return gp_string(pool, "%zu scenarios compared", request->scenario_count);
    if (system->work.pattern == GP_COLLECTIVE)
        return gp_string(pool, "Bus bandwidth to expect of %u GPUs",
                         system->work.nodes * system->work.gpus);
    const uint32_t ports = gp_port_count(&system->nodes[GP_NEAR].server);
    return gp_string(pool, "%s to expect of %s%s",
                     system->work.benchmark->metric == GP_LATENCY ? "Latency" : "Throughput",
                     ports > 1 ? gp_text_of("%u ports of ", ports).text : "",
                     gp_link_text(system->link).text);
}

gp_status gp_report_add_answer(gp_report *report, gp_error *error)
{
    const gp_report_request *request = report->request;
    const gp_system *system = &report->explanation.prediction.system;
    const char *setup = gp_system_summary(&report->pool, system);
    if (request->scenario_count > 1)
        setup = gp_string(&report->pool, "%s, the first of %zu scenarios: %s",
                          gp_report_scenario_name(report, 0), request->scenario_count, setup);
    GP_DOCUMENT_ADD(&report->document, GP_BLOCK_TITLE, title_of(&report->pool, request, system),
                    setup);
    add_headline(report);
    add_tiles(report);
    GP_TRY(add_diagnosis(report, error));
    add_doubts(report);
    return GP_OK;
}
