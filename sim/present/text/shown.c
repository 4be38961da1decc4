#include "sim/present/text/shown.h"

#include <string.h>

#include "sim/present/text/checks.h"
#include "sim/present/text/settings.h"
#include "sim/study/diagnose/evidence/path.h"
#include "sim/study/diagnose/search/next_command.h"

/* " (lspci.txt:12)", or nothing. */
static const char *where(gp_strings *pool, gp_source source)
{
    if (!source.file || !*source.file)
        return "";
    return source.line ? gp_string(pool, " (%s:%zu)", source.file, source.line)
                       : gp_string(pool, " (%s)", source.file);
}

const char *gp_finding_words(gp_strings *pool, const gp_finding *finding)
{
    const gp_source source = finding->source;
    switch (finding->type) {
    case GP_SHOWS_FAULT:
        return gp_string(pool, "The %s shows a fault: %s%s.",
                         *finding->actual ? "inventory" : "input", finding->text,
                         where(pool, source));
    case GP_FAILED_RUN:
        return gp_string(pool, "A run did not finish: %s:%zu: %s.", source.file, source.line,
                         finding->text);
    case GP_NOT_UNDERSTOOD:
        return gp_string(pool, "%s:%zu: %s.", source.file, source.line, finding->text);
    default:
        return gp_string(pool, "The input shows that %s%s.", finding->text, where(pool, source));
    }
}

const char *gp_shown_name(gp_strings *pool, const gp_shown_cause *cause)
{
    if (!cause->finding)
        return cause->name;
    return *cause->finding->actual
               ? gp_string(pool, "%s", gp_setting_name(cause->finding->setting).text)
               : "";
}

static const char *value_in(gp_strings *pool, const gp_run_verdict *run, const char *name)
{
    gp_setting setting;
    if (gp_setting_find(name, &setting, NULL) != GP_OK)
        return *gp_run_label(run->source, name) ? gp_run_label(run->source, name) : "none";
    const gp_setting far = gp_setting_at(setting, GP_PEER);
    const gp_settings *settings = &run->prediction.system.settings;
    if (!gp_settings_has(settings, setting))
        return "none";
    const gp_text near_text = gp_settings_text(settings, setting);
    return !gp_settings_has(settings, far) || gp_settings_same(settings, setting, settings, far)
               ? gp_string(pool, "%s", near_text.text)
               : gp_string(pool, "%s, and %s at the far end", near_text.text,
                           gp_settings_text(settings, far).text);
}

const char *gp_shown_value(gp_strings *pool, const gp_run_verdict *run, const gp_shown_cause *cause)
{
    return cause->finding ? cause->finding->actual : value_in(pool, run, cause->name);
}

static const char *between(const gp_run_verdict *run, const gp_run_verdict *other)
{
    return gp_name_hosts(run, other) ? "between the same hosts"
                                     : "between hosts that are taken to be the same";
}

/* "ib_write_bw gave 98 Gb/s at 64 KiB (runs.txt:8)". */
static const char *row_words(gp_strings *pool, const gp_run_verdict *run, const gp_measurement *row)
{
    const bool is_judged = row == run->row;
    return gp_string(pool, "%s gave %s%s%s", run->prediction.system.work.benchmark->name,
                     gp_figure_as_printed(run, is_judged ? run->measured : row->value).text,
                     is_judged ? ""
                               : gp_text_of(" at %s", gp_bytes_text(row->size_bytes).text).text,
                     where(pool, gp_source_of_row(run, row)));
}

const char *gp_shown_words(gp_strings *pool, const gp_run_verdict *run, const gp_shown_cause *cause)
{
    if (cause->finding)
        return gp_finding_words(pool, cause->finding);
    const char *value = gp_shown_value(pool, run, cause);
    const gp_run_verdict *faster = cause->faster;
    if (cause->by == GP_SHOWN_BY_VERBS)
        return gp_string(pool,
                         "%s %s, so the rate is lost above the verbs, in %s or its libraries.",
                         row_words(pool, faster, faster->peak), between(run, faster), value);
    if (cause->by == GP_SHOWN_BY_DIFFERENCE)
        return gp_string(pool, "%s %s, and this run differs from that only in %s (%s against %s).",
                         row_words(pool, faster, faster->row), between(run, faster), cause->words,
                         value, value_in(pool, faster, cause->name));
    return gp_string(pool, "The input shows that %s%s.%s",
                     gp_fill(pool, cause->words, "{value}", value), where(pool, cause->source),
                     cause->without > 0 &&
                             !(gp_is_held_to_repair(run) && cause->without == run->without_fault)
                         ? gp_string(pool, " Without that, about %s is expected.",
                                     gp_figure_as_printed(run, cause->without).text)
                         : "");
}

/* Runs that share a fault stand together, so only the last few sentences are compared. */
static void add_once(gp_strings *list, const char *sentence)
{
    enum { RECENT = 16 };
    for (size_t i = list->count; i-- > 0 && list->count - i <= RECENT;)
        if (strcmp(list->items[i], sentence) == 0)
            return;
    gp_string(list, "%s", sentence);
}

static void add_faults_of_run(gp_strings *list, gp_strings *pool, const gp_run_verdict *run)
{
    static const struct {
        unsigned flag;
        const char *words;
    } FLAGS[] = {{GP_RUN_ABORTED, "stopped early"},
                 {GP_RUN_LOOPBACK, "never crossed the link"},
                 {GP_RUN_WRONG_RESULTS, "gave wrong results by its own check"}};
    for (size_t i = 0; i < GP_COUNT(FLAGS); i++)
        if (run->source->flags & FLAGS[i].flag)
            gp_string(list, "%s: the run %s.", gp_run_name(pool, run), FLAGS[i].words);
    GP_EACH_SHOWN (cause, &run->observed)
        if (cause->is_fault)
            add_once(list, gp_shown_words(pool, run, cause));
}

static void add_findings(gp_strings *list, gp_strings *pool, const gp_diagnosis *diagnosis)
{
    bool has_sockets = false;
    for (size_t i = 0; i < diagnosis->count; i++) {
        add_faults_of_run(list, pool, &diagnosis->runs[i]);
        has_sockets |= diagnosis->runs[i].source->flags & GP_RUN_SOCKETS;
    }
    GP_EACH_FINDING (finding, diagnosis->findings)
        if (finding->type == GP_SHOWS_FAULT && !(has_sockets && finding->kind == GP_FAULT_SOFTWARE))
            add_once(list, gp_finding_words(pool, finding));
    GP_EACH_FINDING (finding, diagnosis->findings)
        if (finding->type == GP_FAILED_RUN)
            add_once(list, gp_finding_words(pool, finding));
}

gp_strings gp_diagnosis_findings(gp_strings *pool, const gp_diagnosis *diagnosis)
{
    gp_strings findings = {0};
    add_findings(&findings, pool, diagnosis);
    return findings;
}

gp_strings gp_shown_sentences(gp_strings *pool, const gp_diagnosis *diagnosis)
{
    gp_strings shown = {0};
    GP_EACH_SHOWN (cause, gp_diagnosis_observed(diagnosis))
        add_once(&shown, gp_shown_words(pool, diagnosis->worst, cause));
    add_findings(&shown, pool, diagnosis);
    return shown;
}

static const char *kinds_words(gp_strings *pool, uint32_t kinds)
{
    static const char *const WORDS[GP_FAULT_KINDS] = {
        "a slow link",   "a narrow slot",     "an old slot",    "a small PCIe payload",
        "a smaller MTU", "a lack of credits", "a small window", "a rate limit",
        "a shared slot", "an idle port",      "NUMA",           "the GPU's path",
        "ACS",           "strict ordering",   "loss",           "the software",
        "a short run",   "the fabric"};
    const uint32_t slot = GP_KIND_BIT(GP_FAULT_PCIE_WIDTH) | GP_KIND_BIT(GP_FAULT_PCIE_GENERATION);
    const bool has_both = (kinds & slot) == slot;
    const char *list = "";
    kinds &= has_both ? ~GP_KIND_BIT(GP_FAULT_PCIE_GENERATION) : kinds;
    for (gp_fault_kind kind = 0; kind < GP_FAULT_KINDS; kind++)
        if (kinds & GP_KIND_BIT(kind))
            list = gp_join(pool, list, kinds >> kind > 1 ? ", " : " and ",
                           has_both && kind == GP_FAULT_PCIE_WIDTH ? "a slow slot" : WORDS[kind]);
    return gp_capitalised(pool, list);
}

static const char *clearing_words(gp_strings *pool, const gp_run_verdict *run,
                                  const gp_clearing *clearing)
{
    if (clearing->by != GP_CLEARED_BY_RUN)
        return gp_string(pool, "by the %s%s",
                         clearing->by == GP_CLEARED_BY_HEADER            ? "run's header"
                         : clearing->kinds == GP_KIND_BIT(GP_FAULT_LOSS) ? "counters"
                                                                         : "inventory",
                         where(pool, clearing->source));
    const char *fast = row_words(pool, clearing->run, clearing->row);
    return clearing->run == run ? gp_string(pool, "as %s", fast)
                                : gp_string(pool, "as %s %s", fast, between(run, clearing->run));
}

const char *gp_cleared_words(gp_strings *pool, const gp_run_verdict *run,
                             const gp_observed *observed)
{
    const char *words = "";
    if (run && run->verdict <= GP_FAULTY && !observed->shown_count)
        return words;
    for (size_t i = 0; i < observed->clearing_count; i++)
        words = gp_join(pool, words, " ",
                        gp_string(pool, "%s, %s.", kinds_words(pool, observed->clearings[i].kinds),
                                  clearing_words(pool, run, &observed->clearings[i])));
    return words;
}

static const char *fit_words(gp_strings *pool, const gp_run_verdict *run,
                             const gp_likely_cause *cause)
{
    const gp_text figure = gp_figure_as_printed(run, cause->predicted);
    const char *question = gp_cause_question(pool, run, cause);
    if (cause->is_any_rate)
        return gp_string(pool, "%s That can give any rate.", question);
    if (cause->needs_next)
        return gp_string(pool, "%s That takes the next fault too.", question);
    if (cause->is_loose)
        return gp_string(pool, "%s That gives %s, and less on a slow chipset.", question,
                         figure.text);
    return gp_string(
        pool, "%s %s %s%s.", question,
        cause > run->causes && cause[-1].needs_next ? "Together they give" : "That gives",
        run->prediction.system.work.pattern == GP_COLLECTIVE ? "about " : "", figure.text);
}

gp_strings gp_fitting_sentences(gp_strings *pool, const gp_run_verdict *run,
                                const gp_observed *observed)
{
    gp_strings sentences = {0};
    for (size_t i = 0; run && i < run->cause_count; i++)
        gp_string(&sentences, "%s", fit_words(pool, run, &run->causes[i]));
    const gp_finding *listed[GP_MAX_FITTING];
    const size_t count = gp_suggested_causes(run, observed, listed);
    for (size_t i = 0; i < count; i++)
        gp_string(&sentences, "%s", gp_finding_words(pool, listed[i]));
    return sentences;
}

const char *gp_first_cause_words(gp_strings *pool, const gp_run_verdict *run)
{
    if (run->observed.shown_count)
        return gp_shown_words(pool, run, run->observed.shown);
    if (run->cause_count)
        return gp_cause_question(pool, run, run->causes);
    const gp_finding *listed[GP_MAX_FITTING];
    return gp_suggested_causes(run, &run->observed, listed) ? gp_finding_words(pool, listed[0])
                                                            : "";
}

const char *gp_next_command_words(gp_strings *pool, const gp_run_verdict *run)
{
    const gp_next_command next = gp_next_command_for(run);
    if (!next.command)
        return "";
    const gp_workload *work = &run->prediction.system.work;
    const char *hosts = next.is_for_far_end                                 ? "on the far host"
                        : work->pattern == GP_COLLECTIVE && work->nodes > 2 ? "on every node"
                                                                            : "on both hosts";
    return gp_string(pool, "%s '%s' %s, and add the output to this input%s.",
                     strncmp(next.how, "before the", strlen("before the")) == 0 ? "Put" : "Run",
                     next.command, gp_fill(pool, next.how, "{where}", hosts),
                     next.is_for_far_end ? " with --peer-inventory" : ", with its prompts");
}
