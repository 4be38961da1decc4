/* The verdict on measurements and inventories, in the order in which `explain` gives it. */
#include "sim/present/text/verdict.h"

#include <string.h>

#include "plots/report/sections.h"
#include "plots/report/words.h"
#include "sim/present/text/checks.h"
#include "sim/present/text/cures.h"
#include "sim/present/text/fixes.h"
#include "sim/present/text/shown.h"
#include "sim/present/text/verdict_notes.h"

enum { MOST_SENTENCES = 20 };

static const char *headline_of(gp_strings *pool, const gp_diagnosis *diagnosis)
{
    static const char *const HEADLINES[] = {
        [GP_AS_EXPECTED] = "Measured as expected",
        [GP_FAULTY] = "The input shows a fault",
        [GP_EXPLAINED] = "Measured slower than expected, as a known fault would be",
        [GP_UNEXPLAINED] = "Measured slower than expected, for no known reason",
        [GP_IMPOSSIBLE] = "Measured faster than this set-up can be",
    };
    const gp_run_verdict *run = diagnosis->worst;
    const gp_verdict verdict = gp_diagnosis_verdict(diagnosis);
    if (!run || verdict == GP_FAULTY)
        return HEADLINES[verdict];
    const gp_system *system = &run->prediction.system;
    const char *headline = verdict == GP_EXPLAINED && gp_is_accounted_for(run)
                               ? "Measured slower than expected, and the input shows why"
                               : HEADLINES[verdict];
    if (!gp_link_is_known(system))
        return gp_string(pool, "%s, if the link is %s", headline, gp_link_text(system->link).text);
    if (verdict == GP_UNEXPLAINED && gp_assumes_adapters(run))
        return gp_string(pool, "%s, if a node has %u adapters", headline,
                         system->nodes[GP_NEAR].server.adapters);
    return headline;
}

static const char *summary_of(gp_strings *pool, const gp_diagnosis *diagnosis)
{
    const gp_run_verdict *run = diagnosis->worst;
    if (!run)
        return "It has no measurement to judge.";
    const char *summary = gp_verdict_summary(pool, run);
    if (run->verdict <= GP_FAULTY && !run->observed.shown_count)
        summary = gp_join(pool, summary, " ", gp_verdict_reason(pool, run));
    summary = gp_typeset(pool, summary);
    return diagnosis->count > 1 ? gp_string(pool, "The worst of %zu runs is %s: %s",
                                            diagnosis->count, gp_run_name(pool, run), summary)
                                : summary;
}

static void add_tiles(gp_report *report, const gp_run_verdict *run)
{
    gp_document *document = &report->document;
    const gp_diagnosis *diagnosis = &report->diagnosis;
    const gp_workload *work = &run->prediction.system.work;
    const gp_estimate expected = gp_report_expected(run);
    size_t passed = 0;
    for (size_t i = 0; i < diagnosis->count; i++)
        passed += diagnosis->runs[i].verdict == GP_AS_EXPECTED;
    GP_DOCUMENT_ADD(document, GP_BLOCK_TILE, "Measured",
                    gp_work_value_words(work, run->metric, run->measured).text,
                    work->benchmark->name);
    const gp_text figure = gp_work_value_words(work, run->metric, expected.value);
    const bool is_by_fault = gp_is_held_to_repair(run);
    if (is_by_fault)
        GP_DOCUMENT_ADD(document, GP_BLOCK_TILE, "Without the fault",
                        gp_work_value_words(work, run->metric, run->without_fault).text,
                        gp_text_of("%s with it", figure.text).text);
    else
        GP_DOCUMENT_ADD(document, GP_BLOCK_TILE,
                        run->lacks_credits ? "With enough credits"
                        : run->overflows   ? "Without loss"
                                           : "Expected",
                        figure.text, gp_work_range_words(work, run->metric, expected).text);
    const double due = is_by_fault ? run->without_fault : expected.value;
    GP_DOCUMENT_ADD(document, GP_BLOCK_TILE, "Difference",
                    gp_gain_text(run->measured / due - 1).text, "");
    if (diagnosis->count > 1)
        GP_DOCUMENT_ADD(document, GP_BLOCK_TILE, "Runs as expected",
                        gp_text_of("%zu of %zu", passed, diagnosis->count).text, "");
}

static void add_row(gp_report *report, const char *lead, const char *words)
{
    if (*words)
        GP_DOCUMENT_ADD(&report->document, GP_BLOCK_CAUTION, lead, words);
}

static void add_rows(gp_report *report, const char *lead, gp_strings sentences)
{
    for (size_t i = 0; i < sentences.count && i < MOST_SENTENCES; i++)
        add_row(report, lead, sentences.items[i]);
    if (sentences.count > MOST_SENTENCES)
        add_row(report, lead,
                gp_string(&report->pool, "'goodput explain' lists %zu more.",
                          sentences.count - MOST_SENTENCES));
    report->pool.has_failed |= gp_strings_end(&sentences, NULL) != GP_OK;
}

static bool is_finding(const gp_findings *findings, const char *warning)
{
    GP_EACH_FINDING (finding, findings)
        if ((finding->type == GP_SHOWS_FAULT || finding->type == GP_NOT_UNDERSTOOD) &&
            strcmp(finding->text, warning) == 0)
            return true;
    return false;
}

void gp_report_add_evidence(gp_report *report)
{
    gp_strings *pool = &report->pool;
    const gp_diagnosis *diagnosis = &report->diagnosis;
    const gp_run_verdict *run = diagnosis->worst;
    const gp_observed *observed = gp_diagnosis_observed(diagnosis);
    const gp_cures cures = gp_cures_for(run, observed);
    add_rows(report, "Shown:", gp_shown_sentences(pool, diagnosis));
    add_row(report, "Ruled out:", gp_cleared_words(pool, run, observed));
    if (!run || run->verdict > GP_FAULTY)
        add_rows(report,
                 run ? "Would fit:" : "Suggested:", gp_fitting_sentences(pool, run, observed));
    else if (run->cause_count)
        add_rows(report,
                 "The range could hide a fault:", gp_fitting_sentences(pool, run, observed));
    add_row(report, "Next:", run ? gp_next_command_words(pool, run) : "");
    add_row(report, "Cure:", gp_cures_words(pool, &cures));
    gp_strings unread = {0};
    GP_EACH_FINDING (finding, diagnosis->findings)
        if (finding->type == GP_NOT_UNDERSTOOD)
            gp_string(&unread, "%s", gp_finding_words(pool, finding));
    add_rows(report, "Not read:", unread);
    if (run)
        add_rows(report, "Note:", gp_verdict_notes(pool, diagnosis, run));
    const gp_warnings *warnings = report->request->warnings;
    for (size_t i = 0; i < warnings->count; i++)
        if (!is_finding(diagnosis->findings, warnings->text[i]))
            gp_report_add_warning(report, "Note:", warnings->text[i]);
}

static void add_checks(gp_report *report, const gp_run_verdict *run)
{
    gp_strings *pool = &report->pool;
    gp_document *document = &report->document;
    gp_strings others = gp_next_checks(run);
    const size_t causes = run->verdict > GP_FAULTY ? run->cause_count : 0;
    if (causes || others.count)
        GP_DOCUMENT_ADD(document, GP_BLOCK_HEADING, "What to check");
    for (size_t i = 0; i < causes; i++) {
        size_t first = 0;
        while (run->causes[first].fault != run->causes[i].fault)
            first++;
        if (first == i)
            GP_DOCUMENT_ADD(document, GP_BLOCK_PARAGRAPH,
                            gp_cause_check(pool, run, &run->causes[i]));
    }
    if (causes && others.count)
        GP_DOCUMENT_ADD(document, GP_BLOCK_PARAGRAPH,
                        "If that finds nothing, check what the model leaves out.");
    for (size_t i = 0; i < others.count; i++)
        GP_DOCUMENT_ADD(document, GP_BLOCK_PARAGRAPH, others.items[i]);
    pool->has_failed |= gp_strings_end(&others, NULL) != GP_OK;
}

void gp_report_add_verdict(gp_report *report)
{
    const gp_diagnosis *diagnosis = &report->diagnosis;
    GP_DOCUMENT_ADD(&report->document, GP_BLOCK_ANSWER, headline_of(&report->pool, diagnosis),
                    summary_of(&report->pool, diagnosis));
    if (diagnosis->worst)
        add_tiles(report, diagnosis->worst);
    gp_report_add_evidence(report);
    if (diagnosis->worst)
        add_checks(report, diagnosis->worst);
}
