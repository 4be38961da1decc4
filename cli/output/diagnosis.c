/* The verdict on measurements, as text. */
#include <stdio.h>

#include "cli/output/explanation.h"
#include "cli/output/terminal.h"
#include "sim/present/text/checks.h"
#include "sim/present/text/loss_steps.h"
#include "sim/present/text/pattern.h"
#include "sim/present/text/settings.h"
#include "sim/present/text/shown.h"

/* Within the range, causes are only worth a mention. */
static void mention_causes(const gp_run_verdict *run)
{
    const char *list = "";
    for (size_t i = 0; i < run->cause_count && i < 3; i++)
        list =
            gp_join(cli_pool, list, ", or ",
                    run->causes[i].fault->kind == GP_FAULT_SHARED_SLOT
                        ? run->causes[i].fault->title
                        : gp_string(cli_pool, "%s %s", gp_setting_name(run->causes[i].setting).text,
                                    run->causes[i].value));
    if (*list)
        cli_print_wrapped(
            "", 2,
            gp_string(cli_pool,
                      "The range is wide enough to hide a fault: %s would give the same figure.",
                      list));
}

static void print_causes(const gp_run_verdict *run)
{
    if (run->cause_count)
        cli_print_heading(run->lacks_credits ? "To check, in this order"
                                             : "To check, likeliest first");
    for (size_t i = 0; i < run->cause_count; i++) {
        const gp_likely_cause *cause = &run->causes[i];
        size_t first = 0;
        while (run->causes[first].fault != cause->fault)
            first++;
        cli_print_wrapped(
            gp_text_of("%3zu.", i + 1).text, 5,
            gp_string(cli_pool, "%s That gives %s%s.%s", gp_cause_question(cli_pool, run, cause),
                      run->prediction.system.work.pattern == GP_COLLECTIVE ? "about " : "",
                      gp_figure_as_printed(run, cause->predicted).text,
                      first < i ? gp_string(cli_pool, " Check as in %zu.", first + 1) : ""));
        if (first == i)
            cli_print_wrapped("", 5, gp_cause_check(cli_pool, run, cause));
    }
}

static void print_evidence(const gp_run_verdict *run, int indent)
{
    for (const gp_shown_cause *cause = run->shown; cause < run->shown + run->shown_count; cause++)
        cli_print_wrapped(
            "", indent,
            gp_join(cli_pool, gp_shown_words(cli_pool, run, cause), " ", gp_shown_cure(cause)));
    const char *cleared = gp_cleared_words(cli_pool, run);
    if (*cleared)
        cli_print_wrapped("", indent, cleared);
}

static void print_title(const gp_diagnosis *diagnosis)
{
    const gp_run_verdict *run = diagnosis->worst;
    const gp_verdict verdict = gp_diagnosis_verdict(diagnosis);
    printf("%sVerdict: %s%s", cli_escape(verdict == GP_AS_EXPECTED ? CLI_GOOD : CLI_BAD),
           verdict == GP_AS_EXPECTED ? "as expected" : gp_verdict_name(verdict),
           cli_escape(CLI_PLAIN));
    if (run && verdict != GP_FAULTY) {
        if (!gp_link_is_known(&run->prediction.system))
            printf(", if the link is %s", gp_link_text(run->prediction.system.link).text);
        if (diagnosis->count > 1)
            printf(" (%s)", gp_run_name(cli_pool, run));
    }
    putchar('\n');
}

static void print_verdict(const gp_diagnosis *diagnosis, const gp_run_verdict *run,
                          bool has_findings)
{
    const bool passes = run->verdict <= GP_FAULTY;
    cli_print_wrapped("", 2,
                      gp_string(cli_pool, "%s%s", has_findings ? "Apart from that, " : "",
                                gp_verdict_summary(cli_pool, run)));
    if (passes)
        cli_print_wrapped("", 2, gp_verdict_reason(cli_pool, run));
    print_evidence(run, 2);
    cli_print_sentences(gp_verdict_notes(cli_pool, diagnosis, run), "", 2);
    (passes ? mention_causes : print_causes)(run);
    if (!passes && !run->differs_from)
        cli_print_heading(run->verdict == GP_IMPOSSIBLE ? "To check"
                          : run->verdict == GP_EXPLAINED
                              ? "Failing those, check what the model leaves out"
                              : "Check what the model leaves out");
    cli_print_sentences(gp_next_checks(run), "  -", 4);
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
    print_evidence(run, 6);
    if (run->verdict == GP_EXPLAINED && !run->differs_from) {
        cli_print_wrapped("", 6, gp_cause_question(cli_pool, run, run->causes));
        cli_print_wrapped("", 6, gp_cause_check(cli_pool, run, run->causes));
    }
    cli_print_sentences(gp_verdict_notes(cli_pool, diagnosis, run), "", 6);
}

void cli_print_diagnosis(const gp_diagnosis *diagnosis)
{
    print_title(diagnosis);
    const size_t findings = cli_print_sentences(gp_diagnosis_findings(cli_pool, diagnosis), "", 2);
    if (diagnosis->worst)
        print_verdict(diagnosis, diagnosis->worst, findings > 0);
    if (diagnosis->count <= 1)
        return;
    cli_print_heading("All runs");
    for (size_t i = 0; i < diagnosis->count; i++)
        print_run(diagnosis, &diagnosis->runs[i]);
}
