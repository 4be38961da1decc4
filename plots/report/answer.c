/* The top of the report, for a reader who goes no further: the answer, its doubts and the fixes. */
#include <ctype.h>
#include <stdio.h>

#include "plots/figures/agreement.h"
#include "plots/figures/bars.h"
#include "plots/report/sections.h"
#include "plots/report/words.h"
#include "sim/present/text/evidence.h"
#include "sim/present/text/loss_steps.h"
#include "sim/present/text/prediction.h"
#include "sim/present/text/settings.h"

enum { MOST_FIXES = 4, MOST_CAUSES = 3, TITLE_LETTERS = 300 };

static gp_text capitalised(const char *words)
{
    gp_text text = gp_text_of("%s", words);
    text.text[0] = (char)toupper((unsigned char)text.text[0]);
    return text;
}

static const char *counting_of(const gp_workload *work, gp_metric metric)
{
    const bool is_round_trip = work->benchmark->reports_round_trip;
    if (metric != GP_LATENCY)
        return work->bidirectional || is_round_trip ? ", both ways summed" : "";
    return is_round_trip || gp_opcode_fetches(work->verb) ? ", there and back" : ", one way";
}

static void add_headline(gp_report *report)
{
    const gp_prediction *prediction = &report->explanation.prediction;
    const gp_workload *work = &prediction->system.work;
    const gp_metric metric = work->benchmark->metric;
    const gp_estimate estimate = prediction->estimate[metric];
    const gp_text answer =
        gp_text_of("Expect %s%s%s (90%% range: %s)", metric == GP_LATENCY ? "a latency of " : "",
                   gp_value_words(metric, estimate.value).text, counting_of(work, metric),
                   gp_range_words(metric, estimate).text);
    GP_DOCUMENT_ADD(&report->document, GP_BLOCK_ANSWER, answer.text,
                    gp_typeset(&report->pool, gp_prediction_reason(&report->pool, prediction)));
}

static void add_tiles(gp_report *report)
{
    const gp_prediction *prediction = &report->explanation.prediction;
    for (gp_metric metric = 0; metric < GP_METRICS; metric++) {
        const gp_estimate estimate = prediction->estimate[metric];
        GP_DOCUMENT_ADD(
            &report->document, GP_BLOCK_TILE,
            gp_text_of("%s%s", gp_metric_title(metric),
                       metric == GP_LATENCY ? counting_of(&prediction->system.work, metric) : "")
                .text,
            gp_value_words(metric, estimate.value).text, gp_range_words(metric, estimate).text);
    }
    const gp_loss_step *next = gp_next_limit(&report->explanation.losses);
    GP_DOCUMENT_ADD(
        &report->document, GP_BLOCK_TILE, "Bottleneck",
        capitalised(gp_bottleneck_label(prediction->bottleneck)).text,
        next ? gp_text_of("next: %s", gp_step_title(&report->explanation.prediction, next)).text
             : "");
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
    const gp_run_verdict *run = &report->diagnosis.runs[report->diagnosis.worst];
    const gp_system *system = &run->prediction.system;
    gp_buffer lead = {0}, words = {0};
    gp_buffer_put(&lead, LEADS[gp_diagnosis_verdict(&report->diagnosis)]);
    if (!gp_link_is_known(system))
        gp_buffer_printf(&lead, ", if the link is %s", gp_link_text(system->link).text);
    gp_buffer_put(&lead, ".");
    if (report->diagnosis.count > 1)
        gp_buffer_printf(&words, "The worst of %zu runs is %s: ", report->diagnosis.count,
                         run->name.text);
    gp_buffer_put(&words, gp_typeset(&report->pool, run->summary.text));
    for (size_t i = 0; run->verdict == GP_EXPLAINED && i < run->cause_count && i < MOST_CAUSES; i++)
        gp_buffer_printf(&words, " %s", run->causes[i].question.text);
    const char *flags = gp_flags_text(&report->pool, &run->inferred);
    if (*flags)
        gp_buffer_printf(&words, " That run is modelled as its figure suggests, with %s.", flags);
    GP_DOCUMENT_ADD(&report->document, GP_BLOCK_CAUTION, gp_buffer_text(&lead),
                    gp_document_text(&report->document, &words));
    gp_buffer_free(&lead);
    gp_buffer_free(&words);
}

void gp_report_add_warning(gp_report *report, const char *lead, const char *warning)
{
    char sentence[GP_WARNING_BYTES + 1];
    snprintf(sentence, sizeof sentence, "%s.", warning);
    GP_DOCUMENT_ADD(&report->document, GP_BLOCK_CAUTION, lead, sentence);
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
        gp_report_add_warning(report, "Note:", warnings.text[i]);
}

static gp_text title_of(const gp_report_request *request, const gp_system *system)
{
    if (request->title)
        return gp_shortened(request->title, TITLE_LETTERS);
    if (request->scenario_count > 1)
        return gp_text_of("%zu scenarios compared", request->scenario_count);
    return gp_text_of("%s to expect of %s",
                      system->work.benchmark->metric == GP_LATENCY ? "Latency" : "Throughput",
                      gp_link_text(system->link).text);
}

gp_status gp_report_add_answer(gp_report *report, gp_error *error)
{
    (void)error;
    const gp_report_request *request = report->request;
    const gp_system *system = &report->explanation.prediction.system;
    gp_buffer setup = {0};
    if (request->scenario_count > 1)
        gp_buffer_printf(&setup, "%s, the first of %zu scenarios: ",
                         gp_report_scenario_name(request, 0).text, request->scenario_count);
    gp_buffer_put(&setup, gp_system_summary(&report->pool, system));
    GP_DOCUMENT_ADD(&report->document, GP_BLOCK_TITLE, title_of(request, system).text,
                    gp_document_text(&report->document, &setup));
    gp_buffer_free(&setup);
    add_headline(report);
    add_tiles(report);
    for (size_t i = 0; i < report->diagnosis.findings.count; i++)
        GP_DOCUMENT_ADD(&report->document, GP_BLOCK_CAUTION, "Faulty.",
                        report->diagnosis.findings.items[i].text);
    if (report->diagnosis.count)
        add_verdict(report);
    add_doubts(report);
    return GP_OK;
}

static void add_fix(gp_report *report, const gp_fix *fix)
{
    const gp_metric metric = report->explanation.prediction.system.work.benchmark->metric;
    const gp_text aside =
        gp_text_of("gives %s; %s", gp_value_words(metric, fix->value[metric]).text,
                   fix->needs_hardware ? "needs new hardware" : "only a setting");
    GP_DOCUMENT_ADD(&report->document, GP_BLOCK_ITEM, gp_gain_text(fix->gain).text,
                    capitalised(fix->title.text).text, aside.text,
                    gp_typeset(&report->pool, fix->how.text),
                    gp_flags_text(&report->pool, &fix->changes));
}

/* The best that costs nothing is shown even where purchases fill the list. */
static size_t add_best_fixes(gp_report *report, const gp_fix *const *order, size_t count)
{
    size_t shown = 0;
    bool has_free_fix = false;
    for (size_t i = 0; i < count && order[i]->gain >= GP_LEAST_GAIN; i++) {
        if (shown >= MOST_FIXES && (has_free_fix || order[i]->needs_hardware))
            continue;
        add_fix(report, order[i]);
        has_free_fix |= !order[i]->needs_hardware;
        shown++;
    }
    return shown;
}

gp_status gp_report_add_fixes(gp_report *report, gp_error *error)
{
    (void)error;
    const gp_fixes *fixes = &report->explanation.fixes;
    const gp_fix *order[GP_MAX_FIXES];
    gp_fixes_in_reading_order(fixes, order);
    GP_DOCUMENT_ADD(&report->document, GP_BLOCK_HEADING, "What would help");
    if (!add_best_fixes(report, order, fixes->count))
        GP_DOCUMENT_ADD(&report->document, GP_BLOCK_PARAGRAPH,
                        "None of the changes that were tried.");
    gp_buffer useless = {0};
    for (size_t i = 0; i < fixes->count; i++)
        if (order[i]->gain < GP_LEAST_GAIN)
            gp_buffer_printf(&useless, "%s%s", useless.length ? ", " : "These would not help: ",
                             order[i]->title.text);
    if (useless.length) {
        gp_buffer_put(&useless, ".");
        GP_DOCUMENT_ADD(&report->document, GP_BLOCK_PARAGRAPH,
                        gp_document_text(&report->document, &useless));
    }
    gp_buffer_free(&useless);
    return GP_OK;
}
