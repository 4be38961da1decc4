#include "sim/present/json/diagnosis.h"

#include "model/settings/scenario.h"
#include "sim/present/json/prediction.h"
#include "sim/present/text/checks.h"
#include "sim/present/text/cures.h"
#include "sim/present/text/shown.h"
#include "sim/present/text/verdict_notes.h"
#include "sim/study/diagnose/search/next_command.h"

json_t *gp_sentences_json(gp_strings sentences)
{
    json_t *list = json_array();
    for (size_t i = 0; i < sentences.count; i++)
        list = gp_json_append(list, gp_json_text(sentences.items[i]));
    return gp_json_end(&sentences, list);
}

static json_t *source_json(gp_source source)
{
    return json_pack("{so so}", "file", gp_json_text_or_null(source.file ? source.file : ""),
                     "line", source.line ? json_integer((json_int_t)source.line) : json_null());
}

static json_t *shown_json(gp_strings *pool, const gp_run_verdict *run, const gp_shown_cause *cause,
                          const char *support)
{
    json_t *keys = json_pack("{ss ss ss so so so}", "kind", gp_fault_kind_name(cause->kind),
                             "support", support, "setting", gp_shown_name(pool, cause), "value",
                             gp_json_text(gp_shown_value(pool, run, cause)), "question",
                             gp_json_text(gp_shown_words(pool, run, cause)), "check",
                             gp_json_text(gp_shown_cure(pool, cause)));
    if (run)
        keys = gp_json_merge(
            keys, json_pack("{sf}", gp_metric_key(run->metric),
                            cause->accounts_for_rate ? run->measured : run->expected.value));
    return gp_json_merge(keys, source_json(cause->source));
}

static json_t *fitting_json(gp_strings *pool, const gp_run_verdict *run,
                            const gp_likely_cause *cause)
{
    return json_pack("{ss ss ss so so ss sf sb}", "kind",
                     gp_fault_kind_name(gp_cause_kind(cause, &run->prediction.system)), "support",
                     "fits", "setting", gp_setting_name(cause->setting).text, "value",
                     gp_json_text(cause->value), "question",
                     gp_json_text(gp_cause_question(pool, run, cause)), "check",
                     gp_cause_check(pool, run, cause), gp_metric_key(run->metric), cause->predicted,
                     "needs_next", cause->needs_next);
}

static json_t *causes_json(gp_strings *pool, const gp_run_verdict *run, const gp_observed *observed)
{
    json_t *causes = json_array();
    GP_EACH_SHOWN (cause, observed)
        causes = gp_json_append(causes, shown_json(pool, run, cause, "shown"));
    for (size_t i = 0; run && i < run->cause_count; i++)
        causes = gp_json_append(causes, fitting_json(pool, run, &run->causes[i]));
    const gp_finding *listed[GP_MAX_FITTING];
    const size_t count = gp_suggested_causes(run, observed, listed);
    for (size_t i = 0; i < count; i++) {
        const gp_shown_cause cause = gp_shown_by_finding(listed[i]);
        causes = gp_json_append(causes, shown_json(pool, run, &cause, "fits"));
    }
    return causes;
}

static json_t *kinds_json(uint32_t kinds)
{
    json_t *names = json_array();
    for (gp_fault_kind kind = 0; kind < GP_FAULT_KINDS; kind++)
        if (kinds & GP_KIND_BIT(kind))
            names = gp_json_append(names, json_string(gp_fault_kind_name(kind)));
    return names;
}

static json_t *observed_json(gp_strings *pool, const gp_run_verdict *run,
                             const gp_observed *observed)
{
    json_t *clearings = json_array(), *steps = json_array();
    for (const gp_clearing *by = observed->clearings;
         by < observed->clearings + observed->clearing_count; by++)
        clearings = gp_json_append(clearings,
                                   gp_json_merge(json_pack("{so}", "kinds", kinds_json(by->kinds)),
                                                 source_json(by->source)));
    const gp_cures cures = gp_cures_for(run, observed);
    for (const gp_cure *cure = cures.items; cure < cures.items + cures.count; cure++)
        steps = gp_json_append(
            steps, json_pack("{ss ss so}", "kind", gp_fault_kind_name(cure->kind), "cost",
                             gp_cure_cost_name(cure->cost), "text", gp_json_text(cure->words)));
    return json_pack("{so so so so}", "causes", causes_json(pool, run, observed), "cleared",
                     kinds_json(observed->cleared_kinds), "cleared_by", clearings, "cures", steps);
}

static json_t *next_command_json(gp_strings *pool, const gp_run_verdict *run)
{
    const gp_next_command next = gp_next_command_for(run);
    return next.command
               ? json_pack("{ss ss so}", "command", next.command, "text",
                           gp_next_command_words(pool, run), "settles", kinds_json(next.kinds))
               : json_null();
}

static json_t *run_json(gp_strings *pool, const gp_diagnosis *diagnosis, const gp_run_verdict *run)
{
    const char *key = gp_metric_key(run->metric);
    json_t *keys =
        json_pack("{so ss ss s{sf} s{so} s{sf}}", "run", gp_json_text(gp_run_name(pool, run)),
                  "verdict", gp_verdict_name(run->verdict), "summary",
                  gp_verdict_summary(pool, run), "measured", key, run->measured, "expected", key,
                  gp_estimate_json(run->expected), "best_possible", key, run->best_possible);
    if (run->without_fault > 0)
        keys = gp_json_merge(keys, json_pack("{s{sf}}", "without_fault", key, run->without_fault));
    keys = gp_json_merge(keys, observed_json(pool, run, &run->observed));
    return gp_json_merge(keys,
                         json_pack("{so so so so}", "next_command", next_command_json(pool, run),
                                   "inferred", gp_json_given(&run->inferred), "notes",
                                   gp_sentences_json(gp_verdict_notes(pool, diagnosis, run)),
                                   "next_checks", gp_sentences_json(gp_next_checks(run))));
}

static json_t *not_understood_json(const gp_findings *findings)
{
    json_t *blocks = json_array();
    GP_EACH_FINDING (finding, findings)
        if (finding->type == GP_NOT_UNDERSTOOD)
            blocks = gp_json_append(
                blocks, gp_json_merge(source_json(finding->source),
                                      json_pack("{so}", "text", gp_json_text(finding->text))));
    return json_pack("{so}", "not_understood", blocks);
}

json_t *gp_diagnosis_json(gp_strings *pool, const gp_diagnosis *diagnosis)
{
    json_t *all = diagnosis->worst ? run_json(pool, diagnosis, diagnosis->worst)
                                   : observed_json(pool, NULL, &diagnosis->without_run);
    all = gp_json_merge(all, not_understood_json(diagnosis->findings));
    if (gp_diagnosis_is_empty(diagnosis))
        return all;
    json_t *runs = json_array(),
           *findings = gp_sentences_json(gp_diagnosis_findings(pool, diagnosis));
    for (size_t i = 0; i < diagnosis->count; i++)
        runs = gp_json_append(runs, run_json(pool, diagnosis, &diagnosis->runs[i]));
    const gp_verdict verdict = gp_diagnosis_verdict(diagnosis);
    all = gp_json_merge(all, json_pack("{ss so so}", "verdict", gp_verdict_name(verdict),
                                       "findings", findings, "runs", runs));
    if (all && verdict == GP_FAULTY)
        all = gp_json_merge(all, json_pack("{sO}", "summary", json_array_get(findings, 0)));
    return all;
}
