/* The verdict on measurements, as text: first what fits one screen, and then the details. */
#include <stdio.h>

#include "cli/output/explanation.h"
#include "cli/output/terminal.h"
#include "sim/present/text/checks.h"
#include "sim/present/text/cures.h"
#include "sim/present/text/loss_steps.h"
#include "sim/present/text/pattern.h"
#include "sim/present/text/settings.h"
#include "sim/present/text/shown.h"
#include "sim/present/text/verdict_notes.h"

enum { LABEL_COLUMNS = 11, FIRST_SENTENCES = 3, MOST_RUNS_LISTED = 200 };

static void print_row(const char *label, const char *words)
{
    if (*words)
        cli_print_wrapped(label, LABEL_COLUMNS, words);
}

/* The first few under a label; the details have the rest. */
static void print_rows(const char *label, const gp_strings *sentences)
{
    for (size_t i = 0; i < sentences->count && i < FIRST_SENTENCES; i++)
        print_row(i ? "" : label, sentences->items[i]);
    if (sentences->count > FIRST_SENTENCES)
        print_row("",
                  gp_string(cli_pool, "%zu more are below.", sentences->count - FIRST_SENTENCES));
}

static void print_rest(const char *heading, gp_strings *sentences)
{
    if (sentences->count > FIRST_SENTENCES)
        cli_print_heading(heading);
    for (size_t i = FIRST_SENTENCES; i < sentences->count; i++)
        cli_print_wrapped("  -", 4, sentences->items[i]);
    cli_pool->has_failed |= gp_strings_end(sentences, NULL) != GP_OK;
}

static void print_fitting(const gp_run_verdict *run, const gp_observed *observed)
{
    gp_strings causes = gp_fitting_sentences(cli_pool, run, observed);
    for (size_t i = 0; i < causes.count; i++)
        cli_print_wrapped(gp_text_of("%-*s%zu.", LABEL_COLUMNS,
                                     i     ? ""
                                     : run ? "Would fit"
                                           : "Suggested",
                                     i + 1)
                              .text,
                          LABEL_COLUMNS + 3, causes.items[i]);
    cli_pool->has_failed |= gp_strings_end(&causes, NULL) != GP_OK;
}

/* Within the range, causes are only worth a mention. */
static void mention_causes(const gp_run_verdict *run)
{
    const char *list = "";
    for (const gp_likely_cause *cause = run->causes; cause < run->causes + run->cause_count;
         cause++)
        list = gp_join(
            cli_pool, list, cause > run->causes && cause[-1].needs_next ? " with " : ", or ",
            cause->fault->kind == GP_FAULT_SHARED_SLOT
                ? cause->fault->title
                : gp_string(cli_pool, "%s %s", gp_setting_name(cause->setting).text, cause->value));
    if (*list)
        print_row(
            "",
            gp_string(cli_pool,
                      "The range is wide enough to hide a fault: %s would give the same figure.",
                      list));
}

static void print_title(const gp_diagnosis *diagnosis, bool has_unread)
{
    const gp_run_verdict *run = diagnosis->worst;
    const gp_verdict verdict = gp_diagnosis_verdict(diagnosis);
    printf("%sVerdict: %s%s",
           cli_escape(verdict == GP_AS_EXPECTED && !has_unread ? CLI_GOOD : CLI_BAD),
           gp_diagnosis_is_empty(diagnosis) ? "no fault is shown, and there is no measurement"
           : verdict == GP_AS_EXPECTED      ? "as expected"
                                            : gp_verdict_name(verdict),
           cli_escape(CLI_PLAIN));
    if (run && verdict != GP_FAULTY) {
        if (!gp_link_is_known(&run->prediction.system))
            printf(", if the link is %s", gp_link_text(run->prediction.system.link).text);
        else if (verdict == GP_UNEXPLAINED && gp_assumes_adapters(run))
            printf(", if a node has %u adapters",
                   run->prediction.system.nodes[GP_NEAR].server.adapters);
        if (diagnosis->count > 1)
            printf(" (%s)", gp_run_name(cli_pool, run));
    }
    puts(has_unread ? "; some input was not understood" : "");
}

static void print_figure(const gp_run_verdict *run)
{
    const bool passes = run->verdict <= GP_FAULTY;
    print_row(
        "Figure",
        gp_join(cli_pool, gp_verdict_summary(cli_pool, run), " ",
                passes && !run->observed.shown_count ? gp_verdict_reason(cli_pool, run) : ""));
    if (passes)
        mention_causes(run);
}

static void print_checks(const gp_run_verdict *run)
{
    if (run->cause_count && run->verdict > GP_FAULTY)
        cli_print_heading("How to check each cause that would fit");
    for (size_t i = 0; run->verdict > GP_FAULTY && i < run->cause_count; i++) {
        size_t first = 0;
        while (run->causes[first].fault != run->causes[i].fault)
            first++;
        cli_print_wrapped(gp_text_of("%3zu.", i + 1).text, 5,
                          first < i ? gp_string(cli_pool, "As in %zu.", first + 1)
                                    : gp_cause_check(cli_pool, run, &run->causes[i]));
    }
    const gp_strings checks = gp_next_checks(run);
    if (checks.count)
        cli_print_heading(run->verdict == GP_IMPOSSIBLE ? "To check"
                          : run->cause_count ? "Failing those, check what the model leaves out"
                                             : "Check what the model leaves out");
    cli_print_sentences(checks, "  -", 4);
}

static void print_notes(const gp_diagnosis *diagnosis)
{
    const gp_strings notes = gp_verdict_notes(cli_pool, diagnosis, diagnosis->worst);
    if (notes.count)
        cli_print_heading("Notes");
    cli_print_sentences(notes, "  -", 4);
}

/* The runs that the verdict does not speak of get their first cause here. */
static void print_run(const gp_diagnosis *diagnosis, const gp_run_verdict *run)
{
    const gp_workload *work = &run->prediction.system.work;
    const char *pattern = gp_pattern_words(cli_pool, &run->prediction);
    printf("  %s: %s\n", gp_run_name(cli_pool, run), gp_verdict_name(run->verdict));
    cli_print_wrapped(
        "", 6,
        gp_string(
            cli_pool, "%s at %s gave %s; expected %s. Bottleneck: %s.", work->benchmark->name,
            gp_bytes_text(work->size_bytes).text, gp_figure_as_printed(run, run->measured).text,
            gp_estimate_text(run->metric, run->expected, gp_printed_unit(run)).text,
            gp_limit_name(run->lacks_credits ? GP_LIMIT_CREDITS : run->prediction.cause.limit)));
    if (run == diagnosis->worst)
        return;
    if (*pattern)
        cli_print_wrapped("", 6, pattern);
    if (run->observed.shown_count || run->verdict == GP_EXPLAINED)
        cli_print_wrapped("", 6, gp_first_cause_words(cli_pool, run));
    if (!run->observed.shown_count && run->verdict == GP_EXPLAINED)
        cli_print_wrapped("", 6, gp_cause_check(cli_pool, run, run->causes));
    cli_print_sentences(gp_verdict_notes(cli_pool, diagnosis, run), "", 6);
}

static void print_runs(const gp_diagnosis *diagnosis)
{
    const bool are_many = diagnosis->count > MOST_RUNS_LISTED;
    size_t passed = 0;
    for (size_t i = 0; i < diagnosis->count; i++)
        passed += diagnosis->runs[i].verdict == GP_AS_EXPECTED;
    cli_print_heading(are_many
                          ? gp_string(cli_pool, "All runs but the %zu of %zu that are as expected",
                                      passed, diagnosis->count)
                          : "All runs");
    for (size_t i = 0; i < diagnosis->count; i++)
        if (!are_many || diagnosis->runs[i].verdict != GP_AS_EXPECTED)
            print_run(diagnosis, &diagnosis->runs[i]);
}

static gp_strings unread_sentences(const gp_findings *findings)
{
    gp_strings sentences = {0};
    GP_EACH_FINDING (finding, findings)
        if (finding->type == GP_NOT_UNDERSTOOD)
            gp_string(&sentences, "%s", gp_finding_words(cli_pool, finding));
    return sentences;
}

void cli_print_diagnosis(const gp_diagnosis *diagnosis)
{
    const gp_run_verdict *run = diagnosis->worst;
    const gp_observed *observed = gp_diagnosis_observed(diagnosis);
    gp_strings unread = unread_sentences(diagnosis->findings);
    gp_strings shown = gp_shown_sentences(cli_pool, diagnosis);
    const gp_cures cures = gp_cures_for(run, observed);
    print_title(diagnosis, unread.count > 0);
    print_rows("Shown", &shown);
    if (run)
        print_figure(run);
    print_row("Ruled out", gp_cleared_words(cli_pool, run, observed));
    if (!run || run->verdict > GP_FAULTY)
        print_fitting(run, observed);
    print_row("Next", run ? gp_next_command_words(cli_pool, run) : "");
    print_row("Cure", gp_cures_words(cli_pool, &cures));
    print_rows("Not read", &unread);

    print_rest("Also shown", &shown);
    print_rest("Also not understood", &unread);
    if (run) {
        print_notes(diagnosis);
        print_checks(run);
    }
    if (diagnosis->count > 1)
        print_runs(diagnosis);
}
