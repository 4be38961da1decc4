#include "sim/present/json/diagnosis.h"

#include "model/settings/scenario.h"
#include "sim/present/text/checks.h"

static json_t *sentences_json(gp_strings sentences)
{
    json_t *list = json_array();
    for (size_t i = 0; i < sentences.count; i++)
        list = gp_json_append(list, gp_json_text(sentences.items[i]));
    return gp_json_end(&sentences, list);
}

static json_t *run_json(gp_strings *pool, const gp_diagnosis *diagnosis, const gp_run_verdict *run)
{
    const char *key = gp_metric_key(run->metric);
    json_t *causes = json_array();
    for (const gp_likely_cause *cause = run->causes; cause < run->causes + run->cause_count;
         cause++)
        causes = gp_json_append(
            causes,
            json_pack("{ss ss ss ss sf}", "setting", gp_setting_name(cause->setting).text, "value",
                      cause->value, "question", gp_cause_question(pool, run, cause), "check",
                      gp_cause_check(pool, run, cause), key, cause->predicted));
    return json_pack("{so ss ss s{sf} s{so} s{sf} so so so so}", "run",
                     gp_json_text(gp_run_name(pool, run)), "verdict", gp_verdict_name(run->verdict),
                     "summary", gp_verdict_summary(pool, run), "measured", key, run->measured,
                     "expected", key, gp_estimate_json(run->expected), "best_possible", key,
                     run->best_possible, "causes", causes, "inferred",
                     gp_json_given(&run->inferred), "notes",
                     sentences_json(gp_verdict_notes(pool, diagnosis, run)), "next_checks",
                     sentences_json(gp_next_checks(run)));
}

json_t *gp_diagnosis_json(const gp_diagnosis *diagnosis)
{
    gp_strings pool = {0};
    json_t *runs = json_array(),
           *findings = sentences_json(gp_diagnosis_findings(&pool, diagnosis));
    for (size_t i = 0; i < diagnosis->count; i++)
        runs = gp_json_append(runs, run_json(&pool, diagnosis, &diagnosis->runs[i]));
    const gp_verdict verdict = gp_diagnosis_verdict(diagnosis);
    json_t *worst =
        diagnosis->count ? json_copy(json_array_get(runs, diagnosis->worst)) : json_object();
    json_t *all = gp_json_merge(worst, json_pack("{ss so so}", "verdict", gp_verdict_name(verdict),
                                                 "findings", findings, "runs", runs));
    if (all && verdict == GP_FAULTY)
        all = gp_json_merge(all, json_pack("{sO}", "summary", json_array_get(findings, 0)));
    return gp_json_end(&pool, all);
}
