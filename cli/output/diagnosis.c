/* The verdict on measurements, as text. */
#include <stdio.h>

#include "cli/output/explanation.h"
#include "cli/output/prediction.h"
#include "cli/output/terminal.h"
#include "sim/present/text/loss_steps.h"
#include "sim/study/diagnose/advice.h"

static void print_notes(const gp_notes *notes, const char *bullet, int indent)
{
    for (size_t i = 0; i < notes->count; i++)
        cli_print_wrapped(bullet, indent, notes->items[i].text);
}

/* "3.43 GB/s (2.78 to 3.94)". */
static gp_text expected_text(const gp_run_verdict *run)
{
    const gp_dimension dimension = gp_metric_dimension(run->metric);
    if (!*run->unit)
        return cli_estimate_text(run->expected, dimension);
    const double scale = gp_unit_scale(run->unit, dimension);
    return gp_text_of("%s (%s to %s)", gp_figure_as_printed(run, run->expected.value).text,
                      gp_figures_text(run->expected.low / scale, 3).text,
                      gp_figures_text(run->expected.high / scale, 3).text);
}

/* Within the range, causes are only worth a mention. */
static void mention_causes(const gp_run_verdict *run)
{
    gp_text list = {""};
    for (size_t i = 0; i < run->cause_count && i < 3; i++)
        list = gp_text_of("%s%s%s %s", list.text, i ? ", or " : "",
                          gp_setting_name(run->causes[i].setting).text, run->causes[i].value.text);
    if (run->cause_count)
        cli_print_wrapped(
            "", 2,
            gp_text_of("The range is wide enough to hide a fault: %s would give the same figure.",
                       list.text)
                .text);
}

static void print_causes(const gp_run_verdict *run)
{
    if (run->cause_count)
        cli_print_heading(run->lacks_credits ? "To check, in this order"
                                             : "To check, likeliest first");
    for (size_t i = 0; i < run->cause_count; i++) {
        const gp_likely_cause *cause = &run->causes[i];
        size_t first = 0;
        while (gp_setting_at(run->causes[first].setting, GP_NEAR) !=
               gp_setting_at(cause->setting, GP_NEAR))
            first++;
        cli_print_wrapped(
            gp_text_of("%3zu.", i + 1).text, 5,
            gp_text_of("%s That gives %s.%s", cause->question.text,
                       gp_figure_as_printed(run, cause->predicted).text,
                       first < i ? gp_text_of(" Check as in %zu.", first + 1).text : "")
                .text);
        if (first == i)
            cli_print_wrapped("", 5, cause->check.text);
    }
}

/* `run` is the worst, or NULL. */
static void print_title(const gp_diagnosis *diagnosis, const gp_run_verdict *run)
{
    const gp_verdict verdict = gp_diagnosis_verdict(diagnosis);
    printf("%sVerdict: %s%s", cli_escape(verdict == GP_AS_EXPECTED ? CLI_GOOD : CLI_BAD),
           verdict == GP_AS_EXPECTED ? "as expected" : gp_verdict_name(verdict),
           cli_escape(CLI_PLAIN));
    if (run && verdict != GP_FAULTY) {
        if (!gp_link_is_known(&run->prediction.system))
            printf(", if the link is %s", gp_link_text(run->prediction.system.link).text);
        if (diagnosis->count > 1)
            printf(" (%s)", run->name.text);
    }
    putchar('\n');
}

static void print_verdict(const gp_run_verdict *run, bool has_findings)
{
    const bool passes = run->verdict <= GP_FAULTY;
    cli_print_wrapped(
        "", 2, gp_text_of("%s%s", has_findings ? "Apart from that, " : "", run->summary.text).text);
    if (passes)
        cli_print_wrapped("", 2, gp_verdict_reason(run).text);
    print_notes(&run->notes, "", 2);
    (passes ? mention_causes : print_causes)(run);
    if (run->next_checks.count)
        cli_print_heading(run->verdict == GP_IMPOSSIBLE ? "To check"
                          : run->verdict == GP_EXPLAINED
                              ? "Failing those, check what the model leaves out"
                              : "Check what the model leaves out");
    print_notes(&run->next_checks, "  -", 4);
}

/* The runs that the verdict does not speak of get their first cause here. */
static void print_run(const gp_run_verdict *run, bool is_worst)
{
    const gp_workload *work = &run->prediction.system.work;
    const char *pattern = gp_pattern_words(cli_pool, &run->prediction);
    printf("  %s: %s\n", run->name.text, gp_verdict_name(run->verdict));
    cli_print_wrapped(
        "", 6,
        gp_text_of(
            "%s at %s gave %s; expected %s. Bottleneck: %s.", work->benchmark->name,
            gp_bytes_text(work->size_bytes).text, gp_figure_as_printed(run, run->measured).text,
            expected_text(run).text,
            gp_bottleneck_name(run->lacks_credits ? GP_BY_CREDITS : run->prediction.bottleneck))
            .text);
    if (is_worst)
        return;
    if (*pattern)
        cli_print_wrapped("", 6, pattern);
    if (run->verdict == GP_EXPLAINED) {
        cli_print_wrapped("", 6, run->causes[0].question.text);
        cli_print_wrapped("", 6, run->causes[0].check.text);
    }
    print_notes(&run->notes, "", 6);
}

void cli_print_diagnosis(const gp_diagnosis *diagnosis)
{
    const gp_run_verdict *worst = diagnosis->count ? &diagnosis->runs[diagnosis->worst] : NULL;
    print_title(diagnosis, worst);
    print_notes(&diagnosis->findings, "", 2);
    if (worst)
        print_verdict(worst, diagnosis->findings.count > 0);
    if (diagnosis->count <= 1)
        return;
    cli_print_heading("All runs");
    for (size_t i = 0; i < diagnosis->count; i++)
        print_run(&diagnosis->runs[i], i == diagnosis->worst);
}
