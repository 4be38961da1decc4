/* The report's title, and the prediction for its subject with the doubts about it. */
#include "plots/figures/agreement.h"
#include "plots/figures/bars.h"
#include "plots/report/sections.h"
#include "plots/report/words.h"
#include "sim/present/text/collective.h"
#include "sim/present/text/evidence.h"
#include "sim/present/text/loss_steps.h"
#include "sim/present/text/prediction.h"
#include "sim/present/text/settings.h"
#include "sim/present/text/verdict.h"

enum { TITLE_LETTERS = 300 };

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
    const gp_text start =
        gp_report_has_long_cable(report)
            ? gp_text_of("Over %s, expect",
                         gp_length_text(gp_longest_cable_m(&prediction->system)).text)
            : gp_text_of("Expect");
    const char *answer =
        gp_string(&report->pool, "%s %s%s%s%s (90%% range: %s)", start.text,
                  metric == GP_LATENCY ? "a latency of " : "",
                  gp_work_value_words(work, metric, estimate.value).text,
                  metric == GP_LATENCY ? "" : ports_words(prediction).text,
                  counting_of(work, metric), gp_work_range_words(work, metric, estimate).text);
    report->answer_block = report->document.count;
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

void gp_report_prefix_answer(gp_report *report, const char *sentence)
{
    gp_document *document = &report->document;
    if (document->pool.has_failed)
        return;
    const char **headline = &document->blocks[report->answer_block].texts[0];
    *headline = gp_string(&document->pool, "%s %s", sentence, *headline);
}

void gp_report_add_warning(gp_report *report, const char *lead, const char *warning)
{
    GP_DOCUMENT_ADD(&report->document, GP_BLOCK_CAUTION, lead,
                    gp_string(&report->pool, "%s.", warning));
}

static void add_doubts(gp_report *report)
{
    gp_strings *pool = &report->pool;
    const gp_prediction *prediction = &report->explanation.prediction;
    gp_report_add_warning(report,
                          "Ranges:", gp_capitalised(pool, gp_evidence_summary(pool, prediction)));
    for (size_t i = 0; i < prediction->warnings.count; i++)
        gp_report_add_warning(report, "Note:", prediction->warnings.text[i]);
}

static const char *title_of(gp_report *report)
{
    gp_strings *pool = &report->pool;
    const gp_report_request *request = report->request;
    const gp_system *system = &report->explanation.prediction.system;
    const size_t runs = report->diagnosis.count;
    if (request->title)
        return gp_string(pool, "%s", gp_shortened(request->title, TITLE_LETTERS).text);
    if (report->lead == GP_LEAD_VERDICT)
        return runs > 1 ? gp_string(pool, "Verdict on %zu measured runs", runs)
               : runs   ? "Verdict on a measured run"
                        : "Verdict on the input";
    if (report->lead == GP_LEAD_COMPARISON)
        return gp_string(pool, "%zu scenarios compared", request->scenario_count);
    if (system->work.pattern == GP_COLLECTIVE)
        return gp_string(pool, "Bus bandwidth to expect of %u GPUs",
                         system->work.nodes * system->work.gpus);
    const uint32_t ports = gp_port_count(&system->nodes[GP_NEAR].server);
    return gp_string(
        pool, "%s to expect of %s%s%s",
        system->work.benchmark->metric == GP_LATENCY ? "Latency" : "Throughput",
        ports > 1 ? gp_text_of("%u ports of ", ports).text : "", gp_link_text(system->link).text,
        report->lead == GP_LEAD_REACH
            ? gp_text_of(" over %s", gp_length_text(gp_longest_cable_m(system)).text).text
            : "");
}

void gp_report_add_title(gp_report *report)
{
    gp_strings *pool = &report->pool;
    const gp_run_verdict *worst = report->diagnosis.worst;
    const char *about = "";
    if (report->lead != GP_LEAD_COMPARISON)
        about = gp_system_summary(pool, worst ? &worst->prediction.system
                                              : &report->explanation.prediction.system);
    for (size_t i = 0; report->lead == GP_LEAD_COMPARISON && i < report->request->scenario_count;
         i++)
        about = gp_join(pool, about, ", ", gp_report_scenario_name(report, i));
    GP_DOCUMENT_ADD(&report->document, GP_BLOCK_TITLE, title_of(report), gp_typeset(pool, about));
}

/* After a verdict or a comparison, the reader must be told which set-up follows. */
static void introduce_subject(gp_report *report)
{
    gp_strings *pool = &report->pool;
    const size_t scenarios = report->request->scenario_count;
    const char *flags = report->chief ? gp_flags_text(pool, &report->chief->inferred) : "";
    const char *name = report->chief
                           ? gp_string(pool, "the set-up of %s", gp_run_name(pool, report->chief))
                       : scenarios > 1 ? gp_string(pool, "%s, the first of %zu scenarios",
                                                   gp_report_scenario_name(report, 0), scenarios)
                                       : "this set-up";
    GP_DOCUMENT_ADD(&report->document, GP_BLOCK_HEADING,
                    report->lead == GP_LEAD_COMPARISON ? "The first scenario"
                    : *flags                           ? "The set-up as the measurement suggests it"
                                                       : "The set-up as described");
    GP_DOCUMENT_ADD(
        &report->document, GP_BLOCK_PARAGRAPH,
        gp_string(pool, "The rest of the report is about %s: %s.%s", name,
                  gp_typeset(pool, gp_system_summary(pool, &report->explanation.prediction.system)),
                  *flags ? gp_string(pool, " It is modelled with %s.", flags) : ""));
}

void gp_report_add_answer(gp_report *report)
{
    if (report->lead == GP_LEAD_VERDICT || report->lead == GP_LEAD_COMPARISON)
        introduce_subject(report);
    add_headline(report);
    add_tiles(report);
    if (report->lead != GP_LEAD_VERDICT)
        gp_report_add_evidence(report);
    add_doubts(report);
}
